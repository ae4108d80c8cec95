"""Whether a Python file holds a name such as `TestCart.test_total`."""

import ast
import warnings
from collections.abc import Iterator, Sequence
from typing import Literal

Presence = Literal["defined", "inherited", "absent", "unparsed"]
_Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


def presence_of(name: str, source: bytes) -> Presence:
    """`inherited` is for a member that its class lacks, but that a base class may give it."""
    try:
        with warnings.catch_warnings(action="ignore"):
            module = ast.parse(source)
    except (SyntaxError, ValueError, RecursionError):
        return "unparsed"
    parts = name.split(".")
    # People leave the class out of a method's id.
    if len(parts) == 1 and any(isinstance(node, _Definition) and node.name == name for node in ast.walk(module)):
        return "defined"
    return _find(parts, module)


def _find(parts: Sequence[str], scope: ast.AST) -> Presence:
    node = dict(_bindings(scope)).get(parts[0])
    if node is None:
        bases = [ast.unparse(base) for base in scope.bases] if isinstance(scope, ast.ClassDef) else []
        return "inherited" if any(base.rpartition(".")[2] not in ("object", "TestCase") for base in bases) else "absent"
    if len(parts) == 1:
        return "defined"
    return _find(parts[1:], node) if isinstance(node, _Definition) else "inherited"


def _bindings(scope: ast.AST) -> Iterator[tuple[str, ast.AST]]:
    for node in ast.iter_child_nodes(scope):
        if isinstance(node, _Definition):
            yield node.name, node
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id, node
        elif isinstance(node, ast.alias):
            yield node.asname or node.name, node
        else:
            yield from _bindings(node)
