"""Trying the variants of a change within the budget."""

import contextlib
import queue
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

from redproof.execute.variant_runner import VariantRunner
from redproof.judge.check.covering_tests import ChangeEvidence, gather_evidence
from redproof.judge.check.exemptions import sort_changes
from redproof.judge.check.inputs import Observations, Plan
from redproof.judge.check.suite import why_a_survivor_is_in_doubt
from redproof.model.observation import SideName
from redproof.workflows.check.budget import has_passed
from redproof.workflows.check.suite import SuiteStep
from redproof.workflows.check.variants.patches import survivor_of
from redproof.workflows.check.variants.searches import OUT_OF_BUDGET, Search
from redproof.workflows.check.variants.subjects import SubjectFinder
from redproof.workflows.check.variants.survivors import HeadSuite, SuiteConfirmation
from redproof.workflows.check.variants.trials import PassingTest, TestRecord, Trials
from redproof.workflows.check.witnesses import HeadRuns


def try_variants(
    head: HeadRuns, suite_step: SuiteStep, plan: Plan, observations: Observations, deadline: float | None
) -> Observations:
    """The observations, with what the tests did when each definition was undone and each statement was varied."""
    changes = sort_changes(plan, observations, gather_evidence(plan, observations)).need_a_test
    if not changes:
        return observations
    suite = _head_suite(suite_step, observations)
    subjects = SubjectFinder(head.context, plan, observations, suite).find(changes)
    searches: list[Search] = [*subjects.pins, *subjects.statements]
    record = TestRecord()
    with contextlib.closing(_Workers(head, searches, record)) as workers:
        confirmation = SuiteConfirmation(head.context, suite, record, workers.first)
        _search(searches, workers, confirmation, _doubts(changes, observations), deadline)
    describe = partial(survivor_of, head=head.context.executor.trees.head)
    results = {search.statement.key: search.result(record.flaky, describe) for search in subjects.statements}
    return replace(
        observations,
        undone=subjects.undone | {search.change.id: search.result(record.flaky) for search in subjects.pins},
        statements=subjects.unloaded | results,
        notes=head.context.executor.notes,
    )


def _search(
    searches: list[Search],
    workers: "_Workers",
    confirmation: SuiteConfirmation,
    doubts: dict[str, str],
    deadline: float | None,
) -> None:
    """Take turns at trying variants and at running the suite, until every search is over or the budget is."""
    while (searches := [search for search in searches if not search.is_over]) and not has_passed(deadline):
        workers.advance([search for search in searches if not search.candidate], _in_time(deadline, confirmation))
        for search in searches:
            if search.candidate and search.change.id in doubts:
                search.give_up(f"a variant passes the tests that ran it, but {doubts[search.change.id]}")
        if candidates := [search for search in searches if search.candidate]:
            workers.deadline = deadline
            confirmation.run(candidates, deadline)
    for search in searches:
        search.give_up(OUT_OF_BUDGET)


def _in_time(deadline: float | None, confirmation: SuiteConfirmation) -> float | None:
    """When the trials have to pause, so that the suite can still run on their survivors."""
    if deadline is None:
        return None
    earlier = deadline - confirmation.seconds_needed
    return earlier if earlier > time.monotonic() else deadline


def _doubts(changes: Sequence[ChangeEvidence], observations: Observations) -> dict[str, str]:
    """For the changes whose survivors cannot be called gaps, the reason."""
    doubts = {}
    for evidence in changes:
        linked = {link.test for link in evidence.reach.tests} if evidence.reach else set()
        if doubt := why_a_survivor_is_in_doubt(evidence.change, linked, observations):
            doubts[evidence.change.id] = doubt
    return doubts


def _head_suite(step: SuiteStep, observations: Observations) -> HeadSuite:
    on_head = step.results.on_head
    runs = {test_id: (on_head.cases[test_id], [attempt]) for test_id, attempt in on_head.attempts.items()}
    runs |= {test_id: (test.case, test.on(SideName.NEW)) for test_id, test in observations.tests.items()}
    passing: dict[str, PassingTest] = {}
    not_passing = {path for path, why in on_head.uncollected.items() if why.outcome != "skipped"}
    for test_id, (case, attempts) in runs.items():
        outcomes = {attempt.outcome for attempt in attempts}
        if outcomes == {"passed"}:
            alone = sum(attempt.alone for attempt in attempts)
            passing[test_id] = PassingTest(case, on_head.attempts.get(test_id, attempts[0]), len(passing), alone)
        elif outcomes != {"skipped"}:
            not_passing.add(test_id)
    return HeadSuite(step.suites, passing, frozenset(not_passing))


class _Workers:
    """A `Trials` for each worker of the executor. Each starts its sessions when it first needs them."""

    def __init__(self, head: HeadRuns, searches: Sequence[Search], record: TestRecord) -> None:
        context, self._executor = head.context, head.context.executor
        cases = list({test.case.id: test.case for search in searches for test in search.tests}.values())
        self._trials = [
            Trials(context, VariantRunner(self._executor, context.sides, head.siblings, cases, record.lock), record)
            for _ in range(min(self._executor.width, len(searches)))
        ]
        self.deadline: float | None = None

    def first(self) -> Trials:
        self._trials[0].deadline = self.deadline
        return self._trials[0]

    def advance(self, searches: Sequence[Search], deadline: float | None) -> None:
        if not searches:
            return
        self._executor.progress.stage("trying variants of the change", None)
        waiting: queue.SimpleQueue[Search | None] = queue.SimpleQueue()
        for search in [*searches, *(None for _ in self._trials)]:
            waiting.put(search)

        def work(trials: Trials) -> None:
            trials.deadline = deadline
            for search in iter(waiting.get, None):
                search.advance(trials)

        with ThreadPoolExecutor(len(self._trials)) as pool:
            try:
                list(pool.map(work, self._trials))
            except BaseException:  # Ctrl-C, too: the pool waits for its threads
                self._executor.cancel()
                raise

    def close(self) -> None:
        for trials in self._trials:
            trials.close()
