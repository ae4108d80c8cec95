"""The one place where a Python failure gets its kind."""

from msgspec.structs import replace

from redproof.languages.python.changes.api_names import ApiNames
from redproof.languages.python.failures.error_messages import MissingName, missing_names
from redproof.languages.python.failures.failed_checks import FailedChecks
from redproof.languages.python.failures.missing_names import missed_by_a_child, named_by_a_crash
from redproof.languages.python.failures.rules import ChangedNames, Symptoms, is_defined_by, kind_of
from redproof.languages.python.trees import PythonTrees
from redproof.model.change import Difference
from redproof.model.observation import Attempt, Case, Failure, SideName


class Classifier:
    """Gathers what is known of each failure, and puts it before the rules."""

    def __init__(self, trees: PythonTrees, difference: Difference, added: ApiNames, removed: ApiNames) -> None:
        product_files = {change.path for change in (*difference.changes, *difference.rewired)}
        self._trees = trees
        self._change = ChangedNames(added, removed, product_files, trees.base_layout.is_test_side)
        self._failed_checks = FailedChecks(trees, difference, added, removed)

    def classify(self, attempt: Attempt, case: Case) -> Attempt:
        """The attempt with a kind for each failure and, if it is a red, with what its failed check looked at."""
        if not attempt.failures:
            return attempt
        if attempt.as_reported:  # the judge may yet go by that outcome
            classified = self.classify(replace(attempt, outcome=attempt.as_reported[0], as_reported=None), case)
            return replace(classified, outcome=attempt.outcome, as_reported=attempt.as_reported)
        if attempt.outcome == "failed":
            attempt = self._failed_checks.described(attempt, case)
        return replace(attempt, failures=tuple(self._classified(failure, attempt) for failure in attempt.failures))

    def _classified(self, failure: Failure, attempt: Attempt) -> Failure:
        names = missing_names(failure)
        if attempt.outcome == "failed" and not any(is_defined_by(self._change.added, name) for name in names):
            names += self._missing_in_other_words(failure, attempt)
        kind, missing = kind_of(Symptoms(failure, attempt, names), self._change)
        return replace(failure, kind=kind, missing=missing)

    def _missing_in_other_words(self, failure: Failure, attempt: Attempt) -> list[MissingName]:
        """The added names that a library or a child process complained of, where Python's own message names none."""
        trees, added = self._trees, self._change.added
        if not added or not failure.frames or attempt.side == SideName.NEW:
            return []
        test = failure.frames[0]
        if test.path not in trees.head or not trees.layout.is_test_side(test.path):
            return []
        module = trees.module(trees.head, test.path)
        if module is None:
            return []
        on_old = attempt.side == SideName.OLD
        names = list(named_by_a_crash(failure, module, test.line, added, on_old))
        if on_old:
            names += missed_by_a_child(attempt, module, added)
        return names
