"""Running the base's version of each edited, deleted or switched-off test on the head's product."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from posixpath import basename

from redproof.interfaces.runner import Job
from redproof.judge.check.attempts import BASE, LEGACY, NEW, ChangeFacts, NeededRun, TestAttempts
from redproof.judge.check.old_tests import OldTestRun, how_silenced, how_switched_off, judge_fate, runs_the_same_code
from redproof.judge.check.witness import Ruling
from redproof.languages.python.tests.pytest_config import DEDICATED_FILES, SHARED_FILES
from redproof.languages.python.tests.successors import Rewrites
from redproof.model.change import OldTest
from redproof.model.test_ids import TestId
from redproof.workflows.check.attempts import Trial, cases_of
from redproof.workflows.check.selection import Selection

ByFunction = Mapping[TestId, list[tuple[TestAttempts, Ruling]]]


def run_old_tests(
    head: Trial, rulings: Mapping[str, Ruling], selection: Selection, related: list[TestId], context: ChangeFacts
) -> list[OldTestRun]:
    if not context.product_changed:
        return []
    by_function: dict[TestId, list[tuple[TestAttempts, Ruling]]] = defaultdict(list)
    for test_id, seen in head.tests.items():
        by_function[seen.case.selector].append((seen, rulings[test_id]))
    old_tests = {test.selector: test for test in selection.old_tests}
    old_tests |= {test: OldTest(test, test) for test in related if _may_be_switched_off(selection, by_function[test])}
    if _harness_changed(selection) and not any(ruling.result == "witness" for ruling in rulings.values()):
        # Only a refactor claim can prove this change, and for that the base's tests must pass as they were.
        old_tests = {test: OldTest(test, test) for test in related if by_function[test]} | old_tests
    if not old_tests:
        return []

    trial, selectors = Trial(head.sides), list(old_tests)
    runs = head.lab.run(
        "running the old tests", [Job(head.sides.legacy, selectors=selectors, forced=False, alone_up_to=0)]
    )
    if runs[0].uncollected:  # the base knows the ids
        runs += head.lab.run(
            "running the old tests", [Job(head.sides.named(BASE), selectors=selectors, forced=False, collect_only=True)]
        )
    cases = cases_of(selectors, selection.base_suite.tests_in, *runs)
    trial.tests = {case.id: TestAttempts(case, "unchanged") for case in cases if case.runs}
    trial.record(trial.tests.values(), NeededRun(LEGACY, 0, False), runs[0])
    _mark_new_parameters(by_function, {case.id for case in cases}, {case.selector for case in cases})

    is_test_side = selection.trees.base_layout.is_test_side
    fates = trial.settle("running the old tests", lambda seen: judge_fate(seen, context, is_test_side))
    rewrites, found = Rewrites(selection.trees, selection.base_suite, selection.suite), []
    witnesses = [seen for test_id, seen in head.tests.items() if rulings[test_id].result == "witness"]
    for test_id, fate in fates.items():
        seen = trial.tests[test_id]
        own = seen.case.selector
        test = old_tests.get(own) or OldTest(own, own if own.path in selection.trees.head else None)
        run = OldTestRun(test, seen, fate, by_function[test.successor] if test.successor else [])
        found.append(_followed(run, rewrites, witnesses, by_function) if fate in ("broken", "was broken") else run)
    return found


def _followed(
    run: OldTestRun, rewrites: Rewrites, witnesses: list[TestAttempts], by_function: ByFunction
) -> OldTestRun:
    """With what became of the check that fails. A witness under any name may have taken it over."""
    run = replace(run, test=rewrites.with_weakening(run.test, run.last.failures))
    if how_switched_off(run) or not how_silenced(run):
        return run
    candidates = dict.fromkeys(
        seen.case.selector
        for seen in witnesses
        if seen.edit != "unchanged" and seen.case.selector != run.test.successor and runs_the_same_code(run, seen)
    )
    test = rewrites.taken_over(run.test, run.seen.case.id, run.last.failures, candidates)
    return replace(run, test=test, successors=by_function[test.successor]) if test and test.successor else run


def _harness_changed(selection: Selection) -> bool:
    """Whether unchanged tests may now run with another conftest.py, helper or configuration."""
    trees = selection.trees
    return any(not trees.layout_with(path).is_test_module(path) for path in trees.test_paths) or any(
        trees.base_layout.config_for(path).options != trees.layout.config_for(path).options
        for path in trees.changed_paths
        if basename(path) in SHARED_FILES
    )


def _may_be_switched_off(selection: Selection, cases: list[tuple[TestAttempts, Ruling]]) -> bool:
    """An unchanged test that no longer runs, where a conftest.py or the configuration changed."""
    if cases and all(seen.on(NEW)[0].outcome not in ("skipped", "not_found") for seen, _ in cases):
        return False
    return any(
        basename(path) in ("conftest.py", *DEDICATED_FILES, *SHARED_FILES) for path in selection.trees.changed_paths
    )


def _mark_new_parameters(by_function: ByFunction, old_ids: set[str], known: set[TestId]) -> None:
    for function, cases in by_function.items():
        for seen, _ in cases:
            if seen.edit == "modified" and function in known and seen.case.id not in old_ids:
                seen.edit = "added"
