"""Whether the head holds the test that an id names and, if not, why."""

from collections.abc import Collection
from fnmatch import fnmatchcase
from functools import cached_property
from posixpath import basename

from redproof.git.history import replaced_blobs
from redproof.git.tree import Tree
from redproof.interfaces.records import WhyUnlocated
from redproof.languages.python.stamps.collection import unlocated
from redproof.languages.python.stamps.files import TestFiles
from redproof.languages.python.trees import PythonTrees
from redproof.model.events import Stamp
from redproof.model.test_ids import TestId
from redproof.storage.cache import Cache


class PythonTestIndex(TestFiles):
    """The head's tests, as a `TestIndex`. The base and the commits since tell a deleted test from a misspelled one."""

    def __init__(self, trees: PythonTrees, cache: Cache, is_on_disk: bool) -> None:
        super().__init__(trees.layout, cache, is_on_disk)
        self._base = trees.base

    def why_unlocated(self, function: str, observed_stamps: Collection[Stamp | None] = ()) -> WhyUnlocated | None:
        test = TestId.parse(function)
        if test.path not in self.tree:
            return self._why_file_is_absent(test.path)
        facts = self.facts(test.path)
        if not facts.parsed:
            return WhyUnlocated("unparsed", f"{test.path} cannot be parsed")
        if not test.name:
            return unlocated("it names a file, not a test")
        if defined := facts.functions.get(test.name):
            reason = defined.why_unlocated or self._why_no_test_file(test.path)
        else:
            reason = self._why_undefined(test)
        if reason and reason.location == "unlocated" and self._was_seen_to_run(test, observed_stamps):
            return None
        return reason

    def is_implicit(self, path: str, name: str) -> bool:
        """Whether the file has the test without defining it: by inheritance, or as a doctest."""
        if cls := self.facts(path).classes.get(TestId(path, name).parent.name):
            return not cls.why_unlocated and bool(self.inherited_digest(path, name))
        return bool(self.doctest_digest(path, name))

    def _was_seen_to_run(self, test: TestId, observed_stamps: Collection[Stamp | None]) -> bool:
        """Whether a run shows that the test exists, whatever the source suggests."""
        if not observed_stamps:
            return False
        if self.stamp(test.path, test.name) in observed_stamps:
            return True
        return test.name not in self.facts(test.path).functions and self.is_implicit(test.path, test.name)

    def _why_no_test_file(self, path: str) -> WhyUnlocated | None:
        layout = self.layout
        by_unittest = fnmatchcase(basename(path), "test*.py") and "python_files" not in layout.config_for(path).options
        if layout.is_test_module(path) or by_unittest:
            return None
        return unlocated(f"by this project's naming rules {path} is no test file")

    def _why_undefined(self, test: TestId) -> WhyUnlocated:
        path, class_name = test.path, test.parent.name
        cls = self.facts(path).classes.get(class_name)
        if cls and cls.why_unlocated:
            return cls.why_unlocated
        if self.is_implicit(path, test.name):
            return unlocated("it is inherited or a doctest, which counts once `redproof test` has run it")
        if any(test.name in self.facts(path, oid).functions for oid in self._earlier_versions(path)):
            return WhyUnlocated("deleted", f"it was removed from {path}")
        if class_name and not cls:
            return unlocated(f"{path} holds no class {class_name}")
        return unlocated(f"{class_name or path} defines no test {test.short_name}")

    def _why_file_is_absent(self, path: str) -> WhyUnlocated:
        if path.startswith(("/", "../")):
            return unlocated(f"{path} is outside the repository")
        on_disk, is_commit = (self.tree.repository.root / path).is_file(), self.tree.oid == self.tree.commit
        if self._earlier_versions(path) and (is_commit or not on_disk):
            return WhyUnlocated("deleted", f"{path} was removed")
        if on_disk:
            why = f"{path} is not in that commit" if is_commit else f"git ignores {path}, or lacks it"
            return WhyUnlocated("ignored", why)
        return unlocated(f"there is no file {path}")

    def _earlier_versions(self, path: str) -> list[str]:
        """The blobs that the file has had since the base."""
        blobs = [tree.entries[path].oid for tree in (self._base, self._last_commit) if path in tree]
        return list(dict.fromkeys([*blobs, *self._replaced_blobs.get(path, ())]))

    @cached_property
    def _last_commit(self) -> Tree:
        return Tree.of_commit(self.tree.repository, self.tree.commit)

    @cached_property
    def _replaced_blobs(self) -> dict[str, list[str]]:
        return replaced_blobs(self.tree.repository, self._base.commit, self.tree.commit)
