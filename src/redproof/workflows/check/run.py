"""The second step of a check: running its tests."""

from dataclasses import replace

from redproof.execute.executor import Executor
from redproof.execute.sides import Sides
from redproof.interfaces.analysis import Analysis
from redproof.judge.check.covering_tests import gather_evidence
from redproof.judge.check.facts import ChangeFacts
from redproof.judge.check.inputs import Observations, Plan
from redproof.model.test_ids import TestId
from redproof.workflows.check.old_tests import run_old_tests
from redproof.workflows.check.pinning import undo_each_change
from redproof.workflows.check.test_runs import RunContext, TestRuns
from redproof.workflows.check.witnesses import find_witnesses


def run(plan: Plan, analysis: Analysis, executor: Executor) -> Observations:
    """Run the head's tests on both sides, then the base's on the head, then the head's with each change undone."""
    context, limit = _context(plan, analysis, executor), plan.settings.related
    related = plan.related_tests if limit == "all" else plan.related_tests[:limit]
    unchanged = [test for test in related if analysis.suite.is_in_suite(test.path)]
    unchanged += [test for test in plan.wanted_tests if not test.is_among(plan.changed_tests)]

    head = TestRuns(context)
    rulings = find_witnesses(head, list(plan.changed_tests), list(dict.fromkeys(unchanged)))
    observations = Observations(
        tests=head.tests,
        rulings=rulings,
        old_runs=run_old_tests(head, rulings, plan.old_tests, related),
        hazards=context.facts.hazards,
        related_not_run=len(plan.related_tests) - len(related),
        sandboxed=plan.settings.sandbox,
    )
    if plan.depth == "full" and not plan.refactor_claim:
        undone = undo_each_change(head, rulings, gather_evidence(plan, observations))
        observations = replace(observations, undone=undone)
    return replace(observations, notes=executor.notes)


def run_chosen(plan: Plan, analysis: Analysis, executor: Executor, chosen: list[TestId]) -> Observations:
    """Run only these tests of the head on both sides, as the page does for "re-run"."""
    head = TestRuns(_context(plan, analysis, executor))
    changed = [test for test in chosen if test.is_among(plan.changed_tests)]
    rulings = find_witnesses(head, changed, [test for test in chosen if test not in changed])
    return Observations(tests=head.tests, rulings=rulings, hazards=head.context.facts.hazards)


def _context(plan: Plan, analysis: Analysis, executor: Executor) -> RunContext:
    settings = plan.settings
    facts = ChangeFacts(
        plan.difference, settings.repeat, plan.product_changed, analysis.variants.hazards, bool(settings.build)
    )
    return RunContext(executor, Sides(executor, analysis), analysis, facts)
