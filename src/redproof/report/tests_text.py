"""The tests that a check ran, for a terminal."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from redproof.model.trace import Result, TestRow, Trace
from redproof.report.cases import LabelledTest, merge_cases
from redproof.report.causes import label_of, tests_by_cause
from redproof.report.columns import width_of
from redproof.report.criteria_text import linked_tests
from redproof.report.phrases import count
from redproof.report.summary import is_notable, suite_line, test_remark
from redproof.report.terminal import DIM, TerminalPage


class _ResultStyle(NamedTuple):
    mark: str
    colour: str
    most_rows: int
    omitted: str  # what follows "… and 3 more"


_STYLES: dict[Result, _ResultStyle] = {  # in the order in which they are shown
    "fails_on_new": _ResultStyle("✗", "red", 6, "that fail"),
    "witness": _ResultStyle("✓", "green", 6, "witnesses"),
    "inconclusive": _ResultStyle("?", "yellow", 6, "without an answer"),
    "passes_on_both": _ResultStyle("·", DIM, 3, "that pass on both sides"),
    "already_failing": _ResultStyle("·", DIM, 3, "that pass on both sides"),
    "not_run": _ResultStyle("·", DIM, 3, "not run"),
}
_UNCHANGED_WORDS: dict[Result, str] = {
    "passes_on_both": "green on both sides",
    "already_failing": "already failing",
    "inconclusive": "without an answer",
    "not_run": "skipped",
}
_ROWS_TO_ALIGN, _ROOM_FOR_A_REMARK = 6, 34


def show_tests(page: TerminalPage, trace: Trace, with_heading: bool) -> None:
    """Add a row for each notable test, and one line that counts the others."""
    tests = _not_shown_elsewhere(trace)
    shown_as_risks = {risk.subject for risk in trace.risks if risk.blocking}
    notable = [test for test in tests if is_notable(test) and (page.verbose or test.id not in shown_as_risks)]
    other_results = Counter(test.result for test in tests if not is_notable(test))
    if with_heading and (notable or other_results or suite_line(trace)):
        page.heading("Tests")
    _show_by_result(page, notable)
    _show_unchanged(page, other_results, trace)
    if line := suite_line(trace):
        page.paragraph(f"{line}.", 2, DIM, "· ")


def _not_shown_elsewhere(trace: Trace) -> list[TestRow]:
    """The tests that this check ran, and those that appear neither under a criterion nor as a record."""
    linked = linked_tests(trace)
    return [test for test in trace.tests if test.attempts or not (test.history or test.tdd or test.id in linked)]


def _show_by_result(page: TerminalPage, tests: Sequence[TestRow]) -> None:
    groups = {result: _rows(page, [test for test in tests if _shown_as(test) == result]) for result in _STYLES}
    widths = (width_of(label) for rows in groups.values() for label, _ in page.shortened(rows, _ROWS_TO_ALIGN))
    column = max((width for width in widths if width < page.width - _ROOM_FOR_A_REMARK), default=0)
    for result, rows in groups.items():
        _show_group(page, rows, _STYLES[result], column)


def _shown_as(test: TestRow) -> Result:
    """A deleted test is no failure of the head. If its loss matters, a risk says so."""
    return "not_run" if test.edit == "deleted" else test.result


def _rows(page: TerminalPage, tests: Sequence[TestRow]) -> list[LabelledTest]:
    """One row for each cause that many tests share, and one for each other test function."""
    groups = [[test] for test in tests] if page.verbose else tests_by_cause(tests)
    shared = [(label_of([test.id for test in group]), group[0]) for group in groups if len(group) > 1]
    page.was_cut |= bool(shared)
    return shared + merge_cases((group[0] for group in groups if len(group) == 1), test_remark, page.verbose)


def _show_group(page: TerminalPage, rows: Sequence[LabelledTest], style: _ResultStyle, column: int) -> None:
    shown = page.shortened(rows, style.most_rows)
    last_detail = None
    for label, test in shown:
        page.item(style.mark, style.colour, label, test_remark(test), column)
        _show_failure(page, test)
        if (
            _shown_as(test) in ("inconclusive", "fails_on_new")
            and test.detail is not None
            and test.detail != last_detail
        ):
            page.paragraph(test.detail, 8)
            last_detail = test.detail
    page.note_omitted(rows, style.most_rows, style.omitted)
    for hint in dict.fromkeys(test.hint for _, test in shown if test.hint):
        page.hint(hint, 6)


def _show_failure(page: TerminalPage, test: TestRow) -> None:
    if not test.failure:
        return
    if test.result in ("witness", "fails_on_new"):
        page.code(test.failure.source, 8, where=f"{test.failure.path}:{test.failure.line}")
    if test.red == "crash":
        page.code(test.failure.message, 8, DIM)


def _show_unchanged(page: TerminalPage, results: Counter[Result], trace: Trace) -> None:
    counts = [f"{results[result]} {words}" for result, words in _UNCHANGED_WORDS.items() if results[result]]
    if trace.related_not_run and not trace.suite:  # the suite's own line counts them
        counts.append(f"{count(trace.related_not_run, 'more function')} not run (--related)")
    if counts:
        which = "Unchanged tests" if trace.suite else "Unchanged tests that reach the change"
        page.paragraph(f"{which}: {', '.join(counts)}.", 2, DIM, "· ")
