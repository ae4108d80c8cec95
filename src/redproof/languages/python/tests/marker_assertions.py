"""The assertions whose message holds the marker of `prove`."""

import ast
import re

from redproof.languages.python.syntax.module import Function, Module, last_line, last_name, own_nodes, targets


def marked_assertions(module: Module, function: Function, marker: str) -> list[tuple[int, int]]:
    """The first and last line of each assertion of the function itself whose message holds the marker."""
    scopes = (statement for body in module.scopes.values() for statement in body)
    assignments = [node for node in (*scopes, *ast.walk(function)) if isinstance(node, ast.Assign | ast.AnnAssign)]
    holders = {last_name(targets(node)[0]) for node in assignments if _spells(node.value, marker, set())}
    tables = [part for part in function.decorator_list if isinstance(part, ast.Call) and part.args]
    for table in (part for part in tables if last_name(part) == "parametrize" and _spells(part, marker, holders)):
        holders |= set(re.findall(r"\w+", ast.unparse(table.args[0])))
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
        or (isinstance(node, ast.Name | ast.Attribute) and last_name(node) in holders)
        for node in ast.walk(message)
    )
