"""What the ledger needs of files that are not parsed: where a test stands, its stamp, and digests of the product."""

from collections.abc import Collection, Iterator

from redproof.git.tree import Tree
from redproof.interfaces.records import WhyUnlocated
from redproof.languages.files.layout import FileLayout
from redproof.model.events import Stamp
from redproof.model.project import NO_PROJECT
from redproof.model.test_ids import TestId
from redproof.project.tree_pair import TreePair
from redproof.storage.digests import short_digest


class FileTestIndex:
    """A `TestIndex` that finds a test by its name. The `path` of an id may be a class, as a report gives it."""

    def __init__(self, trees: TreePair) -> None:
        self._trees, self._layout = trees, FileLayout(trees)

    def _file_of(self, tree: Tree, path: str, name: str) -> str | None:
        """The file that has the test's text."""
        file = path if path in tree else self._layout.file_of(tree, path, name)
        return file if file and name and self._layout.test_text(tree, file, name) else None

    def tests_in(self, path: str) -> list[str]:
        return []

    def tests_under(self, holder: str) -> list[str]:
        return []

    def is_class(self, path: str, name: str) -> bool:
        return False

    def is_implicit(self, path: str, name: str) -> bool:
        return False

    def why_unlocated(self, function: str, observed_stamps: Collection[Stamp | None] = ()) -> WhyUnlocated | None:
        test, trees = TestId.parse(function), self._trees
        if trees.project == NO_PROJECT:
            is_there = test.path in trees.head
            return WhyUnlocated(
                "unlocated", "no test runner here runs it" if is_there else f"there is no file {test.path}"
            )
        if not test.name:
            return WhyUnlocated("unlocated", "it names a file, not a test")
        if self._file_of(trees.head, test.path, test.name):
            return None
        if any(observed_stamps) or self._file_of(trees.base, test.path, test.name):
            return WhyUnlocated("deleted", "it was removed")
        return WhyUnlocated("unlocated", f"no test file has the name {test.short_name}")

    def selector(self, function: str) -> TestId:
        test, head = TestId.parse(function), self._trees.head
        if test.path in head:
            return test.function
        return TestId(self._layout.file_of(head, test.path, test.name) or self._layout.unknown_file, function)

    def stamp(self, path: str, name: str) -> Stamp | None:
        """A digest of the test's own lines. Other tests of its file cannot be told from its helpers, so none count."""
        head = self._trees.head
        file = self._file_of(head, path, name)
        test = self._layout.test_text(head, file, name) if file else None
        return Stamp(short_digest(" ".join(test.text.split())), "") if test else None

    def read_ahead(self, path: str) -> None:
        """Nothing is slow."""

    def citing(self, criteria: Collection[str]) -> Iterator[tuple[str, str]]:
        """None: only a report gives a test's id."""
        return iter(())


class WholeProductFiles:
    """`ProductFiles`, in which any edit counts."""

    def __init__(self, trees: TreePair) -> None:
        self._layout = FileLayout(trees)

    @property
    def changed_paths(self) -> list[str]:
        return self._layout.product_paths

    def is_in_package(self, path: str) -> bool:
        return False

    def digest(self, tree: Tree, path: str) -> str:
        return short_digest(tree.entries[path].oid) if path in tree else ""
