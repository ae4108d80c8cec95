"""Running tests until the judge has what it needs of each."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from msgspec.structs import replace

from redproof.execute.sides import Sides
from redproof.interfaces.runner import ALWAYS_ALONE, Job, JobResult, ids_by_function
from redproof.judge.check.attempts import NEW, NEW_IN_FILE, NeededRun, Pending, TestAttempts
from redproof.languages.python.failures.annotate import Reds
from redproof.model.observation import Attempt, Case
from redproof.model.test_ids import TestId

# Running alone repeats a test's fixtures. Beyond this many changed tests, they first run together.
ALONE_UP_TO = 100
Answer = TypeVar("Answer")


class Trial:
    """The tests of one version of the suite, by id."""

    def __init__(self, sides: Sides) -> None:
        self.sides, self.lab = sides, sides.lab
        self.reds = Reds(self.lab.trees, sides.difference)
        self.tests: dict[str, TestAttempts] = {}

    @property
    def siblings(self) -> dict[str, list[str]]:
        return ids_by_function(seen.case for seen in self.tests.values())

    def record(self, tests: Iterable[TestAttempts], need: NeededRun, observed: JobResult) -> None:
        """Every test gets an attempt, if only one that says why it did not run."""
        at_position = {(case.function, case.index, case.count): case.id for case in observed.cases.values()}
        for seen in tests:
            case = seen.case
            # An id that holds the time or a random value is another on every run.
            twin = at_position.get((case.function, case.index, case.count), "")
            own = case.id if case.id in observed.cases or twin in self.tests else twin
            attempt = observed.attempts.get(own)
            if attempt and (own != case.id or observed.cases[own].by_position):
                attempt = replace(attempt, by_position=True)
            attempt = attempt or observed.why_uncollected(case.path) or _absent(case, observed, need)
            seen.attempts.append(
                self.reds.annotated(replace(attempt, side=need.side, alone=attempt.alone or need.alone), case)
            )

    def settle(self, label: str, rule: Callable[[TestAttempts], Answer]) -> dict[str, Answer]:
        answers: dict[str, Answer] = {}
        while True:
            waiting: dict[tuple[NeededRun, bool], list[TestAttempts]] = defaultdict(list)
            for test_id, seen in self.tests.items():
                try:
                    if test_id not in answers:
                        answers[test_id] = rule(seen)
                except Pending as pending:
                    for need in pending.needs:
                        waiting[need, need.alone or seen.edit != "unchanged"].append(seen)
            if not waiting:
                return {test_id: answers[test_id] for test_id in self.tests}
            siblings = self.siblings
            groups = sorted(waiting.items(), key=lambda group: group[0][0].number)
            jobs = [self._job(need, apart, tests, siblings) for (need, apart), tests in groups]
            for ((need, _), tests), observed in zip(groups, self.lab.run(label, jobs), strict=True):
                self.record(tests, need, observed)

    def _job(self, need: NeededRun, apart: bool, tests: Sequence[TestAttempts], siblings: dict[str, list[str]]) -> Job:
        if need.side == NEW_IN_FILE:
            files = sorted({TestId(seen.case.path) for seen in tests})
            return Job(self.sides.named(NEW), selectors=files, alone_up_to=0, in_suite=True)
        return Job(
            self.sides.named(need.side),
            need.number,
            cases=[seen.case for seen in tests],
            siblings=siblings,
            alone_up_to=ALWAYS_ALONE if need.alone else ALONE_UP_TO * apart,
            # A red that came from another worker's port, or another file's import, cannot survive this attempt.
            exclusive=need.number == self.lab.settings.repeat - 1,
        )


def _absent(case: Case, observed: JobResult, need: NeededRun) -> Attempt:
    if case.id in observed.cases:
        return Attempt(
            side=need.side, number=need.number, alone=True, outcome="skipped", note="the project deselects it"
        )
    return Attempt(
        side=need.side, number=need.number, alone=True, outcome="not_found", note="pytest did not collect it"
    )


def cases_of(selectors: Iterable[TestId], spell_out: Callable[[str], Iterable[TestId]], *runs: JobResult) -> list[Case]:
    """The tests that the first run collected. For a file that it could not collect, the others' or the source's."""
    first, *others = runs
    cases = list(first.cases.values())
    for selector in selectors:
        if first.why_uncollected(selector.path):
            known = [case for run in others for case in run.cases.values() if selector.covers(case.selector)]
            tests = [selector] if selector.name else list(spell_out(selector.path)) or [selector]
            cases += known or [Case(test.id, test.path, test.name, test.id) for test in tests]
    return cases
