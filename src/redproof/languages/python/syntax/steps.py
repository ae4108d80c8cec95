"""A function's body as a flat list of the statements that a trace can see run.

For example:

    1  "Clamp it."        no step: a docstring
    2  if (low            a step on lines 2 to 3: the header, without the block under it
    3          > n):
    4      return low     a step on line 4
"""

import ast
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from redproof.languages.python.syntax.fingerprint import fingerprint, is_typing_only
from redproof.languages.python.syntax.module import blocks, is_filler, last_line


class BodyStep(NamedTuple):
    """A simple statement, or the header of a compound one. Its fingerprint leaves typing out."""

    fingerprint: Hashable
    first_line: int
    last_line: int


def steps(body: list[ast.stmt]) -> list[BodyStep]:
    """The steps of these statements and of the blocks inside them, in the order of the source."""
    return list(_steps(body))


def _steps(body: list[ast.stmt]) -> Iterator[BodyStep]:
    for statement in body:
        if is_filler(statement) or is_typing_only(statement) or isinstance(statement, ast.Global | ast.Nonlocal):
            continue
        inner_blocks = list(blocks(statement))
        if not inner_blocks:
            yield BodyStep(fingerprint(statement, typed=False), statement.lineno, last_line(statement))
        elif not isinstance(statement, ast.Try):  # `try:` itself does nothing
            yield _header_step(statement, first_inner=inner_blocks[0][0])
        for block in inner_blocks:
            yield from _steps(block)


def _header_step(statement: ast.stmt, first_inner: ast.stmt) -> BodyStep:
    fields = ast.iter_fields(statement)
    header = [value for name, value in fields if name != "type_params" and not _holds_statements(value)]
    return BodyStep(fingerprint(header, typed=False), statement.lineno, max(statement.lineno, first_inner.lineno - 1))


def _holds_statements(field_value: object) -> bool:
    clauses = ast.stmt | ast.ExceptHandler | ast.match_case
    return isinstance(field_value, list) and any(isinstance(item, clauses) for item in field_value)
