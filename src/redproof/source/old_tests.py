"""What became of each test of the base that the change edited or took away."""

import ast
import builtins
import textwrap
from collections import Counter
from collections.abc import Hashable, Iterator
from difflib import SequenceMatcher
from posixpath import basename, dirname

from redproof.model.change import OldTest
from redproof.model.observation import Selector
from redproof.source.changed_tests import ChangedTests
from redproof.source.checks import checks_in, is_check
from redproof.source.doctests import has_examples
from redproof.source.fingerprint import fingerprint
from redproof.source.origins import MOST_COMPARISONS, most_similar, tokens
from redproof.source.pytest_config import DEDICATED_FILES, SHARED_FILES
from redproof.source.suite import DOCTEST, Suite
from redproof.source.syntax import Function, Module, last_name
from redproof.source.trees import Trees

Source = tuple[Module, Function]


def _source(trees: Trees, suite: Suite, test: Selector) -> Source | None:
    key = suite.tests_in(test.path).get(test)
    module = key and trees.module(suite.layout.tree, key.path)
    return (module, module.functions[key.name][-1]) if key and module and key.name in module.functions else None


def _content(source: Source) -> Hashable:
    return fingerprint([*source[1].decorator_list, *source[1].body], typed=False)


def _text(source: Source | None) -> str:
    return textwrap.dedent(source[0].source([source[1]])) if source else ""


def _exists(trees: Trees, suite: Suite, test: Selector) -> bool:
    if test.path not in trees.head or not test.name:
        return test.path in trees.head
    module = trees.module(trees.head, test.path)
    if module and test.name.startswith(DOCTEST):
        return has_examples(module, test.name.removeprefix(DOCTEST))
    return module is None or test in suite.tests_in(test.path)


def _no_longer_named(trees: Trees, base_suite: Suite, head_suite: Suite) -> Iterator[Selector]:
    """The tests that a change to pytest's naming rules leaves out."""
    for path in trees.changed_paths:
        if basename(path) not in (*DEDICATED_FILES, *SHARED_FILES):
            continue
        old, new = (layout.config_for(path).options for layout in (trees.base_layout, trees.layout))
        if any(old.get(name) != new.get(name) for name in ("python_files", "python_classes", "python_functions")):
            for module in trees.base_layout.test_modules_in(dirname(path)):
                yield from base_suite.tests_in(module).keys() - head_suite.tests_in(module).keys()


def find_old_tests(trees: Trees, base_suite: Suite, head_suite: Suite, changed: list[Selector]) -> list[OldTest]:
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
            lines = _differing_lines(_text(old), _text(new))
            found.append(OldTest(test, successor, *lines, _is_stripped(old, new), _differ_in_checks_alone(old, new)))
        else:
            found.append(OldTest(test, successor, _text(old), file_remains=test.path in trees.head))
    return found


class _Successors:
    """Finds where a test was moved or renamed to."""

    def __init__(self, newcomers: dict[Selector, Source], compare: bool) -> None:
        self.by_content = {_content(source): test for test, source in newcomers.items()}
        self.subjects = {test: _subjects(source) for test, source in newcomers.items()}
        self.texts = {test: tokens(_text(source)) for test, source in newcomers.items()} if compare else {}

    def of(self, test: Selector, source: Source | None) -> Selector | None:
        if source is None:
            return None
        if _content(source) in self.by_content:
            return self.by_content[_content(source)]
        subjects = _subjects(source)
        kin = [other for other, own in self.subjects.items() if 2 * len(own & subjects) >= max(len(subjects), 1)]
        namesakes = (other for other in kin if other.name.rpartition("::")[2] == test.name.rpartition("::")[2])
        texts = {other: self.texts[other] for other in kin if other in self.texts}
        return next(namesakes, None) or most_similar(tokens(_text(source)), texts)


def _calls(source: Source) -> list[ast.Call]:
    """The calls to what a test is about: not to builtins or to assertions."""
    calls = (node for part in source[1].body for node in ast.walk(part) if isinstance(node, ast.Call))
    return [call for call in calls if not hasattr(builtins, last_name(call)) and not is_check(call)]


def _subjects(source: Source) -> set[str]:
    """A namesake that calls other things is another test."""
    return set(map(last_name, _calls(source)))


def _differ_in_checks_alone(old: Source, new: Source) -> bool:
    def rest(source: Source) -> Hashable:
        statements = (part for part in source[1].body if not is_check(getattr(part, "value", part)))
        return fingerprint([*source[1].decorator_list, *statements]), frozenset(map(fingerprint, _calls(source)))

    return rest(old) == rest(new) and _content(old) != _content(new)


def _is_stripped(old: Source, new: Source) -> bool:
    """Whether checks were taken out, or cut off by an early `return`, and none was put in."""

    def checks(source: Source) -> Counter[Hashable]:
        ends = [part.lineno for part in source[1].body if isinstance(part, ast.Return)]
        live = (check for check in checks_in(*source) if not ends or check.lineno <= ends[0])
        return Counter(fingerprint(getattr(check, "test", check)) for check in live if not isinstance(check, ast.With))

    return checks(new) < checks(old)


def _differing_lines(before: str, after: str) -> tuple[str, str]:
    old, new = before.splitlines(), after.splitlines()
    edits = [edit for edit in SequenceMatcher(None, old, new, autojunk=False).get_opcodes() if edit[0] != "equal"]
    taken = (line for _, start, end, _, _ in edits for line in old[start:end])
    given = (line for _, _, _, start, end in edits for line in new[start:end])
    return textwrap.dedent("\n".join(taken)), textwrap.dedent("\n".join(given))
