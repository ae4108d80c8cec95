"""Variants: the head with some of its text replaced, and the changed statements that they are made of."""

from collections.abc import Callable, Iterable
from typing import Literal

from msgspec import Struct


class Replacement(Struct, frozen=True, array_like=True, order=True):
    """Other text for the bytes from `start` up to `end` of a file of the head. With `start == end` it is inserted."""

    path: str
    start: int
    end: int
    text: bytes

    def overlaps(self, other: "Replacement") -> bool:
        """Whether the two touch, so that only one of them can be made."""
        return self.path == other.path and self.start <= other.end and other.start <= self.end


class Variant(Struct, frozen=True, kw_only=True):
    """A wrong version of the head: with all or part of the change `undone`, or a `mutant` with one small fault."""

    kind: Literal["undone", "mutant"] = "undone"
    replacements: tuple[Replacement, ...] = ()  # a file that the head lacks counts as empty
    from_base: tuple[str, ...] = ()  # files that are taken whole from the base, or left out if it lacks them
    description: str = ""  # it goes on from "The tests still pass", as in "with `>` in place of `>=`"
    advice: str = ""  # the test that would catch it, as in "Test the case where count is exactly 10."
    removes_a_field: bool = False  # a record's fields are behaviour, so a test that misses one does notice
    may_do_harm: bool = False  # it alters whether or how files are deleted, processes started or data sent

    @property
    def paths(self) -> list[str]:
        return list(dict.fromkeys([*(replacement.path for replacement in self.replacements), *self.from_base]))

    def contents(self, read: Callable[[str], bytes | None]) -> dict[str, bytes]:
        """The files that have replacements, with those made. `read` gives a file of the head."""
        by_path: dict[str, list[Replacement]] = {}
        for replacement in self.replacements:
            by_path.setdefault(replacement.path, []).append(replacement)
        return {path: replaced(read(path) or b"", replacements) for path, replacements in by_path.items()}


class Statement(Struct, frozen=True, kw_only=True):
    """A changed statement that a test could notice. Of one with a body, such as an `if`, only the header is meant."""

    change: str  # the id of the definition that holds it
    path: str
    line: int
    end_line: int
    on_load: bool = False  # it runs when its file is loaded, and not in a function: a constant, a field
    shown_by: tuple[int, int] | None = None  # for one that tracing skips, such as `except`: the lines that show it ran

    @property
    def key(self) -> str:
        return f"{self.path}:{self.line}"

    @property
    def lines(self) -> range:
        """The statement ran if any of these lines did."""
        first, last = self.shown_by or (self.line, self.end_line)
        return range(first, last + 1)


class Pragma(Struct, frozen=True):
    """A comment, added by the change, that exempts a changed line from being tried."""

    path: str
    line: int
    text: str  # as in "pragma: no cover"


def replaced(content: bytes, replacements: Iterable[Replacement]) -> bytes:
    """A file's content with the replacements made. They must all be for this file, and must not overlap."""
    for replacement in sorted(replacements, reverse=True):
        content = content[: replacement.start] + replacement.text + content[replacement.end :]
    return content
