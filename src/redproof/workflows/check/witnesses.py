"""Running the head's tests on the new and the old code."""

from redproof.interfaces.runner import Job, JobResult
from redproof.judge.check.attempts import NeededRun, TestAttempts
from redproof.judge.check.witness import Ruling, judge_test
from redproof.model.observation import Case, SideName
from redproof.model.test_ids import TestId
from redproof.workflows.check.test_runs import ALONE_UP_TO, TestRuns, cases_of


def find_witnesses(runs: TestRuns, changed: list[TestId], unchanged: list[TestId]) -> dict[str, Ruling]:
    """The ruling on each case of these tests. `runs` gains the cases and their attempts."""
    if not changed and not unchanged:
        return {}
    context, suite = runs.context, runs.context.analysis.suite
    names = (SideName.NEW, SideName.OLD) if context.facts.product_changed else (SideName.NEW,)
    sides = [context.sides.named(name) for name in names]
    jobs = [Job(side, selectors=unchanged, forced=False, alone_up_to=0) for side in sides]
    jobs += [Job(side, selectors=changed, alone_up_to=ALONE_UP_TO) for side in sides]
    results = context.executor.run("running tests on both sides", jobs)
    of_unchanged, of_changed = results[: len(sides)], results[len(sides) :]

    def add(tests: list[TestAttempts], on_each_side: list[JobResult]) -> None:
        runs.tests |= {test.case.id: test for test in tests}
        for name, result in zip(names, on_each_side, strict=True):
            runs.record(tests, NeededRun(name, 0, alone=False), result)

    cases = cases_of(changed, suite.tests_in, *of_changed)
    passed_over = suite.passed_over(changed, of_changed[0].cases.values())
    cases += [Case.uncollected(test) for test in passed_over if not of_changed[0].why_uncollected(test.path)]
    add([TestAttempts(case, suite.edit_of(case.selector)) for case in cases], of_changed)

    cases = cases_of(unchanged, suite.tests_in, *of_unchanged)
    add([TestAttempts(case, "unchanged") for case in cases if case.runs and case.id not in runs.tests], of_unchanged)
    return runs.settle("confirming", judge_test)
