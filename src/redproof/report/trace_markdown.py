"""A trace as a comment: the verdict and the risks in view, the rest folded. Users' text in it is no markup."""

from collections.abc import Iterator, Sequence

from redproof.judge.check.trace import NO_CRITERIA
from redproof.model.trace import CriterionTrace, Gap, Risk, TestRow, Trace
from redproof.report.causes import label_of, one_for_each_cause, tests_by_cause
from redproof.report.criteria_text import history_of
from redproof.report.gaps_text import changed_lines, place_of, unrun_stretches, untried_sentence
from redproof.report.issue_markdown import inert
from redproof.report.phrases import count, noting_if_reported, truncated
from redproof.report.plain import code_block, code_span
from redproof.report.summary import (
    change_remark,
    findings,
    headline,
    is_notable,
    refactor_claimant,
    report_only_note,
    suite_line,
    test_remark,
    unpinned_changes,
    verdict_word,
)

# Two lists of risks, two of gaps and seven folds stay below the 65,536 characters of a GitHub comment.
_ROOM_FOR_RISKS, _ROOM_FOR_GAPS, _ROOM_FOR_PLACES, _ROOM_IN_A_FOLD = 9_000, 7_000, 2_000, 5_000
_ROOM_FOR_PROJECTS = 1_000
_MOST_RISKS, _LONGEST_TEXT, _LONGEST_ERROR = 15, 400, 2000
_MOST_LINES_OF_A_GAP = 10
_MARKS = {"proven": "✅", "unproven": "❌", "inconclusive": "❔", "nothing_to_prove": "➖", "unchecked": "⚠️"}
_TEST_ORDER = ("fails_on_new", "witness", "inconclusive", "passes_on_both", "already_failing", "not_run")
_Fold = tuple[str, list[str]]  # a title and its items


def trace_markdown(trace: Trace, verbose: bool = False) -> str:
    """The comment. Unless `verbose`, tests that share a cause share a line."""
    mark = "☑️" if trace.verdict == "proven" and trace.gaps else _MARKS[trace.verdict]
    parts = [f"### {mark} {verdict_word(trace)}: {_text(headline(trace))}", _what_was_compared(trace)]
    if note := report_only_note(trace):
        parts.append(note)
    if len(trace.projects) > 1:
        rows = [f"{_MARKS[row.verdict]} {_code(row.label)}: {row.verdict.replace('_', ' ')}" for row in trace.projects]
        parts.append(_bullet_list(rows, _ROOM_FOR_PROJECTS))
    shown = findings(trace) if verbose else one_for_each_cause(findings(trace))
    # The lists of gaps say more than their risk does, unless it blocks or was waived.
    shown = [risk for risk in shown if risk.kind != "test_gap" or risk.blocking or risk.waiver]
    lists = {
        "Blocking": ([_risk(risk) for risk in shown if risk.blocking], _ROOM_FOR_RISKS),
        "The tests still pass if": ([_gap(gap) for gap in trace.gaps if gap.kind != "not_run"], _ROOM_FOR_GAPS),
        "No test runs": ([_code(place_of(gap)) for gap in unrun_stretches(trace)], _ROOM_FOR_PLACES),
        "Worth a look": ([_risk(risk) for risk in shown if not risk.blocking], _ROOM_FOR_RISKS),
    }
    for heading, (items, room) in lists.items():
        if items:
            parts += [f"**{heading}**", _bullet_list(items, room, _MOST_RISKS)]
    for title, items in _folds(trace, verbose):
        if items:
            parts.append(f"<details><summary>{title}</summary>\n\n{_bullet_list(items, _ROOM_IN_A_FOLD)}\n\n</details>")
    return "\n\n".join(parts)


def _text(text: str) -> str:
    return inert(_short(text))


def _code(text: str) -> str:
    return code_span(_short(text))


def _short(text: str) -> str:
    return truncated(text, _LONGEST_TEXT)


def _bullet_list(items: Sequence[str], room: int, most: int = 1000) -> str:
    """A list of as many items as fit in `room` characters, then one that counts the rest."""
    lines: list[str] = []
    for shown, item in enumerate(items):
        line = "- " + item.replace("\n", "\n  ")
        if shown == most or (room := room - len(line) - 1) < 0:
            return "\n".join([*lines, f"- … and {len(items) - shown} more, which the JSON report lists"])
        lines.append(line)
    return "\n".join(lines)


def _what_was_compared(trace: Trace) -> str:
    target = trace.target
    uncommitted = "the index" if target.kind == "staged" else "the working tree"
    head = f"`{target.head[:8]}`" if target.head else uncommitted
    remarks = {
        "nothing was run": trace.depth == "static",
        "only the changed tests ran": trace.depth == "quick",
        "the tests ran in a sandbox": trace.sandbox,
    }
    clauses = [f"redproof compared `{target.base[:8]}` with {head}"]
    clauses += [remark for remark, applies in remarks.items() if applies]
    if claimant := refactor_claimant(trace):
        clauses.append(f"claimed to be a refactor by {_text(claimant)}")
    sentence = "; ".join(clauses) + "."
    if suite := suite_line(trace):
        sentence += f" {suite}."
    if trace.depth == "full" and (untried := untried_sentence(trace)):
        sentence += f" {_text(untried)}"
    return sentence


def _risk(risk: Risk) -> str:
    subject = f" {_code(risk.subject)}" if risk.subject else ""
    longest = _LONGEST_ERROR if risk.kind == "suite_incomplete" else _LONGEST_TEXT
    lines = [f"**{risk.kind}**{subject}: {inert(truncated(risk.message, longest))}"]
    if risk.waiver:
        lines[0] += f" Waived by {_text(risk.waiver.by)} in `{risk.waiver.commit[:8]}`: {_text(risk.waiver.reason)}"
    elif risk.hint:
        lines[0] += f" → {_text(risk.hint)}"
    versions = (("-", risk.before), ("+", risk.after))
    if diff := [f"{sign} {_short(line)}" for sign, text in versions for line in (text or "").splitlines()[:5]]:
        lines.append(code_block("\n".join(diff), "diff"))
    return "\n".join(lines)


def _gap(gap: Gap) -> str:
    diff = "\n".join(map(_short, changed_lines(gap)[:_MOST_LINES_OF_A_GAP]))
    return f"{_code(place_of(gap))}: {_text(gap.hint or gap.message)}\n{code_block(diff, 'diff')}"


def _folds(trace: Trace, verbose: bool) -> Iterator[_Fold]:
    """The sections that a reader has to click open."""
    holding = sum(criterion.status in ("proven", "kept") for criterion in trace.criteria)
    yield f"Criteria: {holding} of {len(trace.criteria)} hold", [_criterion(criterion) for criterion in trace.criteria]
    yield _tests_fold(trace, verbose)
    yield _changes_fold(trace)
    yield f"Not judged: {len(trace.not_judged)}", [f"{_code(row.id)}: {_text(row.why)}" for row in trace.not_judged]
    yield _gates_fold(trace)
    yield "Named in the description", [f"{_code(claim.subject)}: {_text(claim.known)}" for claim in trace.claims]
    notes = [note for note in trace.notes if verbose or note != NO_CRITERIA]
    yield "Notes and limits", [_text(note) for note in (*notes, *trace.limits)]


def _tests_fold(trace: Trace, verbose: bool) -> _Fold:
    notable = sorted(filter(is_notable, trace.tests), key=lambda test: _TEST_ORDER.index(test.result))
    groups = [[test] for test in notable] if verbose else tests_by_cause(notable)
    items = [_test(group[0], label_of([test.id for test in group])) for group in groups]
    if others := len(trace.tests) - len(notable):
        items.append(f"{count(others, 'unchanged test')} that the change neither fixes nor breaks")
    witnesses = sum(test.result == "witness" for test in trace.tests)
    return f"Tests: {witnesses} of {len(trace.tests)} red before and green after", items


def _changes_fold(trace: Trace) -> _Fold:
    unpinned = unpinned_changes(trace)
    changes = sorted(trace.changes, key=lambda change: change.status == "pinned")
    items = [
        f"{_code(change.id)}: {_text(change_remark(change, change.id in unpinned, trace.depth))}" for change in changes
    ]
    pinned = sum(change.status == "pinned" for change in changes)
    return f"Changes: {pinned} of {len(changes)} pinned by a test", items


def _gates_fold(trace: Trace) -> _Fold:
    items = [f"{_code(gate.name)}: {gate.status} ({gate.evidence})" for gate in trace.gates]
    for approval in trace.approvals:
        staleness = " (stale)" if approval.stale else ""
        items.append(f"{_code(approval.subject)}: approved by {_text(approval.by)}{staleness}")
    return "Gates and approvals", items


def _criterion(criterion: CriterionTrace) -> str:
    status = noting_if_reported(criterion.status.replace("_", " "), criterion.evidence)
    tests = "".join(f"\n- {_code(test)}" for test in criterion.tests[:5])
    return f"{_code(criterion.id)} **{status}**: {_text(criterion.text)}{tests}"


def _test(test: TestRow, label: str) -> str:
    was_run = test.attempts or test.edit == "deleted" or not test.history
    line = f"{_code(label)}: {_text(test_remark(test) if was_run else history_of(test))}"
    if test.failure and test.result in ("witness", "fails_on_new"):
        line += f", at {_code(test.failure.source)} ({_code(f'{test.failure.path}:{test.failure.line}')})"
    return line
