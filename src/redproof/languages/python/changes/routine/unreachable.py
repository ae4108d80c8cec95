"""Taking the code that can never run out of a canonical copy.

Such code still has two effects. It can make a variable local, which the copy's names already show. And a `yield` in it
makes a generator, so each generator is marked first.
"""

import ast

from redproof.languages.python.changes.scopes import nodes_of_scope
from redproof.languages.python.syntax.module import Function, blocks


def drop_unreachable(code: ast.AST) -> None:
    nodes = list(ast.walk(code))
    for node in nodes:
        if isinstance(node, Function) and _yields(node):
            node.decorator_list.append(ast.Name("<generator>", ast.Load()))
    for node in reversed(nodes):  # inner blocks first
        for block in blocks(node):
            block[:] = _reachable(block)


def never_ends_normally(block: list[ast.stmt]) -> bool:
    """Whether the statement after the block cannot be reached from it."""
    last = block[-1] if block else None
    if isinstance(last, ast.If):
        return never_ends_normally(last.body) and never_ends_normally(last.orelse)
    return isinstance(last, ast.Return | ast.Raise | ast.Continue | ast.Break)


def _yields(function: Function) -> bool:
    return any(isinstance(node, ast.Yield | ast.YieldFrom) for node in nodes_of_scope(function.body))


def _reachable(block: list[ast.stmt]) -> list[ast.stmt]:
    kept: list[ast.stmt] = []
    for statement in block:
        match statement:
            case ast.If(test=ast.Constant(value=condition)):
                kept += statement.body if condition else statement.orelse
            case ast.While(test=ast.Constant(value=condition)) if not condition:
                kept += statement.orelse
            case _:
                kept.append(statement)
        if never_ends_normally(kept):
            break
    return kept
