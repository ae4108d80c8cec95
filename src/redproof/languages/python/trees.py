"""The two trees of a change, read and parsed on demand."""

from functools import cached_property
from weakref import WeakKeyDictionary

from redproof.git.tree import Tree
from redproof.languages.python.layout import Layout
from redproof.languages.python.syntax.module import Module, parse
from redproof.model.errors import TooLarge
from redproof.project.paths import matches_any
from redproof.project.tree_pair import TreePair


class PythonTrees(TreePair):
    """A pair of trees with each one's layout, and their Python files parsed on demand."""

    def __init__(self, pair: TreePair) -> None:
        base, head, settings = pair.base, pair.head, pair.settings
        super().__init__(base, head, settings, pair.project, pair.changed_paths, pair.others, pair.borrowed)
        self.base_layout, self.layout = Layout(base, settings.test_paths), Layout(head, settings.test_paths)
        self._modules: dict[str, Module | None] = {}

    @staticmethod
    def of(pair: TreePair) -> "PythonTrees":
        """The one instance for a pair, so that the language and the runner share what has been read."""
        if isinstance(pair, PythonTrees):
            return pair
        if pair not in _BY_PAIR:
            _BY_PAIR[pair] = PythonTrees(pair)
        return _BY_PAIR[pair]

    def layout_of(self, tree: Tree) -> Layout:
        """The layout of the base or of the head."""
        return self.layout if tree is self.head else self.base_layout

    @cached_property
    def test_paths(self) -> list[str]:
        return [path for path in self.changed_paths if self.layout_with(path).is_test_side(path)]

    @cached_property
    def product_paths(self) -> list[str]:
        return sorted(set(self.changed_paths) - set(self.test_paths))

    def layout_with(self, path: str) -> Layout:
        return self.layout if path in self.head else self.base_layout

    def module(self, tree: Tree, path: str) -> Module | None:
        oid = tree.entries[path].oid if path in tree else ""
        if oid not in self._modules:
            try:
                self._modules[oid] = parse(tree.read(path))
            except TooLarge:
                if path in self.changed_paths and not matches_any(path, self.settings.ignore_paths):
                    raise
                self._modules[oid] = None
        return self._modules[oid]

    def modules(self, path: str) -> tuple[Module, Module] | None:
        """The base's and the head's version of a Python file, if both can be parsed."""
        if not path.endswith(".py"):
            return None
        old, new = self.module(self.base, path), self.module(self.head, path)
        return (old, new) if old and new else None


_BY_PAIR: WeakKeyDictionary[TreePair, PythonTrees] = WeakKeyDictionary()
