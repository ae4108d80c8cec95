"""The base's code with its top-level definitions where the head has them, so that a stubbed side has one of each."""

import ast
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import partial
from typing import NamedTuple

from redproof.languages.python.syntax.fingerprint import fingerprint
from redproof.languages.python.syntax.module import (
    Definition,
    Function,
    Import,
    Module,
    bound_names,
    flatten,
    free_names,
    last_name,
)
from redproof.languages.python.syntax.unparse import editable, edited, expression, statements
from redproof.languages.python.variants.moved_files import relative_module
from redproof.languages.python.variants.renames import Pairs


class Move(NamedTuple):
    name: str
    source: str
    target: str


def in_the_heads_places(pairs: Pairs) -> Pairs:
    moves = list(_moves(pairs))
    names = {move.name for move in moves}
    arriving = {move.target for move in moves}
    return {
        path: (
            edited(old, partial(_rearrange, path, pairs, moves))
            if path in arriving or any(name in old.text for name in names)
            else old,
            new,
        )
        for path, (old, new) in pairs.items()
    }


def _top_level(module: Module) -> dict[str, ast.stmt]:
    own = (part for part in module.tree.body if isinstance(part, Definition | ast.Assign | ast.AnnAssign))
    return {min(names): part for part in own if len(names := bound_names([part])) == 1}


def _moves(pairs: Pairs) -> Iterator[Move]:
    defined = {path: (_top_level(old), _top_level(new)) for path, (old, new) in pairs.items()}
    left, came = defaultdict(list), defaultdict(list)
    for path, (before, after) in defined.items():
        for name in before.keys() - after.keys():
            left[name].append(path)
        for name in after.keys() - before.keys():
            came[name].append(path)
    for name in sorted(left.keys() & came.keys()):
        if len(left[name]) == len(came[name]) == 1 and not name.endswith("__"):
            [source], [target] = left[name], came[name]
            old, new, behind = defined[source][0][name], defined[target][1][name], pairs[source][1]
            # Two modules can each have a `DEFAULT` of their own.
            is_the_same = isinstance(old, Definition) or not behind.text or name in behind.text
            if type(old) is type(new) and (is_the_same or fingerprint(old) == fingerprint(new)):
                yield Move(name, source, target)


def _rearrange(path: str, pairs: Pairs, moves: list[Move], tree: ast.Module) -> None:
    old, new = pairs[path]
    for move in moves:
        if move.source == path:
            tree.body = [_fetched(part, move) for part in tree.body]
        elif move.target == path:
            part = _top_level(editable(pairs[move.source][0]))[move.name]
            if not isinstance(part, Function) and _needed_on_import(part) <= bound_names(new.tree.body):
                tree.body.append(part)
    _Respelling(old, _spellings(new, {move.name for move in moves})).visit(tree)


def _needed_on_import(statement: ast.stmt) -> set[str]:
    parts: list[ast.AST] = [statement]
    if isinstance(statement, ast.ClassDef):
        parts = [
            *statement.bases,
            *statement.decorator_list,
            *(p for p in statement.body if not isinstance(p, Function)),
        ]
    return free_names(parts)


def _fetched(statement: ast.stmt, move: Move) -> ast.stmt:
    """A class or value is imported from its new place. A copy of a function does no harm."""
    if isinstance(statement, Function | Import) or bound_names([statement]) != {move.name}:
        return statement
    relative = relative_module(move.source, move.target)
    if not all(part.isidentifier() for part in relative.split(".") if part):
        return statement
    for module in filter(None, (relative.lstrip("."), relative)):  # side by side or, tried first, in one package
        fetch = statements(f"from {module} import {move.name}")
        statement = ast.Try(fetch, [ast.ExceptHandler(expression("ImportError"), None, [statement])], [], [])
    return statement


def _imported(module: Module) -> set[str]:
    return bound_names(part for part in flatten(module.tree.body) if isinstance(part, Import))


def _dotted(node: ast.AST, imported: set[str]) -> str:
    """`a.b.c` where `a` is imported, and any plain name; else ""."""
    root = node
    while isinstance(root, ast.Attribute):
        root = root.value
    if not isinstance(root, ast.Name) or not isinstance(getattr(node, "ctx", None), ast.Load):
        return ""
    return ast.unparse(node) if node is root or root.id in imported else ""


def _spellings(module: Module, names: set[str]) -> dict[str, list[str]]:
    found = defaultdict(list)
    known, imported = bound_names(module.tree.body), _imported(module)
    for node in ast.walk(module.tree):
        if last_name(node) in names and (spelled := _dotted(node, imported)) and spelled.partition(".")[0] in known:
            found[last_name(node)].append(spelled)
    return found


class _Respelling(ast.NodeTransformer):
    """`net.get` becomes `web.get` where the head says so."""

    def __init__(self, module: Module, spellings: Mapping[str, list[str]]) -> None:
        self.imported, self.spellings, self.known = _imported(module), spellings, bound_names(module.tree.body)

    def visit_Attribute(self, node: ast.Attribute | ast.Name) -> ast.AST:
        spellings = self.spellings.get(last_name(node))
        spelled = _dotted(node, self.imported) if spellings else ""
        if spellings and spelled not in spellings and spelled.partition(".")[0] in self.known:
            return expression(spellings[0])
        return self.generic_visit(node)

    visit_Name = visit_Attribute
