"""What a change seems to rename or move. These are guesses, of which `check_renames` keeps the safe ones."""

import ast
from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from posixpath import basename

from redproof.languages.python.reach.resolver import SymbolId
from redproof.languages.python.syntax.fingerprint import fingerprint
from redproof.languages.python.syntax.module import DefinitionNode, Module, attributes_set, bound_names
from redproof.languages.python.trees import PythonTrees
from redproof.languages.python.variants.match_functions import find_origins
from redproof.languages.python.variants.module_pair import PairsByPath
from redproof.languages.python.variants.moved_files import find_moved_files
from redproof.languages.python.variants.renames import renamed_words


@dataclass
class Renames:
    """From the base's names to the head's."""

    files: dict[str, str] = field(default_factory=dict)
    definitions: dict[SymbolId, SymbolId] = field(default_factory=dict)  # top-level functions, classes and values
    members: dict[str, str] = field(default_factory=dict)  # methods and attributes, whatever object they are on

    def add(self, old: SymbolId, new: SymbolId) -> None:
        """Records a top-level definition or, if the ids have no name, a file."""
        if old.name:
            self.definitions[old] = new
        else:
            self.files[old.path] = new.path

    def in_head(self, key: SymbolId) -> SymbolId:
        """The head's place and name for a module, a definition or a member of the base."""
        outermost, *members = key.name.split(".")
        unrenamed = SymbolId(self.files.get(key.path, key.path), outermost)
        path, name = self.definitions.get(SymbolId(key.path, outermost), unrenamed)
        return SymbolId(path, ".".join([name, *(self.members.get(member, member) for member in members)]))


def top_level_definitions(module: Module) -> dict[str, ast.stmt]:
    """By name, the module's functions, classes and assignments of a single name."""
    statements = (node for node in module.tree.body if isinstance(node, DefinitionNode | ast.Assign | ast.AnnAssign))
    return {min(names): statement for statement in statements if len(names := bound_names([statement])) == 1}


def members_of(module: Module, owner: str) -> set[str]:
    """The names that a class defines in its body or sets on `self`."""
    return bound_names(module.scopes[owner]) | attributes_set(module.source(module.classes[owner]))


def guess_renames(trees: PythonTrees, pairs: PairsByPath) -> Renames:
    if not _loses_and_gains_names(pairs):
        return Renames()
    files = _moved_files(trees, pairs)
    moved_into = {target: source for source, target in files.items()}
    in_place = {
        path: pair._replace(old=pairs[moved_into.get(path, path)].old)
        for path, pair in pairs.items()
        if path not in files
    }
    words = dict(_words_from_functions(in_place)) | renamed_words(in_place)
    definitions = {
        SymbolId(moved_into.get(old.path, old.path), old.name): new for old, new in _definitions(in_place, words)
    }
    members = {name for old, _ in pairs.values() for owner in old.classes for name in members_of(old, owner)}
    return Renames(files, definitions, {old: new for old, new in words.items() if old in members})


def _loses_and_gains_names(pairs: PairsByPath) -> bool:
    names = [(_names_in(old), _names_in(new)) for old, new in pairs.values()]
    return any(old - new for old, new in names) and any(new - old for old, new in names)


def _names_in(module: Module) -> set[str]:
    return {*module.functions, *module.classes, *attributes_set(module.text), *top_level_definitions(module)} | {
        f"{owner}.{name}" for owner in module.classes for name in bound_names(module.scopes[owner])
    }


def _moved_files(trees: PythonTrees, pairs: PairsByPath) -> dict[str, str]:
    """Files that kept their name and their definitions are paired first, which needs no comparing of all with all."""

    def outline(path: str, module: Module) -> Hashable:
        return basename(path), frozenset(_names_in(module))

    added = {outline(path, new): path for path, (_, new) in pairs.items() if path not in trees.base}
    files = {}
    for path, (old, _) in pairs.items():
        if path not in trees.head and (target := added.pop(outline(path, old), None)):
            files[path] = target
    paired = {*files, *files.values()}
    return files | dict(find_moved_files(trees, {path: pair for path, pair in pairs.items() if path not in paired}))


def _words_from_functions(pairs: PairsByPath) -> Iterator[tuple[str, str]]:
    """`Cart` and `Basket`, then `total` and `price`, where `Basket.price` continues `Cart.total`."""
    for new, old in find_origins(pairs).items():
        if old.name.count(".") == new.name.count("."):
            parts = zip(old.name.split("."), new.name.split("."), strict=True)
            yield from ((old_word, new_word) for old_word, new_word in parts if old_word != new_word)


def _definitions(pairs: PairsByPath, words: dict[str, str]) -> Iterator[tuple[SymbolId, SymbolId]]:
    """Each lost top-level definition, with the one gained definition that has its name, its new name or its value."""
    lost: dict[SymbolId, ast.stmt] = {}
    gained: dict[Hashable, list[SymbolId]] = defaultdict(list)
    for path, (old, new) in pairs.items():
        before, after = top_level_definitions(old), top_level_definitions(new)
        lost |= {SymbolId(path, name): node for name, node in before.items() if name not in after}
        for name in sorted(after.keys() - before.keys()):
            for sign in ((path, name), name, _value_in(path, after[name])):
                gained[sign].append(SymbolId(path, name))
    taken = set()
    for key, node in lost.items():
        new_name = words.get(key.name, key.name)
        signs = ((key.path, new_name), key.name, new_name, _value_in(key.path, node))
        match = next((gained[sign][0] for sign in signs if sign and len(gained[sign]) == 1), None)
        if match and match not in taken:
            taken.add(match)
            yield key, match


def _value_in(path: str, node: ast.stmt) -> Hashable:
    return (path, fingerprint(node.value)) if isinstance(node, ast.Assign | ast.AnnAssign) else None
