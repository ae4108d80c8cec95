"""A language's reading of one change, as an `Analysis`. Only the meaning of a failure is left to the language."""

from abc import ABC, abstractmethod
from functools import cached_property

from redproof.languages.treesitter.difference import Comparison
from redproof.languages.treesitter.nodes import last_line, lines_of, walk
from redproof.languages.treesitter.suite import TreeSitterSuite
from redproof.languages.treesitter.trees import SourceTrees
from redproof.languages.treesitter.variants import TreeSitterVariants
from redproof.model.change import Difference
from redproof.model.observation import Attempt, Case, SideName

_WITH_THE_BASES_TESTS = (SideName.BASE, SideName.BASE_IN_SUITE, SideName.OLD_TESTS, SideName.OLD_TESTS_RESTORED)


class TreeSitterAnalysis(ABC):
    def __init__(self, trees: SourceTrees) -> None:
        self.trees = trees

    @abstractmethod
    def classify(self, attempt: Attempt, case: Case) -> Attempt:
        """See `Analysis`. `comparison` has the added and the removed names."""

    @cached_property
    def comparison(self) -> Comparison:
        return Comparison(self.trees)

    @property
    def product_paths(self) -> list[str]:
        return self.trees.product_paths

    @property
    def difference(self) -> Difference:
        return self.comparison.difference

    @cached_property
    def suite(self) -> TreeSitterSuite:
        return TreeSitterSuite(self.trees)

    @cached_property
    def variants(self) -> TreeSitterVariants:
        return TreeSitterVariants(self.comparison)

    def read(self, path: str) -> None:
        for tree in (self.trees.base, self.trees.head):
            self.trees.file(tree, path)

    def goes_on_to_check(self, attempt: Attempt, case: Case) -> bool:
        """Whether the test has a check at or after the line at which it failed."""
        found = self.suite.tests.find(case.selector, at_base=attempt.side in _WITH_THE_BASES_TESTS)
        if not found:
            return False
        test = found[1].node
        frames = (frame for failure in attempt.failures for frame in failure.frames)
        lines = [frame.line for frame in frames if frame.path == case.path and frame.line in lines_of(test)]
        checks = (node for node in walk(test) if self.trees.grammar.is_check(node))
        return bool(lines) and any(last_line(check) >= max(lines) for check in checks)
