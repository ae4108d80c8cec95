"""Digests of code that stay the same across layout, comments, docstrings and versions of Python.

They are stored in the ledger, so what goes into them is part of its format.
"""

import ast
from collections.abc import Container, Iterable
from typing import NamedTuple

from redproof.languages.python.syntax.module import is_docstring
from redproof.storage.digests import short_digest

_IGNORED_FIELDS = frozenset({"ctx", "kind", "type_comment", "type_ignores"})
_FIELDS: dict[type, list[str]] = {}


class Digested(NamedTuple):
    """A piece of code, reduced to what stamps need."""

    digest: str
    words: set[str]  # the names and attributes that the code mentions


def digested(nodes: Iterable[ast.AST], without: Container[ast.AST] = ()) -> Digested:
    """The digest of some code, leaving out the statements in `without`."""
    parts: list[str] = []
    words: set[str] = set()
    pending: list[object] = [*reversed(list(nodes))]
    while pending:  # not recursive, as generated code can nest deeper than Python does
        node = pending.pop()
        if type(node) is ast.Name:
            words.add(node.id)
            parts.append(f"${node.id}")
        elif type(node) is ast.Constant:
            parts.append(f"={node.value:#x}" if type(node.value) is int else f"={node.value!a}")
        elif isinstance(node, ast.AST):
            if type(node) is ast.Attribute:
                words.add(node.attr)
            parts.append(f"({type(node).__name__}")
            pending.append(")")
            _push_fields(node, pending, without)
        else:
            parts.append(str(node))
    return Digested(short_digest(" ".join(parts)), words)


def _push_fields(node: ast.AST, pending: list[object], without: Container[ast.AST]) -> None:
    """Queue a node's fields. Empty ones are left out, since each new Python adds some."""
    if type(node) not in _FIELDS:
        _FIELDS[type(node)] = sorted(set(node._fields) - _IGNORED_FIELDS, reverse=True)
    for name in _FIELDS[type(node)]:
        value = getattr(node, name, None)
        if type(value) is list:
            if value and isinstance(value[0], ast.stmt):
                value = [part for part in value if part not in without and not _does_nothing(part)]
            if value:
                pending += [*reversed(value), f"{name}:"]
        elif value is not None and (value or name != "is_lazy"):  # from Python 3.15, a plain import has `is_lazy=0`
            pending += [value, f"{name}:"]


def _does_nothing(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Pass) or is_docstring(statement)
