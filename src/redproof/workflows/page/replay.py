"""The page's stand-in for the run step: observations made of stored attempts."""

import dataclasses
from collections.abc import Collection, Mapping

from msgspec.structs import replace

from redproof.judge.check.attempts import TestAttempts
from redproof.judge.check.facts import ChangeFacts
from redproof.judge.check.inputs import Observations, Plan, UndoResult
from redproof.judge.check.old_tests import OldTestRun, judge_fate
from redproof.judge.check.witness import Ruling, judge_test
from redproof.workflows.check.store_results import SOME_TESTS, StoredCheck
from redproof.workflows.page.load_results import StoredResults


def replay(plan: Plan, stored: StoredResults, failed_since: Collection[str] = ()) -> Observations:
    """The stored attempts, ruled on by today's rules. A green is dropped for the tests in `failed_since`.

    Raises `Pending` if the rules want an attempt that was not made.
    """
    tests, rulings = _latest_attempts(plan, stored.checks)
    for test_id in failed_since:
        if test_id in tests and rulings[test_id].passes_on_new:
            del tests[test_id]
    rulings = {test_id: rulings[test_id] for test_id in tests}
    # How the stored tests ran is a fact of theirs, whatever the settings say now.
    sandboxed = bool(tests) and all(check.options.get("sandbox") for check in stored.checks)
    if not (latest := stored.latest_whole):
        return Observations(tests=tests, rulings=rulings, sandboxed=sandboxed)
    deepest = stored.checks[0] if stored.checks[0].depth == "full" else latest
    return Observations(
        tests=tests,
        rulings=rulings,
        old_runs=_old_runs(plan, [deepest, latest], tests, rulings),
        undone={change: _if_still_green(result, rulings) for change, result in deepest.undone.items()},
        statements=deepest.statements,
        suite=deepest.suite,
        related_not_run=deepest.related_not_run,
        notes=latest.notes,
        sandboxed=sandboxed,
    )


def _facts(plan: Plan, check: StoredCheck) -> ChangeFacts:
    facts = plan.facts(replace(plan.settings, **check.options), check.hazards)
    # The rules that wrote format 1 did not ask the base about a test that is red on both sides.
    return dataclasses.replace(facts, tests_changed=False) if check.format == 1 else facts


def _latest_attempts(plan: Plan, checks: list[StoredCheck]) -> tuple[dict[str, TestAttempts], dict[str, Ruling]]:
    tests: dict[str, TestAttempts] = {}
    rulings: dict[str, Ruling] = {}
    for check in checks:
        facts, earlier = _facts(plan, check), tests
        ran_again = {test.case.function for test in check.tests}
        tests = {test_id: test for test_id, test in earlier.items() if test.case.function not in ran_again}
        for test in check.tests:
            if check.depth == SOME_TESTS and test.case.id in earlier:  # only a check tells which parameters are new
                test.edit = earlier[test.case.id].edit
            tests[test.case.id], rulings[test.case.id] = test, judge_test(test, facts)
    return tests, rulings


def _old_runs(
    plan: Plan, checks: list[StoredCheck], tests: Mapping[str, TestAttempts], rulings: Mapping[str, Ruling]
) -> list[OldTestRun]:
    runs = {}
    for check in checks:
        facts = _facts(plan, check)
        for old_test, tried in check.old_runs:
            successors = [
                (test, rulings[test_id]) for test_id, test in tests.items() if test.case.selector == old_test.successor
            ]
            runs[tried.case.id] = OldTestRun(old_test, tried, judge_fate(tried, facts), successors)
    return list(runs.values())


def _if_still_green(result: UndoResult, rulings: Mapping[str, Ruling]) -> UndoResult:
    """A test pins a change only as long as it passes on the head."""
    ruling = rulings.get(result.pinned_by or "")
    return result if ruling and ruling.passes_on_new else replace(result, pinned_by=None)
