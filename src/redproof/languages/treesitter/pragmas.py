"""Comments that exempt code from being tried. One applies to the statement on its line, or else to the next."""

from typing import NamedTuple

from redproof.languages.treesitter.edits import Located
from redproof.languages.treesitter.nodes import first_line, last_line, lines_of, text_of, walk


class FoundPragma(NamedTuple):
    """A pragma, with the lines that it exempts and the first of them as `code`."""

    line: int
    text: str
    exempts: range
    code: bytes


def pragmas_in(located: Located) -> list[FoundPragma]:
    """The pragmas in a declaration, at the end of its last line, and on the line above it."""
    file, declaration = located
    grammar, node = file.grammar, declaration.node
    if not grammar.pragma.search(file.content.decode(errors="replace")):
        return []
    lines, pragmas = file.content.split(b"\n"), []
    holders = [node, *(part for part in walk(node) if grammar.is_statement(part))]
    for comment in walk(file.root, skip=lambda part: last_line(part) < first_line(node) - 1):
        match = grammar.pragma.search(text_of(comment)) if comment.is_extra else None
        if not match:
            continue
        row, column = comment.start_point
        line = row + 1 if lines[row][:column].strip() else last_line(comment) + 1
        starting_there = (holder for holder in holders if first_line(holder) == line)
        ending_there = (holder for holder in reversed(holders) if last_line(holder) == line)
        if holder := next(starting_there, None) or next(ending_there, None):
            pragmas.append(FoundPragma(row + 1, match[0], lines_of(holder), lines[first_line(holder) - 1].strip()))
    return pragmas
