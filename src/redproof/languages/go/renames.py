"""Names that the change replaced throughout, so that the base can be compared and put back with the new ones."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from redproof.git.tree import Tree
from redproof.languages.treesitter.edits import Edit, Located
from redproof.languages.treesitter.nodes import replacing, text_of, walk
from redproof.languages.treesitter.origins import origins_of
from redproof.languages.treesitter.source_file import SourceFile
from redproof.languages.treesitter.trees import SourceTrees
from redproof.model.variant import replaced

# The standard library looks for these methods when the program runs, so no call has to name them.
_FOUND_BY_NAME = re.compile(
    r"(Go)?String|Error|Unwrap|Is|As|Format|Scan|Value|LogValue|Close|Flush|Timeout|Temporary|IsZero|IsBoolFlag"
    r"|ReadFrom|WriteTo|(Marshal|Unmarshal|Gob)\w+"
)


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
