"""Faults that clearly mean the same as the code, so that no test could catch them."""

import ast
import re

from redproof.languages.python.mutants.outline import Part
from redproof.languages.python.syntax.fingerprint import fingerprint
from redproof.languages.python.syntax.module import Function, identifiers, last_name, targets

_CACHE = re.compile(r"cache|memo", re.IGNORECASE)


def is_a_clamp(comparison: ast.Compare, choice: ast.AST) -> bool:
    """Whether both branches give the same where the two sides are equal, as in `if size > most: size = most`."""
    sides = {fingerprint(comparison.left), fingerprint(comparison.comparators[0])}
    match choice:
        case ast.IfExp(body=first, orelse=second):
            return {fingerprint(first), fingerprint(second)} == sides
        case ast.If(body=[ast.Assign(targets=[target], value=value)], orelse=[]):
            return {fingerprint(target), fingerprint(value)} == sides
    return False


def returns_either_side(comparison: ast.Compare, part: Part) -> bool:
    """`if size > most: return most`, followed by `return size`."""
    sides = {fingerprint(comparison.left), fingerprint(comparison.comparators[0])}
    if not isinstance(part.node, ast.If) or not isinstance(part.node.body[0], ast.Return):
        return False
    last = next((node for node in (*part.node.orelse, *following(part)) if isinstance(node, ast.Return)), None)
    return last is not None and {fingerprint(part.node.body[0].value), fingerprint(last.value)} == sides


def is_implied(operand: ast.expr, whole: ast.BoolOp) -> bool:
    """`node` or `node is not None`, in `node and isinstance(node, Leaf)`."""
    subject = operand
    match operand:
        case ast.Compare(left=left, ops=[ast.IsNot()], comparators=[ast.Constant(value=None)]):
            subject = left
    checks = (other for other in whole.values if isinstance(other, ast.Call) and last_name(other) == "isinstance")
    checked = {fingerprint(argument) for check in checks for argument in check.args[:1]}
    return isinstance(whole.op, ast.And) and fingerprint(subject) in checked


def following(part: Part) -> list[ast.stmt]:
    """The statements after this one in its block."""
    return part.block[part.block.index(part.node) + 1 :] if isinstance(part.node, ast.stmt) else []


def is_a_shortcut(part: Part) -> bool:
    """Whether an `if` only saves work: it looks into a cache, or leaves early where a loop would do nothing."""
    node = part.node
    if not isinstance(node, ast.If):
        return False
    if isinstance(node.test, ast.Compare) and any(map(_CACHE.search, identifiers([node.test]))):
        return True
    match node:
        case ast.If(test=ast.UnaryOp(op=ast.Not(), operand=items), body=[ast.Return() | ast.Continue() as leaving]):
            is_empty = not identifiers([leaving]) - identifiers([items])
            return is_empty and not node.orelse and _only_loops_over(items, following(part))
        case ast.If(test=items, body=body, orelse=[]):
            return _only_loops_over(items, body) and isinstance(body[0], ast.For) and len(body) == 1
    return False


def _only_loops_over(items: ast.expr, statements: list[ast.stmt]) -> bool:
    nodes = [node for statement in statements for node in ast.walk(statement)]
    loops = (node for node in nodes if isinstance(node, ast.For | ast.comprehension))
    looped = sum(fingerprint(loop.iter) == fingerprint(items) for loop in loops)
    return 0 < looped == sum(type(node) is type(items) and fingerprint(node) == fingerprint(items) for node in nodes)


def only_fills_a_cache(part: Part) -> bool:
    """`_cache[key] = value`."""
    stores = targets(part.node) if isinstance(part.node, ast.stmt) else []
    return any(isinstance(store, ast.Subscript) and any(map(_CACHE.search, identifiers([store]))) for store in stores)


def jumps_nowhere(part: Part) -> bool:
    """Whether a `continue` ends its loop's body anyway, or a bare `return` its function."""
    for inner in (part, *part.ancestors()):
        if isinstance(inner.node, ast.For | ast.AsyncFor | ast.While):
            return isinstance(part.node, ast.Continue)
        if isinstance(inner.node, Function):
            break
        if following(inner):
            return False
    return True
