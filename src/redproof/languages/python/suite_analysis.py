"""What a change does to a pytest suite, as a `SuiteAnalysis`."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property
from posixpath import basename

from redproof.languages.python.changes.unjudged_edits import edits_to_test_set_up, unjudged_edits
from redproof.languages.python.reach.find_tests import reach_of
from redproof.languages.python.tests.assertions import function_at
from redproof.languages.python.tests.changed_tests import changed_tests, suite_of
from redproof.languages.python.tests.discovery import DOCTEST, Suite
from redproof.languages.python.tests.doctests import has_examples
from redproof.languages.python.tests.loose_files import loose_files
from redproof.languages.python.tests.marker_assertions import marked_assertions
from redproof.languages.python.tests.pytest_config import SHARED_FILES, pytest_section
from redproof.languages.python.tests.successors import Rewrites, find_old_tests
from redproof.languages.python.trees import PythonTrees
from redproof.model.change import Change, ChangedTests, Difference, OldTest, Reach
from redproof.model.errors import RedproofError
from redproof.model.observation import Case, Failure
from redproof.model.proof import Marker
from redproof.model.test_ids import TestId
from redproof.model.trace import Edit
from redproof.project.paths import in_example_folder
from redproof.storage.cache import Cache

_STEERS_COLLECTION = re.compile(rb"collect|pytest_(generate_tests|plugins|configure)|skip")


class PythonSuiteAnalysis:
    def __init__(self, trees: PythonTrees, cache: Cache, difference: Callable[[], Difference]) -> None:
        self._trees, self._cache, self._difference = trees, cache, difference

    @cached_property
    def _head(self) -> Suite:
        return suite_of(self._trees, self._cache)

    @cached_property
    def _base(self) -> Suite:
        return suite_of(self._trees, self._cache, at_base=True)

    @cached_property
    def _rewrites(self) -> Rewrites:
        return Rewrites(self._trees, self._base, self._head)

    @cached_property
    def changed(self) -> ChangedTests:
        return changed_tests(self._trees, self._head, self._base)

    @cached_property
    def old_tests(self) -> list[OldTest]:
        return find_old_tests(self._trees, self._base, self._head, [*self.changed.edited, *self.changed.dependent])

    @cached_property
    def support_paths(self) -> list[str]:
        trees = self._trees
        shared = (path for path in trees.product_paths if basename(path) in SHARED_FILES)
        return sorted({*trees.test_paths, *filter(self._has_another_pytest_section, shared)})

    def _has_another_pytest_section(self, path: str) -> bool:
        old, new = (pytest_section(basename(path), tree.read(path)) for tree in (self._trees.base, self._trees.head))
        return old != new

    @cached_property
    def loose_files(self) -> list[str]:
        return loose_files(self._trees)

    @cached_property
    def harness_changed(self) -> bool:
        trees = self._trees
        has_other_helpers = any(not trees.layout_with(path).is_test_module(path) for path in trees.test_paths)
        return has_other_helpers or self.collection_may_differ

    @cached_property
    def collection_may_differ(self) -> bool:
        trees = self._trees
        conftests = (path for path in trees.test_paths if basename(path) == "conftest.py")
        if any(_STEERS_COLLECTION.search(trees.head.skim(path)) for path in conftests):
            return True
        return any(
            trees.base_layout.config_for(path).options != trees.layout.config_for(path).options
            for path in trees.changed_paths
            if basename(path) in SHARED_FILES
        )

    def tests_in(self, path: str, at_base: bool = False) -> Collection[TestId]:
        return (self._base if at_base else self._head).tests_in(path)

    def edit_of(self, test: TestId) -> Edit:
        trees = self._trees
        if test.path not in trees.base:
            return "added"
        if test.name.startswith(DOCTEST):
            module = trees.module(trees.base, test.path)
            return "modified" if module and has_examples(module, test.name.removeprefix(DOCTEST)) else "added"
        is_new = test in self._head.tests_in(test.path) and test not in self._base.tests_in(test.path)
        return "added" if is_new else "modified"

    def passed_over(self, changed: Iterable[TestId], collected: Iterable[Case]) -> Iterator[TestId]:
        """pytest passes over the tests of a class with `__init__`, for one."""
        names = {case.selector.short_name for case in collected}
        for test in self._head.spelled_out(changed):
            definition = self._head.tests_in(test.path).get(test)
            if test.short_name in names or not definition or not self._head.is_test(definition):
                continue
            has_numbered_copies = any(name.startswith(f"{test.short_name}_") for name in names)  # as by parameterized
            if not has_numbered_copies:
                yield test

    def reach(self, changes: Sequence[Change]) -> dict[str, Reach]:
        reaches = reach_of(self._trees.layout, self._cache, changes)
        for change in changes:
            reach = reaches[change.id]
            paths = {path for path in {link.test.path for link in reach.tests} if self._can_test(path, change.path)}
            reach.tests = [link for link in reach.tests if link.test.path in paths]
        return reaches

    def _can_test(self, test_path: str, changed_path: str) -> bool:
        trees, layout = self._trees, self._trees.layout
        projects = {layout.project_of(test_path), layout.project_of(changed_path)}
        if len(projects) > 1 and any(in_example_folder(project + "/") for project in projects):
            return False  # an example project has a suite and an environment of its own
        in_either_suite = layout.is_in_suite(test_path) or trees.base_layout.is_in_suite(test_path)
        return in_either_suite or test_path in trees.test_paths

    def side_effects(self) -> list[Change]:
        run_anyway = {test.path for tier in self.changed for test in tier}
        return [*unjudged_edits(self._trees, self._difference()), *edits_to_test_set_up(self._trees, run_anyway)]

    def with_weakening(self, test: OldTest, failures: Sequence[Failure]) -> OldTest:
        return self._rewrites.with_weakening(test, failures)

    def taken_over(
        self, test: OldTest, case_id: str, failures: Sequence[Failure], candidates: Iterable[TestId]
    ) -> OldTest | None:
        return self._rewrites.taken_over(test, case_id, failures, candidates)

    def marker(self, case: Case, text: str) -> Marker:
        trees = self._trees
        path, line = case.defined_at or (case.path, 0)
        if path not in trees.head:  # a decorator's wrapper
            path, line = case.path, 0
        module = trees.module(trees.head, path)
        if module is None and case.defined_at:
            message = f"{path} has syntax that redproof's own Python cannot read"
            raise RedproofError("old_python", message, "Install redproof with a Python as new as the project's.")
        if module is None:
            return Marker(text, path, [])
        namesakes = module.functions.get(".".join(case.selector.names), []) if path == case.path else []
        function = namesakes[-1] if namesakes else function_at(module, line)
        return Marker(text, path, marked_assertions(module, function, text) if function else [])
