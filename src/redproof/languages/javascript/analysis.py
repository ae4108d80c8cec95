"""JavaScript's reading of one change, as an `Analysis`."""

from functools import cached_property

from msgspec.structs import replace

from redproof.languages.javascript.classify import ErrorClassifier
from redproof.languages.javascript.difference import JavaScriptComparison
from redproof.languages.javascript.grammar import GRAMMAR
from redproof.languages.javascript.layout import JavaScriptLayout
from redproof.languages.javascript.suite import JavaScriptSuite
from redproof.languages.javascript.test_file import function_behind
from redproof.languages.javascript.variants import JavaScriptVariants
from redproof.languages.treesitter.analysis import TreeSitterAnalysis
from redproof.languages.treesitter.outline import TestSpan
from redproof.languages.treesitter.stamps import TreeSitterTestIndex
from redproof.languages.treesitter.trees import SourceTrees
from redproof.model.observation import Attempt, Case
from redproof.project.tree_pair import TreePair


def source_trees(pair: TreePair) -> SourceTrees:
    return SourceTrees(GRAMMAR, JavaScriptLayout(pair))


class JavaScriptAnalysis(TreeSitterAnalysis):
    @cached_property
    def comparison(self) -> JavaScriptComparison:
        return JavaScriptComparison(self.trees)

    @cached_property
    def suite(self) -> JavaScriptSuite:
        return JavaScriptSuite(self.trees)

    @cached_property
    def variants(self) -> JavaScriptVariants:
        return JavaScriptVariants(self.comparison)

    @cached_property
    def _classifier(self) -> ErrorClassifier:
        return ErrorClassifier(self.suite, self.comparison)

    def classify(self, attempt: Attempt, case: Case) -> Attempt:
        if not attempt.failures:
            return self._classifier.without_a_false_pass(attempt, case)
        return replace(self._classifier.classify(attempt, case), goes_on_to_check=self.goes_on_to_check(attempt, case))


class JavaScriptTestIndex(TreeSitterTestIndex):
    def find(self, path: str, name: str) -> TestSpan | None:
        file = self.trees.file(self.trees.head, path)
        return function_behind(file, name) if file else None
