"""What became of each test of the base that the change edited or took away."""

import textwrap
from collections.abc import Hashable, Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from posixpath import basename, dirname

from msgspec.structs import replace

from redproof.languages.python.syntax.fingerprint import fingerprint
from redproof.languages.python.tests.assertions import function_at
from redproof.languages.python.tests.changed_tests import ChangedTests
from redproof.languages.python.tests.discovery import DOCTEST, Suite
from redproof.languages.python.tests.doctests import has_examples
from redproof.languages.python.tests.pytest_config import DEDICATED_FILES, SHARED_FILES
from redproof.languages.python.tests.test_inputs import Question, Source, looks_at_the_same, question_of
from redproof.languages.python.tests.weakening import weakening_of
from redproof.languages.python.trees import PythonTrees
from redproof.languages.python.variants.match_functions import MOST_COMPARISONS, most_similar, tokens
from redproof.model.change import OldTest, Weakening
from redproof.model.observation import Failure, Frame
from redproof.model.test_ids import TestId


def _source(trees: PythonTrees, suite: Suite, test: TestId) -> Source | None:
    key = suite.tests_in(test.path).get(test)
    module = key and trees.module(suite.layout.tree, key.path)
    return (module, module.functions[key.name][-1]) if key and module and key.name in module.functions else None


def _content(source: Source) -> Hashable:
    return fingerprint([*source[1].decorator_list, *source[1].body], typed=False)


def _text(source: Source | None) -> str:
    return textwrap.dedent(source[0].source([source[1]])) if source else ""


def _exists(trees: PythonTrees, suite: Suite, test: TestId) -> bool:
    if test.path not in trees.head or not test.name:
        return test.path in trees.head
    module = trees.module(trees.head, test.path)
    if module and test.name.startswith(DOCTEST):
        return has_examples(module, test.name.removeprefix(DOCTEST))
    return module is None or test in suite.tests_in(test.path)


def _no_longer_named(trees: PythonTrees, base_suite: Suite, head_suite: Suite) -> Iterator[TestId]:
    """The tests that a change to pytest's naming rules leaves out."""
    for path in trees.changed_paths:
        if basename(path) not in (*DEDICATED_FILES, *SHARED_FILES):
            continue
        old, new = (layout.config_for(path).options for layout in (trees.base_layout, trees.layout))
        if any(old.get(name) != new.get(name) for name in ("python_files", "python_classes", "python_functions")):
            for module in trees.base_layout.test_modules_in(dirname(path)):
                yield from base_suite.tests_in(module).keys() - head_suite.tests_in(module).keys()


def find_old_tests(trees: PythonTrees, base_suite: Suite, head_suite: Suite, changed: list[TestId]) -> list[OldTest]:
    edited = base_suite.spelled_out(ChangedTests(trees, base_suite, reverse=True).find())
    # What only the head has, such as a new mark on the module, edits the base's tests too.
    edited += [test for test in head_suite.spelled_out(changed) if test in base_suite.tests_in(test.path)]
    edited = sorted({*edited, *_no_longer_named(trees, base_suite, head_suite)})
    lost = [test for test in edited if not _exists(trees, head_suite, test)]
    newcomers = {
        test: source
        for test in (head_suite.spelled_out(changed) if lost else ())
        if test not in base_suite.tests_in(test.path) and (source := _source(trees, head_suite, test))
    }
    successors = _Successors(newcomers, compare=len(lost) * len(newcomers) <= MOST_COMPARISONS)
    found = []
    for test in edited:
        old = _source(trees, base_suite, test)
        successor = successors.of(test, old) if test in lost else test
        new = successor and _source(trees, head_suite, successor)
        if old and new:
            found.append(OldTest(test, successor, *_differing_lines(_text(old), _text(new))))
        else:
            found.append(OldTest(test, successor, _text(old), file_remains=test.path in trees.head))
    return found


class _Successors:
    """Finds where a test was moved or renamed to."""

    def __init__(self, newcomers: dict[TestId, Source], compare: bool) -> None:
        self.by_content = {_content(source): test for test, source in newcomers.items()}
        self.questions = {test: question_of(source) for test, source in newcomers.items()}
        self.texts = {test: tokens(_text(source)) for test, source in newcomers.items()} if compare else {}

    def of(self, test: TestId, source: Source | None) -> TestId | None:
        if source is None:
            return None
        if _content(source) in self.by_content:
            return self.by_content[_content(source)]
        question = question_of(source)
        kin = {other: own for other, own in self.questions.items() if question.shares_subjects_with(own)}
        namesakes = (other for other in kin if other.name.rpartition("::")[2] == test.name.rpartition("::")[2])
        texts = {other: self.texts[other] for other in kin if other in self.texts and question.is_asked_by(kin[other])}
        return next(namesakes, None) or most_similar(tokens(_text(source)), texts)


class Rewrites:
    """Compares a test of the base with the head's, once it is known where it fails on the head."""

    def __init__(self, trees: PythonTrees, base_suite: Suite, head_suite: Suite) -> None:
        self.trees, self.base_suite, self.head_suite = trees, base_suite, head_suite
        self._questions: dict[TestId, Question | None] = {}

    def with_weakening(self, test: OldTest, failures: Sequence[Failure]) -> OldTest:
        found = (
            self._weakening(test, frame, failure.is_assertion)
            for failure in failures
            for frame in failure.frames
            if frame.path in self.trees.base and self.trees.base_layout.is_test_side(frame.path)
        )
        if test.selector.name.startswith(DOCTEST) and any(failure.is_assertion for failure in failures):
            return replace(test, weakening="replaced")  # an example is its own check
        return replace(test, weakening=next(filter(None, found), None))

    def _weakening(self, test: OldTest, frame: Frame, asserted: bool) -> Weakening | None:
        """Of one function on the way to the failure: the test itself, or a helper or fixture."""
        module = self.trees.module(self.trees.base, frame.path) if frame.path.endswith(".py") else None
        function = module and function_at(module, frame.line)
        if not module or not function or not test.successor:
            return None
        if (module, function) == _source(self.trees, self.base_suite, test.selector):
            new = _source(self.trees, self.head_suite, test.successor)
        else:
            name = next(name for name, nodes in module.functions.items() if function in nodes)
            head = self.trees.module(
                self.trees.head, test.successor.path if frame.path == test.selector.path else frame.path
            )
            new = (head, head.functions[name][-1]) if head and name in head.functions else None
        return new and weakening_of((module, function), new, frame.line, asserted)

    def taken_over(
        self, test: OldTest, case_id: str, failures: Sequence[Failure], candidates: Iterable[TestId]
    ) -> OldTest | None:
        """With the first candidate as its successor that asks what the test asked where it failed."""
        old = _source(self.trees, self.base_suite, test.selector)
        if old is None:
            return None
        frames = (frame for failure in failures for frame in failure.frames if frame.function == old[1].name)
        line = next((frame.line for frame in frames), None)
        question = question_of(old, line, case_id)
        for candidate in candidates:
            own = self._question(candidate)
            new = _source(self.trees, self.head_suite, candidate) if own and question.is_asked_by(own) else None
            if new and (line is None or looks_at_the_same(old, line, new)):
                return OldTest(test.selector, candidate, *_differing_lines(_text(old), _text(new)))
        return None

    def _question(self, test: TestId) -> Question | None:
        if test not in self._questions:
            source = _source(self.trees, self.head_suite, test)
            self._questions[test] = source and question_of(source)
        return self._questions[test]


def _differing_lines(before: str, after: str) -> tuple[str, str]:
    old, new = before.splitlines(), after.splitlines()
    edits = [edit for edit in SequenceMatcher(None, old, new, autojunk=False).get_opcodes() if edit[0] != "equal"]
    taken = (line for _, start, end, _, _ in edits for line in old[start:end])
    given = (line for _, _, _, start, end in edits for line in new[start:end])
    return textwrap.dedent("\n".join(taken)), textwrap.dedent("\n".join(given))
