"""Python's reading of one change, as an `Analysis`."""

from functools import cached_property

from redproof.languages.python.changes.api_names import ApiNames, added_api, removed_api
from redproof.languages.python.changes.difference import find_difference
from redproof.languages.python.failures.classifier import Classifier
from redproof.languages.python.suite_analysis import PythonSuiteAnalysis
from redproof.languages.python.trees import PythonTrees
from redproof.languages.python.unparsed_files import unparsed_changes
from redproof.languages.python.variant_files import PythonVariants
from redproof.model.change import Difference
from redproof.model.observation import Attempt, Case
from redproof.project.tree_pair import TreePair
from redproof.storage.cache import Cache


class PythonAnalysis:
    def __init__(self, pair: TreePair, cache: Cache) -> None:
        self._trees, self._cache = PythonTrees.of(pair), cache

    @property
    def product_paths(self) -> list[str]:
        return self._trees.product_paths

    @cached_property
    def difference(self) -> Difference:
        difference = find_difference(self._trees)
        difference.adds_names = bool(self._added)
        difference.unparsed = unparsed_changes(self._trees)
        return difference

    @cached_property
    def suite(self) -> PythonSuiteAnalysis:
        return PythonSuiteAnalysis(self._trees, self._cache, lambda: self.difference)

    @cached_property
    def variants(self) -> PythonVariants:
        return PythonVariants(self._trees, self.difference)

    def read(self, path: str) -> None:
        self._trees.modules(path)

    def classify(self, attempt: Attempt, case: Case) -> Attempt:
        return self._classifier.classify(attempt, case) if attempt.failures else attempt

    @cached_property
    def _added(self) -> ApiNames:
        return added_api(self._trees)

    @cached_property
    def _classifier(self) -> Classifier:
        return Classifier(self._trees, self.difference, self._added, removed_api(self._trees))
