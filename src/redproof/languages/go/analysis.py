"""Go's reading of one change, as an `Analysis`."""

import re
from functools import cached_property

from msgspec.structs import replace

from redproof.languages.go.difference import GoComparison
from redproof.languages.go.variants import GoVariants
from redproof.languages.treesitter.analysis import TreeSitterAnalysis
from redproof.model.observation import Attempt, Case, Failure, Missing, SideName

# The types of the failures that the runner reports.
FAILED_CHECK = "FAIL"
PANIC = "panic"
DOES_NOT_FIT = "does not compile"  # a test that was left out, so that the others of its package compile
BUILD_FAILED = "build failed"

_MISSING_PACKAGE = re.compile(r"no required module provides|cannot find module|is not in (std|GOROOT)|no Go files")


def starts_programs(test_file: bytes) -> bool:
    return b'"os/exec"' in test_file


class GoAnalysis(TreeSitterAnalysis):
    @cached_property
    def comparison(self) -> GoComparison:
        return GoComparison(self.trees)

    @cached_property
    def variants(self) -> GoVariants:
        return GoVariants(self.comparison)

    def classify(self, attempt: Attempt, case: Case) -> Attempt:
        if not attempt.failures:
            return attempt
        failures = tuple(self._classified(failure, attempt.side) for failure in attempt.failures)
        goes_on = case.name.startswith("Example") or self.goes_on_to_check(attempt, case)
        footprint = attempt.footprint
        only_reads = footprint.read_source and not footprint.ran
        # If it starts `go`, a compile error looks like any other failed check.
        may_compile = not footprint.ran and starts_programs(self.trees.head.skim(case.path))
        return replace(
            attempt,
            failures=failures,
            goes_on_to_check=goes_on,
            checks_source_text=only_reads,
            may_only_miss_a_name=may_compile and bool(self.comparison.added_names),
        )

    def _classified(self, failure: Failure, side: SideName) -> Failure:
        if failure.type == FAILED_CHECK:
            return replace(failure, kind="assertion")
        if failure.type == PANIC:
            return replace(failure, kind="crash")
        if failure.type == DOES_NOT_FIT:
            return replace(failure, kind="missing_name", missing=self._whose_name(failure.message, side))
        if _MISSING_PACKAGE.search(failure.message):
            return replace(failure, missing="dependency")
        return failure

    def _whose_name(self, message: str, side: SideName) -> Missing:
        """A test that compiles with its own product, and not with another, needs a name or a signature of its own."""
        if side not in (SideName.OLD_TESTS, SideName.OLD_TESTS_RESTORED):
            return "added"
        is_missing = re.search(r"undefined|unknown field|missing method", message)
        is_removed = is_missing and not self.comparison.removed_names.isdisjoint(re.findall(r"\w+", message))
        return "removed" if is_removed or _MISSING_PACKAGE.search(message) else "other"
