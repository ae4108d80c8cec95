"""The second step of a check: running its tests, those that matter most first."""

from dataclasses import replace

import msgspec

from redproof.execute.executor import Executor
from redproof.execute.sides import Sides
from redproof.interfaces.analysis import Analysis
from redproof.judge.check.covering_tests import gather_evidence
from redproof.judge.check.exemptions import sort_changes
from redproof.judge.check.inputs import Observations, Plan
from redproof.judge.check.witness import judge_test
from redproof.model.observation import SideName
from redproof.model.test_ids import TestId
from redproof.workflows.check.budget import Budget, has_passed
from redproof.workflows.check.old_tests import OldTestsStep
from redproof.workflows.check.pinning import undo_each_change
from redproof.workflows.check.suite import SuiteStep
from redproof.workflows.check.test_runs import RunContext, TestRuns
from redproof.workflows.check.witnesses import HeadRuns, run_changed, run_unchanged

FAILURES_AT_ONCE = 5


def run(plan: Plan, analysis: Analysis, executor: Executor, survive_interrupt: bool = False) -> Observations:
    """What the tests show. With `survive_interrupt`, Ctrl-C gives what they had shown by then."""
    steps = _Steps(plan, _head_runs(plan, analysis, executor))
    try:
        return steps.run()
    except KeyboardInterrupt:
        if not survive_interrupt:
            raise
        executor.close()
        return replace(steps.observations(), interrupted=True)


def run_chosen(plan: Plan, analysis: Analysis, executor: Executor, chosen: list[TestId]) -> Observations:
    """Run only these tests of the head on both sides, as the page does for "re-run"."""
    head = _head_runs(plan, analysis, executor)
    changed = [test for test in chosen if test.is_among(plan.changed_tests)]
    run_changed(head, [test for test in changed if not test.is_among(plan.dependent_tests)])
    run_changed(head, [test for test in changed if test.is_among(plan.dependent_tests)], indirect=True)
    run_unchanged(head, [test for test in chosen if test not in changed])
    return Observations(tests=head.tests, rulings=head.answers, hazards=head.context.facts.hazards)


def _head_runs(plan: Plan, analysis: Analysis, executor: Executor) -> HeadRuns:
    facts = plan.facts(plan.settings, analysis.variants.hazards)
    return TestRuns(RunContext(executor, Sides(executor, analysis), analysis, facts), judge_test)


class _Steps:
    def __init__(self, plan: Plan, head: HeadRuns) -> None:
        self._plan, self._head = plan, head
        self._suite = SuiteStep(head, plan)
        self._old_tests = OldTestsStep(head, self._suite, plan)
        self._all_listed = True

    def run(self) -> Observations:
        plan, head = self._plan, self._head
        # These always run.
        run_changed(head, [test for test in plan.changed_tests if test not in plan.dependent_tests])
        run_unchanged(head, [test for test in plan.wanted_tests if not test.is_among(plan.changed_tests)])

        budget = Budget(plan.settings.budget)
        self._all_listed = run_changed(head, list(plan.dependent_tests), indirect=True, deadline=budget.suite)
        self._old_tests.run_edited()
        self._suite.run(budget)
        self._explain_failures(budget)
        head.settle("comparing with the old code", budget.end)
        self._old_tests.run_observed(budget)
        head.settle("comparing with the old code", budget.end)

        observations = self.observations()
        if plan.depth == "full" and not plan.refactor_claim and not plan.reverts:
            changes = sort_changes(plan, observations, gather_evidence(plan, observations)).need_a_test
            undone = undo_each_change(head, changes, budget.end)
            observations = replace(observations, undone=undone, notes=head.context.executor.notes)
        return observations

    def _explain_failures(self, budget: Budget) -> None:
        """Find out first whether the change is to blame for a failure on the head. One such failure decides all."""
        head = self._head

        def failing() -> list[str]:
            tests = head.unanswered()
            return [test.case.id for test in tests if any(run.outcome != "passed" for run in test.on(SideName.NEW))]

        head.settle("confirming failures", budget.end, only=failing())
        while waiting := failing()[:FAILURES_AT_ONCE]:
            if any(ruling.result == "fails_on_new" for ruling in head.answers.values()) or has_passed(budget.overtime):
                return
            head.settle("confirming failures", budget.overtime, only=waiting)

    def observations(self) -> Observations:
        """What is known now. A test that still waits for attempts is ruled on without them."""
        plan, head = self._plan, self._head
        suite = self._suite.summary()
        for test in head.unanswered():
            test.out_of_time = bool(test.on(SideName.NEW))
        never_ran = {test.case.id for test in head.unanswered()}
        tests = {test_id: test for test_id, test in head.tests.items() if test_id not in never_ran}
        rulings = {test_id: head.answers[test_id] for test_id in tests}
        is_collected = suite.is_collected and self._all_listed
        return Observations(
            tests=tests,
            rulings=rulings,
            old_runs=self._old_tests.results(rulings),
            hazards=head.context.facts.hazards,
            suite=msgspec.structs.replace(suite, is_collected=is_collected, old_not_run=self._old_tests.not_run),
            related_not_run=self._suite.related_not_run(),
            notes=head.context.executor.notes,
            sandboxed=plan.settings.sandbox,
        )
