"""The two trees of a change, with their files parsed on demand."""

from collections import defaultdict
from functools import cached_property

from redproof.git.tree import EXECUTABLE, FILE, Tree
from redproof.languages.treesitter.grammar import Grammar
from redproof.languages.treesitter.layout import SourceLayout
from redproof.languages.treesitter.source_file import SourceFile
from redproof.project.paths import matches_any

_TOO_LARGE = b")"  # no grammar takes this, so such a file counts as one that does not parse


class SourceTrees:
    """The base and the head, as one language sees them."""

    def __init__(self, grammar: Grammar, layout: SourceLayout) -> None:
        self.grammar, self.layout, self.pair = grammar, layout, layout.pair
        self.base, self.head, self.settings = self.pair.base, self.pair.head, self.pair.settings
        self._files: dict[tuple[str, str], SourceFile] = {}
        self._units: dict[str, dict[str, list[str]]] = {}

    def is_source(self, path: str) -> bool:
        return path.endswith(self.grammar.suffixes)

    def is_test_side(self, path: str) -> bool:
        return self.layout.is_test_side(path) or matches_any(path, self.settings.test_paths or ())

    @cached_property
    def test_paths(self) -> list[str]:
        """The changed files on the test side."""
        return [path for path in self.pair.changed_paths if self.is_test_side(path)]

    @cached_property
    def product_paths(self) -> list[str]:
        """The other changed files."""
        return [path for path in self.pair.changed_paths if not self.is_test_side(path)]

    def file(self, tree: Tree, path: str) -> SourceFile | None:
        """A source file of a tree. None if there is none at that path."""
        entry = tree.entries.get(path)
        if entry is None or entry.mode not in (FILE, EXECUTABLE) or not self.is_source(path):
            return None
        key = (path, entry.oid)
        if key not in self._files:
            content = tree.skim(path, if_too_large=_TOO_LARGE)
            self._files[key] = SourceFile(self.grammar, path, content, self.is_test_side(path))
        return self._files[key]

    def units(self, tree: Tree) -> dict[str, list[str]]:
        """The source files of a tree, by their unit."""
        if tree.oid not in self._units:
            units = defaultdict(list)
            for path in tree.entries:
                if self.is_source(path) and self.layout.is_searched(path):
                    units[self.layout.unit_of(path)].append(path)
            self._units[tree.oid] = dict(units)
        return self._units[tree.oid]

    def test_files(self, tree: Tree) -> list[str]:
        return [path for paths in self.units(tree).values() for path in paths if self.layout.is_test_file(path)]

    def imported_units(self, tree: Tree, path: str) -> set[str]:
        """The units that a file imports when it runs."""
        file = self.file(tree, path)
        imports = [each for each in file.outline.imports if not each.only_types] if file else []
        return {unit for each in imports for unit in self.layout.resolve(tree, path, each)}
