"""Running the base's version of each edited, deleted or switched-off test on the head's product."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from redproof.interfaces.analysis import SuiteAnalysis
from redproof.interfaces.runner import Job
from redproof.judge.check.attempts import NeededRun, TestAttempts
from redproof.judge.check.old_tests import OldTestRun, judge_fate
from redproof.judge.check.silenced_tests import how_silenced, how_switched_off, runs_the_same_code
from redproof.judge.check.witness import Ruling
from redproof.model.change import OldTest
from redproof.model.observation import Case, SideName
from redproof.model.test_ids import TestId
from redproof.workflows.check.test_runs import TestRuns, cases_of

_LABEL = "running the old tests"

# The head's cases of each test function, with their rulings.
HeadCases = Mapping[TestId, list[tuple[TestAttempts, Ruling]]]


def run_old_tests(
    head: TestRuns, rulings: Mapping[str, Ruling], edited: Sequence[OldTest], related: Sequence[TestId]
) -> list[OldTestRun]:
    """The fate of each `edited` test of the base, and of the `related` ones that the change may affect unedited."""
    context, suite = head.context, head.context.analysis.suite
    if not context.facts.product_changed:
        return []
    head_cases: dict[TestId, list[tuple[TestAttempts, Ruling]]] = defaultdict(list)
    for test_id, test in head.tests.items():
        head_cases[test.case.selector].append((test, rulings[test_id]))
    witnesses = [test for test_id, test in head.tests.items() if rulings[test_id].result == "witness"]
    old_tests = _old_tests_to_run(suite, edited, related, head_cases, has_witness=bool(witnesses))
    if not old_tests:
        return []

    base = TestRuns(context)
    _mark_new_parameters(head_cases, _run_once(base, list(old_tests)))
    runs = []
    for test_id, fate in base.settle(_LABEL, judge_fate).items():
        tried = base.tests[test_id]
        function = tried.case.selector
        successor = function if function.path in context.executor.trees.head else None
        old_test = old_tests.get(function) or OldTest(function, successor)
        run = OldTestRun(old_test, tried, fate, head_cases[old_test.successor] if old_test.successor else [])
        runs.append(_with_its_rewrite(run, suite, witnesses, head_cases) if fate in ("broken", "was broken") else run)
    return runs


def _old_tests_to_run(
    suite: SuiteAnalysis, edited: Sequence[OldTest], related: Sequence[TestId], head_cases: HeadCases, has_witness: bool
) -> dict[TestId, OldTest]:
    old_tests = {test.selector: test for test in edited}
    if suite.configuration_changed:  # that may be why an unchanged test no longer runs
        old_tests |= {test: OldTest(test, test) for test in related if not _all_ran(head_cases[test])}
    if not has_witness and suite.harness_changed:
        # Only a refactor claim can prove this change, and for that the base's tests must pass as they were.
        old_tests = {test: OldTest(test, test) for test in related if head_cases[test]} | old_tests
    return old_tests


def _all_ran(cases: list[tuple[TestAttempts, Ruling]]) -> bool:
    outcomes = {test.on(SideName.NEW)[0].outcome for test, _ in cases}
    return bool(outcomes) and outcomes.isdisjoint({"skipped", "not_found"})


def _run_once(base: TestRuns, selectors: list[TestId]) -> list[Case]:
    """Run the base's tests on the head's product. Returns all of their cases, deselected ones too."""
    executor, sides = base.context.executor, base.context.sides
    job = Job(sides.named(SideName.OLD_TESTS), selectors=selectors, forced=False, alone_up_to=0)
    results = executor.run(_LABEL, [job])
    if results[0].uncollected:  # the base knows the ids
        results += executor.run(_LABEL, [replace(job, side=sides.named(SideName.BASE), collect_only=True)])
    cases = cases_of(selectors, partial(base.context.analysis.suite.tests_in, at_base=True), *results)
    base.tests = {case.id: TestAttempts(case, "unchanged") for case in cases if case.runs}
    base.record(base.tests.values(), NeededRun(SideName.OLD_TESTS, 0, alone=False), results[0])
    return cases


def _with_its_rewrite(
    run: OldTestRun, suite: SuiteAnalysis, witnesses: list[TestAttempts], head_cases: HeadCases
) -> OldTestRun:
    """Add how the failing check was edited and, if the test seems silenced, which witness took that check over."""
    run = replace(run, test=suite.with_weakening(run.test, run.last.failures))
    if how_switched_off(run) or not how_silenced(run):
        return run
    candidates = dict.fromkeys(
        test.case.selector
        for test in witnesses
        if test.edit != "unchanged" and test.case.selector != run.test.successor and runs_the_same_code(run, test)
    )
    taken_over = suite.taken_over(run.test, run.tried.case.id, run.last.failures, candidates)
    if taken_over and taken_over.successor:
        return replace(run, test=taken_over, successors=head_cases[taken_over.successor])
    return run


def _mark_new_parameters(head_cases: HeadCases, base_cases: list[Case]) -> None:
    """A case of a modified test that the base does not have is an added one."""
    base_ids = {case.id for case in base_cases}
    for function in {case.selector for case in base_cases} & head_cases.keys():
        for test, _ in head_cases[function]:
            if test.edit == "modified" and test.case.id not in base_ids:
                test.edit = "added"
