"""A trace's criteria, recorded tests, gates and approvals, for a terminal."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby

from redproof.model.test_ids import function_of
from redproof.model.trace import ApprovalRow, CriterionTrace, GateRow, TestRow, Trace
from redproof.report.summary import test_remark
from redproof.report.terminal import DIM, Page, count

_CRITERION_MARKS = {
    "failing": ("✗", "red"),
    "untested": ("✗", "red"),
    "never_red": ("✗", "red"),
    "unknown": ("?", "yellow"),
    "proven": ("✓", "green"),
    "kept": ("✓", "green"),
}
_STATUS_WORDS = {"never_red": "never red", "untested": "no test", "unknown": "not shown"}
_GATE_MARKS = {"failed": ("✗", "red"), "skipped": ("!", "yellow"), "passed": ("✓", "green")}
_TDD_MARKS = {"red": ("✗", "red"), "blocked": ("!", "yellow"), "stale": ("!", "yellow"), "proven": ("✓", "green")}
_OUTCOME_WORDS = {"failed": "red", "passed": "green", "missing_api": "missing name"}
MOST_ROWS = 6
OF_CRITERIA = ("criterion_untested", "criterion_unproven")
SHOWN_HERE = (*OF_CRITERIA, "gate_red", "gate_skipped", "approval_stale", "self_reported")


def history_of(test: TestRow) -> str:
    """Such as "red → green (reported)"."""
    words = (_OUTCOME_WORDS.get(row.outcome, row.outcome.replace("_", " ")) for row in test.history)
    steps = [f"{word} ×{times}" if (times := len(list(same))) > 1 else word for word, same in groupby(words)]
    told = " → ".join(steps if len(steps) <= 4 else [steps[0], "…", *steps[-2:]])
    evidence = {row.evidence for row in test.history}
    return told + (" (partly reported)" if len(evidence) > 1 else " (reported)") * ("reported" in evidence)


def _remark(test: TestRow) -> str:
    parts = [test_remark(test) if test.attempts else history_of(test) or "not run"]
    parts += [test.location] * (test.location != "located") + [str(test.tdd)] * (test.tdd in ("stale", "blocked"))
    parts += [f"recorded as {test.recorded_as}"] * bool(test.recorded_as)
    return ", ".join(parts)


def _by_function(page: Page, tests: Sequence[TestRow]) -> list[tuple[str, TestRow]]:
    """The cases of one function that fared alike share a line."""
    has_cases = {function_of(test.id) for test in tests if test.id.endswith("]")}
    groups: dict[object, list[TestRow]] = {}
    for test in tests:
        if test.history or test.attempts or test.id not in has_cases:
            groups.setdefault(test.id if page.verbose else (function_of(test.id), _remark(test)), []).append(test)
    return [
        (own[0].id if len(own) == 1 else f"{function_of(own[0].id)} ({len(own)} cases)", own[0])
        for own in groups.values()
    ]


def show_criteria(page: Page, trace: Trace) -> None:
    if not trace.criteria:
        return
    page.heading("Criteria")
    tests = {test.id: test for test in trace.tests}
    hints = {risk.subject: risk.hint for risk in trace.risks if risk.kind in OF_CRITERIA}
    for status, mark in _CRITERION_MARKS.items():
        own = [criterion for criterion in trace.criteria if criterion.status == status]
        for criterion in page.some(own, MOST_ROWS):
            word = _STATUS_WORDS.get(status, status) + " (reported)" * (criterion.evidence == "reported")
            page.item(*mark, criterion.id, word)
            _criterion(page, criterion, [tests[test] for test in criterion.tests])
        page.rest(own, MOST_ROWS, _STATUS_WORDS.get(status, status))
        for hint in dict.fromkeys(filter(None, (hints.get(criterion.id) for criterion in page.some(own, MOST_ROWS)))):
            page.paragraph(hint, 6, "cyan", "→ ")


def _criterion(page: Page, criterion: CriterionTrace, tests: Sequence[TestRow]) -> None:
    page.paragraph(criterion.text, 6)
    rows = _by_function(page, tests)
    for name, test in page.some(rows, 3):
        page.code(name, 8, where=_remark(test))
    page.rest(rows, 3, "tests", 8)
    is_plain_to_see = criterion.status == "never_red" and any(test.attempts for test in tests)
    if criterion.detail and not is_plain_to_see:
        page.paragraph(criterion.detail, 8, "yellow")
    if changes := criterion.changes:
        shown = page.some(changes, 2)
        more = f" and {len(changes) - len(shown)} more" * (len(changes) > len(shown))
        page.paragraph(f"code: {', '.join(shown)}{more}", 8, DIM)
    show_signoffs_of(page, criterion.gates, criterion.approvals)


def show_signoffs_of(page: Page, gates: Sequence[GateRow], approvals: Sequence[ApprovalRow]) -> None:
    """Under the criterion or the change that they concern."""
    parts = [f"gate {gate.name} {gate.status}" for gate in gates]
    parts += [f"approved by {own.by}{' (stale)' * own.stale}" for own in approvals]
    page.paragraph("; ".join(parts), 8, DIM)


def less_the_recorded(trace: Trace) -> list[TestRow]:
    """The tests that this check ran, and those that neither a criterion nor a record will show."""
    linked = {test for criterion in trace.criteria for test in criterion.tests}
    return [test for test in trace.tests if test.attempts or not (test.history or test.tdd or test.id in linked)]


def show_records(page: Page, trace: Trace) -> None:
    """The recorded tests that no criterion has shown."""
    linked = {test for criterion in trace.criteria for test in criterion.tests}
    tests = [test for test in trace.tests if test.history and not test.attempts and test.id not in linked]
    if not tests:
        return
    page.heading("Other recorded tests" if trace.criteria else "Recorded tests")
    quiet = [test for test in tests if test.location == "located" and test.tdd not in _TDD_MARKS and not page.verbose]
    left_out = {test.id for test in quiet if test.edit == "unchanged"}
    rows = _by_function(page, [test for test in tests if test.id not in left_out])
    rows.sort(key=lambda row: (row[1].tdd != "red", row[1].tdd in ("proven", "never_red")))
    for name, test in page.some(rows, MOST_ROWS):
        mark = ("?", "yellow") if test.location != "located" else _TDD_MARKS.get(str(test.tdd), ("·", DIM))
        page.item(*mark, name, _remark(test))
        if test.detail and test.tdd not in ("red", "never_red"):
            page.paragraph(test.detail, 8)
    page.rest(rows, MOST_ROWS, "recorded tests")
    if left_out:
        latest = Counter(test.history[-1].outcome == "passed" for test in quiet if test.id in left_out)
        parts = [f"{latest[True]} green"] * bool(latest[True]) + [f"{latest[False]} not run"] * bool(latest[False])
        page.paragraph(f"{count(len(left_out), 'unchanged test')}: {', '.join(parts)}.", 2, DIM, "· ")


def show_signoffs(page: Page, trace: Trace) -> None:
    if trace.gates or trace.approvals:
        page.heading("Gates and approvals")
    for gate in sorted(trace.gates, key=lambda gate: list(_GATE_MARKS).index(gate.status)):
        remark = gate.status + " (reported)" * (gate.evidence == "reported" and gate.status != "skipped")
        remark += f" on {gate.subject}" * bool(gate.subject) + f": {gate.reason}" * bool(gate.reason)
        page.item(*_GATE_MARKS[gate.status], gate.name, remark + "; the code has changed since" * gate.outdated)
    approvals = sorted(trace.approvals, key=lambda approval: not approval.stale)
    for approval in page.some(approvals, MOST_ROWS):
        remark = f"approved by {approval.by} on {approval.at[:10]}" + "; stale, as it has changed" * approval.stale
        page.item(*(("!", "yellow") if approval.stale else ("✓", "green")), approval.subject, remark)
        page.paragraph(approval.note or "", 8)
    page.rest(approvals, MOST_ROWS, "approvals")
