"""The checks in a test's source: assertions, expected exceptions and the helpers that hold them.

For example:

    assert total == 3                       a check
    with pytest.raises(KeyError): ...       a check
    compare(total, 3)                       a check, if `compare` holds one
    assert total == 3 or True               no check: it cannot fail
    with suppress(Exception):
        assert total == 3                   no check: its failure is swallowed
"""

import ast
import re
from collections.abc import Collection, Iterator, Sequence

from redproof.languages.python.syntax.module import Function, Module, first_line, identifiers, last_line, last_name

_CHECKING_CALL = re.compile(
    r"_*(assert|(check|verify|expect|should|fail|raises|warns)(?![a-z])|deprecated_call|eq_$|ok_$)"
)
_CATCHES_ASSERTIONS = frozenset({"Exception", "BaseException", "AssertionError"})
_DEEPEST_HELPER = 2  # a helper's helper is still looked into


def function_at(module: Module, line: int) -> Function | None:
    """The top-level function or method that holds a line."""
    functions = (node for nodes in module.functions.values() for node in nodes)
    return next((function for function in functions if first_line(function) <= line <= last_line(function)), None)


def is_check(node: ast.AST) -> bool:
    """Whether the node is a check by its own form or name, without looking into helpers."""
    if isinstance(node, ast.Assert):
        return not _is_always_true(node.test)
    if isinstance(node, ast.With | ast.AsyncWith):
        return any(is_check(item.context_expr) for item in node.items)
    if isinstance(node, ast.Raise):
        return node.exc is not None and last_name(node.exc) == "AssertionError"
    return isinstance(node, ast.Call) and bool(_CHECKING_CALL.match(last_name(node)))


def _is_always_true(test: ast.expr) -> bool:
    alternatives = test.values if isinstance(test, ast.BoolOp) and isinstance(test.op, ast.Or) else [test]
    return any(isinstance(alternative, ast.Constant) and alternative.value for alternative in alternatives)


def checks_in(
    module: Module, function: Function, others: Sequence[Module] = (), depth: int = 0
) -> Iterator[ast.stmt | ast.expr]:
    """A function's checks, counting calls to helpers that hold any: the file's own, and those in `others`."""
    for statement in function.body:
        for node in _nodes_that_can_fail(statement):
            if isinstance(node, ast.stmt | ast.expr) and is_check(node):
                yield node
            elif isinstance(node, ast.Call) and depth < _DEEPEST_HELPER:
                helpers = _functions_named(last_name(node), [module, *others])
                if any(any(checks_in(module, helper, others, depth + 1)) for helper in helpers):
                    yield node


def checks_from(module: Module, line: int, others: Sequence[Module], product_names: Collection[str]) -> bool:
    """Whether the function that holds a line checks something there or later.

    Inside a loop, the whole loop counts as later. A call to the product is no check, even if it is named `verify`.
    """
    function = function_at(module, line)
    if function is None:
        return False
    loops = (node for node in ast.walk(function) if isinstance(node, ast.For | ast.While))
    start = min([line, *(loop.lineno for loop in loops if loop.lineno <= line <= last_line(loop))])
    checks = (check for check in checks_in(module, function, others) if last_name(check) not in product_names)
    return any(last_line(check) >= start for check in checks)


def _functions_named(name: str, modules: Sequence[Module]) -> Iterator[Function]:
    functions = (nodes[-1] for module in modules for nodes in module.functions.values())
    return (function for function in functions if function.name == name)


def _nodes_that_can_fail(node: ast.AST) -> Iterator[ast.AST]:
    """Everything in a statement, less what never runs or whose failure is swallowed."""
    yield node
    silenced = getattr(node, "body", []) if _silences_its_body(node) else []
    for child in ast.iter_child_nodes(node):
        if child not in silenced:
            yield from _nodes_that_can_fail(child)


def _silences_its_body(node: ast.AST) -> bool:
    """As `with suppress(Exception):`, `if False:` and a `try` with `except: pass` do."""
    if isinstance(node, ast.With):
        suppressors = (item for item in node.items if last_name(item.context_expr) == "suppress")
        return any(_CATCHES_ASSERTIONS & identifiers([item]) for item in suppressors)
    if isinstance(node, ast.If):
        return isinstance(node.test, ast.Constant) and not node.test.value
    return isinstance(node, ast.Try) and any(map(_swallows_assertions, node.handlers))


def _swallows_assertions(handler: ast.ExceptHandler) -> bool:
    catches = handler.type is None or last_name(handler.type) in _CATCHES_ASSERTIONS
    return catches and not any(isinstance(node, ast.Raise) or is_check(node) for node in ast.walk(handler))
