"""What the workflows need to know of a programming language."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol

from redproof.git.tree import Tree
from redproof.interfaces.analysis import Analysis
from redproof.interfaces.definitions import Definition, Presence
from redproof.model.conventions import Conventions
from redproof.model.diagnosis import Diagnosis
from redproof.model.project import Project
from redproof.project.tree_pair import TreePair
from redproof.storage.cache import Cache

if TYPE_CHECKING:  # a plain check need not pay for this import
    from redproof.interfaces.records import ProductFiles, TestIndex


class Toolchain(NamedTuple):
    """The project's own interpreter or compiler, and the folder in which to start it."""

    program: Path
    folder: Path


class Language(Protocol):
    """A programming language. It holds no state but the toolchain."""

    suffixes: tuple[str, ...]
    conventions: Conventions

    def find_projects(self, tree: Tree, manifests: Sequence[str]) -> list[Project]:
        """The projects that these manifests of the tree describe. Those of samples and vendored code are not passed.

        Only a manifest with a test runner gives a project. A changed file is judged by the nearest project above it,
        so a workspace package without a runner of its own belongs to the workspace's project, if there is one.
        This runs before any test starts, also in a Python repository, so it must be quick and import no parser.
        """

    def dependencies(self, tree: Tree, project: Project, others: Sequence[Project]) -> list[Project]:
        """Those of the language's other projects whose code this one uses directly, from the same repository."""

    def use_toolchain(self, find: Callable[[], Toolchain | None]) -> None:
        """Say how to find the project's toolchain, should a file's syntax be too new to read without it."""

    def definitions(self, source: bytes | str) -> list[Definition] | None:
        """The functions and classes of a file, or None if it does not parse."""

    def presence_of(self, name: str, source: bytes) -> Presence:
        """Whether a file has a name such as `TestCart.test_total`."""

    def analyse(self, trees: TreePair, cache: Cache) -> Analysis:
        """The language's reading of a change."""

    def index_tests(self, trees: TreePair, cache: Cache, is_on_disk: bool = False) -> "TestIndex":
        """The head's tests. `is_on_disk` says that it is the working tree, where a runner also loads ignored files."""

    def product_files(self, trees: TreePair, cache: Cache) -> "ProductFiles":
        """The files of the two trees that are not on the test side."""

    def diagnose(self, diagnosis: Diagnosis, trees: TreePair) -> None:
        """Add to `doctor`'s answer how the head is laid out."""
