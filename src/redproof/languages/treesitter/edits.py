"""Pairing the declarations of the base with those of the head."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from typing import NamedTuple

from redproof.languages.treesitter.outline import Declaration
from redproof.languages.treesitter.source_file import SourceFile
from redproof.languages.treesitter.trees import SourceTrees
from redproof.model.change import MODULE


class Located(NamedTuple):
    """A declaration with its file."""

    file: SourceFile
    declaration: Declaration

    @property
    def fingerprint(self) -> str:
        return self.file.fingerprint(self.declaration)

    @property
    def change_name(self) -> str:
        """The name of the change that it is a part of: a function's own, else that of its class or module."""
        declaration = self.declaration
        return declaration.name if declaration.kind in ("function", "class") else declaration.owner or MODULE

    @property
    def change_id(self) -> str:
        return f"{self.file.path}::{self.change_name}"


class Edit(NamedTuple):
    """A declaration before and after the change. It may have moved to another file."""

    old: Located | None
    new: Located | None

    @property
    def latest(self) -> Located:
        located = self.new or self.old
        assert located
        return located

    @property
    def is_same_code(self) -> bool:
        return bool(self.old and self.new and self.old.fingerprint == self.new.fingerprint)


def pair_declarations(trees: SourceTrees, paths: Iterable[str]) -> list[Edit]:
    """Every declaration of these files, changed or not, with its counterpart if it has one."""
    old: list[Located] = []
    new: list[Located] = []
    for path in paths:
        for tree, found in ((trees.base, old), (trees.head, new)):
            if file := trees.file(tree, path):
                found += [Located(file, declaration) for declaration in file.outline.declarations]

    def in_unit(each: Located) -> list[Hashable]:
        return [(trees.layout.unit_of(each.file.path), name) for name in _names(each)]

    ways: list[Callable[[Located], list[Hashable]]] = [
        lambda each: [(each.file.path, each.declaration.name, each.fingerprint)],
        lambda each: [(each.file.path, name) for name in _names(each)],
        in_unit,
        lambda each: [(name, each.fingerprint) for name in _names(each)],
        lambda each: [] if _names(each) else [(each.file.path, each.declaration.kind, each.declaration.owner)],
    ]
    edits: list[Edit] = []
    for keys_of in ways:
        pairs = _pair(old, new, keys_of)
        paired = {located for pair in pairs for located in pair}
        old, new = [each for each in old if each not in paired], [each for each in new if each not in paired]
        edits += pairs
    edits += [Edit(each, None) for each in old] + [Edit(None, each) for each in new]
    return sorted(edits, key=lambda edit: (edit.latest.file.path, edit.latest.declaration.node.start_byte))


def _names(located: Located) -> list[Hashable]:
    declaration = located.declaration
    if declaration.kind == "value" and declaration.binds:
        return [("value", declaration.owner, name) for name in declaration.binds]
    return [(declaration.kind, declaration.name)] if declaration.name else []


def _pair(old: list[Located], new: list[Located], keys_of: Callable[[Located], list[Hashable]]) -> list[Edit]:
    """Pair those that share a key, in their order."""
    waiting: dict[Hashable, list[Located]] = defaultdict(list)
    for each in old:
        for key in keys_of(each):
            waiting[key].append(each)
    pairs: dict[Located, Located] = {}
    for each in new:
        candidates = (other for key in keys_of(each) for other in waiting.get(key, ()) if other not in pairs)
        if counterpart := next(candidates, None):
            pairs[counterpart] = each
    return [Edit(*pair) for pair in pairs.items()]
