"""Running tests until the judge has the attempts that it needs of each."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

from msgspec.structs import replace

from redproof.execute.executor import Executor
from redproof.execute.sides import Sides
from redproof.interfaces.analysis import Analysis
from redproof.interfaces.runner import ALWAYS_ALONE, Job, JobResult
from redproof.judge.check.attempts import NeededRun, Pending, TestAttempts
from redproof.judge.check.facts import ChangeFacts
from redproof.model.observation import Attempt, Case, Outcome, SideName
from redproof.model.test_ids import TestId
from redproof.workflows.check.budget import has_passed

# Running alone repeats a test's fixtures. Beyond this many changed tests, they first run together.
ALONE_UP_TO = 100

Judgement = TypeVar("Judgement")


@dataclass(frozen=True)
class RunContext:
    """What every part of the run step works with."""

    executor: Executor
    sides: Sides
    analysis: Analysis
    facts: ChangeFacts


class _Batch(NamedTuple):
    """What the tests of one job have in common."""

    need: NeededRun
    prefer_alone: bool
    suite: str | None


class TestRuns(Generic[Judgement]):
    """The tests of one version of the suite, by id, with their attempts and the answers of one rule so far."""

    def __init__(self, context: RunContext, rule: Callable[[TestAttempts, ChangeFacts], Judgement]) -> None:
        self.context, self._rule = context, rule
        self.tests: dict[str, TestAttempts] = {}
        self.answers: dict[str, Judgement] = {}
        self.siblings: dict[str, list[str]] = {}  # the ids of each test function's cases
        self.suite_of: dict[str, str] = {}  # for each test function that ran in a suite
        self.unfit_for_the_suite: Collection[str] = ()  # cases that were left out of it

    def learn(self, cases: Iterable[Case]) -> None:
        """Note where each case stands among those of its function, to find it again if its id varies."""
        for case in cases:
            ids = self.siblings.setdefault(case.function, [""] * case.count)
            if len(ids) == case.count and not ids[case.index]:
                ids[case.index] = case.id

    def record(self, tests: Iterable[TestAttempts], need: NeededRun, result: JobResult) -> None:
        """Give each test its attempt from a job's result, or a placeholder that says why it did not run.

        A test that the job had no time for gets neither.
        """
        by_position = {(case.function, case.index, case.count): case.id for case in result.cases.values()}
        for test in tests:
            case = test.case
            # An id can hold the time or a random value. Such a case is found again by its position.
            in_its_place = by_position.get((case.function, case.index, case.count), "")
            is_a_sibling = in_its_place in self.siblings.get(case.function, ())
            ran_as = case.id if case.id in result.cases or is_a_sibling else in_its_place
            attempt = result.attempts.get(ran_as)
            if attempt is None and result.cut_short:
                continue
            if attempt is None:
                attempt = result.why_uncollected(case.path) or result.aborted or _absent(case, result, need)
            elif ran_as != case.id or result.cases[ran_as].by_position:
                attempt = replace(attempt, by_position=True)
            self.add(test, replace(attempt, side=need.side, alone=attempt.alone or need.alone))

    def add(self, test: TestAttempts, attempt: Attempt) -> None:
        """Give a test one more attempt, which opens its question again."""
        test.attempts.append(self.context.analysis.classify(attempt, test.case))
        self.answers.pop(test.case.id, None)

    def settle(self, label: str, deadline: float | None = None, only: Collection[str] | None = None) -> None:
        """Make the attempts that the rule asks for, in rounds, until it has answered for each test or time is up."""
        while (waiting := self._ask(self.tests if only is None else only)) and not has_passed(deadline):
            batches = sorted(waiting.items(), key=lambda item: item[0].need.number)
            jobs = [self._job(batch, tests, deadline) for batch, tests in batches]
            for (batch, tests), result in zip(batches, self.context.executor.run(label, jobs), strict=True):
                self.record(tests, batch.need, result)

    def unanswered(self) -> list[TestAttempts]:
        self._ask(self.tests)
        return [test for test_id, test in self.tests.items() if test_id not in self.answers]

    def _ask(self, test_ids: Iterable[str]) -> dict[_Batch, list[TestAttempts]]:
        """Add to `answers` what the rule can say now. Returns the other tests, by the run that they wait for."""
        waiting = defaultdict(list)
        for test_id in test_ids:
            if test_id in self.answers:
                continue
            test = self.tests[test_id]
            try:
                self.answers[test_id] = self._rule(test, self.context.facts)
            except Pending as pending:
                for need in pending.needs:
                    waiting[self._batch(test, need)].append(test)
        return waiting

    def _batch(self, test: TestAttempts, need: NeededRun) -> _Batch:
        if need.side in (SideName.NEW_IN_SUITE, SideName.BASE_IN_SUITE):
            return _Batch(need, prefer_alone=False, suite=self.suite_of[test.case.function])
        return _Batch(need, prefer_alone=need.alone or test.edit != "unchanged", suite=None)

    def _job(self, batch: _Batch, tests: Sequence[TestAttempts], deadline: float | None) -> Job:
        need, side = batch.need, self.context.sides.named(batch.need.side)
        if batch.suite is not None:
            leave_out = self.unfit_for_the_suite if need.side == SideName.NEW_IN_SUITE else ()
            until = [test.case.id for test in tests]
            return Job(
                side, need.number, suite=batch.suite, alone_up_to=0, leave_out=leave_out, until=until, deadline=deadline
            )
        if need.side == SideName.NEW_IN_FILE:
            files = sorted({TestId(test.case.path) for test in tests})
            return Job(side, selectors=files, alone_up_to=0, with_neighbours=True, deadline=deadline)
        alone_up_to = ALONE_UP_TO if batch.prefer_alone else 0
        return Job(
            side,
            need.number,
            cases=[test.case for test in tests],
            siblings=self.siblings,
            alone_up_to=ALWAYS_ALONE if need.alone else alone_up_to,
            # The last repeat runs with no other job and no other test file, to rule out interference.
            exclusive=need.number == self.context.facts.repeat - 1,
            deadline=deadline,
        )


def _absent(case: Case, result: JobResult, need: NeededRun) -> Attempt:
    """An attempt for a test that was asked for and did not run."""
    outcome: Outcome = "skipped" if case.id in result.cases else "not_found"
    note = "the project deselects it" if case.id in result.cases else "the test runner did not collect it"
    return Attempt(side=need.side, number=need.number, alone=True, outcome=outcome, note=note)


def cases_of(
    selectors: Iterable[TestId], tests_in: Callable[[str], Collection[TestId]], *results: JobResult
) -> list[Case]:
    """The cases that the first job collected.

    For a file that it could not collect, they come from the other jobs, or else from the source through `tests_in`.
    """
    first, *others = results
    cases = list(first.cases.values())
    for selector in selectors:
        if first.why_uncollected(selector.path):
            collected = [case for other in others for case in other.cases.values() if selector.covers(case.selector)]
            functions = [selector] if selector.name else tests_in(selector.path) or [selector]
            cases += collected or map(Case.uncollected, functions)
    return cases
