"""Which tests a change adds, edits or takes away: themselves, or through their helpers, set-up and data."""

import re
from collections.abc import Iterator
from functools import cached_property
from posixpath import basename, dirname, splitext

from redproof.languages.differing_lines import differing_lines
from redproof.languages.treesitter.nodes import text_of
from redproof.languages.treesitter.outline import TestSpan
from redproof.languages.treesitter.source_file import SourceFile
from redproof.languages.treesitter.test_context import Contexts, fingerprints
from redproof.languages.treesitter.trees import SourceTrees
from redproof.model.change import ChangedTests, OldTest
from redproof.model.test_ids import TestId
from redproof.project.paths import ancestors, is_within

MOST_DEPENDENT = 100  # if more tests use what changed, it is shared set-up


class TestComparison:
    """The tests of the base against those of the head."""

    __test__ = False  # test runners take a class called `Test…` for one of theirs

    def __init__(self, trees: SourceTrees) -> None:
        self._trees, self._layout = trees, trees.layout
        self.on_base, self.on_head = Contexts(trees, trees.base), Contexts(trees, trees.head)
        self._changed_files = [path for path in trees.test_paths if self._layout.is_test_file(path)]

    def find(self, test: TestId, at_base: bool = False) -> tuple[SourceFile, TestSpan] | None:
        file = self._trees.file(self._trees.base if at_base else self._trees.head, test.path)
        return (file, file.tests[test.name]) if file and test.name in file.tests else None

    def tests_in(self, path: str, at_base: bool = False) -> list[TestId]:
        file = self._trees.file(self._trees.base if at_base else self._trees.head, path)
        return [TestId(path, name) for name in file.tests] if file and self._layout.is_test_file(path) else []

    @cached_property
    def data_paths(self) -> list[str]:
        """The changed test-side files that no test imports."""
        trees, layout = self._trees, self._layout
        others = (path for path in trees.test_paths if not (trees.is_source(path) and layout.is_searched(path)))
        return [path for path in others if not layout.is_runner_configuration(path)]

    @cached_property
    def predecessors(self) -> dict[TestId, TestId]:
        """For the tests in the head's changed files, the tests of the base that they were moved or renamed from."""
        old = [test for path in self._changed_files for test in self.tests_in(path, at_base=True)]
        new = [test for path in self._changed_files for test in self.tests_in(path)]
        gone, came = [test for test in old if not self.find(test)], [test for test in new if not self.find(test, True)]
        found: dict[TestId, TestId] = {}
        for key_of in (self._name_and_body, self._body, self._name_in_unit):
            waiting = {key_of(test, True): test for test in gone if test not in found.values()}
            for test in came:
                if test not in found and (key := key_of(test, False)) in waiting:
                    found[test] = waiting.pop(key)
        return found

    def continues(self, path: str, old_path: str) -> bool:
        """Whether a file of the head carries on from one of the base: it is the same unit, new, or got its tests."""
        if self._layout.unit_of(path) == self._layout.unit_of(old_path) or path not in self._trees.base:
            return True
        return any((new.path, old.path) == (path, old_path) for new, old in self.predecessors.items())

    @cached_property
    def changed(self) -> ChangedTests:
        edited = [test for path in self._changed_files for test in self._edited_in(path)]
        dependent: list[TestId] = []
        shared: list[TestId] = []
        for test in self._near_changed_code():
            if test not in edited and (tier := self._tier_by_context(test, dependent, shared)) is not None:
                tier.append(test)
        for path in self.data_paths:
            users = [test for test in self._users_of(path) if test not in edited and test not in dependent]
            (dependent if len(users) <= MOST_DEPENDENT else shared).extend(users)
        if len(dependent) > MOST_DEPENDENT:
            dependent, shared = [], dependent + shared
        return ChangedTests(edited, dependent, [test for test in dict.fromkeys(shared) if test not in dependent])

    @cached_property
    def old_tests(self) -> list[OldTest]:
        successors = {old: new for new, old in self.predecessors.items()}
        changed = dict.fromkeys([*self.changed.edited, *self.changed.dependent])
        old_tests = []
        in_changed_files = (test for path in self._changed_files for test in self.tests_in(path, at_base=True))
        for test in dict.fromkeys([*in_changed_files, *changed]):
            successor = test if self.find(test) or TestId(test.path) in changed else successors.get(test)
            if self.find(test, at_base=True) and (successor != test or test.is_among(changed)):
                before, after = self.text(test, at_base=True), self.text(successor) if successor else ""
                before, after = differing_lines(before, after)
                old_tests.append(OldTest(test, successor, before, after, file_remains=test.path in self._trees.head))
        return old_tests

    def text(self, test: TestId, at_base: bool = False) -> str:
        found = self.find(test, at_base)
        return text_of(found[1].node) if found else ""

    def lost_data(self, test: TestId) -> bool:
        """Whether the change deletes more of the data files that the test uses than it adds."""
        trees = self._trees
        came_or_went = (path for path in self.data_paths if (path in trees.base) != (path in trees.head))
        return sum(1 if path in trees.base else -1 for path in came_or_went if test in self._users_of(path)) > 0

    def _body(self, test: TestId, at_base: bool) -> str:
        found = self.find(test, at_base)
        return self._trees.grammar.fingerprint(found[1].body or found[1].node) if found else ""

    def _name_and_body(self, test: TestId, at_base: bool) -> str:
        return test.name + self._body(test, at_base)

    def _name_in_unit(self, test: TestId, at_base: bool) -> str:
        return f"{self._layout.unit_of(test.path)}::{test.short_name}"

    def _edited_in(self, path: str) -> Iterator[TestId]:
        old, new = self._trees.file(self._trees.base, path), self._trees.file(self._trees.head, path)
        if new and new.error:
            yield TestId(path)
        for test in self.tests_in(path):
            before, after = self.find(self.predecessors.get(test, test), at_base=True), self.find(test)
            assert new and after
            is_same = before and before[0].fingerprint(before[1]) == new.fingerprint(after[1])
            if not is_same or (old and old.outline.directives != new.outline.directives):
                yield test

    def _near_changed_code(self) -> list[TestId]:
        """The tests in the files that can see a changed test-side source file."""
        trees, layout = self._trees, self._layout
        changed = {path for path in trees.test_paths if path not in self.data_paths}
        units = {layout.unit_of(path) for path in changed}
        has_helpers = any(not layout.is_test_file(path) for path in changed)
        paths = [path for path in trees.test_files(trees.head) if has_helpers or layout.unit_of(path) in units]
        near = (
            path
            for path in paths
            if layout.unit_of(path) in units or any(file.path in changed for file in self.on_head.visible_from(path))
        )
        return [test for path in near for test in self.tests_in(path)]

    def _tier_by_context(self, test: TestId, dependent: list[TestId], shared: list[TestId]) -> list[TestId] | None:
        """The list that a test belongs in because the code around it changed, if it did."""
        before, after = self.find(self.predecessors.get(test, test), at_base=True), self.find(test)
        if not before or not after:
            return None
        old, new = self.on_base.of(*before), self.on_head.of(*after)
        if fingerprints(old.named) != fingerprints(new.named):
            return dependent
        if fingerprints(old.set_up) == fingerprints(new.set_up):
            return None
        old_own = [each for each in old.set_up if each.file is before[0]]
        new_own = [each for each in new.set_up if each.file is after[0]]
        return dependent if fingerprints(old_own) != fingerprints(new_own) else shared

    def _users_of(self, path: str) -> list[TestId]:
        """The tests that name a data file or, if none does, the nearest folder above it that any test names."""
        trees = self._trees
        test_files = trees.test_files(trees.head)
        if owners := [test_path for test_path in test_files if self._layout.is_data_of(path, test_path)]:
            return [test for owner in owners for test in self.tests_in(owner)]
        for folder in ancestors(path):
            if nearby := [test_path for test_path in test_files if is_within(dirname(test_path), folder)]:
                break
        tests = [test for test_path in nearby for test in self.tests_in(test_path)]
        words = {test: self._words_in_strings(test) for test in tests}
        folders = [basename(above) for above in ancestors(path) if above != folder and is_within(above, folder)]
        for word in (basename(path), splitext(basename(path))[0], *folders):
            if users := [test for test in tests if word in words[test]]:
                return users
        return []

    def _words_in_strings(self, test: TestId) -> set[str]:
        found = self.find(test)
        texts = self.on_head.strings_of(*found) if found else set()
        return {test.short_name, *(word for text in texts for word in re.split(r"[/\\]", text))}
