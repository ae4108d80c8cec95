"""Whether a Python file holds a dotted name.

    class TestCart(Base):
        def test_total(self): ...

Here `TestCart.test_total` and `test_total` are defined, `TestCart.test_tax` may be inherited, and `TestShop` is absent.
"""

import ast
from collections.abc import Iterator, Sequence

from redproof.interfaces.definitions import Presence
from redproof.languages.python.syntax.module import parse
from redproof.languages.python.syntax.parser import unparse

_Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
_BASES_WITHOUT_TESTS = ("object", "TestCase")


def presence_of(name: str, source: bytes) -> Presence:
    """Whether the source defines the name. `inherited` means that its class lacks it, but a base may provide it."""
    module = parse(source)
    if module is None:
        return "unparsed"
    parts = name.split(".")
    # People leave the class out of a method's id.
    if len(parts) == 1 and any(isinstance(node, _Definition) and node.name == name for node in ast.walk(module.tree)):
        return "defined"
    return _find(parts, module.tree)


def _find(parts: Sequence[str], scope: ast.AST) -> Presence:
    node = dict(_bindings(scope)).get(parts[0])
    if node is None:
        return "inherited" if _may_inherit(scope) else "absent"
    if len(parts) == 1:
        return "defined"
    if isinstance(node, _Definition):
        return _find(parts[1:], node)
    return "inherited"  # the members of an imported or assigned class cannot be seen from here


def _may_inherit(scope: ast.AST) -> bool:
    if not isinstance(scope, ast.ClassDef):
        return False
    return any(unparse(base).rpartition(".")[2] not in _BASES_WITHOUT_TESTS for base in scope.bases)


def _bindings(scope: ast.AST) -> Iterator[tuple[str, ast.AST]]:
    """Each name that the scope defines, assigns or imports, with the node that does so."""
    for node in ast.iter_child_nodes(scope):
        if isinstance(node, _Definition):
            yield node.name, node
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id, node
        elif isinstance(node, ast.alias):
            yield node.asname or node.name, node
        else:
            yield from _bindings(node)
