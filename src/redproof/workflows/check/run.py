"""The second step of a check: running its tests, those that matter most first."""

from dataclasses import replace

import msgspec

from redproof.execute.executor import Executor
from redproof.execute.sides import Sides
from redproof.interfaces.analysis import Analysis
from redproof.judge.check.inputs import Observations, Plan
from redproof.judge.check.witness import judge_test
from redproof.model.observation import SideName
from redproof.model.test_ids import TestId
from redproof.workflows.check.budget import Budget, has_passed
from redproof.workflows.check.old_tests import OldTestsStep
from redproof.workflows.check.suite import SuiteStep
from redproof.workflows.check.test_runs import RunContext, TestRuns
from redproof.workflows.check.witnesses import HeadRuns, run_changed, run_unchanged

FAILURES_AT_ONCE = 5


def run(plan: Plan, analysis: Analysis, executor: Executor, survive_interrupt: bool = False) -> Observations:
    """What the tests show. With `survive_interrupt`, Ctrl-C gives what they had shown by then."""
    steps = _Steps(plan, _new_head_runs(plan, analysis, executor))
    try:
        return steps.run()
    except KeyboardInterrupt:
        if not survive_interrupt:
            raise
        executor.close()
        executor.trees.head.repository.close()  # the signal may have ended git too; the next read starts it again
        return replace(steps.conclude(), interrupted=True)


def run_chosen(plan: Plan, analysis: Analysis, executor: Executor, chosen: list[TestId]) -> Observations:
    """Run only these tests of the head on both sides, as the page does for "re-run"."""
    head_runs = _new_head_runs(plan, analysis, executor)
    changed = [test for test in chosen if test.is_among(plan.changed_tests)]
    run_changed(head_runs, [test for test in changed if not test.is_among(plan.dependent_tests)])
    run_changed(head_runs, [test for test in changed if test.is_among(plan.dependent_tests)], indirect=True)
    run_unchanged(head_runs, [test for test in chosen if test not in changed])
    return Observations(tests=head_runs.tests, rulings=head_runs.answers, hazards=head_runs.context.facts.hazards)


def _new_head_runs(plan: Plan, analysis: Analysis, executor: Executor) -> HeadRuns:
    facts = plan.facts(plan.settings, analysis.variants.hazards)
    return TestRuns(RunContext(executor, Sides(executor, analysis), analysis, facts), judge_test)


class _Steps:
    def __init__(self, plan: Plan, head_runs: HeadRuns) -> None:
        self._plan, self._head_runs = plan, head_runs
        self._suite = SuiteStep(head_runs, plan)
        self._old_tests = OldTestsStep(head_runs, self._suite, plan)
        self._all_listed = True

    def run(self) -> Observations:
        plan, head_runs = self._plan, self._head_runs
        # These always run.
        run_changed(head_runs, [test for test in plan.changed_tests if test not in plan.dependent_tests])
        run_unchanged(head_runs, [test for test in plan.wanted_tests if not test.is_among(plan.changed_tests)])

        budget = Budget(plan.settings.budget)
        self._all_listed = run_changed(head_runs, list(plan.dependent_tests), indirect=True, deadline=budget.suite)
        self._old_tests.run_edited()
        self._suite.run(budget)
        self._explain_failures(budget)
        head_runs.settle("comparing with the old code", budget.end)
        self._old_tests.run_observed(budget)
        head_runs.settle("comparing with the old code", budget.end)

        observations = self.conclude()
        if plan.depth != "full" or plan.reverts:
            return observations
        from redproof.workflows.check.variants.step import try_variants  # `--quick` need not pay for this import

        return try_variants(head_runs, self._suite, plan, observations, budget.end)

    def _explain_failures(self, budget: Budget) -> None:
        """Find out whether the change is to blame for the failures on the head.

        Past the budget this goes on only until one regression is confirmed, since that already makes the verdict.
        """
        head_runs = self._head_runs

        def failing() -> list[str]:
            tests = head_runs.unanswered()
            return [test.case.id for test in tests if any(run.outcome != "passed" for run in test.on(SideName.NEW))]

        head_runs.settle("confirming failures", budget.end, only=failing())
        while waiting := failing()[:FAILURES_AT_ONCE]:
            is_decided = any(ruling.result == "fails_on_new" for ruling in head_runs.answers.values())
            if is_decided or has_passed(budget.overtime):
                return
            head_runs.settle("confirming failures", budget.overtime, only=waiting)

    def conclude(self) -> Observations:
        """Stop waiting for attempts, rule on each test with those that it has, and return all that is known."""
        plan, head_runs = self._plan, self._head_runs
        suite = self._suite.summary()
        for test in head_runs.unanswered():
            test.out_of_time = bool(test.on(SideName.NEW))
        # Asking again rules on those. What remains has no attempt at all.
        never_ran = {test.case.id for test in head_runs.unanswered()}
        tests = {test_id: test for test_id, test in head_runs.tests.items() if test_id not in never_ran}
        rulings = {test_id: head_runs.answers[test_id] for test_id in tests}
        is_collected = suite.is_collected and self._all_listed
        return Observations(
            tests=tests,
            rulings=rulings,
            old_runs=self._old_tests.results(rulings),
            hazards=head_runs.context.facts.hazards,
            suite=msgspec.structs.replace(suite, is_collected=is_collected, old_not_run=self._old_tests.not_run),
            related_not_run=self._suite.related_not_run(),
            notes=head_runs.context.executor.notes,
            sandboxed=plan.settings.sandbox,
        )
