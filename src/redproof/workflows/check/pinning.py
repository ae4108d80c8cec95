"""Undoing each change alone, to find a test that notices.

The search for one change is a generator: it yields a job, and is sent that job's result. So many searches can share
the workers, while each reads from top to bottom.
"""

from collections.abc import Generator, Sequence
from typing import TypeVar

from redproof.interfaces.runner import Job, JobResult
from redproof.interfaces.side import Side
from redproof.judge.check.attempts import TestAttempts
from redproof.judge.check.covering_tests import ChangeEvidence
from redproof.judge.check.inputs import UndoResult
from redproof.judge.check.pinning import depends_on_it_alone, reaction, worth_running
from redproof.judge.check.witness import Ruling
from redproof.model.observation import Attempt, SideName
from redproof.workflows.check.budget import has_passed
from redproof.workflows.check.witnesses import HeadRuns

Returned = TypeVar("Returned")
JobSteps = Generator[Job, JobResult, Returned]

SEARCHES_AT_ONCE = 32  # each holds a side in memory
FIRST_WAVE = 5  # the likeliest tests get a job of their own, since one of them usually notices
MOST_WAVES = 4
_OUT_OF_TIME = "the budget ended before it was undone"


def undo_each_change(
    head: HeadRuns, changes: Sequence[ChangeEvidence], deadline: float | None
) -> dict[str, UndoResult]:
    """What the tests did with each change undone, by the change's id."""
    witnesses = [test for test_id, test in head.tests.items() if _is_witness(head.answers.get(test_id))]
    searches = [_PinSearch(head, evidence, deadline) for evidence in changes]
    for start in range(0, len(searches), SEARCHES_AT_ONCE):
        batch = (search.jobs(witnesses) for search in searches[start : start + SEARCHES_AT_ONCE])
        waiting = {jobs: job for jobs in batch if (job := next(jobs, None))}
        while waiting:
            results = head.context.executor.run("undoing each change", list(waiting.values()))
            resumed = ((jobs, _resume(jobs, result)) for jobs, result in zip(waiting, results, strict=True))
            waiting = {jobs: job for jobs, job in resumed if job}
    return {search.change.id: search.result for search in searches}


def _is_witness(ruling: Ruling | None) -> bool:
    return ruling is not None and ruling.result == "witness"


def _resume(jobs: JobSteps[None], result: JobResult) -> Job | None:
    try:
        return jobs.send(result)
    except StopIteration:
        return None


class _PinSearch:
    """The search for a test that pins one change."""

    def __init__(self, head: HeadRuns, evidence: ChangeEvidence, deadline: float | None) -> None:
        self.change, self._covering, self._deadline = evidence.change, evidence.covering_tests, deadline
        self._context, self._rulings, self._siblings = head.context, head.answers, head.siblings
        self._pinned_by: str | None = None
        self._obstacle: str | None = None
        self._survived, self._not_rerun = False, 0

    @property
    def result(self) -> UndoResult:
        return UndoResult(self._pinned_by, self._survived and not self._obstacle, self._not_rerun, self._obstacle)

    def jobs(self, witnesses: list[TestAttempts]) -> JobSteps[None]:
        candidates = [test for test in self._covering if self._rulings[test.case.id].passes_on_new]
        if self.change.at_import:  # a witness may use a value by a path that neither tracing nor the source shows
            candidates = list({test.case.id: test for test in (*witnesses, *candidates)}.values())
        unsettled = self._unsettled_by_the_old_side(candidates)
        tests = worth_running(unsettled, self._rulings)
        self._not_rerun = len(unsettled) - len(tests)
        if tests and has_passed(self._deadline):
            self._obstacle = _OUT_OF_TIME
        if not tests or self._obstacle:
            return
        runs_on_import = any(self.change.id in test.on(SideName.NEW)[0].at_import.ran for test in tests)
        has_a_variant = False
        for side in self._context.sides.undone(self.change, runs_on_import):
            has_a_variant = True
            yield from self._try(side, tests)
            if self._pinned_by:
                return
        if not has_a_variant:
            self._obstacle = "it only adds names, so there is nothing to undo"

    def _unsettled_by_the_old_side(self, tests: list[TestAttempts]) -> list[TestAttempts]:
        """The tests that have to run again. For the others, the old side already was this change undone."""
        unsettled = []
        for test in tests:
            against = self._rulings[test.case.id].against
            if against == "stubs" or not depends_on_it_alone(test, self.change, self._context.facts):
                unsettled.append(test)
            elif against == "base":
                self._pinned_by = test.case.id
                return []
            else:
                self._survived = True
        return unsettled

    def _try(self, side: Side, tests: list[TestAttempts]) -> JobSteps[None]:
        """Run the tests on one variant, in waves. A job stops at its first red, which may turn out not to count."""
        for wave in range(MOST_WAVES):
            chosen = tests[:FIRST_WAVE] if wave == 0 else tests
            cases = [test.case for test in chosen]
            result = yield Job(
                side, cases=cases, siblings=self._siblings, alone_up_to=0, stop_at_red=True, deadline=self._deadline
            )
            answered = set()
            for test in chosen:
                if attempt := result.attempts.get(test.case.id) or result.why_uncollected(test.case.path):
                    answered.add(test.case.id)
                    yield from self._weigh(side, test, attempt)
                    if self._pinned_by:
                        return
            tests = [test for test in tests if test.case.id not in answered]
            if result.cut_short:
                self._obstacle = _OUT_OF_TIME
                return
            if not tests or not answered:
                return
        self._obstacle = self._obstacle or "undoing it alone breaks the code around it"

    def _weigh(self, side: Side, test: TestAttempts, attempt: Attempt) -> JobSteps[None]:
        attempt = self._context.analysis.classify(attempt, test.case)
        match reaction(attempt, test.on(SideName.NEW)[0], self.change, self._context.facts):
            case "notices":
                if self._rulings[test.case.id].result == "witness" or (yield from self._is_steady(side, test)):
                    self._pinned_by = test.case.id
            case "does not notice":
                self._survived = True
            case "tells nothing":
                self._obstacle = f"undoing it alone tells nothing ({attempt.explanation or attempt.outcome})"

    def _is_steady(self, side: Side, test: TestAttempts) -> JobSteps[bool]:
        """Whether the red, and the green on the head, come again alone. A test that is no witness ran only once."""
        for variant, expected in ((side, "failed"), (self._context.sides.named(SideName.NEW), "passed")):
            result = yield Job(variant, 1, cases=[test.case], siblings=self._siblings)
            if [attempt.outcome for attempt in result.attempts.values()] != [expected]:
                return False
        return True
