"""Whether the judged tree holds the test that an id names and, if not, why."""

from collections.abc import Collection
from fnmatch import fnmatchcase
from functools import cached_property
from posixpath import basename

from redproof.git.history import replaced_blobs
from redproof.git.tree import Tree
from redproof.languages.python.stamps.collection import Problem
from redproof.languages.python.stamps.files import TestFiles
from redproof.model.events import Stamp
from redproof.model.test_ids import function_of
from redproof.workflows.runs.resolve_id import Spelled

BARE = "bare id: run with full ids to prove"


def problem_of_spelling(spelled: Spelled) -> Problem:
    if spelled.doubt == "bare":
        return "bare", BARE
    if not spelled.candidates:
        return "ambiguous", "it could mean several files when it was recorded: record it again"
    choices = " or ".join(f"./{path}" for path in spelled.candidates)
    return "ambiguous", f"more than one file could be meant: from the repository's root, spell it {choices}"


class Locator:
    def __init__(self, files: TestFiles, base: Tree) -> None:
        self.files, self.head, self.base = files, files.tree, base

    def problem_of_id(self, spelled: Spelled) -> Problem | None:
        return problem_of_spelling(spelled) if spelled.doubt else self.problem(function_of(spelled.id))

    def problem(self, function: str, seen_with: Collection[Stamp | None] = ()) -> Problem | None:
        """None for a located test. `seen_with` holds the stamps that it had whenever redproof saw it run."""
        path, _, name = function.partition("::")
        if path not in self.head:
            return self._of_absent_file(path)
        facts = self.files.facts(path)
        if not facts.parsed:
            return "unparsed", f"{path} cannot be parsed"
        if not name:
            return "unlocated", "it names a file, not a test"
        defined = facts.functions.get(name)
        problem = defined.problem or self._of_file_name(path) if defined else self._of_undefined(path, name)
        if problem and problem[0] == "unlocated" and seen_with:
            if self.files.stamp(path, name) in seen_with or (not defined and self.is_implicit(path, name)):
                return None
        return problem

    def _of_file_name(self, path: str) -> Problem | None:
        layout = self.files.layout
        by_unittest = fnmatchcase(basename(path), "test*.py") and "python_files" not in layout.config_for(path).options
        if layout.is_test_module(path) or by_unittest:
            return None
        return "unlocated", f"by this project's naming rules {path} is no test file"

    def _of_undefined(self, path: str, name: str) -> Problem:
        owner, _, short = name.rpartition("::")
        cls = self.files.facts(path).classes.get(owner)
        if cls and cls.problem:
            return cls.problem
        if self.is_implicit(path, name):
            return "unlocated", "it is inherited or a doctest, which counts once `redproof test` has run it"
        if any(name in self.files.facts(path, oid).functions for oid in self._earlier_versions(path)):
            return "deleted", f"it was removed from {path}"
        if owner and not cls:
            return "unlocated", f"{path} holds no class {owner}"
        return "unlocated", f"{owner or path} defines no test {short}"

    def is_implicit(self, path: str, name: str) -> bool:
        """Whether the file has the test without defining it: by inheritance, or as a doctest."""
        cls = self.files.facts(path).classes.get(name.rpartition("::")[0])
        return bool(not cls.problem and self.files.inherited(path, name) if cls else self.files.doctest(path, name))

    def _of_absent_file(self, path: str) -> Problem:
        if path.startswith(("/", "../")):
            return "unlocated", f"{path} is outside the repository"
        on_disk, is_commit = (self.head.repository.root / path).is_file(), self.head.oid == self.head.commit
        if self._earlier_versions(path) and (is_commit or not on_disk):
            return "deleted", f"{path} was removed"
        if on_disk:
            return "ignored", f"{path} is not in that commit" if is_commit else f"git ignores {path}, or lacks it"
        return "unlocated", f"there is no file {path}"

    def _earlier_versions(self, path: str) -> list[str]:
        held = [tree.entries[path].oid for tree in (self.base, self._last_commit) if path in tree]
        return list(dict.fromkeys([*held, *self._replaced.get(path, ())]))

    @cached_property
    def _last_commit(self) -> Tree:
        return Tree.of_commit(self.head.repository, self.head.commit)

    @cached_property
    def _replaced(self) -> dict[str, list[str]]:
        return replaced_blobs(self.head.repository, self.base.commit, self.head.commit)
