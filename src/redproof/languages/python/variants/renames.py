"""The base's code in the head's names.

    base                    head                      aligned base
    def _ask(): ...         def _enquire(): ...       def _enquire(): ...
                                                      _ask = _enquire
    def shout():            def shout():              def shout():
        return _ask()           return _enquire()         return _enquire()

A stubbed side that kept a renamed thing under both names would have two of it: a test would patch or catch the one,
and the base's bodies would use the other.
"""

import ast
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping
from typing import Literal, NamedTuple

from redproof.languages.python.syntax.fingerprint import class_header
from redproof.languages.python.syntax.module import (
    DefinitionNode,
    Function,
    Import,
    Module,
    attributes_set,
    bound_names,
    flatten,
    last_name,
    positional_names,
    qualify,
)
from redproof.languages.python.syntax.unparse import edited, rename_in_format_string, statements
from redproof.languages.python.variants.match_functions import substitutions
from redproof.languages.python.variants.module_pair import ModulePair, PairsByPath

_WORD = re.compile(r"[^\W\d]\w*")
_ATTRIBUTES_OF_BUILTINS = frozenset(name for builtin in (bytes, dict, list, set, str) for name in dir(builtin))


class _Kind(NamedTuple):
    """What a name stands for. A renamed thing keeps its kind."""

    category: Literal["function", "class", "import", "value", "alias", "attribute"]
    detail: int | str | None = None  # a function's number of positional parameters, or what an import names


class _Place(NamedTuple):
    """Where a name is defined. The attributes that a file sets on instances have the scope "self"."""

    path: str
    scope: str


_KindsByName = dict[str, dict[_Place, _Kind]]
_CLASS, _VALUE, _ALIAS = _Kind("class"), _Kind("value"), _Kind("alias")


def in_the_heads_names(pairs: PairsByPath) -> PairsByPath:
    """The pairs, with everything that the head renamed also renamed in the base."""
    olds, news = {path: pair.old for path, pair in pairs.items()}, {path: pair.new for path, pair in pairs.items()}
    lost, gained = _defined_only_in(olds, news), _defined_only_in(news, olds)
    if not lost or not gained:
        return pairs
    renames = _find_renames(olds.values(), news.values(), lost, gained)
    aligned = dict(pairs)
    for path, (old, new) in pairs.items():
        if _mentions_any(old, renames.keys()):
            aligned[path] = ModulePair(edited(old, _Renamer(path, new, renames, lost).visit), new)
    return aligned


def renamed_words(pairs: PairsByPath) -> dict[str, str]:
    """The new name for each old one that the head seems to have renamed."""
    olds, news = {path: pair.old for path, pair in pairs.items()}, {path: pair.new for path, pair in pairs.items()}
    return _find_renames(olds.values(), news.values(), _defined_only_in(olds, news), _defined_only_in(news, olds))


def _mentions_any(module: Module, names: Collection[str]) -> bool:
    return any(word in names for word in _WORD.findall(module.text))


def _defined_only_in(modules: Mapping[str, Module], others: Mapping[str, Module]) -> _KindsByName:
    """What each module defines, and its other version lacks or has only as an alias: `Lost = LostError`."""
    kinds_by_name: _KindsByName = defaultdict(dict)
    for path, module in modules.items():
        other_kinds = {(scope, name): kind for scope, name, kind in _definitions(others[path])}
        for scope, name, kind in _definitions(module):
            other_kind = other_kinds.get((scope, name))
            is_only_an_alias = other_kind == _ALIAS and kind.category in ("class", "function")
            if (other_kind is None or is_only_an_alias) and not name.endswith("__"):
                kinds_by_name[name][_Place(path, scope)] = _VALUE if kind == _ALIAS else kind
    return kinds_by_name


def _definitions(module: Module) -> Iterator[tuple[str, str, _Kind]]:
    """The scope, name and kind of everything in the module that could be renamed."""
    for scope, body in module.scopes.items():
        for statement in flatten(body):
            for name, kind in _defined_by(statement):
                yield scope, name, kind
    for name in sorted(attributes_set(module.text)):
        yield "self", name, _Kind("attribute")


def _defined_by(statement: ast.stmt) -> Iterator[tuple[str, _Kind]]:
    if isinstance(statement, Function):
        yield statement.name, _Kind("function", len(positional_names(statement.args)))
    elif isinstance(statement, ast.ClassDef):
        yield statement.name, _CLASS
    elif isinstance(statement, Import):
        yield from ((alias.asname, _Kind("import", alias.name)) for alias in statement.names if alias.asname)
    elif isinstance(statement, ast.Assign | ast.AnnAssign):
        kind = _ALIAS if isinstance(statement.value, ast.Name) else _VALUE
        yield from ((name, kind) for name in bound_names([statement]))


def _find_renames(
    olds: Collection[Module], news: Collection[Module], lost: _KindsByName, gained: _KindsByName
) -> dict[str, str]:
    """The new name for each old one.

    A pair of names gets a vote for each kind of line in which one took the other's place, and one for naming
    classes that look alike. The pairs with the most votes go first, and each name takes part in one.
    """
    old_names, new_names = lost.keys() - gained.keys(), gained.keys() - lost.keys()
    old_trees = [module.tree for module in olds if _mentions_any(module, old_names)]
    new_trees = [module.tree for module in news if _mentions_any(module, new_names)]
    votes = Counter(substitutions(old_trees, new_trees, old_names, new_names))
    new_classes = _classes_by_outline(news, new_names)
    for outline, old_classes in _classes_by_outline(olds, old_names).items():
        votes.update(zip(old_classes, new_classes.get(outline, ()), strict=False))
    renames = {}
    for (old_name, new_name), _ in votes.most_common():
        if old_name in old_names and new_name in new_names and _may_be_one_thing(lost[old_name], gained[new_name]):
            old_names.remove(old_name)
            new_names.remove(new_name)
            renames[old_name] = new_name
    return renames


def _classes_by_outline(modules: Iterable[Module], names: set[str]) -> dict[Hashable, list[str]]:
    """The classes among the names, grouped by their header and the names of their members."""
    by_outline: dict[Hashable, list[str]] = defaultdict(list)
    for module in modules:
        for name, definitions in module.classes.items():
            if name in names:
                node = definitions[-1]
                by_outline[class_header(node), frozenset(bound_names(node.body))].append(node.name)
    return by_outline


def _may_be_one_thing(old_kinds: dict[_Place, _Kind], new_kinds: dict[_Place, _Kind]) -> bool:
    """Whether two names have the same kind in the same place. A class or a value may also have moved.

    A function that changed both its name and its place is left to `find_origins`, which compares the bodies.
    """
    if any(new_kinds.get(place) == kind for place, kind in old_kinds.items()):
        return True
    return bool({_CLASS, _VALUE} & set(old_kinds.values()) & set(new_kinds.values()))


class _Renamer(ast.NodeTransformer):
    """Applies the renames to the base's version of one file.

    A word that the head's file still uses in the same role may have other meanings, and is renamed only where that
    is sure. If a method `get` became `pick`, `self.get(key)` is renamed and `table.get(key)` is not.
    """

    def __init__(self, path: str, head: Module, renames: Mapping[str, str], lost: _KindsByName) -> None:
        self.path, self.renames, self.lost = path, renames, lost
        self.scope = ""
        nodes = list(ast.walk(head.tree))
        attributes = [node for node in nodes if isinstance(node, ast.Attribute)]
        self.head_owned_attributes = {(last_name(node.value), node.attr) for node in attributes}
        self.head_attributes = {node.attr for node in attributes} | _ATTRIBUTES_OF_BUILTINS
        self.head_variables = {
            node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)
        }
        self.head_keywords = {node.arg for node in nodes if isinstance(node, ast.keyword)}

    def _renamed(self, word: str) -> str:
        return self.renames.get(word, word)

    def _variable(self, word: str) -> str:
        return word if word in self.head_variables else self._renamed(word)

    def _attribute(self, owner: str, word: str) -> str:
        new_word = self._renamed(word)
        in_head = self.head_owned_attributes
        owner_has_switched = (owner, new_word) in in_head and (owner, word) not in in_head
        return new_word if owner_has_switched or word not in self.head_attributes else word

    def _word_in_format_string(self, owner: str | None, word: str) -> str:
        return self._variable(word) if owner is None else self._attribute(owner, word)

    def _is_renamed_in_this_scope(self, name: str) -> bool:
        return name in self.renames and _Place(self.path, self.scope) in self.lost[name]

    def visit_Name(self, node: ast.Name) -> ast.AST:
        if isinstance(node.ctx, ast.Store) and self._is_renamed_in_this_scope(node.id):
            node.id = self.renames[node.id]
        # In an editable tree, a `Name` may hold a whole f-string.
        node.id = rename_in_format_string(self._variable(node.id), self._word_in_format_string)
        return node

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        self.generic_visit(node)
        node.attr = self._attribute(last_name(node.value), node.attr)
        return node

    def visit_arg(self, node: ast.arg) -> ast.AST:
        node.arg = self._variable(node.arg)
        return self.generic_visit(node)

    def visit_keyword(self, node: ast.keyword) -> ast.AST:
        if node.arg and node.arg not in self.head_keywords:
            node.arg = self._renamed(node.arg)
        return self.generic_visit(node)

    def visit_Global(self, node: ast.Global) -> ast.AST:
        node.names = [self._variable(name) for name in node.names]
        return node

    def visit_Import(self, node: ast.Import) -> ast.AST:
        for alias in node.names:
            if alias.asname:
                alias.asname = self._variable(alias.asname)
        return node

    def visit_ImportFrom(self, node: ast.ImportFrom) -> ast.AST:
        for alias in node.names:
            if alias.asname:
                alias.name, alias.asname = self._renamed(alias.name), self._variable(alias.asname)
            else:
                alias.name = self._variable(alias.name)
        return node

    def visit_ClassDef(self, node: DefinitionNode) -> ast.AST | list[ast.stmt]:
        """Rename a class or a function. The old name stays as an alias, for the uses that were not sure."""
        old_name, outer_scope = node.name, self.scope
        if self._is_renamed_in_this_scope(old_name):
            node.name = self.renames[old_name]
        self.scope = qualify(outer_scope, old_name)
        self.generic_visit(node)
        self.scope = outer_scope
        if node.name == old_name:
            return node
        return [node, *statements(f"{old_name} = {node.name}")]

    visit_FunctionDef = visit_AsyncFunctionDef = visit_ClassDef
