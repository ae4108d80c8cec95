"""Running the base's version of each edited, deleted or switched-off test on the head's product."""

from collections import defaultdict
from collections.abc import Mapping
from posixpath import basename

from redproof.execute.job import Job
from redproof.judge.evidence import BASE, LEGACY, NEW, Context, Need, Seen
from redproof.judge.old_tests import OldRun, judge_fate
from redproof.judge.witness import Ruling
from redproof.model.change import OldTest
from redproof.model.observation import Selector
from redproof.source.pytest_config import DEDICATED_FILES, SHARED_FILES
from redproof.workflows.selection import Selection
from redproof.workflows.trial import Trial, cases_of


def run_old_tests(
    head: Trial, rulings: Mapping[str, Ruling], selection: Selection, related: list[Selector], context: Context
) -> list[OldRun]:
    if not context.product_changed:
        return []
    by_function: dict[Selector, list[tuple[Seen, Ruling]]] = defaultdict(list)
    for test_id, seen in head.tests.items():
        by_function[seen.case.selector].append((seen, rulings[test_id]))
    old_tests = {test.selector: test for test in selection.old_tests}
    old_tests |= {test: OldTest(test, test) for test in related if _may_be_switched_off(selection, by_function[test])}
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
    trial.tests = {case.id: Seen(case, "unchanged") for case in cases if case.runs}
    trial.record(trial.tests.values(), Need(LEGACY, 0, False), runs[0])
    _mark_new_parameters(by_function, {case.id for case in cases}, {case.selector for case in cases})

    found = []
    for test_id, fate in trial.settle("running the old tests", lambda seen: judge_fate(seen, context)).items():
        seen = trial.tests[test_id]
        own = seen.case.selector
        test = old_tests.get(own) or OldTest(own, own if own.path in selection.trees.head else None)
        found.append(OldRun(test, seen, fate, by_function[test.successor] if test.successor else []))
    return found


def _may_be_switched_off(selection: Selection, cases: list[tuple[Seen, Ruling]]) -> bool:
    """An unchanged test that no longer runs, where a conftest.py or the configuration changed."""
    if cases and all(seen.on(NEW)[0].outcome not in ("skipped", "not_found") for seen, _ in cases):
        return False
    return any(
        basename(path) in ("conftest.py", *DEDICATED_FILES, *SHARED_FILES) for path in selection.trees.changed_paths
    )


def _mark_new_parameters(
    by_function: Mapping[Selector, list[tuple[Seen, Ruling]]], old_ids: set[str], known: set[Selector]
) -> None:
    for function, cases in by_function.items():
        for seen, _ in cases:
            if seen.edit == "modified" and function in known and seen.case.id not in old_ids:
                seen.edit = "added"
