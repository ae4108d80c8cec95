"""A trace's gaps for a terminal, and the words about them that other formats share."""

from collections import Counter
from collections.abc import Iterable, Sequence
from textwrap import dedent

from msgspec.structs import replace

from redproof.model.change import ChangeId
from redproof.model.trace import Gap, Trace
from redproof.report.columns import padded, width_of
from redproof.report.phrases import count
from redproof.report.terminal import DIM, TerminalPage

MOST_GAPS = 7
_MOST_LINES_OF_A_VERSION = 4
_LEAST_ROOM_FOR_CODE = 48


def held_phrase(trace: Trace) -> str:
    """As in "tests hold 3 of 5 changed lines", or "tests hold 3 of 9 changed lines, 4 untried"."""
    untried = f", {trace.held.untried} untried" if trace.held.untried else ""
    return f"tests hold {trace.held.lines} of {count(trace.held.of, 'changed line')}{untried}"


def untried_sentence(trace: Trace) -> str | None:
    """How many changed lines have no answer, and why. None if all have one."""
    statements = (statement for change in trace.changes for statement in change.statements)
    reasons = Counter(statement.reason for statement in statements if statement.status == "untried")
    if not reasons:
        return None
    why = "; ".join(str(reason) if len(reasons) == 1 else f"{reason} ({n})" for reason, n in reasons.most_common())
    return f"{count(reasons.total(), 'changed line')} {'is' if reasons.total() == 1 else 'are'} untried: {why}."


def place_of(gap: Gap) -> str:
    """As in `shop/bulk.py:2`, or `shop/bulk.py:7-9`."""
    return f"{gap.path}:{gap.line}" + (f"-{gap.end_line}" if gap.end_line > gap.line else "")


def changed_lines(gap: Gap) -> list[str]:
    """The gap's variant as `- old` and `+ new` lines, without the indentation that they share."""
    versions = (("-", gap.before), ("+", gap.after))
    signed = [(sign, line) for sign, text in versions for line in (text or "").splitlines() if line.strip(" \t;")]
    code = dedent("\n".join(line for _, line in signed)).splitlines()
    return [f"{sign} {line}" for (sign, _), line in zip(signed, code, strict=True)]


def unrun_stretches(trace: Trace) -> list[Gap]:
    """The `not_run` gaps, with those that follow one another in a definition joined into one."""
    unrun = {(gap.change, gap.line): gap for gap in trace.gaps if gap.kind == "not_run"}
    stretches: list[Gap] = []
    for change in trace.changes:
        goes_on = False
        for statement in change.statements:
            gap = unrun.get((change.id, statement.line))
            if gap and goes_on:
                stretches[-1] = replace(stretches[-1], end_line=gap.end_line, message="No test runs these lines.")
            elif gap:
                stretches.append(gap)
            goes_on = gap is not None
    return stretches


def show_gaps(page: TerminalPage, trace: Trace) -> None:
    """Add the most important gaps: the wrong versions that pass, and then the lines that never run."""
    weak, unrun = [gap for gap in trace.gaps if gap.kind != "not_run"], unrun_stretches(trace)
    room_for_unrun = max(MOST_GAPS - len(weak), min(len(unrun), 2))
    if weak:
        page.heading("The tests still pass if")
        shown = _first(page, weak, MOST_GAPS - min(len(unrun), room_for_unrun))
        column = max(width_of(place_of(gap)) for gap in shown) + 4
        for gap in shown:
            _show_variant(page, gap, column)
        _note_the_rest(page, len(weak) - len(shown))
    if unrun:
        page.heading("No test runs")
        shown = _first(page, unrun, room_for_unrun)
        for gap in shown:
            page.code(place_of(gap), 2, "yellow", where=ChangeId.parse(gap.change).name)
        _note_the_rest(page, len(unrun) - len(shown))


def _first(page: TerminalPage, gaps: Sequence[Gap], most: int) -> Sequence[Gap]:
    return gaps if page.verbose else gaps[:most]


def _note_the_rest(page: TerminalPage, omitted: int) -> None:
    if omitted:
        page.was_cut = True
        page.paragraph(f"… and {omitted} more", 2, DIM)


def _show_variant(page: TerminalPage, gap: Gap, column: int) -> None:
    """Add the place, and the variant beside it if that fits there, or else below it."""
    lines = list(_shortened(page, changed_lines(gap)))
    room = page.width - 2 - column
    is_beside = room >= _LEAST_ROOM_FOR_CODE and all(width_of(line.expandtabs(4)) <= room for line in lines)
    indent = 2 + column if is_beside else 6
    if not is_beside or not lines:
        page.code(place_of(gap), 2, "yellow")
    for number, line in enumerate(lines):
        page.code(line, indent, {"-": "red", "+": "green"}.get(line[0], DIM))
        if is_beside and number == 0:
            place = page.paint(padded(page.fit(place_of(gap), column), column), "yellow")
            page.lines[-1] = f"  {place}{page.lines[-1][indent:]}"
    page.hint(gap.hint or gap.message, indent)


def _shortened(page: TerminalPage, lines: Sequence[str]) -> Iterable[str]:
    for sign in "-+":
        version = [line for line in lines if line.startswith(sign)]
        shown = page.shortened(version, _MOST_LINES_OF_A_VERSION)
        yield from shown
        if len(shown) < len(version):
            yield f"  … and {len(version) - len(shown)} more lines"
