"""The assertions whose message holds the marker of `prove`.

With the marker BUG-7, each of these counts:

    assert total == 3, "BUG-7: wrong total"
    assert total == 3, MESSAGE                  # after MESSAGE = "BUG-7"
    self.assertEqual(total, 3, "BUG-7")
    with self.assertRaises(KeyError, msg="BUG-7"): ...
"""

import ast
import re

from redproof.languages.python.syntax.module import Function, Module, last_line, last_name, own_nodes, targets
from redproof.languages.python.syntax.parser import unparse

_ONE_OPERAND = frozenset({"assertTrue", "assertFalse", "assertIsNone", "assertIsNotNone"})


def marked_assertions(module: Module, function: Function, marker: str) -> list[tuple[int, int]]:
    """The first and last line of each assertion of the function itself whose message holds the marker."""
    variables = _variables_with_marker(module, function, marker)
    variables |= _parameters_with_marker(function, marker, variables)
    spans = []
    for node in own_nodes(function):
        if isinstance(node, ast.With):
            if any(_holds_marker(_message_of(item.context_expr), marker, variables) for item in node.items):
                spans.append((node.lineno, node.body[0].lineno - 1))
        elif isinstance(node, ast.Assert | ast.Call) and _holds_marker(_message_of(node), marker, variables):
            spans.append((node.lineno, last_line(node)))
    return spans


def _variables_with_marker(module: Module, function: Function, marker: str) -> set[str]:
    """The variables of the function, the module and its classes that are given a string with the marker."""
    outer_statements = (statement for body in module.scopes.values() for statement in body)
    return {
        last_name(targets(node)[0])
        for node in (*outer_statements, *ast.walk(function))
        if isinstance(node, ast.Assign | ast.AnnAssign) and _holds_marker(node.value, marker, set())
    }


def _parameters_with_marker(function: Function, marker: str, variables: set[str]) -> set[str]:
    """All parameters of each `parametrize` whose table holds the marker."""
    names: set[str] = set()
    for mark in function.decorator_list:
        if isinstance(mark, ast.Call) and mark.args and last_name(mark) == "parametrize":
            if _holds_marker(mark, marker, variables | names):
                names.update(re.findall(r"\w+", unparse(mark.args[0])))
    return names


def _message_of(node: ast.AST) -> ast.expr | None:
    """The message of an `assert`, or of one of unittest's assertions."""
    if isinstance(node, ast.Assert):
        return node.msg
    if not isinstance(node, ast.Call) or not isinstance(node.func, ast.Attribute):
        return None
    name = node.func.attr
    if not re.fullmatch(r"assert[A-Z]\w*|fail", name) or last_name(node.func.value) == "pytest":
        return None
    for keyword in node.keywords:
        if keyword.arg == "msg":
            return keyword.value
    position = _position_of_message(name)
    return node.args[position] if position is not None and position < len(node.args) else None


def _position_of_message(method: str) -> int | None:
    """Which argument of a unittest assertion is its message. None if it takes one only by keyword."""
    if method.startswith(("assertRaises", "assertWarns")):
        return None
    if method == "fail":
        return 0
    if method in _ONE_OPERAND:
        return 1
    return 3 if "Almost" in method else 2


def _holds_marker(expression: ast.expr | None, marker: str, variables: set[str]) -> bool:
    """Whether the expression has a string with the marker, or one of the variables."""
    return expression is not None and any(
        (isinstance(node, ast.Constant) and isinstance(node.value, str) and marker in node.value)
        or (isinstance(node, ast.Name | ast.Attribute) and last_name(node) in variables)
        for node in ast.walk(expression)
    )
