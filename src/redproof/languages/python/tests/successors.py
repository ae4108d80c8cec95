"""What became of each test of the base that the change edited or took away.

A test's *successor* is its counterpart at the head:

    test_total is edited                    test_total
    test_total is renamed or moved          the new test with the same code, the same name, or the most similar text
    test_total is deleted                   none

`find_old_tests` answers from the source. `Rewrites` adds what can be told once the old tests have failed on the head.
"""

import textwrap
from collections.abc import Hashable, Iterable, Iterator, Sequence
from posixpath import basename, dirname

from msgspec.structs import replace

from redproof.languages.differing_lines import differing_lines
from redproof.languages.python.syntax.fingerprint import fingerprint
from redproof.languages.python.tests.assertions import function_at
from redproof.languages.python.tests.changed_tests import changed_base_tests
from redproof.languages.python.tests.discovery import DOCTEST, Suite
from redproof.languages.python.tests.doctests import has_examples
from redproof.languages.python.tests.pytest_config import DEDICATED_FILES, SHARED_FILES
from redproof.languages.python.tests.test_inputs import (
    FunctionSource,
    ProductCalls,
    looks_at_the_same,
    product_calls_of,
)
from redproof.languages.python.tests.weakening import weakening_of
from redproof.languages.python.trees import PythonTrees
from redproof.languages.python.variants.match_functions import MOST_COMPARISONS, most_similar, tokens
from redproof.model.change import OldTest, Weakening
from redproof.model.observation import Failure, Frame
from redproof.model.test_ids import TestId

_NAMING_OPTIONS = ("python_files", "python_classes", "python_functions")


def find_old_tests(trees: PythonTrees, base_suite: Suite, head_suite: Suite, changed: list[TestId]) -> list[OldTest]:
    """The base's tests that the change edits or removes, with their successors. `changed` has the head's tests."""
    edited = changed_base_tests(trees, base_suite)
    head_tests = head_suite.spelled_out(changed)
    # What only the head has, such as a new mark on the module, edits the base's tests too.
    edited += [test for test in head_tests if test in base_suite.tests_in(test.path)]
    edited = sorted({*edited, *_no_longer_named_as_tests(trees, base_suite, head_suite)})
    lost = {test for test in edited if not _exists_at_head(trees, head_suite, test)}
    added = _added_tests(trees, base_suite, head_suite, head_tests) if lost else {}
    successors = _SuccessorFinder(added, compare_texts=len(lost) * len(added) <= MOST_COMPARISONS)
    old_tests = []
    for test in edited:
        old = _source_of(trees, base_suite, test)
        successor = successors.successor_of(test, old) if test in lost else test
        new = _source_of(trees, head_suite, successor) if successor else None
        if old and new:
            old_tests.append(OldTest(test, successor, *differing_lines(_text_of(old), _text_of(new))))
        else:
            old_tests.append(OldTest(test, successor, _text_of(old), file_remains=test.path in trees.head))
    return old_tests


def _no_longer_named_as_tests(trees: PythonTrees, base_suite: Suite, head_suite: Suite) -> Iterator[TestId]:
    """The tests that a change to pytest's naming rules leaves out."""
    for path in trees.changed_paths:
        if basename(path) not in (*DEDICATED_FILES, *SHARED_FILES):
            continue
        old, new = (layout.config_for(path).options for layout in (trees.base_layout, trees.layout))
        if any(old.get(option) != new.get(option) for option in _NAMING_OPTIONS):
            for module in trees.base_layout.test_modules_in(dirname(path)):
                yield from base_suite.tests_in(module).keys() - head_suite.tests_in(module).keys()


def _exists_at_head(trees: PythonTrees, head_suite: Suite, test: TestId) -> bool:
    """Whether the head has the test. In a file that cannot be parsed, it is taken to be there still."""
    if test.path not in trees.head or not test.name:
        return test.path in trees.head
    module = trees.module(trees.head, test.path)
    if module and test.name.startswith(DOCTEST):
        return has_examples(module, test.name.removeprefix(DOCTEST))
    return module is None or test in head_suite.tests_in(test.path)


def _added_tests(
    trees: PythonTrees, base_suite: Suite, head_suite: Suite, head_tests: list[TestId]
) -> dict[TestId, FunctionSource]:
    return {
        test: source
        for test in head_tests
        if test not in base_suite.tests_in(test.path) and (source := _source_of(trees, head_suite, test))
    }


class _SuccessorFinder:
    """Finds where a test was moved or renamed to, among the added tests."""

    def __init__(self, added: dict[TestId, FunctionSource], compare_texts: bool) -> None:
        self.by_content = {_content_of(source): test for test, source in added.items()}
        self.calls = {test: product_calls_of(source) for test, source in added.items()}
        self.tokens = {test: tokens(_text_of(source)) for test, source in added.items()} if compare_texts else {}

    def successor_of(self, test: TestId, source: FunctionSource | None) -> TestId | None:
        if source is None:
            return None
        if same_code := self.by_content.get(_content_of(source)):
            return same_code
        calls = product_calls_of(source)
        related = [other for other in self.calls if calls.shares_names_with(self.calls[other])]
        if same_name := next((other for other in related if other.short_name == test.short_name), None):
            return same_name
        repeating = [other for other in related if other in self.tokens and calls.are_repeated_by(self.calls[other])]
        return most_similar(tokens(_text_of(source)), {other: self.tokens[other] for other in repeating})


class Rewrites:
    """Compares a test of the base with the head's, once it is known where it fails on the head."""

    def __init__(self, trees: PythonTrees, base_suite: Suite, head_suite: Suite) -> None:
        self.trees, self.base_suite, self.head_suite = trees, base_suite, head_suite
        self._head_calls: dict[TestId, ProductCalls | None] = {}

    def with_weakening(self, test: OldTest, failures: Sequence[Failure]) -> OldTest:
        """The test with the first weakening in any test-side function on the way to a failure."""
        if test.selector.name.startswith(DOCTEST) and any(failure.is_assertion for failure in failures):
            return replace(test, weakening="replaced")  # an example is its own check
        weakenings = (
            self._weakening_at(test, frame, failure.is_assertion)
            for failure in failures
            for frame in failure.frames
            if frame.path in self.trees.base and self.trees.base_layout.is_test_side(frame.path)
        )
        return replace(test, weakening=next(filter(None, weakenings), None))

    def _weakening_at(self, test: OldTest, frame: Frame, asserted: bool) -> Weakening | None:
        """The weakening of the frame's function: the test itself, or a helper or fixture."""
        module = self.trees.module(self.trees.base, frame.path) if frame.path.endswith(".py") else None
        function = function_at(module, frame.line) if module else None
        if not module or not function or not test.successor:
            return None
        old = FunctionSource(module, function)
        if old == _source_of(self.trees, self.base_suite, test.selector):
            new = _source_of(self.trees, self.head_suite, test.successor)
        else:  # a helper in the test's file is taken to have moved with the test
            new = self._helper_at_head(old, test.successor.path if frame.path == test.selector.path else frame.path)
        return weakening_of(old, new, frame.line, asserted) if new else None

    def _helper_at_head(self, old: FunctionSource, path: str) -> FunctionSource | None:
        name = next(name for name, nodes in old.module.functions.items() if old.function in nodes)
        module = self.trees.module(self.trees.head, path)
        return FunctionSource(module, module.functions[name][-1]) if module and name in module.functions else None

    def taken_over(
        self, test: OldTest, case_id: str, failures: Sequence[Failure], candidates: Iterable[TestId]
    ) -> OldTest | None:
        """The test with a new successor: the first candidate that repeats what the case did up to its failure.

        None if no candidate does.
        """
        old = _source_of(self.trees, self.base_suite, test.selector)
        if old is None:
            return None
        frames = (frame for failure in failures for frame in failure.frames if frame.function == old.function.name)
        failing_line = next((frame.line for frame in frames), None)
        old_calls = product_calls_of(old, failing_line, case_id)
        for candidate in candidates:
            new_calls = self._calls_at_head(candidate)
            if not new_calls or not old_calls.are_repeated_by(new_calls):
                continue
            new = _source_of(self.trees, self.head_suite, candidate)
            if new and (failing_line is None or looks_at_the_same(old, failing_line, new)):
                return OldTest(test.selector, candidate, *differing_lines(_text_of(old), _text_of(new)))
        return None

    def _calls_at_head(self, test: TestId) -> ProductCalls | None:
        if test not in self._head_calls:
            source = _source_of(self.trees, self.head_suite, test)
            self._head_calls[test] = product_calls_of(source) if source else None
        return self._head_calls[test]


def _source_of(trees: PythonTrees, suite: Suite, test: TestId) -> FunctionSource | None:
    """The function that defines a test in the suite's tree. None for a doctest, a whole file or a generated test."""
    key = suite.tests_in(test.path).get(test)
    if key is None:
        return None
    module = trees.module(suite.layout.tree, key.path)
    return FunctionSource(module, module.functions[key.name][-1]) if module and key.name in module.functions else None


def _content_of(source: FunctionSource) -> Hashable:
    """A fingerprint of the decorators and the body, which a rename leaves as it is."""
    return fingerprint([*source.function.decorator_list, *source.function.body], typed=False)


def _text_of(source: FunctionSource | None) -> str:
    return textwrap.dedent(source.module.source([source.function])) if source else ""
