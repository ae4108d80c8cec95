"""Running chosen tests of the head on the new and the old code."""

from collections.abc import Sequence
from dataclasses import replace

from redproof.interfaces.runner import Job, JobResult
from redproof.interfaces.side import Side
from redproof.judge.check.attempts import NeededRun, TestAttempts
from redproof.judge.check.witness import Ruling
from redproof.model.observation import Case, SideName
from redproof.model.test_ids import TestId
from redproof.workflows.check.test_runs import ALONE_UP_TO, TestRuns, cases_of

HeadRuns = TestRuns[Ruling]


def run_changed(head: HeadRuns, tests: Sequence[TestId], indirect: bool = False, deadline: float | None = None) -> bool:
    """Run changed tests, alone and even if deselected, until each has a ruling. False if time ran out to list them."""
    if not tests:
        return True
    suite = head.context.analysis.suite
    results = _on_both_sides(head, Job(_new(head), selectors=tests, alone_up_to=ALONE_UP_TO, deadline=deadline))
    on_new = results[SideName.NEW]
    cases = cases_of(tests, suite.tests_in, *results.values())
    if not on_new.cut_short:
        passed_over = suite.passed_over(tests, on_new.cases.values())
        cases += [Case.uncollected(test) for test in passed_over if not on_new.why_uncollected(test.path)]
    _add(head, [TestAttempts(case, suite.edit_of(case.selector), indirect=indirect) for case in cases], results)
    head.settle("confirming", deadline)
    return bool(cases) or not on_new.cut_short


def run_unchanged(head: HeadRuns, tests: Sequence[TestId]) -> None:
    """Run unchanged tests, together and only if the project selects them, until each has its ruling."""
    if not tests:
        return
    results = _on_both_sides(head, Job(_new(head), selectors=tests, forced=False, alone_up_to=0))
    cases = cases_of(tests, head.context.analysis.suite.tests_in, *results.values())
    _add(head, [TestAttempts(case, "unchanged") for case in cases if case.runs], results)
    head.settle("confirming")


def _new(head: HeadRuns) -> Side:
    return head.context.sides.named(SideName.NEW)


def _on_both_sides(head: HeadRuns, job: Job) -> dict[SideName, JobResult]:
    """The job's result on the new side, and on the old one unless the two have the same product."""
    jobs = {SideName.NEW: job}
    if head.context.facts.product_changed:
        jobs[SideName.OLD] = replace(job, side=head.context.sides.named(SideName.OLD))
    results = head.context.executor.run("running tests on both sides", list(jobs.values()))
    return dict(zip(jobs, results, strict=True))


def _add(head: HeadRuns, tests: list[TestAttempts], results: dict[SideName, JobResult]) -> None:
    tests = [test for test in tests if test.case.id not in head.tests]
    head.learn(test.case for test in tests)
    head.tests |= {test.case.id: test for test in tests}
    for side, result in results.items():
        head.record(tests, NeededRun(side, 0, alone=False), result)
