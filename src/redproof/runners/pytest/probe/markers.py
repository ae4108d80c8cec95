"""Compiles the watched functions so that each statement reports itself. Runs where a changed file is imported.

Before Python 3.12 the alternative is `sys.settrace`, which slows all code severalfold. A marker is one dictionary
lookup, and costs nothing outside the watched functions.
"""

from __future__ import annotations

import ast
import builtins
from collections.abc import Callable, Collection, Iterator

NAME = "__redproof_markers__"


class Markers(dict):  # type: ignore[type-arg]
    """The markers that were passed since it was last cleared. Looking one up for the first time reports its line."""

    def __init__(self, report_line: Callable[[str, int], None]) -> None:
        self.report_line = report_line
        setattr(builtins, NAME, self)

    def __missing__(self, key: str) -> None:
        line, _, path = key.partition(" ")
        self.report_line(path, int(line))
        self[key] = None  # only now: at the recursion limit the report fails, and must be made again


def marked_tree(source: bytes, filename: str, path: str, lines: Collection[int]) -> ast.Module:
    """The parsed file, with markers in every function that starts on one of `lines`. No line number changes."""
    tree = ast.parse(source, filename)
    for node in list(_functions(tree, min(lines, default=0), max(lines, default=0))):
        start = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
        if start not in lines:
            continue
        if isinstance(node, ast.Lambda):
            either = ast.BoolOp(ast.Or(), [_marker(path, start, node.body), node.body])
            node.body = ast.copy_location(either, node.body)
        else:
            docstring = [] if ast.get_docstring(node, clean=False) is None else node.body[:1]
            entry = _statement(path, start, node.body[0])
            node.body = [*docstring, entry, *_marked(node.body[len(docstring) :], path)]
    return tree


def _functions(node: ast.AST, first: int, last: int) -> Iterator[ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda]:
    for child in ast.iter_child_nodes(node):
        if getattr(child, "end_lineno", first) >= first and getattr(child, "lineno", last) <= last:
            if isinstance(child, (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)):
                yield child
            yield from _functions(child, first, last)


def _marked(block: list[ast.stmt], path: str) -> list[ast.stmt]:
    """The block with a marker before each statement, also in the blocks within it."""
    marked: list[ast.stmt] = []
    for statement in block:
        marked += [*(_statement(path, line, statement) for line in _lines_of(statement)), statement]
        if isinstance(statement, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
            continue
        for name in ("body", "orelse", "finalbody"):
            if hasattr(statement, name):
                setattr(statement, name, _marked(getattr(statement, name), path))
        for clause in (*getattr(statement, "handlers", ()), *getattr(statement, "cases", ())):
            clause.body = _marked(clause.body, path)
    return marked


def _lines_of(statement: ast.stmt) -> Iterator[int]:
    """The lines to report before a statement runs.

    A class's body is marked from outside, since a metaclass may watch what it looks up.
    """
    yield statement.lineno
    if isinstance(statement, ast.ClassDef):
        for member in statement.body:
            yield from _lines_of(member)


def _statement(path: str, line: int, place: ast.AST) -> ast.stmt:
    return ast.copy_location(ast.Expr(_marker(path, line, place)), place)


def _marker(path: str, line: int, place: ast.AST) -> ast.expr:
    lookup = ast.Subscript(ast.Name(NAME, ast.Load()), ast.Constant(f"{line} {path}"), ast.Load())
    return ast.fix_missing_locations(ast.copy_location(lookup, place))
