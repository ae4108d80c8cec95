"""The base's code in the head's names.

A stubbed side that kept a renamed thing under both names would have two of it: a test would patch or catch the one,
and the base's bodies would use the other.
"""

import ast
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping

from redproof.languages.python.syntax.fingerprint import class_header
from redproof.languages.python.syntax.module import (
    Definition,
    Function,
    Import,
    Module,
    attributes_set,
    bound_names,
    flatten,
    last_name,
    qualify,
)
from redproof.languages.python.syntax.unparse import edited, in_format_string, statements
from redproof.languages.python.variants.match_functions import substitutions

Pairs = Mapping[str, tuple[Module, Module]]
"""By path, the base's and the head's version of a file."""
Names = dict[str, dict[str, str]]
"""By name, its kind in each place where it is defined."""

_WORD = re.compile(r"[^\W\d]\w*")
_COMMON_ATTRIBUTES = frozenset(name for kind in (bytes, dict, list, set, str) for name in dir(kind))


def in_the_heads_names(pairs: Pairs) -> Pairs:
    lost = _only_in(pairs)
    gained = _only_in({path: (new, old) for path, (old, new) in pairs.items()})
    renames = dict(_renames(pairs, lost, gained)) if lost and gained else {}
    return {
        path: (_Renaming(path, new, renames, lost).of(old) if renames.keys() & _WORD.findall(old.text) else old, new)
        for path, (old, new) in pairs.items()
    }


def _definitions(module: Module) -> Iterator[tuple[str, str, str]]:
    """Each scope and name with its kind. A function's kind holds its number of parameters."""
    for scope, body in module.scopes.items():
        for statement in flatten(body):
            if isinstance(statement, Function):
                yield scope, statement.name, f"function {len(statement.args.posonlyargs + statement.args.args)}"
            elif isinstance(statement, ast.ClassDef):
                yield scope, statement.name, "class"
            elif isinstance(statement, Import):
                yield from ((scope, alias.asname, f"import {alias.name}") for alias in statement.names if alias.asname)
            elif isinstance(statement, ast.Assign | ast.AnnAssign):
                kind = f"alias {statement.value.id}" if isinstance(statement.value, ast.Name) else "value"
                yield from ((scope, name, kind) for name in bound_names([statement]))
    yield from (("self", name, "attribute") for name in sorted(attributes_set(module.text)))


def _only_in(pairs: Pairs) -> Names:
    """What the first module of each pair defines, and the second does not, or only as another name for something."""
    found: Names = defaultdict(dict)
    for path, (own, other) in pairs.items():
        kinds = {(scope, name): kind for scope, name, kind in _definitions(other)}
        for scope, name, kind in _definitions(own):
            there = kinds.get((scope, name))
            became_an_alias = there and there.startswith("alias") and kind.startswith(("class", "function"))
            if (there is None or became_an_alias) and not name.endswith("__"):
                found[name][f"{path}::{scope}"] = "value" if kind.startswith("alias") else kind
    return found


def _renames(pairs: Pairs, lost: Names, gained: Names) -> Iterator[tuple[str, str]]:
    before, after = lost.keys() - gained.keys(), gained.keys() - lost.keys()
    votes = Counter([*_substitutions(pairs, before, after), *_twin_classes(pairs, before, after)])
    for (old, new), _ in votes.most_common():
        in_one_place = any(gained[new].get(place) == kind for place, kind in lost[old].items())
        # A function that is another in name and place keeps its own body; `origins` tells if it is the same.
        moved = {"class", "value"} & set(lost[old].values()) & set(gained[new].values())
        if old in before and new in after and (in_one_place or moved):
            before.remove(old)
            after.remove(new)
            yield old, new


def _substitutions(pairs: Pairs, before: set[str], after: set[str]) -> Iterator[tuple[str, str]]:
    old, new = (
        [pair[side].tree for pair in pairs.values() if names.intersection(_WORD.findall(pair[side].text))]
        for side, names in enumerate((before, after))
    )
    return substitutions(old, new, before, after)


def _twin_classes(pairs: Pairs, before: set[str], after: set[str]) -> Iterator[tuple[str, str]]:
    shapes: list[dict[object, list[str]]] = [defaultdict(list), defaultdict(list)]
    for pair in pairs.values():
        for module, names, by_shape in zip(pair, (before, after), shapes, strict=True):
            for node in (nodes[-1] for name, nodes in module.classes.items() if name in names):
                by_shape[class_header(node), frozenset(bound_names(node.body))].append(node.name)
    for shape, olds in shapes[0].items():
        yield from zip(olds, shapes[1].get(shape, ()), strict=False)


class _Renaming(ast.NodeTransformer):
    """A word that the head's file still uses may have other meanings, and is renamed only where that is sure."""

    def __init__(self, path: str, head: Module, renames: Mapping[str, str], lost: Names) -> None:
        self.path, self.renames, self.lost, self.scope = path, renames, lost, ""
        nodes = list(ast.walk(head.tree))
        attributes = [node for node in nodes if isinstance(node, ast.Attribute)]
        self.chains = {(last_name(node.value), node.attr) for node in attributes}
        self.in_use: dict[str, Collection[str | None]] = {
            "name": {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)},
            "attribute": {node.attr for node in attributes} | _COMMON_ATTRIBUTES,
            "keyword": {node.arg for node in nodes if isinstance(node, ast.keyword)},
        }

    def of(self, module: Module) -> Module:
        return edited(module, self.visit)

    def _word(self, word: str, role: str) -> str:
        return word if word in self.in_use[role] else self.renames.get(word, word)

    def _attribute(self, owner: str, word: str) -> str:
        new = self.renames.get(word, word)
        return (
            new if (owner, new) in self.chains and (owner, word) not in self.chains else self._word(word, "attribute")
        )

    def _is_lost_here(self, name: str) -> bool:
        return name in self.renames and f"{self.path}::{self.scope}" in self.lost[name]

    def visit_Name(self, node: ast.Name) -> ast.AST:
        if isinstance(node.ctx, ast.Store) and self._is_lost_here(node.id):
            node.id = self.renames[node.id]
        node.id = in_format_string(
            self._word(node.id, "name"),
            lambda owner, word: self._word(word, "name") if owner is None else self._attribute(owner, word),
        )
        return node

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        self.generic_visit(node)
        node.attr = self._attribute(last_name(node.value), node.attr)
        return node

    def visit_arg(self, node: ast.arg) -> ast.AST:
        node.arg = self._word(node.arg, "name")
        return self.generic_visit(node)

    def visit_keyword(self, node: ast.keyword) -> ast.AST:
        node.arg = node.arg and self._word(node.arg, "keyword")
        return self.generic_visit(node)

    def visit_Global(self, node: ast.Global) -> ast.AST:
        node.names = [self._word(name, "name") for name in node.names]
        return node

    def visit_Import(self, node: Import) -> ast.AST:
        for alias in node.names:
            alias.asname = alias.asname and self._word(alias.asname, "name")
        return node

    def visit_ImportFrom(self, node: Import) -> ast.AST:
        self.visit_Import(node)
        for alias in node.names:
            alias.name = self.renames.get(alias.name, alias.name) if alias.asname else self._word(alias.name, "name")
        return node

    def visit_ClassDef(self, node: Definition) -> ast.AST | list[ast.stmt]:
        """The old name stays as an alias, for the uses that were not sure."""
        old, outer = node.name, self.scope
        node.name = self.renames[old] if self._is_lost_here(old) else old
        self.scope = qualify(outer, old)
        self.generic_visit(node)
        self.scope = outer
        return node if node.name == old else [node, *statements(f"{old} = {node.name}")]

    visit_FunctionDef = visit_AsyncFunctionDef = visit_ClassDef
