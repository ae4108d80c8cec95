"""The names that a module offers to others, and those that only one side's product has."""

import re
from collections.abc import Iterator
from functools import cached_property

from redproof.git.tree import Tree
from redproof.languages.javascript.declarations import EVERYTHING_FROM, MODULE_EXPORTS
from redproof.languages.treesitter.nodes import source_of
from redproof.languages.treesitter.outline import Declaration, Import
from redproof.languages.treesitter.source_file import SourceFile
from redproof.languages.treesitter.trees import SourceTrees


class OwnNames:
    """What the changed files of the tree `having` offer, and those of `lacking` do not."""

    def __init__(self, trees: SourceTrees, having: Tree, lacking: Tree) -> None:
        self._trees, self._having, self._lacking = trees, having, lacking

    @cached_property
    def files(self) -> list[str]:
        return [path for path in self._trees.product_paths if path in self._having and path not in self._lacking]

    @cached_property
    def exports(self) -> set[str]:
        names = set(self.unparsed)
        for path in self._trees.product_paths:
            if not self._is_unparsed(path):
                names |= self._exports(self._having, path) - self._exports(self._lacking, path)
        return names

    @cached_property
    def unparsed(self) -> set[str]:
        """Of an edited file that does not parse, any word that only one version has may be an export."""
        words: set[str] = set()
        for path in filter(self._is_unparsed, self._trees.product_paths):
            texts = (tree.skim(path).decode(errors="replace") for tree in (self._having, self._lacking))
            having, lacking = (set(re.findall(r"[A-Za-z_$][\w$]*", text)) for text in texts)
            words |= having - lacking
        return words

    def _is_unparsed(self, path: str) -> bool:
        having, lacking = (self._trees.file(tree, path) for tree in (self._having, self._lacking))
        return bool(having and lacking and (having.error or lacking.error))

    @cached_property
    def members(self) -> set[str]:
        """Methods and fields. Those of a new class are left out, since a test needs the class first."""
        names: set[str] = set()
        for path in self._trees.product_paths:
            had = {each.name for each in self._declarations(self._lacking, path)}
            for each in self._declarations(self._having, path):
                if each.name not in had and each.name.rpartition(".")[0] in had - {""}:
                    names.update(each.binds)
        return names

    @cached_property
    def names(self) -> set[str]:
        return self.exports | self.members

    def imported_by(self, file: SourceFile) -> set[str]:
        """The names under which a file imports what the lacking tree does not export."""
        return {each.name for each in file.outline.imports if each.member and self._is_lacked(file.path, each)}

    def _is_lacked(self, path: str, imported: Import) -> bool:
        targets = list(self._trees.layout.resolve(self._having, path, imported))
        if imported.member not in self.exports or not targets:
            return imported.member in self.exports - {"default"}
        return imported.member not in self._exports(self._lacking, targets[0])

    def _declarations(self, tree: Tree, path: str) -> list[Declaration]:
        file = self._trees.file(tree, path)
        return file.outline.declarations if file else []

    def _exports(self, tree: Tree, path: str) -> set[str]:
        names, paths = set[str](), [path]
        for current in paths:
            for each in self._declarations(tree, current):
                names.update(_exported_names(each))
                if each.name.startswith(EVERYTHING_FROM):
                    source = Import("", each.name.removeprefix(EVERYTHING_FROM), b"")
                    paths += [
                        other for other in self._trees.layout.resolve(tree, current, source) if other not in paths
                    ]
        return names


def _exported_names(declaration: Declaration) -> Iterator[str]:
    is_exported = declaration.kind == "export" or declaration.owner == MODULE_EXPORTS
    if is_exported or source_of(declaration.node).startswith((b"export ", b"exports.", b"module.exports", b"@")):
        yield from declaration.binds
