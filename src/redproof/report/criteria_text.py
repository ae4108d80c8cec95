"""A trace's criteria and recorded tests, for a terminal."""

from collections.abc import Sequence
from itertools import groupby

from redproof.model.test_ids import TestId
from redproof.model.trace import CriterionTrace, TestRow, Trace
from redproof.report.cases import LabelledTest, merge_cases
from redproof.report.gates_text import show_attached_gates_and_approvals
from redproof.report.phrases import and_more, count, noting_if_reported
from redproof.report.summary import test_remark
from redproof.report.terminal import DIM, TerminalPage

CRITERION_RISKS = ("criterion_untested", "criterion_unproven")
_CRITERION_MARKS = {  # in the order in which they are shown
    "failing": ("✗", "red"),
    "untested": ("✗", "red"),
    "never_red": ("✗", "red"),
    "unknown": ("?", "yellow"),
    "proven": ("✓", "green"),
    "kept": ("✓", "green"),
}
_STATUS_WORDS = {"never_red": "never red", "untested": "no test", "unknown": "not shown"}
_TDD_MARKS = {"red": ("✗", "red"), "blocked": ("!", "yellow"), "stale": ("!", "yellow"), "proven": ("✓", "green")}
_OUTCOME_WORDS = {"failed": "red", "passed": "green", "missing_api": "missing name"}
_MOST_ROWS, _MOST_TESTS_OF_A_CRITERION = 6, 3


def linked_tests(trace: Trace) -> set[str]:
    """The ids of the tests that belong to a criterion."""
    return {test_id for criterion in trace.criteria for test_id in criterion.tests}


def history_of(test: TestRow) -> str:
    """A test's recorded outcomes, as in "red → green (reported)"."""
    words = (_OUTCOME_WORDS.get(row.outcome, row.outcome.replace("_", " ")) for row in test.history)
    steps = []
    for word, repeats in groupby(words):
        times = len(list(repeats))
        steps.append(f"{word} ×{times}" if times > 1 else word)
    history = " → ".join(steps if len(steps) <= 4 else [steps[0], "…", *steps[-2:]])
    evidence = {row.evidence for row in test.history}
    if "reported" not in evidence:
        return history
    return f"{history} (partly reported)" if len(evidence) > 1 else f"{history} (reported)"


def _remark(test: TestRow) -> str:
    """What this check saw of a test or, if it did not run it, what the ledger holds."""
    clauses = [test_remark(test) if test.attempts else history_of(test) or "not run"]
    if test.location != "located":
        clauses.append(test.location)
    if test.tdd in ("stale", "blocked"):
        clauses.append(test.tdd)
    if test.recorded_as:
        clauses.append(f"recorded as {test.recorded_as}")
    return ", ".join(clauses)


def _rows(page: TerminalPage, tests: Sequence[TestRow]) -> list[LabelledTest]:
    """The lines for some tests. A function without outcomes of its own is left out if its cases are listed."""
    test_ids = (TestId.parse(test.id) for test in tests)
    functions_with_cases = {test_id.function.id for test_id in test_ids if test_id.case}
    listed = (test for test in tests if test.history or test.attempts or test.id not in functions_with_cases)
    return merge_cases(listed, _remark, page.verbose)


def show_criteria(page: TerminalPage, trace: Trace) -> None:
    """Add each criterion with its tests, the failing ones first."""
    if not trace.criteria:
        return
    page.heading("Criteria")
    tests = {test.id: test for test in trace.tests}
    hints = {risk.subject: risk.hint for risk in trace.risks if risk.kind in CRITERION_RISKS}
    for status, mark in _CRITERION_MARKS.items():
        word = _STATUS_WORDS.get(status, status)
        criteria = [criterion for criterion in trace.criteria if criterion.status == status]
        shown = page.shortened(criteria, _MOST_ROWS)
        for criterion in shown:
            page.item(*mark, criterion.id, noting_if_reported(word, criterion.evidence))
            _show_details(page, criterion, [tests[test_id] for test_id in criterion.tests])
        page.note_omitted(criteria, _MOST_ROWS, word)
        for hint in dict.fromkeys(filter(None, (hints.get(criterion.id) for criterion in shown))):
            page.hint(hint, 6)


def _show_details(page: TerminalPage, criterion: CriterionTrace, tests: Sequence[TestRow]) -> None:
    page.paragraph(criterion.text, 6)
    rows = _rows(page, tests)
    for label, test in page.shortened(rows, _MOST_TESTS_OF_A_CRITERION):
        page.code(label, 8, where=_remark(test))
    page.note_omitted(rows, _MOST_TESTS_OF_A_CRITERION, "tests", 8)
    rows_explain_it = criterion.status == "never_red" and any(test.attempts for test in tests)
    if criterion.detail and not rows_explain_it:
        page.paragraph(criterion.detail, 8, "yellow")
    if changes := criterion.changes:
        page.paragraph(f"code: {and_more(page.shortened(changes, 2), len(changes))}", 8, DIM)
    show_attached_gates_and_approvals(page, criterion.gates, criterion.approvals)


def show_recorded_tests(page: TerminalPage, trace: Trace) -> None:
    """Add the tests that are known only from the ledger, and that belong to no criterion."""
    linked = linked_tests(trace)
    tests = [test for test in trace.tests if test.history and not test.attempts and test.id not in linked]
    if not tests:
        return
    page.heading("Other recorded tests" if trace.criteria else "Recorded tests")
    if page.verbose:
        _show_records(page, tests)
    else:
        _show_records(page, [test for test in tests if not _is_routine(test)])
        _count_routine_records(page, [test for test in tests if _is_routine(test)])


def _is_routine(test: TestRow) -> bool:
    """Whether a recorded test is unchanged, and its record neither proves anything nor needs attention."""
    return test.edit == "unchanged" and test.location == "located" and test.tdd not in _TDD_MARKS


def _show_records(page: TerminalPage, tests: Sequence[TestRow]) -> None:
    def urgency(row: LabelledTest) -> tuple[bool, bool]:
        _, test = row
        return test.tdd != "red", test.tdd in ("proven", "never_red")

    rows = sorted(_rows(page, tests), key=urgency)
    for label, test in page.shortened(rows, _MOST_ROWS):
        mark = ("?", "yellow") if test.location != "located" else _TDD_MARKS.get(str(test.tdd), ("·", DIM))
        page.item(*mark, label, _remark(test))
        if test.detail and test.tdd not in ("red", "never_red"):
            page.paragraph(test.detail, 8)
    page.note_omitted(rows, _MOST_ROWS, "recorded tests")


def _count_routine_records(page: TerminalPage, tests: Sequence[TestRow]) -> None:
    if not tests:
        return
    green = sum(test.history[-1].outcome == "passed" for test in tests)
    counts = [f"{number} {word}" for word, number in (("green", green), ("not run", len(tests) - green)) if number]
    page.paragraph(f"{count(len(tests), 'unchanged test')}: {', '.join(counts)}.", 2, DIM, "· ")
