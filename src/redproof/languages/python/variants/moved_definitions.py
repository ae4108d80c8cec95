"""The base's code with its top-level definitions where the head has them, so that a stubbed side has one of each.

    path         base                       head                       aligned base (simplified)
    errors.py    (empty)                    class Torn(KeyError): ...  class Torn(KeyError): ...
    parcel.py    class Torn(KeyError): ...  from . import errors       from .errors import Torn
                 raise Torn                 raise errors.Torn          raise errors.Torn

With a `Torn` in each file, the old code would raise the one and a test would expect the other.
"""

import ast
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import partial
from typing import NamedTuple

from redproof.languages.python.syntax.fingerprint import fingerprint
from redproof.languages.python.syntax.module import (
    DefinitionNode,
    Function,
    Import,
    Module,
    bound_names,
    flatten,
    free_names,
    last_name,
)
from redproof.languages.python.syntax.parser import unparse
from redproof.languages.python.syntax.unparse import editable, edited, expression, statements, try_except
from redproof.languages.python.variants.module_pair import ModulePair, PairsByPath
from redproof.languages.python.variants.moved_files import relative_module


class _Move(NamedTuple):
    """A top-level definition that left the file `source` for the file `target`."""

    name: str
    source: str
    target: str


def in_the_heads_places(pairs: PairsByPath) -> PairsByPath:
    """The pairs, with the base's moved definitions in their new files, and their uses spelled as in the head."""
    moves = list(_find_moves(pairs))
    moved_names, target_paths = {move.name for move in moves}, {move.target for move in moves}
    aligned = dict(pairs)
    for path, (old, new) in pairs.items():
        if path in target_paths or any(name in old.text for name in moved_names):
            aligned[path] = ModulePair(edited(old, partial(_apply_moves, path, pairs, moves)), new)
    return aligned


def _top_level_definitions(module: Module) -> dict[str, ast.stmt]:
    """By name, the module's functions, classes and assignments of a single name."""
    definitions = (node for node in module.tree.body if isinstance(node, DefinitionNode | ast.Assign | ast.AnnAssign))
    return {min(names): definition for definition in definitions if len(names := bound_names([definition])) == 1}


def _find_moves(pairs: PairsByPath) -> Iterator[_Move]:
    """The definitions that left exactly one file and arrived in exactly one other."""
    before = {path: _top_level_definitions(pair.old) for path, pair in pairs.items()}
    after = {path: _top_level_definitions(pair.new) for path, pair in pairs.items()}
    sources, targets = defaultdict(list), defaultdict(list)
    for path in pairs:
        for name in before[path].keys() - after[path].keys():
            sources[name].append(path)
        for name in after[path].keys() - before[path].keys():
            targets[name].append(path)
    for name in sorted(sources.keys() & targets.keys()):
        if len(sources[name]) == len(targets[name]) == 1 and not name.endswith("__"):
            [source], [target] = sources[name], targets[name]
            if _is_the_same_thing(name, before[source][name], after[target][name], left_behind=pairs[source].new):
                yield _Move(name, source, target)


def _is_the_same_thing(name: str, old: ast.stmt, new: ast.stmt, left_behind: Module) -> bool:
    """Whether two definitions of a name in different files are one thing that moved.

    Two modules can each have a `DEFAULT` of their own. So a value has moved only if its old file is gone or still
    uses the name, or if the value is unchanged.
    """
    if type(old) is not type(new):
        return False
    if isinstance(old, DefinitionNode) or not left_behind.text or name in left_behind.text:
        return True
    return fingerprint(old) == fingerprint(new)


def _apply_moves(path: str, pairs: PairsByPath, moves: list[_Move], tree: ast.Module) -> None:
    """Edit `tree`, a copy of the base's version of `path`. A function stays where it was: a copy does no harm."""
    old, new = pairs[path]
    for move in moves:
        if move.source == path:
            tree.body = [_imported_if_moved(statement, move) for statement in tree.body]
        elif move.target == path:
            definition = _top_level_definitions(editable(pairs[move.source].old))[move.name]
            if not isinstance(definition, Function) and _needed_on_import(definition) <= bound_names(new.tree.body):
                tree.body.append(definition)
    _Respeller(old, _spellings_in(new, {move.name for move in moves})).visit(tree)


def _needed_on_import(statement: ast.stmt) -> set[str]:
    """The names that must exist for an assignment or a class statement to run. Methods run only later."""
    if not isinstance(statement, ast.ClassDef):
        return free_names([statement])
    members = [member for member in statement.body if not isinstance(member, Function)]
    return free_names([*statement.bases, *statement.decorator_list, *members])


def _imported_if_moved(statement: ast.stmt, move: _Move) -> ast.stmt:
    """For the moved class or value, an import from its new file. Any other statement stays as it is.

    It tries `from .errors import Torn`, then `from errors import Torn`, and falls back on the old definition.
    """
    if isinstance(statement, Function | Import) or bound_names([statement]) != {move.name}:
        return statement
    relative = relative_module(move.source, move.target)
    if not all(part.isidentifier() for part in relative.split(".") if part):
        return statement
    if absolute := relative.lstrip("."):
        statement = try_except(statements(f"from {absolute} import {move.name}"), "ImportError", statement)
    return try_except(statements(f"from {relative} import {move.name}"), "ImportError", statement)


class _GlobalNames:
    """Tells which expressions of a module read one of its global names."""

    def __init__(self, module: Module) -> None:
        self.bound = bound_names(module.tree.body)
        self.imported = bound_names(node for node in flatten(module.tree.body) if isinstance(node, Import))

    def spelling_of(self, node: ast.AST) -> str | None:
        """The text of a node that reads a global, `Torn`, or an attribute of an import, `errors.Torn`; else None."""
        root = node
        while isinstance(root, ast.Attribute):
            root = root.value
        if not isinstance(root, ast.Name) or not isinstance(getattr(node, "ctx", None), ast.Load):
            return None
        allowed_roots = self.bound if node is root else self.imported
        return unparse(node) if root.id in allowed_roots else None


def _spellings_in(module: Module, names: set[str]) -> dict[str, list[str]]:
    """The ways in which the module refers to each of the names."""
    spellings = defaultdict(list)
    global_names = _GlobalNames(module)
    for node in ast.walk(module.tree):
        if last_name(node) in names and (spelling := global_names.spelling_of(node)):
            spellings[last_name(node)].append(spelling)
    return spellings


class _Respeller(ast.NodeTransformer):
    """Makes the base refer to moved names as the head does: `net.get` becomes `web.get`."""

    def __init__(self, old: Module, head_spellings: Mapping[str, list[str]]) -> None:
        self.global_names, self.head_spellings = _GlobalNames(old), head_spellings

    def visit_Attribute(self, node: ast.Attribute | ast.Name) -> ast.AST:
        if head_spellings := self.head_spellings.get(last_name(node)):
            spelling = self.global_names.spelling_of(node)
            if spelling and spelling not in head_spellings:
                return expression(head_spellings[0])
        return self.generic_visit(node)

    visit_Name = visit_Attribute
