"""What the source of a failed test says about its failure."""

import ast
import re
from functools import cached_property
from posixpath import basename, join

from msgspec.structs import replace

from redproof.languages.python.failures.missing_names import missed_by_a_child, named_by_a_crash
from redproof.languages.python.failures.source_only_checks import check_and_inputs, only_inspect, only_read_text
from redproof.languages.python.syntax.module import Import, Module, flatten, identifiers
from redproof.languages.python.tests.assertions import checks_from, function_at
from redproof.languages.python.tests.discovery import DOCTEST
from redproof.languages.python.trees import PythonTrees
from redproof.languages.python.variants.match_functions import tokens
from redproof.model.change import Difference
from redproof.model.observation import Attempt, Case, Failure
from redproof.project.paths import ancestors


class Reds:
    def __init__(self, trees: PythonTrees, difference: Difference) -> None:
        self.trees, self.added = trees, difference.added_api
        self.product_names = {change.name.rpartition(".")[2] for change in difference.changes if change.name}
        self._helpers: dict[str, list[Module]] = {}

    def annotated(self, attempt: Attempt, case: Case) -> Attempt:
        if attempt.outcome != "failed":
            return attempt
        trees = self.trees
        frames = (frame for failure in attempt.failures for frame in failure.frames if frame.path in trees.head)
        places = [
            (frame.path, module, frame.line)
            for frame in frames
            if trees.layout.is_test_side(frame.path) and (module := trees.module(trees.head, frame.path))
        ]
        is_doctest = case.name.startswith(DOCTEST) or not case.path.endswith(".py")
        crashed = not any(failure.is_assertion for failure in attempt.failures)
        checks = (
            checks_from(module, line, self._helpers_of(path, module), self.product_names)
            for path, module, line in places
        )
        inputs = check_and_inputs(*places[0][1:]) if places else []
        tests = filter(None, (function_at(module, line) for _, module, line in places[:1]))
        read_source = attempt.footprint.read_source or attempt.at_import.read_source
        return replace(
            attempt,
            failures=tuple(self._with_unmet_needs(failure, attempt) for failure in attempt.failures),
            goes_on_to_check=self._expects_more(attempt, case) if is_doctest else crashed and any(checks),
            names_new_attribute=any(self.added.attributes & identifiers([test]) for test in tests),
            inspects=attempt.inspects or only_inspect(inputs),
            checks_text=read_source and only_read_text(inputs, trees.product_paths),
        )

    def _with_unmet_needs(self, failure: Failure, attempt: Attempt) -> Failure:
        trees, frame = self.trees, next(iter(failure.frames), None)
        if not (self.added and frame and frame.path in trees.head and trees.layout.is_test_side(frame.path)):
            return failure
        if any(map(self.added.explains, failure.lacks)) or not (module := trees.module(trees.head, frame.path)):
            return failure
        on_old = attempt.side == "old"
        named = named_by_a_crash(failure, module, frame.line, self.added, on_old) if attempt.side != "new" else ()
        missed = missed_by_a_child(attempt, module, self.added) if on_old else ()
        return replace(failure, lacks=tuple(dict.fromkeys((*failure.lacks, *named, *missed))))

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
        found: dict[str, list[str]] = {}
        for path in self.trees.layout.python_files:
            found.setdefault(basename(path.removesuffix(".py").removesuffix("/__init__")), []).append(path)
        return found

    def _helpers_of(self, path: str, module: Module) -> list[Module]:
        """The test-side modules that a file imports, and its conftest.py files."""
        if path not in self._helpers:
            trees = self.trees
            words = tokens(module.source(part for part in flatten(module.tree.body) if isinstance(part, Import)))
            paths = {own for word in words for own in self._by_module_name.get(word, ())}
            paths |= {join(folder, "conftest.py") for folder in ancestors(path)}
            own_side = (own for own in paths if own in trees.head and trees.layout.is_test_side(own))
            self._helpers[path] = [found for own in own_side if (found := trees.module(trees.head, own))]
        return self._helpers[path]
