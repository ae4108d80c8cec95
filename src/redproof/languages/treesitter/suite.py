"""What a change does to the tests, as a `SuiteAnalysis`."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from msgspec.structs import replace
from tree_sitter import Node

from redproof.languages.treesitter.changed_tests import TestComparison
from redproof.languages.treesitter.nodes import lines_of, text_of, walk
from redproof.languages.treesitter.reach import ImportGraph
from redproof.languages.treesitter.trees import SourceTrees
from redproof.languages.treesitter.weakening import checks_of, failing_checks, weakening_of
from redproof.model.change import Change, ChangedTests, OldTest, Reach
from redproof.model.observation import Case, Failure
from redproof.model.proof import Marker
from redproof.model.test_ids import TestId
from redproof.model.trace import Edit


class TreeSitterSuite:
    def __init__(self, trees: SourceTrees) -> None:
        self.trees, self.tests, self.graph = trees, TestComparison(trees), ImportGraph(trees)

    @property
    def changed(self) -> ChangedTests:
        return self.tests.changed

    @property
    def old_tests(self) -> list[OldTest]:
        return self.tests.old_tests

    @cached_property
    def support_paths(self) -> list[str]:
        configuration = filter(self.trees.layout.is_runner_configuration, self.trees.product_paths)
        return sorted({*self.trees.test_paths, *configuration})

    @property
    def loose_files(self) -> list[str]:
        return []  # the source has to tell who uses a data file

    @cached_property
    def harness_changed(self) -> bool:
        return any(not self.trees.layout.is_test_file(path) for path in self.support_paths)

    @cached_property
    def collection_may_differ(self) -> bool:
        return any(map(self.trees.layout.is_runner_configuration, self.support_paths))

    def tests_in(self, path: str, at_base: bool = False) -> list[TestId]:
        return self.tests.tests_in(path, at_base)

    def edit_of(self, test: TestId) -> Edit:
        if test in self.tests.predecessors:
            return "modified"
        is_new = test.path not in self.trees.base or (self.tests.find(test) and not self.tests.find(test, at_base=True))
        return "added" if is_new else "modified"

    def passed_over(self, changed: Iterable[TestId], collected: Iterable[Case]) -> Iterator[TestId]:
        listed = {case.selector for case in collected}
        for test in changed:
            found = self.tests.find(test)
            if found and found[1].is_certain and test not in listed:
                yield test

    def reach(self, changes: Sequence[Change]) -> dict[str, Reach]:
        return {change.id: self.graph.reach(change) for change in changes}

    def side_effects(self) -> list[Change]:
        return []

    def with_weakening(self, test: OldTest, failures: Sequence[Failure]) -> OldTest:
        old, new = self._code_of(test.selector, at_base=True), self._code_of(test.successor)
        if not old or not new:
            return test
        weakening = weakening_of(self.trees.grammar, old, new, _lines(test.selector, failures))
        return replace(test, weakening=weakening or ("bypassed" if self.tests.lost_data(test.selector) else None))

    def taken_over(
        self, test: OldTest, case_id: str, failures: Sequence[Failure], candidates: Iterable[TestId]
    ) -> OldTest | None:
        """A candidate in the test's place takes over if it makes the failing check, with whatever expected values."""
        grammar, old = self.trees.grammar, self._code_of(test.selector, at_base=True)
        failing = failing_checks(grammar, old, _lines(test.selector, failures)) or checks_of(grammar, old)
        forms = {check.form_without_values for check in failing}
        for candidate in candidates:
            new = self._code_of(candidate)
            has_the_check = any(check.form_without_values in forms for check in checks_of(grammar, new))
            is_in_its_place = self.tests.continues(candidate.path, test.selector.path)
            if is_in_its_place and has_the_check and self._inputs(old) & self._inputs(new):
                return replace(test, successor=candidate, after=self.tests.text(candidate), weakening=None)
        return None

    def marker(self, case: Case, text: str) -> Marker:
        nodes = (node for root in self._code_of(case.selector)[:1] for node in walk(root))
        marked = [lines_of(node) for node in nodes if self.trees.grammar.is_check(node) and text in text_of(node)]
        return Marker(text, case.path, [(lines[0], lines[-1]) for lines in marked])

    def _code_of(self, test: TestId | None, at_base: bool = False) -> list[Node]:
        """A test, followed by what it names in its own file."""
        found = self.tests.find(test, at_base) if test else None
        if not found:
            return []
        context = (self.tests.on_base if at_base else self.tests.on_head).of(*found)
        return [found[1].node, *(each.declaration.node for each in context.named if each.file is found[0])]

    def _inputs(self, code: Sequence[Node]) -> set[str]:
        """The innermost calls that a test makes, with their arguments, apart from those that only report."""
        grammar = self.trees.grammar
        calls = [node for root in code[:1] for node in walk(root) if node.type in grammar.calls]
        innermost = (call for call in calls if sum(node.type in grammar.calls for node in walk(call)) == 1)
        return {grammar.fingerprint(call) for call in innermost if not self._only_reports(call)}

    def _only_reports(self, call: Node) -> bool:
        grammar = self.trees.grammar
        return grammar.is_check(call) or bool(grammar.message_call.fullmatch(grammar.callee(call)))


def _lines(test: TestId, failures: Sequence[Failure]) -> set[int]:
    """The lines of the test's own file at which it failed."""
    return {frame.line for failure in failures for frame in failure.frames if frame.path == test.path}
