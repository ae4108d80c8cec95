"""Trying one variant on the tests that could notice it.

A red counts only if it comes again with the test alone, and the test passes on the head when it is run in the same way.
"""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from redproof.execute.variant_runner import Limits, VariantRunner
from redproof.interfaces.runner import JobResult
from redproof.judge.check.reactions import Reaction
from redproof.model.observation import Attempt, Case
from redproof.model.variant import Variant
from redproof.workflows.check.budget import has_passed
from redproof.workflows.check.test_runs import RunContext

FIRST_WAVE = 5  # the likeliest tests get a run of their own, since one of them usually notices
MOST_USELESS_REDS = 3
# A test has hung once it takes this many times as long as on the head, and these seconds more.
SLOWDOWN, SPARE_SECONDS, SPARE_CPU_SECONDS = 10, 2.0, 0.3


class PassingTest(NamedTuple):
    """A test that passes on the head. `place` is its position in the suite."""

    case: Case
    on_head: Attempt
    place: int
    greens_alone: int = 0


class Trial(NamedTuple):
    """A variant, and the rule that reads a test's attempt on it, given the attempt on the head."""

    variant: Variant
    reaction: Callable[[Attempt, Attempt], Reaction]
    runs_on_load: bool  # some of what it alters runs while the tests are loaded


class Answer(NamedTuple):
    """`detail` is the test that caught the variant, or why there is no answer."""

    outcome: Literal["caught", "survived", "no answer", "out of time"]
    detail: str = ""


SURVIVED, OUT_OF_TIME = Answer("survived"), Answer("out of time")


@dataclass
class TestRecord:
    """What the trials have learnt of the tests. All workers share it."""

    __test__ = False  # test runners take a class called `Test…` for one of theirs

    steady: set[str] = field(default_factory=set)  # they pass alone on the head, again and again
    need_others: set[str] = field(default_factory=set)  # they do not pass alone, so only the suite can run them
    flaky: set[str] = field(default_factory=set)
    set_up_seconds: float = 0.0  # the most that a test took longer alone than in the suite, for its shared fixtures
    lock: threading.Lock = field(default_factory=threading.Lock)  # held while the analysis is used


class _OutOfTime(Exception):
    pass


class Trials:
    """Tries variants on one worker."""

    def __init__(self, context: RunContext, runner: VariantRunner, record: TestRecord) -> None:
        self._context, self._runner, self._record = context, runner, record
        self.deadline: float | None = None

    def close(self) -> None:
        self._runner.close()

    def answer(self, trial: Trial, tests: Sequence[PassingTest]) -> Answer:
        """Run the tests, which come the likeliest first, until one notices the variant."""
        try:
            return self._answer(trial, tests)
        except _OutOfTime:
            return OUT_OF_TIME

    def reaction(self, trial: Trial, test: PassingTest, attempt: Attempt) -> Reaction:
        if attempt.failures:
            with self._record.lock:
                attempt = self._context.analysis.classify(attempt, test.case)
        return trial.reaction(attempt, test.on_head)

    def limits(self, tests: Sequence[PassingTest]) -> Limits:
        normal = max(test.on_head.seconds for test in tests) + self._record.set_up_seconds
        timeout = min(SLOWDOWN * normal + SPARE_SECONDS, self._context.executor.settings.timeout)
        return Limits(timeout, SLOWDOWN * normal + SPARE_CPU_SECONDS, self.deadline)

    def _answer(self, trial: Trial, tests: Sequence[PassingTest]) -> Answer:
        unusable = self._record.need_others | self._record.flaky
        waiting = [test for test in tests if test.case.id not in unusable]
        wave, useless_reds = waiting[:FIRST_WAVE], list[str]()
        while wave and len(useless_reds) < MOST_USELESS_REDS:
            result = self._run(trial, wave)
            if not any(test.case.id in result.attempts for test in wave):
                return Answer("no answer", useless_reds[0] if useless_reds else _why_none_ran(result))
            for test in wave:
                attempt = result.attempts.get(test.case.id)
                reaction = self.reaction(trial, test, attempt) if attempt else "does not notice"
                if attempt and reaction == "notices" and self._is_sure(trial, test, attempt, was_alone=test is wave[0]):
                    return Answer("caught", test.case.id)
                if attempt and reaction == "tells nothing":
                    useless_reds.append(attempt.explanation or attempt.outcome)
            wave = waiting = sorted(
                (test for test in waiting if test.case.id not in result.attempts), key=lambda test: test.place
            )
        return Answer("no answer", useless_reds[0]) if useless_reds else SURVIVED

    def _is_sure(self, trial: Trial, test: PassingTest, red: Attempt, was_alone: bool) -> bool:
        """Whether it was the variant that turned the test red."""
        is_new = test.case.id not in self._record.steady
        if is_new and not self._is_steady(test):
            return False
        for _ in range(2 if is_new else 1):
            again = self._run(trial, [test]).attempts.get(test.case.id)
            if again is None or self.reaction(trial, test, again) != "notices":
                if again and again.outcome == "passed" and was_alone and red.outcome != "timeout":
                    self._record.flaky.add(test.case.id)
                return False
            red, was_alone = again, True
        return True

    def _is_steady(self, test: PassingTest) -> bool:
        """Run the test alone on the head, until it has passed as often as a witness must."""
        settings, record = self._context.executor.settings, self._record
        for number in range(max(1, settings.repeat - test.greens_alone)):
            result = self._runner.run(None, [test.case], Limits(settings.timeout, None, self.deadline), False)
            attempt = result.attempts.get(test.case.id)
            if attempt is None and result.cut_short:
                raise _OutOfTime
            if attempt is None or attempt.outcome != "passed":
                (record.flaky if number or test.greens_alone else record.need_others).add(test.case.id)
                return False
            record.set_up_seconds = max(record.set_up_seconds, attempt.seconds - test.on_head.seconds)
        record.steady.add(test.case.id)
        return True

    def _run(self, trial: Trial, tests: Sequence[PassingTest]) -> JobResult:
        if has_passed(self.deadline):
            raise _OutOfTime
        result = self._runner.run(trial.variant, [test.case for test in tests], self.limits(tests), trial.runs_on_load)
        if result.cut_short and not result.attempts:
            raise _OutOfTime
        return result


def _why_none_ran(result: JobResult) -> str:
    attempt = next(iter(result.uncollected.values()), result.aborted)
    return (attempt.explanation or attempt.outcome) if attempt else "its tests are no longer collected"
