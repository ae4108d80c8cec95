"""What the source of a failed test says about its failure."""

import ast
import re
from collections.abc import Iterator
from functools import cached_property
from posixpath import basename, join
from typing import NamedTuple

from msgspec.structs import replace

from redproof.languages.python.changes.api_names import ApiNames
from redproof.languages.python.changes.removals import is_special
from redproof.languages.python.failures.source_only_checks import (
    check_and_inputs,
    inspects_code,
    only_inspect,
    only_read_text,
)
from redproof.languages.python.syntax.module import Import, Module, flatten, identifiers
from redproof.languages.python.tests.assertions import checks_from, function_at
from redproof.languages.python.tests.discovery import DOCTEST
from redproof.languages.python.trees import PythonTrees
from redproof.languages.python.variants.match_functions import tokens
from redproof.model.change import MODULE, Difference
from redproof.model.observation import Attempt, Case
from redproof.project.paths import ancestors


class _TestLine(NamedTuple):
    """A line of a test-side file on the way to a failure."""

    path: str
    module: Module
    line: int


class FailedChecks:
    """Reads the source around a failure, to tell what the failed check looked at."""

    def __init__(self, trees: PythonTrees, difference: Difference, added: ApiNames, removed: ApiNames) -> None:
        self.trees, self.added, self.removed = trees, added, removed
        self.product_names = {change.name.rpartition(".")[2] for change in difference.changes if change.name}
        self._changes = difference.changes
        self._helpers: dict[str, list[Module]] = {}

    def described(self, attempt: Attempt, case: Case) -> Attempt:
        """A red attempt, with the flags that describe its failed check."""
        lines = list(self._test_lines(attempt))
        inputs = check_and_inputs(lines[0].module, lines[0].line) if lines else []
        failed_lines = " ".join(frame.source for failure in attempt.failures for frame in failure.frames[:1])
        read_source = attempt.footprint.read_source or attempt.at_import.read_source
        return replace(
            attempt,
            inspects_code=self._inspects_code(attempt, inputs),
            quotes_added_name=not self.added.names.isdisjoint(re.findall(r"['\"](\w+)['\"]", failed_lines)),
            checks_source_text=read_source and only_read_text(inputs, self.trees.product_paths),
            may_only_miss_a_name=bool(self.removed.attributes and lines) and self._uses_added_attribute(lines[0]),
            goes_on_to_check=self._goes_on_to_check(attempt, case, lines),
        )

    def _inspects_code(self, attempt: Attempt, inputs: list[ast.AST]) -> bool:
        behaviour = self._lost_special_attributes
        texts = (
            failure.message + "".join(frame.source for frame in failure.frames[:1]) for failure in attempt.failures
        )
        return any(inspects_code(text, behaviour) for text in texts) or only_inspect(inputs, behaviour)

    @cached_property
    def _lost_special_attributes(self) -> set[str]:
        """Those that objects lose by the change: a removed `__iter__`, or `__dict__` where `__slots__` is set.

        Their absence is the new behaviour itself, so a test may ask for them.
        """
        names = {name for change in self._changes if change.name != MODULE for name in change.names}
        lost = set(filter(is_special, names & self.removed.names))
        return lost | {"__dict__", "__weakref__"} if "__slots__" in names else lost

    def _test_lines(self, attempt: Attempt) -> Iterator[_TestLine]:
        trees = self.trees
        for failure in attempt.failures:
            for frame in failure.frames:
                is_test_side = frame.path in trees.head and trees.layout.is_test_side(frame.path)
                if is_test_side and (module := trees.module(trees.head, frame.path)):
                    yield _TestLine(frame.path, module, frame.line)

    def _uses_added_attribute(self, place: _TestLine) -> bool:
        test = function_at(place.module, place.line)
        return test is not None and bool(self.added.attributes & identifiers([test]))

    def _goes_on_to_check(self, attempt: Attempt, case: Case, lines: list[_TestLine]) -> bool:
        if case.name.startswith(DOCTEST) or not case.path.endswith(".py"):
            return self._expects_more(attempt, case)
        if any(failure.is_assertion for failure in attempt.failures):
            return False
        return any(
            checks_from(module, line, self._helpers_of(path, module), self.product_names)
            for path, module, line in lines
        )

    def _expects_more(self, attempt: Attempt, case: Case) -> bool:
        """Whether the doctest's example that crashed, or a later one, shows a result or asserts something."""
        from doctest import DocTestParser

        paths = (frame.path for failure in attempt.failures for frame in failure.frames)
        crashed = next(filter(None, (re.fullmatch(r"<doctest .*\[(\d+)\]>", path) for path in paths)), None)
        if not crashed:
            return True
        try:
            examples = DocTestParser().get_examples(self._doctest_text(case))[int(crashed[1]) :]
        except ValueError:
            return True
        return not examples or any(example.want or "assert" in example.source for example in examples)

    def _doctest_text(self, case: Case) -> str:
        head, name = self.trees.head, case.name.removeprefix(DOCTEST)
        if not case.path.endswith(".py"):
            return head.skim(case.path).decode(errors="replace")
        module = self.trees.module(head, case.path)
        if module is None:
            return ""
        nodes = [*module.functions.get(name, ()), *module.classes.get(name, ())]
        texts = map(ast.get_docstring, nodes) if name else [ast.get_docstring(module.tree)]
        return next(filter(None, texts), "")

    @cached_property
    def _by_module_name(self) -> dict[str, list[str]]:
        paths: dict[str, list[str]] = {}
        for path in self.trees.layout.python_files:
            paths.setdefault(basename(path.removesuffix(".py").removesuffix("/__init__")), []).append(path)
        return paths

    def _helpers_of(self, path: str, module: Module) -> list[Module]:
        """The test-side modules that a file imports, and its conftest.py files."""
        if path not in self._helpers:
            trees = self.trees
            words = tokens(module.source(part for part in flatten(module.tree.body) if isinstance(part, Import)))
            candidates = {helper for word in words for helper in self._by_module_name.get(word, ())}
            candidates |= {join(folder, "conftest.py") for folder in ancestors(path)}
            helpers = (helper for helper in candidates if helper in trees.head and trees.layout.is_test_side(helper))
            self._helpers[path] = list(filter(None, (trees.module(trees.head, helper) for helper in helpers)))
        return self._helpers[path]
