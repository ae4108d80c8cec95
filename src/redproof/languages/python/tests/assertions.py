"""The checks in a test's source: assertions, expected exceptions and the helpers that hold them."""

import ast
import re
from collections.abc import Collection, Iterator, Sequence

from redproof.languages.python.syntax.module import Function, Module, first_line, identifiers, last_line, last_name

_CHECKING_CALL = re.compile(
    r"_*(assert|(check|verify|expect|should|fail|raises|warns)(?![a-z])|deprecated_call|eq_$|ok_$)"
)
_CATCH_ALL = frozenset({"Exception", "BaseException", "AssertionError"})


def function_at(module: Module, line: int) -> Function | None:
    """The top-level function or method that holds a line."""
    nodes = (node for nodes in module.functions.values() for node in nodes)
    return next((node for node in nodes if first_line(node) <= line <= last_line(node)), None)


def is_check(node: ast.AST) -> bool:
    if isinstance(node, ast.Assert):
        options = (
            node.test.values if isinstance(node.test, ast.BoolOp) and isinstance(node.test.op, ast.Or) else [node.test]
        )
        return not any(isinstance(option, ast.Constant) and option.value for option in options)
    if isinstance(node, ast.With | ast.AsyncWith):
        return any(is_check(item.context_expr) for item in node.items)
    if isinstance(node, ast.Raise):
        return node.exc is not None and last_name(node.exc) == "AssertionError"
    return isinstance(node, ast.Call) and bool(_CHECKING_CALL.match(last_name(node)))


def checks_in(
    module: Module, function: Function, others: Sequence[Module] = (), depth: int = 0
) -> Iterator[ast.stmt | ast.expr]:
    """A function's checks, counting calls to helpers that hold any: the file's own, and those in `others`."""
    for node in (inner for statement in function.body for inner in _effective(statement)):
        if not isinstance(node, ast.stmt | ast.expr):
            continue
        if is_check(node):
            yield node
        elif isinstance(node, ast.Call) and depth < 2:
            functions = (nodes[-1] for own in (module, *others) for nodes in own.functions.values())
            helpers = (helper for helper in functions if helper.name == last_name(node))
            if any(any(checks_in(module, helper, others, depth + 1)) for helper in helpers):
                yield node


def _effective(node: ast.AST) -> Iterator[ast.AST]:
    """Everything in a statement, less what never runs or whose failure is swallowed."""
    yield node
    void = getattr(node, "body", []) if _voids_its_body(node) else []
    for child in ast.iter_child_nodes(node):
        if child not in void:
            yield from _effective(child)


def _voids_its_body(node: ast.AST) -> bool:
    if isinstance(node, ast.With):
        return any(
            last_name(item.context_expr) == "suppress" and _CATCH_ALL & identifiers([item]) for item in node.items
        )
    if isinstance(node, ast.If):
        return isinstance(node.test, ast.Constant) and not node.test.value
    return isinstance(node, ast.Try) and any(map(_swallows, node.handlers))


def _swallows(handler: ast.ExceptHandler) -> bool:
    catches = handler.type is None or last_name(handler.type) in _CATCH_ALL
    return catches and not any(isinstance(node, ast.Raise) or is_check(node) for node in ast.walk(handler))


def checks_from(module: Module, line: int, others: Sequence[Module], product_names: Collection[str]) -> bool:
    """Whether the function that holds a line checks something there or later. The code under test is no check."""
    function = function_at(module, line)
    if function is None:
        return False
    loops = (node for node in ast.walk(function) if isinstance(node, ast.For | ast.While))
    start = min([line, *(loop.lineno for loop in loops if loop.lineno <= line <= last_line(loop))])
    checks = (check for check in checks_in(module, function, others) if last_name(check) not in product_names)
    return any(last_line(check) >= start for check in checks)
