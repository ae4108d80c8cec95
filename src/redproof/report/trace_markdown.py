"""A trace as a comment: the verdict and the risks in view, the rest folded. Users' text in it is no markup."""

from collections.abc import Iterator, Sequence

from redproof.model.trace import CriterionTrace, Risk, TestRow, Trace
from redproof.report.criteria_text import history_of
from redproof.report.issue_markdown import inert
from redproof.report.plain import code_block, code_span
from redproof.report.summary import VERDICTS, change_remark, findings, headline, test_remark
from redproof.report.terminal import count

# Two lists of risks and seven folds stay below the 65,536 characters of a GitHub comment.
_ROOM_FOR_RISKS, _ROOM_IN_A_FOLD = 10_000, 5_000
_MOST_RISKS, _LONGEST_TEXT = 15, 400
_MARKS = {"proven": "✅", "unproven": "❌", "inconclusive": "❔", "nothing_to_prove": "➖", "unchecked": "⚠️"}
_TEST_ORDER = ("fails_on_new", "witness", "inconclusive", "passes_on_both", "already_failing", "not_run")


def trace_markdown(trace: Trace) -> str:
    word = VERDICTS[trace.verdict][0] + " (reported)" * (trace.verdict == "proven" and trace.evidence == "reported")
    parts = [f"### {_MARKS[trace.verdict]} {word}: {_text(headline(trace))}", _compared(trace)]
    for heading, blocking in (("Blocking", True), ("Worth a look", False)):
        if risks := [risk for risk in findings(trace) if risk.blocking == blocking]:
            parts += [f"**{heading}**", _listed([_risk(risk) for risk in risks], _ROOM_FOR_RISKS, _MOST_RISKS)]
    for title, items in _folds(trace):
        if items:
            parts.append(f"<details><summary>{title}</summary>\n\n{_listed(items, _ROOM_IN_A_FOLD)}\n\n</details>")
    return "\n\n".join(parts)


def _text(text: str) -> str:
    return inert(_short(text))


def _code(text: str) -> str:
    return code_span(_short(text))


def _short(text: str) -> str:
    return text if len(text) <= _LONGEST_TEXT else text[:_LONGEST_TEXT] + "…"


def _listed(items: Sequence[str], room: int, most: int = 1000) -> str:
    lines: list[str] = []
    for shown, item in enumerate(items):
        line = "- " + item.replace("\n", "\n  ")
        if shown == most or (room := room - len(line) - 1) < 0:
            return "\n".join([*lines, f"- … and {len(items) - shown} more, which the JSON report lists"])
        lines.append(line)
    return "\n".join(lines)


def _compared(trace: Trace) -> str:
    target = trace.target
    head = f"`{target.head[:8]}`" if target.head else "the index" if target.kind == "staged" else "the working tree"
    remarks = {
        "nothing was run": trace.depth == "static",
        "only the changed tests ran": trace.depth == "quick",
        "the tests ran in a sandbox": trace.sandbox,
        "claimed to be a refactor": trace.refactor and trace.refactor.claimed,
    }
    return "; ".join([f"redproof compared `{target.base[:8]}` with {head}", *filter(remarks.get, remarks)]) + "."


def _risk(risk: Risk) -> str:
    subject = f" {_code(risk.subject)}" if risk.subject else ""
    lines = [f"**{risk.kind}**{subject}: {_text(risk.message)}"]
    if risk.waiver:
        lines[0] += f" Waived by {_text(risk.waiver.by)} in `{risk.waiver.commit[:8]}`: {_text(risk.waiver.reason)}"
    elif risk.hint:
        lines[0] += f" → {_text(risk.hint)}"
    versions = (("-", risk.before), ("+", risk.after))
    if diff := [f"{sign} {_short(line)}" for sign, text in versions for line in (text or "").splitlines()[:5]]:
        lines.append(code_block("\n".join(diff), "diff"))
    return "\n".join(lines)


def _folds(trace: Trace) -> Iterator[tuple[str, list[str]]]:
    settled = sum(own.status in ("proven", "kept") for own in trace.criteria)
    yield f"Criteria: {settled} of {len(trace.criteria)} hold", [_criterion(own) for own in trace.criteria]

    notable = [test for test in trace.tests if test.edit != "unchanged" or test.result in _TEST_ORDER[:2]]
    tests = [_test(test) for test in sorted(notable, key=lambda test: _TEST_ORDER.index(test.result))]
    if others := len(trace.tests) - len(notable):
        tests.append(f"{count(others, 'unchanged test')} that the change neither fixes nor breaks")
    witnesses = sum(test.result == "witness" for test in trace.tests)
    yield f"Tests: {witnesses} of {len(trace.tests)} red before and green after", tests

    unpinned = {risk.subject for risk in trace.risks if risk.kind == "change_unpinned"}
    changes = sorted(trace.changes, key=lambda row: row.status == "pinned")
    yield (
        f"Changes: {sum(row.status == 'pinned' for row in changes)} of {len(changes)} pinned by a test",
        [f"{_code(row.id)}: {_text(change_remark(row, row.id in unpinned, trace.depth))}" for row in changes],
    )
    yield f"Not judged: {len(trace.not_judged)}", [f"{_code(own.id)}: {_text(own.why)}" for own in trace.not_judged]
    gates = [f"{_code(gate.name)}: {gate.status} ({gate.evidence})" for gate in trace.gates]
    approvals = [
        f"{_code(own.subject)}: approved by {_text(own.by)}{' (stale)' * own.stale}" for own in trace.approvals
    ]
    yield "Gates and approvals", gates + approvals
    yield "Named in the description", [f"{_code(claim.subject)}: {_text(claim.known)}" for claim in trace.claims]
    yield "Notes and limits", [_text(note) for note in (*trace.notes, *trace.limits)]


def _criterion(criterion: CriterionTrace) -> str:
    status = criterion.status.replace("_", " ") + " (reported)" * (criterion.evidence == "reported")
    tests = "".join(f"\n- {_code(test)}" for test in criterion.tests[:5])
    return f"{_code(criterion.id)} **{status}**: {_text(criterion.text)}{tests}"


def _test(test: TestRow) -> str:
    was_run = test.attempts or test.edit == "deleted" or not test.history
    line = f"{_code(test.id)}: {_text(test_remark(test) if was_run else history_of(test))}"
    if test.failure and test.result in ("witness", "fails_on_new"):
        line += f", at {_code(test.failure.source)} ({_code(f'{test.failure.path}:{test.failure.line}')})"
    return line
