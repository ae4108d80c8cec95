"""Replacing the text of a node in a file, and nothing else."""

import ast
import io
import itertools
import tokenize
from collections.abc import Sequence
from typing import Any

from redproof.languages.python.syntax.module import Module, first_line, last_line
from redproof.model.variant import Replacement

Position = tuple[int, int]  # a line, and a column as `ast` counts it: in bytes of UTF-8


def start_of(node: Any) -> Position:
    """A definition starts at its first decorator."""
    return (first_line(node) if isinstance(node, ast.stmt) else node.lineno), node.col_offset


def end_of(node: Any) -> Position:
    return node.end_lineno, node.end_col_offset


def text_between(module: Module, start: Position, end: Position) -> str:
    lines = [line.encode(errors="surrogatepass") for line in module.lines[start[0] - 1 : end[0]]]
    lines[-1] = lines[-1][: end[1]]
    lines[0] = lines[0][start[1] :]
    return b"\n".join(lines).decode(errors="surrogatepass")


def text_of(module: Module, node: ast.AST) -> str:
    return text_between(module, start_of(node), end_of(node))


def indentation(module: Module, line: int) -> str:
    text = module.lines[line - 1]
    return text[: len(text) - len(text.lstrip())]


def starts_its_line(module: Module, statement: ast.stmt) -> bool:
    return len(indentation(module, first_line(statement))) == statement.col_offset


def reindented(module: Module, statements: Sequence[ast.stmt], indent: str) -> str:
    """The statements' text for a place with this indentation. The first line has none, and strings stay as they are."""
    texts = []
    for statement in statements:
        old_indent = indentation(module, first_line(statement))
        strings = (node for node in ast.walk(statement) if isinstance(node, ast.Constant | ast.JoinedStr))
        in_a_string = {line for node in strings for line in range(node.lineno + 1, last_line(node) + 1)}
        first, *rest = text_of(module, statement).split("\n")
        for number, line in enumerate(rest, start=first_line(statement) + 1):
            is_code = number not in in_a_string and line.strip() and line.startswith(old_indent)
            first += "\n" + (indent + line[len(old_indent) :] if is_code else line)
        texts.append(first)
    return f"\n{indent}".join(texts)


class PythonFile:
    """A file of the head, as bytes and parsed. New text gets the file's own encoding and line ends."""

    def __init__(self, path: str, content: bytes, module: Module) -> None:
        self.path, self.module = path, module
        encoding = tokenize.detect_encoding(io.BytesIO(content).readline)[0]
        self._encoding = encoding.removesuffix("-sig")
        lines = content.splitlines(keepends=True)
        self._line_starts = [0, *itertools.accumulate(map(len, lines))]
        if encoding.endswith("-sig"):
            self._line_starts[0] = len("\ufeff".encode())
        self._newline = "\r\n" if lines and lines[0].endswith(b"\r\n") else "\n"

    def replace(self, node: ast.AST, text: str) -> Replacement:
        return self.replace_between(start_of(node), end_of(node), text)

    def replace_between(self, start: Position, end: Position, text: str) -> Replacement:
        content = text.replace("\n", self._newline).encode(self._encoding, errors="backslashreplace")
        return Replacement(self.path, self._offset(start), self._offset(end), content)

    def _offset(self, position: Position) -> int:
        before = text_between(self.module, (position[0], 0), position)
        return self._line_starts[position[0] - 1] + len(before.encode(self._encoding, errors="surrogatepass"))
