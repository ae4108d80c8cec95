"""A trace for a terminal: the verdict, what blocks, the tests, the changes, then what else deserves a look."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby

from redproof.model.trace import ChangeRow, Risk, TestRow, Trace
from redproof.report import criteria_text
from redproof.report.claims_text import show_claims
from redproof.report.summary import VERDICTS, change_remark, headline, test_remark
from redproof.report.terminal import DIM, Page, count

_TEST_MARKS = {
    "fails_on_new": ("✗", "red"),
    "witness": ("✓", "green"),
    "inconclusive": ("?", "yellow"),
    "passes_on_both": ("·", DIM),
    "already_failing": ("·", DIM),
    "not_run": ("·", DIM),
}
_CHANGE_MARKS = {
    "unreached": ("!", "yellow"),
    "unknown": ("?", "yellow"),
    "reached": ("·", DIM),
    "exercised": ("·", DIM),
    "pinned": ("✓", "green"),
}
_SHOWN_IN_PLACE: tuple[str, ...] = (
    "test_fails",
    "test_inconclusive",
    "test_never_red",
    "change_untested",
    "change_unpinned",
)
_SHOWN_IN_PLACE += criteria_text.SHOWN_HERE
_GROUPS = {
    "fails_on_new": "that fail",
    "witness": "witnesses",
    "inconclusive": "without an answer",
    "not_run": "not run",
}
MOST_ROWS = 6


def trace_text(trace: Trace, page: Page) -> str:
    word, colour = VERDICTS[trace.verdict]
    word += " (reported)" * (trace.verdict == "proven" and trace.evidence == "reported")
    page.headline(word, colour, headline(trace), trace.seconds)
    # Without an answer from the tests, the lack of a witness is not yet a finding.
    blocking = [risk for risk in trace.risks if risk.blocking and trace.verdict != "inconclusive"]
    _risks(page, [risk for risk in blocking if risk.kind not in criteria_text.OF_CRITERIA], "✗", "red")
    criteria_text.show_criteria(page, trace)
    _tests(page, trace, "Tests" if blocking or trace.criteria else "")
    criteria_text.show_records(page, trace)
    _changes(page, trace)
    criteria_text.show_signoffs(page, trace)
    show_claims(page, trace.claims)
    others = [risk for risk in trace.risks if not risk.blocking and (risk.waiver or risk.kind not in _SHOWN_IN_PLACE)]
    if others:
        page.heading("Worth a look")
        _risks(page, others, "!", "yellow")
    _footer(page, trace)
    return str(page)


def _risks(page: Page, risks: Sequence[Risk], mark: str, colour: str) -> None:
    for kind, group in groupby(risks, lambda risk: risk.kind):
        own = list(group)
        by_function = list({(risk.subject or "").partition("[")[0]: risk for risk in reversed(own)}.values())[::-1]
        shown = own if page.verbose else page.some(by_function, 3)
        for risk in shown:
            page.item(mark, colour, f"{kind}  {risk.subject or ''}".strip())
            page.paragraph(risk.message, 8)
            for sign, text, tint in (("-", risk.before, "red"), ("+", risk.after, "green")):
                lines = [line for line in (text or "").splitlines() if line.strip()]
                for line in page.some(lines, 3):
                    page.code(f"{sign} {line}", 8, tint)
                page.rest(lines, 3, "lines", 10)
            if risk.waiver:
                page.paragraph(f"Waived by {risk.waiver.by} in {risk.waiver.commit[:8]}: {risk.waiver.reason}", 8)
        if len(own) > len(shown):
            page.was_cut = True
            page.paragraph(f"… and {len(own) - len(shown)} more {kind}", 4, DIM)
        for hint in dict.fromkeys(risk.hint for risk in shown if risk.hint and not risk.waiver):
            page.paragraph(hint, 6, "cyan", "→ ")


def _tests(page: Page, trace: Trace, heading: str) -> None:
    reported = {risk.subject for risk in trace.risks if risk.blocking}
    tests = criteria_text.less_the_recorded(trace)
    notable = [test for test in tests if test.edit != "unchanged" or test.result in ("witness", "fails_on_new")]
    notable = [test for test in notable if page.verbose or test.id not in reported]
    others: Counter[str] = Counter(
        test.result for test in tests if test.edit == "unchanged" and test.result not in ("witness", "fails_on_new")
    )
    if heading and (notable or others):
        page.heading(heading)
    groups = {result: _by_function(page, [test for test in notable if test.result == result]) for result in _TEST_MARKS}
    column = max(
        (
            len(name)
            for rows in groups.values()
            for name, _ in page.some(rows, MOST_ROWS)
            if len(name) < page.width - 34
        ),
        default=0,
    )
    for result, rows in groups.items():
        most = MOST_ROWS if result in ("witness", "fails_on_new", "inconclusive") else 3
        said = None
        for name, test in page.some(rows, most):
            page.item(*_TEST_MARKS[result], name, test_remark(test), column)
            if result in ("witness", "fails_on_new") and test.failure:
                page.code(test.failure.source, 8, where=f"{test.failure.path}:{test.failure.line}")
            if test.red == "crash" and test.failure:
                page.code(test.failure.message, 8, DIM)
            if result in ("inconclusive", "fails_on_new") and test.detail not in (None, said):
                page.paragraph(said := str(test.detail), 8)
        page.rest(rows, most, _GROUPS.get(result, "that pass on both sides"))
        for hint in dict.fromkeys(test.hint for _, test in page.some(rows, most) if test.hint):
            page.paragraph(hint, 6, "cyan", "→ ")
    _related(page, others, trace.related_not_run)


def _by_function(page: Page, tests: Sequence[TestRow]) -> list[tuple[str, TestRow]]:
    """The cases of one function that fared alike share a line."""
    groups: dict[object, list[TestRow]] = {}
    for test in tests:
        groups.setdefault(test.id if page.verbose else (test.id.partition("[")[0], test_remark(test)), []).append(test)
    return [
        (own[0].id if len(own) == 1 else f"{own[0].id.partition('[')[0]} ({len(own)} cases)", own[0])
        for own in groups.values()
    ]


def _related(page: Page, results: Counter[str], not_run: int) -> None:
    words = {
        "passes_on_both": "green on both sides",
        "already_failing": "already failing",
        "inconclusive": "without an answer",
        "not_run": "skipped",
    }
    parts = [f"{results[result]} {text}" for result, text in words.items() if results[result]]
    parts += [f"{count(not_run, 'more function')} not run (--related)"] * bool(not_run)
    if parts:
        page.paragraph(f"Unchanged tests that reach the change: {', '.join(parts)}.", 2, DIM, "· ")


def _changes(page: Page, trace: Trace) -> None:
    if trace.changes or trace.not_judged:
        page.heading("Changes")
    unpinned = {risk.subject for risk in trace.risks if risk.kind == "change_unpinned"}
    groups: dict[str, list[ChangeRow]] = {
        status: [row for row in trace.changes if row.status == status] for status in _CHANGE_MARKS
    }
    column = max(
        (
            len(row.id)
            for rows in groups.values()
            for row in page.some(rows, MOST_ROWS)
            if len(row.id) < page.width - 40
        ),
        default=0,
    )
    if trace.depth == "quick" and len(groups["unknown"]) > 2 and not page.verbose:
        page.item(
            "?",
            "yellow",
            f"{len(groups.pop('unknown'))} changes",
            "no changed test ran them, and --quick runs no others",
        )
    for status, rows in groups.items():
        for row in page.some(rows, MOST_ROWS):
            mark = ("!", "yellow") if row.id in unpinned else _CHANGE_MARKS[status]
            page.item(*mark, row.id, change_remark(row, row.id in unpinned, trace.depth), column)
            if row.unrun_lines and status in ("pinned", "exercised"):
                lines = ", ".join(map(str, row.unrun_lines))
                page.paragraph(f"no test ran changed line{'s' * (len(row.unrun_lines) > 1)} {lines}", 8, "yellow")
            criteria_text.show_signoffs_of(page, row.gates, row.approvals)
            if trace.depth == "static":
                _links(page, row)
        page.rest(rows, MOST_ROWS, status)
    if page.verbose:
        for item in trace.not_judged:
            page.item("·", DIM, item.id, f"not judged: {item.why}", column)
    elif trace.not_judged:
        kinds: dict[str, list[str]] = {}
        for item in trace.not_judged:
            kinds.setdefault(item.why, []).append(item.id)
        parts = (f"{ids[0]}{f' and {len(ids) - 1} more' * (len(ids) > 1)} ({why})" for why, ids in kinds.items())
        page.paragraph(f"Not judged: {'; '.join(parts)}.", 2, DIM, "· ")


def _links(page: Page, row: ChangeRow) -> None:
    for link in page.some(row.links, 2):
        page.code(link.test, 8, where=f"by {link.method}")
    if row.callers:
        names = [caller.partition("::")[2] for caller in row.callers]
        shown = page.some(names, 4)
        page.paragraph(
            f"used by {', '.join(shown)}{f' and {len(names) - len(shown)} more' * (len(names) > len(shown))}", 8, DIM
        )


def _footer(page: Page, trace: Trace) -> None:
    notes = list(trace.notes)
    used = {risk.waiver for risk in trace.risks}
    notes += [
        f"The waiver of {waiver.kind} in {waiver.commit[:8]} was not needed."
        for waiver in trace.waivers
        if waiver not in used
    ]
    if trace.refactor and trace.refactor.claimed and trace.refactor.holds is not None:
        notes.insert(
            0, f"Checked as a refactor, as {'--refactor' if trace.refactor.claimed == 'flag' else 'its commits'} said."
        )
    notes += ["--verbose lists everything."] * page.was_cut
    notes += ["This covers these runs only. Snapshots isolate files, not execution."] * bool(trace.limits)
    page.lines += [""] * bool(notes)
    for note in notes:
        page.paragraph(note, 0, DIM)
