"""The claim that behaviour is unchanged: the base's tests pass on the head, and run every changed definition."""

from collections.abc import Iterator, Sequence

from redproof.judge.changes import Support, uses
from redproof.judge.evidence import LEGACY, NEW
from redproof.judge.old_tests import OldRun
from redproof.model.trace import Risk, TestRow

_LOST_A_NAME = ("removed with its subject", "holds once mended")


def objections(tests: Sequence[TestRow], old_runs: Sequence[OldRun], supports: Sequence[Support]) -> Iterator[Risk]:
    """The claim holds if there are none."""
    broken = {test.id: test.detail for test in tests if test.edit == "unchanged" and test.result == "fails_on_new"}
    for run in old_runs:
        if run.fate in ("broken", "no longer imports") or (run.fate in _LOST_A_NAME and run.test.successor):
            broken[run.seen.case.id] = run.seen.on(LEGACY)[-1].explanation
    for test_id, why in broken.items():
        message = f"This test of the base fails on the new code: {why}"
        hint = "Keep the old behaviour, or drop the refactor claim and prove the new one with a test."
        yield Risk(kind="refactor_unproven", subject=test_id, message=message, hint=hint)
    steady = {test.id for test in tests if test.edit == "unchanged" and test.result == "passes_on_both"}
    held = [run.seen for run in old_runs if run.fate == "holds"]
    for support in supports:
        linked = {test for test, _, _ in support.reach.tests} if support.reach else set()
        by_unchanged = any(seen.case.id in steady and seen.on(NEW) for seen in support.runners)
        if not by_unchanged and not any(
            uses(seen.on(LEGACY)[0], support.change, seen.case.selector in linked) for seen in held
        ):
            more = " --related all runs the others that can reach it." if support.not_run else ""
            message = "No test of the base was seen to run it and pass."
            hint = f"Commit a test of today's behaviour before the refactor.{more}"
            yield Risk(kind="refactor_unproven", subject=support.change.id, message=message, hint=hint)
