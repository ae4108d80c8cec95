"""A trace's changes, and what holds each of them, for a terminal."""

from collections.abc import Iterable, Sequence

from redproof.model.change import ChangeId
from redproof.model.trace import ChangeRow, NotJudged, Status, Trace
from redproof.report.columns import width_of
from redproof.report.gates_text import show_attached_gates_and_approvals
from redproof.report.phrases import and_more
from redproof.report.summary import change_remark, unpinned_changes
from redproof.report.terminal import DIM, TerminalPage

_MARKS: dict[Status, tuple[str, str]] = {  # in the order in which they are shown
    "unreached": ("!", "yellow"),
    "unknown": ("?", "yellow"),
    "reached": ("·", DIM),
    "exercised": ("·", DIM),
    "pinned": ("✓", "green"),
}
_MOST_ROWS, _ROOM_FOR_A_REMARK = 6, 40


def show_changes(page: TerminalPage, trace: Trace) -> None:
    """Add the changes, those with the weakest evidence first, and then those that need no test."""
    if trace.changes or trace.not_judged:
        page.heading("Changes")
    unpinned = unpinned_changes(trace)
    groups = {status: [change for change in trace.changes if change.status == status] for status in _MARKS}
    column = _remark_column(page, groups.values())
    if trace.depth == "quick" and len(groups["unknown"]) > 2 and not page.verbose:
        unknown = groups.pop("unknown")
        page.item("?", "yellow", f"{len(unknown)} changes", "no changed test ran them, and --quick runs no others")
    for status, changes in groups.items():
        for change in page.shortened(changes, _MOST_ROWS):
            _show_change(page, change, change.id in unpinned, trace.depth, column)
        page.note_omitted(changes, _MOST_ROWS, status)
    _show_not_judged(page, trace.not_judged, column)


def _remark_column(page: TerminalPage, groups: Iterable[list[ChangeRow]]) -> int:
    """The width of the widest id that leaves room for a remark beside it."""
    widths = (width_of(change.id) for changes in groups for change in page.shortened(changes, _MOST_ROWS))
    return max((width for width in widths if width < page.width - _ROOM_FOR_A_REMARK), default=0)


def _show_change(page: TerminalPage, change: ChangeRow, is_unpinned: bool, depth: str, column: int) -> None:
    mark = ("!", "yellow") if is_unpinned else _MARKS[change.status]
    if change.status == "pinned" and any(statement.status in ("weak", "not_run") for statement in change.statements):
        mark = ("!", "yellow")
    page.item(*mark, change.id, change_remark(change, is_unpinned, depth), column)
    if depth == "quick" and change.unrun_lines and change.status == "exercised":
        noun = "line" if len(change.unrun_lines) == 1 else "lines"
        page.paragraph(f"no test ran changed {noun} {', '.join(map(str, change.unrun_lines))}", 8, "yellow")
    show_attached_gates_and_approvals(page, change.gates, change.approvals)
    if depth == "static":
        _show_tests_and_callers(page, change)


def _show_tests_and_callers(page: TerminalPage, change: ChangeRow) -> None:
    for link in page.shortened(change.links, 2):
        page.code(link.test, 8, where=f"by {link.method}")
    if change.callers:
        names = [ChangeId.parse(caller).name for caller in change.callers]
        page.paragraph(f"used by {and_more(page.shortened(names, 4), len(names))}", 8, DIM)


def _show_not_judged(page: TerminalPage, changes: Sequence[NotJudged], column: int) -> None:
    if page.verbose:
        for change in changes:
            page.item("·", DIM, change.id, f"not judged: {change.why}", column)
    elif changes:
        ids_by_reason: dict[str, list[str]] = {}
        for change in changes:
            ids_by_reason.setdefault(change.why, []).append(change.id)
        clauses = (f"{and_more(ids[:1], len(ids))} ({reason})" for reason, ids in ids_by_reason.items())
        page.paragraph(f"Not judged: {'; '.join(clauses)}.", 2, DIM, "· ")
