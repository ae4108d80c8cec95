"""Laying out a report for a terminal of any width."""

import re
from collections.abc import Sequence
from typing import TypeVar

import click

from redproof.report.columns import clipped, padded, width_of, wrapped
from redproof.report.plain import printable

_T = TypeVar("_T")
DIM = "dim"
_NARROWEST = 40
_HEADLINE_WIDTH = 72  # where the time ends, unless the sentence needs more room
_ITEM_INDENT = 4  # of an item's name, after its mark
_ITEM_GAP = "   "  # between an item's name and its remark
_MOST_LINES_OF_A_NAME, _MOST_LINES_OF_A_PARAGRAPH = 3, 4
_PLACES_TO_BREAK_A_NAME = re.compile(r"(?=::)|(?<=  )|(?<=/)")


class TerminalPage:
    """The lines of a report, as it is being written. `str(page)` gives the text.

    Users' text is made printable first. Unless `verbose`, long lists and lines are cut short.
    """

    def __init__(self, width: int, colour: bool, verbose: bool = False) -> None:
        self.width = max(width, _NARROWEST)
        self.colour = colour
        self.verbose = verbose
        self.lines: list[str] = []
        self.was_cut = False  # whether a list has lost rows that `--verbose` would show

    def __str__(self) -> str:
        return "\n".join(self.lines)

    def paint(self, text: str, colour: str | None, bold: bool = False) -> str:
        """The text with a colour's escape codes, if this page has colour."""
        if not self.colour or not (colour or bold):
            return text
        if colour == DIM:
            return click.style(text, dim=True)
        return click.style(text, fg=colour, bold=bold or None)

    def fit(self, text: str, room: int) -> str:
        """The text on one line, cut to `room` columns with an ellipsis."""
        text = printable(text)
        if self.verbose or width_of(text) <= room:
            return text
        return clipped(text, room - 1) + "…"

    def headline(self, word: str, colour: str, sentence: str, seconds: float) -> None:
        """Add the first line: a verdict, its reason, and on the right the time taken."""
        time, indent = f"{seconds:.1f} s", len(word) + 2
        first, *rest = wrapped(printable(sentence), self.width - indent - len(time) - 2) or [""]
        used = indent + width_of(first) + len(time)
        right_edge = min(self.width, max(_HEADLINE_WIDTH, used + 2))
        gap = " " * (right_edge - used)
        self.lines.append(f"{self.paint(word, colour, bold=True)}  {first}{gap}{self.paint(time, DIM)}")
        self.lines += [" " * indent + line for line in rest]

    def heading(self, text: str) -> None:
        self.lines += ["", self.paint(text, None, bold=True)]

    def item(self, mark: str, colour: str | None, name: str, remark: str = "", column: int = 0) -> None:
        """Add a row such as `✓ name   remark`.

        The name is padded to `column`, if there is room. A remark that does not fit beside the name goes below it.
        """
        *earlier_lines, last_line = self._break_name(name)
        remark = printable(remark)
        start = f"  {self.paint(mark, colour)} "
        for line in earlier_lines:
            self.lines.append(start + line)
            start = " " * _ITEM_INDENT
        if remark:
            for cell in (padded(last_line, column), last_line):
                if _ITEM_INDENT + width_of(cell + _ITEM_GAP + remark) <= self.width:
                    self.lines.append(start + cell + _ITEM_GAP + self.paint(remark, DIM))
                    return
        self.lines.append(start + last_line)
        self.paragraph(remark, 8, DIM)

    def _break_name(self, name: str) -> list[str]:
        """A long id as several lines, broken after a folder or before a class or function."""
        room = self.width - _ITEM_INDENT
        lines = [""]
        for piece in _PLACES_TO_BREAK_A_NAME.split(printable(name), maxsplit=12):
            if lines[-1] and width_of(lines[-1] + piece) > room and not self.verbose:
                lines.append("  ")
            lines[-1] += piece
        return [self.fit(line.rstrip(), room) for line in lines[:_MOST_LINES_OF_A_NAME]]

    def paragraph(
        self, text: str, indent: int, colour: str | None = None, bullet: str = "", in_full: bool = False
    ) -> None:
        """Add wrapped text. Empty text adds nothing, and text with a bullet or `in_full` is never cut short."""
        most_lines = None if self.verbose or bullet or in_full else _MOST_LINES_OF_A_PARAGRAPH
        room = self.width - indent - width_of(bullet)
        for line in wrapped(printable(text), room, max_lines=most_lines, placeholder=" …", break_on_hyphens=False):
            self.lines.append(" " * indent + self.paint(bullet + line, colour))
            bullet = padded("", width_of(bullet))  # the later lines hang under the first

    def hint(self, text: str, indent: int) -> None:
        """Add what to do next, after an arrow."""
        self.paragraph(text, indent, "cyan", "→ ")

    def code(self, text: str, indent: int, colour: str | None = None, where: str = "") -> None:
        """Add a line that is never wrapped. `where` stands beside it if there is room, and else below it."""
        margin, room = " " * indent, self.width - indent
        text, where = self.fit(text.expandtabs(4), room), self.fit(where, room)
        line = margin + self.paint(text, colour)
        if not where:
            self.lines.append(line)
        elif width_of(f"{text}    {where}") <= room:
            self.lines.append(f"{line}    {self.paint(where, DIM)}")
        else:
            self.lines += [line, margin + self.paint(where, DIM)]

    def footnotes(self, notes: Sequence[str]) -> None:
        """Add the dim notes that end a report, after an empty line."""
        if notes:
            self.lines.append("")
        for note in notes:
            self.paragraph(note, 0, DIM)

    def shortened(self, items: Sequence[_T], most: int) -> Sequence[_T]:
        """The first `most` items. A single extra one is kept, as "and 1 more" would take a line too."""
        return items if self.verbose or len(items) <= most + 1 else items[:most]

    def note_omitted(self, items: Sequence[object], most: int, what: str, indent: int = 4) -> None:
        """Add "… and 3 more tests", if `shortened` leaves some of the items out."""
        if omitted := len(items) - len(self.shortened(items, most)):
            self.was_cut = True
            self.paragraph(f"… and {omitted} more {what}", indent, DIM)
