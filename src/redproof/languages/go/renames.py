"""Which new declarations are old ones under another name, or in another place.

Without this, a renamed function would be new code, and any test that calls it would be red on its stub.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise

from redproof.git.tree import Tree
from redproof.languages.treesitter.edits import Edit, Located
from redproof.languages.treesitter.nodes import replacing, text_of, walk
from redproof.languages.treesitter.source_file import SourceFile
from redproof.languages.treesitter.trees import SourceTrees
from redproof.model.variant import replaced

LEAST_LIKENESS = 0.6
# The standard library looks for these methods when the program runs, so no call has to name them.
_FOUND_BY_NAME = re.compile(
    r"(Go)?String|Error|Unwrap|Is|As|Format|Scan|Value|LogValue|Close|Flush|Timeout|Temporary|IsZero|IsBoolFlag"
    r"|ReadFrom|WriteTo|(Marshal|Unmarshal|Gob)\w+"
)
_Shape = frozenset[tuple[bytes, bytes]]


def origins_of(edits: Sequence[Edit]) -> dict[Located, Located]:
    """For an added declaration, the old one that it is most like: a removed one, or a function that lost its body."""
    added = {new: _shape(new) for old, new in edits if new and not old}
    matches = []
    for edit in (edit for edit in edits if edit.old and added and not edit.is_same_code):
        assert edit.old
        kind, shape = edit.old.declaration.kind, _shape(edit.old)
        if edit.new and (kind != "function" or _likeness(shape, _shape(edit.new)) >= LEAST_LIKENESS):
            continue
        matches += [(_likeness(shape, added[new]), new, edit.old) for new in added if new.declaration.kind == kind]
    origins: dict[Located, Located] = {}
    for likeness, new, old in sorted(matches, key=lambda match: -match[0]):
        if likeness >= LEAST_LIKENESS and new not in origins and old not in origins.values():
            origins[new] = old
    return origins


def _shape(located: Located) -> _Shape:
    """The pairs of tokens that follow each other in a declaration, without its own names."""
    declaration, own = located.declaration, {b"'" + name.encode() for name in located.declaration.binds}
    tokens = located.file.grammar.tokens(declaration.body or declaration.core)
    words = (b"?" if token in own else token for token in tokens if token.startswith(b"'") and token[1:] not in b"{}")
    return frozenset(pairwise([b"", *words, b""]))


def _likeness(one: _Shape, other: _Shape) -> float:
    return 2 * len(one & other) / (len(one) + len(other))


def consistent_renames(trees: SourceTrees, paths: Sequence[str], edits: Sequence[Edit]) -> dict[str, str]:
    """The new name for each old one. In these files, only the base has the old name and only the head the new."""
    pairs = [(old, new) for old, new in edits if old and new]
    pairs += [(old, new) for new, old in origins_of(edits).items()]
    candidates = [names for old, new in pairs for names in _names_that_differ(old, new)]
    if not candidates:
        return {}
    before, after = (_words_in(trees.file(tree, path) for path in paths) for tree in (trees.base, trees.head))
    renames = {old: new for old, new in candidates if old not in after and new not in before}
    return {old: new for old, new in renames.items() if list(renames.values()).count(new) == 1}


def _names_that_differ(old: Located, new: Located) -> Iterator[tuple[str, str]]:
    """Those that no encoder and no interface of the standard library can depend on."""
    before, after = old.declaration, new.declaration
    if len(before.binds) != len(after.binds) or before.core.type != after.core.type:
        return
    for index, names in enumerate(zip(before.binds, after.binds, strict=True)):
        is_exported_field = before.kind == "type" and index > 0 and any(name[0].isupper() for name in names)
        is_special = before.core.type == "method_declaration" and any(map(_FOUND_BY_NAME.fullmatch, names))
        if names[0] != names[1] and not is_exported_field and not is_special:
            yield names


def _words_in(files: Iterable[SourceFile | None]) -> set[str]:
    return {word for file in files if file for word in file.grammar.words_in(file.root)}


class RenamedTrees(SourceTrees):
    """The same trees, but these files of the base have the head's names. No line moves."""

    def __init__(self, trees: SourceTrees, paths: Sequence[str], renames: Mapping[str, str]) -> None:
        super().__init__(trees.grammar, trees.layout)
        files = (trees.file(trees.base, path) for path in paths)
        self._renamed = {file.path: _renamed(file, renames) for file in files if file}

    def file(self, tree: Tree, path: str) -> SourceFile | None:
        return self._renamed[path] if tree.oid == self.base.oid and path in self._renamed else super().file(tree, path)


def _renamed(file: SourceFile, renames: Mapping[str, str]) -> SourceFile:
    names = (node for node in walk(file.root) if node.type in file.grammar.names and text_of(node) in renames)
    content = replaced(file.content, [replacing(file.path, node, renames[text_of(node)].encode()) for node in names])
    return SourceFile(file.grammar, file.path, content)
