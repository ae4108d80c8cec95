"""Lines for a terminal of any width."""

import re
import textwrap
from collections.abc import Sequence
from typing import TypeVar

import click

from redproof.report.plain import printable

Item = TypeVar("Item")
DIM = "dim"


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


class Page:
    """Everything written is made printable first. Unless `verbose`, long lists and lines are cut short."""

    def __init__(self, width: int, colour: bool, verbose: bool = False) -> None:
        self.width, self.colour, self.verbose = max(width, 40), colour, verbose
        self.lines: list[str] = []
        self.was_cut = False

    def __str__(self) -> str:
        return "\n".join(self.lines)

    def paint(self, text: str, colour: str | None, bold: bool = False) -> str:
        if not self.colour or not (colour or bold):
            return text
        return click.style(text, dim=True) if colour == DIM else click.style(text, fg=colour, bold=bold or None)

    def fit(self, text: str, room: int) -> str:
        text = printable(text)
        return text if len(text) <= room or self.verbose else f"{text[: room - 1]}…"

    def _fold(self, name: str) -> list[str]:
        """A long id goes on in the next line, from one of its joints."""
        lines = [""]
        for part in re.split(r"(?=::)|(?<=  )|(?<=/)", printable(name), maxsplit=12):
            if lines[-1] and len(lines[-1] + part) > self.width - 4 and not self.verbose:
                lines.append("  ")
            lines[-1] += part
        return [self.fit(line.rstrip(), self.width - 4) for line in lines[:3]]

    def headline(self, word: str, colour: str, sentence: str, seconds: float) -> None:
        time, indent = f"{seconds:.1f} s", len(word) + 2
        first, *rest = textwrap.wrap(printable(sentence), self.width - indent - len(time) - 2) or [""]
        gap = " " * (min(self.width, max(72, indent + len(first) + len(time) + 2)) - indent - len(first) - len(time))
        self.lines.append(f"{self.paint(word, colour, bold=True)}  {first}{gap}{self.paint(time, DIM)}")
        self.lines += [" " * indent + line for line in rest]

    def heading(self, text: str) -> None:
        self.lines += ["", self.paint(text, None, bold=True)]

    def item(self, mark: str, colour: str | None, name: str, remark: str = "", column: int = 0) -> None:
        """The remark stands beside the name, at `column` if there is room, and else below it."""
        (*earlier, name), remark = self._fold(name), printable(remark)
        start = f"  {self.paint(mark, colour)} "
        for line in earlier:
            self.lines.append(start + line)
            start = " " * 4
        for padded in (name.ljust(column), name):
            if 4 + len(padded) + 3 + len(remark) <= self.width:
                self.lines.append(f"{start}{padded}   {self.paint(remark, DIM)}" if remark else start + name)
                return
        self.lines.append(start + name)
        self.paragraph(remark, 8, DIM)

    def paragraph(self, text: str, indent: int, colour: str | None = None, bullet: str = "") -> None:
        most = None if self.verbose or bullet else 4
        lines = textwrap.wrap(
            printable(text), self.width - indent - len(bullet), max_lines=most, placeholder=" …", break_on_hyphens=False
        )
        for index, line in enumerate(lines):
            self.lines.append(" " * indent + self.paint((" " * len(bullet) if index else bullet) + line, colour))

    def code(self, text: str, indent: int, colour: str | None = None, where: str = "") -> None:
        text, where = self.fit(text.expandtabs(4), self.width - indent), self.fit(where, self.width - indent)
        beside = indent + len(text) + 4 + len(where) <= self.width
        self.lines.append(
            " " * indent + self.paint(text, colour) + (f"    {self.paint(where, DIM)}" if where and beside else "")
        )
        if where and not beside:
            self.lines.append(" " * indent + self.paint(where, DIM))

    def some(self, items: Sequence[Item], most: int) -> Sequence[Item]:
        return items if self.verbose or len(items) <= most + 1 else items[:most]

    def rest(self, items: Sequence[object], most: int, what: str, indent: int = 4) -> None:
        if left := len(items) - len(self.some(items, most)):
            self.was_cut = True
            self.paragraph(f"… and {left} more {what}", indent, DIM)
