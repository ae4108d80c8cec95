"""Turning an edited syntax tree back into a file that the project's own Python can read."""

import ast
import re
from collections.abc import Callable

from redproof.languages.python.syntax.module import Module, parse


class _KeepFormatStrings(ast.NodeTransformer):
    """From 3.12 on, `ast.unparse` may nest quotes in a way that older Pythons reject."""

    def __init__(self, lines: list[str]) -> None:
        self.lines = lines

    def visit_JoinedStr(self, node: ast.JoinedStr) -> ast.AST:
        lines = [line.encode() for line in self.lines[node.lineno - 1 : node.end_lineno]]
        lines[-1] = lines[-1][: node.end_col_offset]
        lines[0] = lines[0][node.col_offset :]
        return ast.copy_location(ast.Name("(" + b"\n".join(lines).decode() + ")", ast.Load()), node)


def editable(module: Module) -> Module:
    """A copy to take apart and put together."""
    copy = parse(module.text)
    assert copy is not None
    _KeepFormatStrings(copy.lines).visit(copy.tree)
    return copy


def edited(module: Module, edit: Callable[[ast.Module], object]) -> Module:
    """The module after `edit` has changed a copy of its tree."""
    tree = editable(module).tree
    edit(tree)
    return parse(render(tree)) or module


def in_format_string(code: str, rename: Callable[[str | None, str], str]) -> str:
    """An editable tree keeps a format string as a name. `rename` gets each word in it, with its owner if any."""

    def in_field(field: re.Match[str]) -> str:
        words = re.split(r"(\w+)", field[0])
        for index in range(1, len(words), 2):
            if not words[index - 1].endswith(("'", '"', "!", ":")):
                owner = (words[index - 2] if words[index - 1] == "." else "") if "." in words[index - 1] else None
                words[index] = rename(owner, words[index])
        return "".join(words)

    return re.sub(r"(?<!\{)\{[^{}]+\}", in_field, code)


def render(tree: ast.Module) -> bytes:
    return ast.unparse(ast.fix_missing_locations(tree)).encode(errors="backslashreplace") + b"\n"


def statements(code: str) -> list[ast.stmt]:
    return ast.parse(code).body


def expression(code: str) -> ast.expr:
    return ast.parse(code, mode="eval").body
