"""The checks in a test's source: assertions, expected exceptions and the helpers that hold them."""

import ast
import re
from collections.abc import Iterator

from redproof.source.syntax import Function, Module, first_line, identifiers, last_line, last_name, own_nodes

_CHECKING_CALL = re.compile(
    r"_*(assert|check|verify|expect|should|fail|raises|warns|deprecated_call|eq_$|ok_$)", re.IGNORECASE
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


def checks_in(module: Module, function: Function, depth: int = 0) -> Iterator[ast.stmt | ast.expr]:
    """A function's checks, counting calls to the file's own helpers that hold any."""
    for node in (inner for statement in function.body for inner in _effective(statement)):
        if not isinstance(node, ast.stmt | ast.expr):
            continue
        if is_check(node):
            yield node
        elif isinstance(node, ast.Call) and depth < 2:
            helpers = (nodes[-1] for nodes in module.functions.values() if nodes[-1].name == last_name(node))
            if any(any(checks_in(module, helper, depth + 1)) for helper in helpers):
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


def checks_from(module: Module, line: int) -> bool:
    """Whether the function that holds a line checks something there or later."""
    function = function_at(module, line)
    if function is None:
        return False
    loops = (node for node in ast.walk(function) if isinstance(node, ast.For | ast.While))
    start = min([line, *(loop.lineno for loop in loops if loop.lineno <= line <= last_line(loop))])
    return any(last_line(check) >= start for check in checks_in(module, function))


def marked_assertions(module: Module, function: Function, marker: str) -> list[tuple[int, int]]:
    """The first and last line of each assertion of the function itself whose message holds the marker."""
    assignments = [node for node in (*module.tree.body, *ast.walk(function)) if isinstance(node, ast.Assign)]
    holders = {last_name(node.targets[0]) for node in assignments if _spells(node.value, marker, set())}
    spans = []
    for node in own_nodes(function):
        message = node.msg if isinstance(node, ast.Assert) else _unittest_message(node)
        if message and isinstance(node, ast.stmt | ast.expr) and _spells(message, marker, holders):
            spans.append((node.lineno, last_line(node)))
        if isinstance(node, ast.With) and any(
            _spells(_unittest_message(item.context_expr), marker, holders) for item in node.items
        ):
            spans.append((node.lineno, node.body[0].lineno - 1))
    return spans


_ONE_OPERAND = frozenset({"assertTrue", "assertFalse", "assertIsNone", "assertIsNotNone"})


def _unittest_message(node: ast.AST) -> ast.expr | None:
    if not isinstance(node, ast.Call) or not isinstance(node.func, ast.Attribute):
        return None
    name = node.func.attr
    if not re.fullmatch(r"assert[A-Z]\w*|fail", name) or last_name(node.func.value) == "pytest":
        return None
    position = 0 if name == "fail" else 1 if name in _ONE_OPERAND else 3 if "Almost" in name else 2
    by_position = node.args[position : position + 1] if not name.startswith(("assertRaises", "assertWarns")) else []
    return next((word.value for word in node.keywords if word.arg == "msg"), next(iter(by_position), None))


def _spells(message: ast.expr | None, marker: str, holders: set[str]) -> bool:
    return message is not None and any(
        (isinstance(node, ast.Constant) and isinstance(node.value, str) and marker in node.value)
        or (isinstance(node, ast.Name) and node.id in holders)
        for node in ast.walk(message)
    )
