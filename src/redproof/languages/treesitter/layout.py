"""What the shared code has to be told of how a language's projects are laid out."""

from abc import ABC, abstractmethod
from collections.abc import Iterable

from redproof.git.tree import Tree
from redproof.languages.treesitter.outline import Import
from redproof.model.conventions import Conventions
from redproof.model.trace import WhyNotJudged
from redproof.project.paths import in_script_folder, routine_kind
from redproof.project.tree_pair import TreePair


class SourceLayout(ABC):
    """Where things are in the two trees of one change.

    A unit is what an import leads to, and what shares its names without one: a file, or in Go a folder.
    """

    conventions: Conventions

    def __init__(self, pair: TreePair) -> None:
        self.pair = pair

    @abstractmethod
    def is_test_file(self, path: str) -> bool:
        """Whether the runner looks for tests in this file."""

    @abstractmethod
    def is_test_side(self, path: str) -> bool:
        """Whether the file holds tests, or their helpers, data or configuration. Settings can add to these."""

    @abstractmethod
    def resolve(self, tree: Tree, path: str, imported: Import) -> Iterable[str]:
        """The units of the tree that an import in this file may lead to."""

    def unit_of(self, path: str) -> str:
        return path

    def is_searched(self, path: str) -> bool:
        """Whether a source file can be on the way from one of this project's tests to a change."""
        return True

    def is_runner_configuration(self, path: str) -> bool:
        """Whether a change to the file can alter which tests are collected, or how all of them run."""
        return False

    def is_data_of(self, path: str, test_path: str) -> bool:
        """Whether the tests of a file use this one without naming it, as they do their snapshots."""
        return False

    def why_not_judged(self, path: str) -> WhyNotJudged | None:
        """Why no test is expected to catch a change to this file of the product, if its name tells."""
        return routine_kind(path, False, self.conventions)

    def is_script(self, path: str) -> bool:
        """Whether the file lies beside the product, so that it is judged only if a test reaches it."""
        return in_script_folder(path)

    def is_checkable(self, path: str) -> bool:
        """Whether a test could notice a change to this file, which is no source code of the language."""
        return True

    def never_runs(self, path: str) -> bool:
        """Whether a source file of the head is for another platform, so that no test here can run it."""
        return False
