"""Which tests a check runs: the changed ones, and the unchanged ones nearest to the change."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest

from redproof.languages.python.changes.scripts import is_script
from redproof.languages.python.changes.unjudged_edits import edits_to_test_set_up, unjudged_edits
from redproof.languages.python.reach.find_tests import reach_of
from redproof.languages.python.tests.changed_tests import changed_tests, suite_of
from redproof.languages.python.tests.discovery import DOCTEST
from redproof.languages.python.tests.doctests import has_examples
from redproof.languages.python.tests.successors import find_old_tests
from redproof.languages.python.trees import PythonTrees
from redproof.model.change import Change, Difference, OldTest, Reach
from redproof.model.test_ids import TestId
from redproof.model.trace import Edit
from redproof.project.paths import in_example_folder
from redproof.storage.cache import Cache

MOST_IMPORTERS = 5


def is_among(test: TestId, selectors: Collection[TestId]) -> bool:
    """Whether the test is one of the selectors, or lies in a class or file that is."""
    name = test.name
    while name and TestId(test.path, name) not in selectors:
        name = name.rpartition("::")[0]
    return TestId(test.path, name) in selectors


@dataclass
class Selection:
    """With `searches`, the code is searched for the tests that reach each change; otherwise only for scripts'."""

    trees: PythonTrees
    difference: Difference
    cache: Cache
    searches: bool

    def __post_init__(self) -> None:
        self.suite, self.base_suite = suite_of(self.trees, self.cache), suite_of(self.trees, self.cache, at_base=True)
        self.changed = dict.fromkeys(changed_tests(self.trees, self.suite, self.base_suite))

    @cached_property
    def old_tests(self) -> list[OldTest]:
        return find_old_tests(self.trees, self.base_suite, self.suite, list(self.changed))

    @cached_property
    def scripts(self) -> set[str]:
        return {
            path for path in {change.path for change in self.difference.changes} if is_script(self.trees.layout, path)
        }

    @cached_property
    def reach(self) -> Mapping[str, Reach]:
        """By the id of each change, and of each removed function, whose remaining users may now break."""
        changes = [change for change in self.difference.changes if self.searches or change.path in self.scripts]
        judged = {change.id for change in changes}
        changes += [
            c for c in (*self.difference.removed, *self.difference.rewired) if self.searches and c.id not in judged
        ]
        return self._reach_of(changes, judged)

    def _reach_of(self, changes: list[Change], judged: Collection[str] = ()) -> Mapping[str, Reach]:
        found = reach_of(self.trees.layout, self.cache, changes)
        for change in changes:
            tests = found[change.id].tests
            paths = {path for path in {test.path for test, _, _ in tests} if self._is_in_suite(path, change.path)}
            tests[:] = [link for link in tests if link[0].path in paths]
            if change.id not in judged:  # one test is enough to show that its file no longer imports
                importers = list({link[0].path: link for link in reversed(tests) if link[1] == "on import"}.values())
                kept = sorted(importers, key=lambda link: link[2])[:MOST_IMPORTERS]
                tests[:] = [link for link in tests if link[1] != "on import"] + kept
        return found

    def _is_in_suite(self, path: str, changed: str) -> bool:
        layout = self.trees.layout
        projects = {layout.project_of(path), layout.project_of(changed)}
        if len(projects) > 1 and any(in_example_folder(project + "/") for project in projects):
            return False  # an example project has a suite and an environment of its own
        return layout.is_in_suite(path) or self.trees.base_layout.is_in_suite(path) or path in self.trees.test_paths

    @cached_property
    def related(self) -> list[TestId]:
        """Every unchanged test that reaches the change: each change's nearest, then each one's second, and so on."""
        if not self.searches:
            return []
        tried = {test.path for test in self.changed}
        others = [*unjudged_edits(self.trees, self.difference), *edits_to_test_set_up(self.trees, tried)]
        rankings = (reach.tests for reach in (*self.reach.values(), *self._reach_of(others).values()))
        nearest_first = dict.fromkeys(link[0] for links in zip_longest(*rankings) for link in links if link)
        return [test for test in nearest_first if not is_among(test, self.changed)]

    def edit_of(self, test: TestId) -> Edit:
        """For a test that is known to have changed."""
        if test.path not in self.trees.base:
            return "added"
        if test.name.startswith(DOCTEST):
            module = self.trees.module(self.trees.base, test.path)
            return "modified" if module and has_examples(module, test.name.removeprefix(DOCTEST)) else "added"
        before = self.base_suite.tests_in(test.path)
        is_known = test in self.suite.tests_in(test.path)
        return "added" if is_known and test not in before else "modified"
