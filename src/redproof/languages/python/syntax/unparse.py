"""Editing a syntax tree, and turning it back into a file that the project's own Python can read.

The project's Python may be older than ours. From 3.12 on, `ast.unparse` may write an f-string in a way that older
Pythons reject, so an editable tree keeps each f-string as it was written:

    in the file       f"{row['id']}"
    `ast.unparse`     f'{row['id']}'      a syntax error before 3.12
    `render`          (f"{row['id']}")

Comments and layout are lost, so line numbers change.
"""

import ast
import re
from collections.abc import Callable

from redproof.languages.python.syntax.module import Module, parse
from redproof.languages.python.syntax.parser import unparse


class _KeepFormatStrings(ast.NodeTransformer):
    """Replaces each f-string and t-string by a `Name` that holds its source text, which is written out as it is."""

    def __init__(self, lines: list[str]) -> None:
        self.lines = lines

    def visit_JoinedStr(self, node: ast.JoinedStr) -> ast.AST:
        lines = [line.encode() for line in self.lines[node.lineno - 1 : node.end_lineno]]  # columns count bytes
        lines[-1] = lines[-1][: node.end_col_offset]
        lines[0] = lines[0][node.col_offset :]
        return ast.copy_location(ast.Name("(" + b"\n".join(lines).decode() + ")", ast.Load()), node)

    visit_TemplateStr = visit_JoinedStr


def editable(module: Module) -> Module:
    """A copy whose tree may be changed and passed to `render`."""
    copy = parse(module.text)
    assert copy is not None
    _KeepFormatStrings(copy.lines).visit(copy.tree)
    return copy


def edited(module: Module, edit: Callable[[ast.Module], object]) -> Module:
    """The module after `edit` has changed a copy of its tree, or the original if the result does not parse."""
    tree = editable(module).tree
    edit(tree)
    return parse(render(tree)) or module


def rename_in_format_string(code: str, rename: Callable[[str | None, str], str]) -> str:
    """The text of an f-string, with each word in its fields replaced by `rename(owner, word)`.

    In `{cart.total}` the owner of `total` is "cart", and that of `cart` is None. In `{load().total}` it is "".
    """

    def rename_in_field(field: re.Match[str]) -> str:
        pieces = re.split(r"(\w+)", field[0])  # punctuation and words take turns
        for index in range(1, len(pieces), 2):
            is_text_or_format = pieces[index - 1].endswith(("'", '"', "!", ":"))  # as in `{row['id']!r:d}`
            if not is_text_or_format:
                pieces[index] = rename(_owner_of_word(pieces, index), pieces[index])
        return "".join(pieces)

    return re.sub(r"(?<!\{)\{[^{}]+\}", rename_in_field, code)


def _owner_of_word(pieces: list[str], index: int) -> str | None:
    punctuation = pieces[index - 1]
    if punctuation == ".":
        return pieces[index - 2]
    return "" if "." in punctuation else None


def render(tree: ast.Module) -> bytes:
    """The content of a file for an editable tree."""
    return unparse(ast.fix_missing_locations(tree)).encode(errors="backslashreplace") + b"\n"


def statements(code: str) -> list[ast.stmt]:
    """The nodes for some lines of code, to put into a tree."""
    return ast.parse(code).body


def expression(code: str) -> ast.expr:
    """The node for an expression, to put into a tree."""
    return ast.parse(code, mode="eval").body


def try_except(body: list[ast.stmt], error: str, fallback: ast.stmt) -> ast.Try:
    """The node for `try: body` and `except error: fallback`."""
    return ast.Try(body, [ast.ExceptHandler(expression(error), None, [fallback])], [], [])
