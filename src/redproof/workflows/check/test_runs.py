"""Running tests until the judge has the attempts that it needs of each."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from msgspec.structs import replace

from redproof.execute.executor import Executor
from redproof.execute.sides import Sides
from redproof.interfaces.analysis import Analysis
from redproof.interfaces.runner import ALWAYS_ALONE, Job, JobResult, ids_by_function
from redproof.judge.check.attempts import NeededRun, Pending, TestAttempts
from redproof.judge.check.facts import ChangeFacts
from redproof.model.observation import Attempt, Case, Outcome, SideName
from redproof.model.test_ids import TestId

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


class TestRuns:
    """The tests of one version of the suite, by id, with their attempts so far."""

    def __init__(self, context: RunContext) -> None:
        self.context = context
        self.tests: dict[str, TestAttempts] = {}

    def siblings(self) -> dict[str, list[str]]:
        """The ids of each test function's cases."""
        return ids_by_function(test.case for test in self.tests.values())

    def record(self, tests: Iterable[TestAttempts], need: NeededRun, result: JobResult) -> None:
        """Give each test its attempt from a job's result, if only one that says why it did not run."""
        by_position = {(case.function, case.index, case.count): case.id for case in result.cases.values()}
        for test in tests:
            case = test.case
            # An id that holds the time or a random value is another on every run.
            in_its_place = by_position.get((case.function, case.index, case.count), "")
            ran_as = case.id if case.id in result.cases or in_its_place in self.tests else in_its_place
            attempt = result.attempts.get(ran_as)
            if attempt is None:
                attempt = result.why_uncollected(case.path) or _absent(case, result, need)
            elif ran_as != case.id or result.cases[ran_as].by_position:
                attempt = replace(attempt, by_position=True)
            attempt = replace(attempt, side=need.side, alone=attempt.alone or need.alone)
            test.attempts.append(self.context.analysis.classify(attempt, case))

    def settle(self, label: str, rule: Callable[[TestAttempts, ChangeFacts], Judgement]) -> dict[str, Judgement]:
        """The rule's answer for each test. The attempts that it asks for are made in rounds, many tests to a job."""
        answers: dict[str, Judgement] = {}
        while waiting := self._ask(rule, answers):
            siblings = self.siblings()
            groups = sorted(waiting.items(), key=lambda group: group[0][0].number)
            jobs = [self._job(need, is_changed, tests, siblings) for (need, is_changed), tests in groups]
            for ((need, _), tests), result in zip(groups, self.context.executor.run(label, jobs), strict=True):
                self.record(tests, need, result)
        return {test_id: answers[test_id] for test_id in self.tests}

    def _ask(
        self, rule: Callable[[TestAttempts, ChangeFacts], Judgement], answers: dict[str, Judgement]
    ) -> dict[tuple[NeededRun, bool], list[TestAttempts]]:
        """Add to `answers` what the rule can say now. Returns the other tests, by the run that they wait for."""
        waiting = defaultdict(list)
        for test_id, test in self.tests.items():
            if test_id in answers:
                continue
            try:
                answers[test_id] = rule(test, self.context.facts)
            except Pending as pending:
                for need in pending.needs:
                    waiting[need, need.alone or test.edit != "unchanged"].append(test)
        return waiting

    def _job(
        self, need: NeededRun, is_changed: bool, tests: Sequence[TestAttempts], siblings: dict[str, list[str]]
    ) -> Job:
        side = self.context.sides.named(need.side)
        if need.side == SideName.NEW_IN_FILE:
            files = sorted({TestId(test.case.path) for test in tests})
            return Job(side, selectors=files, alone_up_to=0, in_suite=True)
        alone_up_to = ALONE_UP_TO if is_changed else 0
        return Job(
            side,
            need.number,
            cases=[test.case for test in tests],
            siblings=siblings,
            alone_up_to=ALWAYS_ALONE if need.alone else alone_up_to,
            # A red that came from another worker's port, or another file's import, cannot survive this attempt.
            exclusive=need.number == self.context.facts.repeat - 1,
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
