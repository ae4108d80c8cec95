"""Going through the variants of one statement until one survives, or of one definition until one is noticed."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence

from redproof.judge.check.inputs import StatementResult, Survivor, UndoResult
from redproof.model.change import Change
from redproof.model.variant import Statement, Variant
from redproof.workflows.check.variants.trials import Answer, PassingTest, Trial, Trials

OUT_OF_BUDGET = "the budget ended"
MAY_DO_HARM = "it steers a call that deletes, starts or sends something, which only --sandbox tries"


class Search(ABC):
    """A search runs until it is over, or until it has a `candidate`, which the whole suite then has to pass."""

    def __init__(self, change: Change, trials: Iterable[Trial], tests: Sequence[PassingTest]) -> None:
        self.change = change
        self.candidate: Trial | None = None
        self.is_over = False
        self._waiting, self._tests = list(trials), list(tests)
        self._survivor: Variant | None = None
        self._obstacle: str | None = None

    @property
    def tests(self) -> Sequence[PassingTest]:
        return self._tests

    def leave_out_harm(self) -> None:
        if any(trial.variant.may_do_harm for trial in self._waiting):
            self._waiting = [trial for trial in self._waiting if not trial.variant.may_do_harm]
            self._obstacle = MAY_DO_HARM

    @abstractmethod
    def advance(self, trials: Trials) -> None:
        """Go on until the search is over or has a candidate. Out of time, it stays where it was."""

    @abstractmethod
    def refute(self, answer: Answer, test: PassingTest | None = None) -> None:
        """The candidate did not get through the suite, where `test` failed."""

    def confirm(self) -> None:
        """The whole suite passed with the candidate."""
        assert self.candidate
        self._survivor, self.candidate, self.is_over = self.candidate.variant, None, True

    def give_up(self, why: str) -> None:
        self._obstacle, self.candidate, self.is_over = why, None, True


class StatementSearch(Search):
    def __init__(self, change: Change, statement: Statement, trials: Iterable[Trial], tests: Sequence[PassingTest]):
        super().__init__(change, trials, tests)
        self.statement = statement
        self._caught_by: list[str] = []
        self._useless: str | None = None

    def advance(self, trials: Trials) -> None:
        while self._waiting:
            answer = trials.answer(self._waiting[0], self._tests)
            if answer.outcome == "out of time":
                return
            trial = self._waiting.pop(0)
            if answer.outcome == "survived":
                self.candidate = trial
                return
            self.refute(answer)
        self.is_over = True

    def refute(self, answer: Answer, test: PassingTest | None = None) -> None:
        self.candidate = None
        if answer.outcome != "caught":
            self._useless = self._useless or answer.detail
            return
        self._caught_by.append(answer.detail)
        if test and test not in self._tests:
            self._tests.append(test)
        self._tests.sort(key=lambda test: test.case.id != answer.detail)  # it is the likeliest to catch the next

    def result(self, flaky: set[str], describe: Callable[[Variant], Survivor | None]) -> StatementResult:
        caught_by = tuple(test for test in self._caught_by if test not in flaky)
        if self._survivor and (survivor := describe(self._survivor)):
            return StatementResult(caught_by=caught_by, survivor=survivor)
        return StatementResult(caught_by=caught_by, obstacle=self._why_open(len(caught_by)))

    def _why_open(self, caught: int) -> str | None:
        if self._survivor:
            return "a variant passes the tests, and no patch can show it, since the file is not UTF-8"
        if self._obstacle:
            return self._obstacle
        if caught < len(self._caught_by):
            return "the test that caught a variant is flaky"
        return "its variants only break the code around it" if self._useless and not caught else None


class PinSearch(Search):
    """The search for a test that turns red when one definition is undone."""

    _pinned_by: str | None = None
    _last_survivor: Trial | None = None

    def advance(self, trials: Trials) -> None:
        while self._waiting and not self._pinned_by:
            answer = trials.answer(self._waiting[0], self._tests)
            if answer.outcome == "out of time":
                return
            trial = self._waiting.pop(0)
            if answer.outcome == "survived":
                self._last_survivor = trial
            else:
                self._note(answer)
        if self._pinned_by or self._obstacle:
            self.is_over = True
        elif self._last_survivor:
            self.candidate = self._last_survivor
        else:
            self.give_up("it only adds names, so there is nothing to undo")

    def refute(self, answer: Answer, test: PassingTest | None = None) -> None:
        self._note(answer)
        self.candidate, self.is_over = None, True

    def _note(self, answer: Answer) -> None:
        if answer.outcome == "caught":
            self._pinned_by = answer.detail
        else:
            self._obstacle = f"undoing it alone tells nothing ({answer.detail})"

    def result(self, flaky: set[str]) -> UndoResult:
        if self._pinned_by in flaky:
            return UndoResult(obstacle="the test that failed without it is flaky")
        if self._pinned_by:
            return UndoResult(self._pinned_by)
        return UndoResult(survived=self._survivor is not None, obstacle=self._obstacle)
