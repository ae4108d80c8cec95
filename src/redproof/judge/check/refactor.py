"""The claim that behaviour is unchanged: the base's tests pass on the head, and run every changed definition."""

from collections.abc import Collection, Iterator, Sequence

from redproof.judge.check.covering_tests import ChangeEvidence, uses
from redproof.judge.check.old_tests import OldTestRun
from redproof.model.observation import SideName
from redproof.model.test_ids import TestId
from redproof.model.trace import Risk, TestRow

_FAILS = ("broken", "no longer imports", "removed with its subject", "holds once mended")


def objections(
    tests: Sequence[TestRow], old_runs: Sequence[OldTestRun], changes: Sequence[ChangeEvidence]
) -> Iterator[Risk]:
    """What speaks against a refactor claim. It holds if nothing does."""
    for test_id, why in _broken_tests(tests, old_runs).items():
        message = f"This test of the base fails on the new code: {why}"
        hint = "Keep the old behaviour, or drop the refactor claim and prove the new one with a test."
        yield Risk(kind="refactor_unproven", subject=test_id, message=message, hint=hint)
    steady = {test.id for test in tests if test.edit == "unchanged" and test.result == "passes_on_both"}
    for evidence in changes:
        if not _is_run_by_a_base_test(evidence, steady, old_runs):
            message = "No test of the base was seen to run it and pass."
            hint = "Commit a test of today's behaviour before the refactor."
            if evidence.not_run:
                hint += " --related all runs the others that can reach it."
            yield Risk(kind="refactor_unproven", subject=evidence.change.id, message=message, hint=hint)


def _broken_tests(tests: Sequence[TestRow], old_runs: Sequence[OldTestRun]) -> dict[str, str | None]:
    """The base's tests that fail on the head, each with why."""
    broken = {test.id: test.detail for test in tests if test.edit == "unchanged" and test.result == "fails_on_new"}
    for run in old_runs:
        if run.fate in _FAILS:
            broken[run.tried.case.id] = run.tried.on(SideName.OLD_TESTS)[-1].explanation
    return broken


def _is_run_by_a_base_test(evidence: ChangeEvidence, steady: Collection[str], old_runs: Sequence[OldTestRun]) -> bool:
    passes = [(run.tried, run.tried.on(SideName.OLD_TESTS)[0]) for run in old_runs if run.fate == "holds"]
    for test in evidence.covering_tests:
        if test.case.id in steady:
            passes += [(test, attempt) for attempt in test.on(SideName.NEW)]
    linked = _linked_tests(evidence)
    return any(uses(attempt, evidence.change, test.case.selector in linked) for test, attempt in passes)


def _linked_tests(evidence: ChangeEvidence) -> set[TestId]:
    """The tests that the source links to a change. One that merely imports a module vouches for no value there."""
    change = evidence.change
    needs_a_reader = change.kind == "values" and change.edit == "modified" and bool(change.names)
    links = evidence.reach.tests if evidence.reach else ()
    return {link.test for link in links if not (needs_a_reader and link.only_imports)}
