"""The claim that behaviour is unchanged: the base's tests pass on the head, and run every changed definition."""

from collections.abc import Iterator, Sequence

from redproof.judge.check.attempts import LEGACY, NEW
from redproof.judge.check.changes import ChangeEvidence, uses
from redproof.judge.check.old_tests import OldTestRun
from redproof.model.test_ids import TestId
from redproof.model.trace import Risk, TestRow

_FAILS = ("broken", "no longer imports", "removed with its subject", "holds once mended")


def objections(
    tests: Sequence[TestRow], old_runs: Sequence[OldTestRun], supports: Sequence[ChangeEvidence]
) -> Iterator[Risk]:
    """The claim holds if there are none."""
    broken = {test.id: test.detail for test in tests if test.edit == "unchanged" and test.result == "fails_on_new"}
    for run in old_runs:
        if run.fate in _FAILS:
            broken[run.seen.case.id] = run.seen.on(LEGACY)[-1].explanation
    for test_id, why in broken.items():
        message = f"This test of the base fails on the new code: {why}"
        hint = "Keep the old behaviour, or drop the refactor claim and prove the new one with a test."
        yield Risk(kind="refactor_unproven", subject=test_id, message=message, hint=hint)
    steady = {test.id for test in tests if test.edit == "unchanged" and test.result == "passes_on_both"}
    held = [run.seen for run in old_runs if run.fate == "holds"]
    for support in supports:
        linked = _linked(support)
        attempts = [(seen, seen.on(LEGACY)[0]) for seen in held]
        attempts += [(seen, own) for seen in support.runners if seen.case.id in steady for own in seen.on(NEW)]
        if not any(uses(attempt, support.change, seen.case.selector in linked) for seen, attempt in attempts):
            more = " --related all runs the others that can reach it." if support.not_run else ""
            message = "No test of the base was seen to run it and pass."
            hint = f"Commit a test of today's behaviour before the refactor.{more}"
            yield Risk(kind="refactor_unproven", subject=support.change.id, message=message, hint=hint)


def _linked(support: ChangeEvidence) -> set[TestId]:
    """A test that merely imports a module does not vouch for a value that was changed there."""
    change = support.change
    needs_a_reader = change.kind == "values" and change.edit == "modified" and bool(change.names)
    links = support.reach.tests if support.reach else ()
    return {test for test, method, _ in links if method != "on import" or not needs_a_reader}
