"""How a tree is laid out: its projects and packages, and which files are on the test side.

    pyproject.toml          the root is a project, and this may be its pytest configuration
    src/shop/cart.py        product code in the package `src/shop`, imported from the root `src`
    tests/test_cart.py      a test module
    tests/prices.csv        on the test side, but no test module

`Layout` answers all such questions. It is built in layers, one in each file, and each extends the one before:

    packaging       Python files, packages and projects
    import_roots    the folders from which code is imported
    configuration   which pytest configuration applies to a file
    detect_tests    test modules and test folders
"""

from collections.abc import Sequence

from redproof.git.tree import Tree
from redproof.languages.python.layout.detect_tests import TestDetection
from redproof.languages.python.layout.local_plugins import LocalPlugins


class Layout(TestDetection):
    """The layout of one tree. `test_paths` is the user's setting; without it, the test folders are guessed."""

    def __init__(self, tree: Tree, test_paths: Sequence[str] | None = None) -> None:
        super().__init__(tree, test_paths)
        self._local_plugins = LocalPlugins(self)
        self._test_side: dict[str, bool] = {}

    def is_test_side(self, path: str) -> bool:
        """Whether the file serves the tests, and is no part of the product."""
        if path not in self._test_side:
            is_guessed = self.test_paths is None
            self._test_side[path] = self.is_among_tests(path) or (is_guessed and self._local_plugins.hold(path))
        return self._test_side[path]
