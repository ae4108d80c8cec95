"""Finding, for each change, the tests that ran it."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from redproof.judge.check.attempts import TestAttempts
from redproof.judge.check.inputs import Observations, Plan, UndoResult
from redproof.judge.check.suite import why_not_all_was_seen
from redproof.model.change import Change, Reach
from redproof.model.observation import Attempt, SideName
from redproof.model.test_ids import TestId

_RAN = ("passed", "failed", "teardown_error")


@dataclass(frozen=True)
class ChangeEvidence:
    """The facts about one change."""

    change: Change
    reach: Reach | None  # None where the source was not searched
    covering_tests: tuple[TestAttempts, ...] = ()  # those that ran it, the likeliest to hold it first
    not_run: int = 0  # tests that can reach it and were not run
    lines: frozenset[int] | None = None  # the lines of its file that ran; None unless tracing saw everything
    blind_spot: str | None = None  # why a test may run it unseen
    suite_was_traced: bool = False  # the whole suite ran, so what the source suggests no longer matters
    undone: UndoResult = UndoResult()  # noqa: RUF009 - it is frozen


def gather_evidence(plan: Plan, observations: Observations) -> list[ChangeEvidence]:
    """The evidence for each change that needs a test."""
    traces = _Traces(observations)
    return [traces.evidence_for(change, plan.reach.get(change.id)) for change in plan.difference.changes]


def uses(attempt: Attempt, change: Change, linked: bool) -> bool:
    """Whether a run used a change.

    What acts on import does so for every test. So there the source must also have `linked` the test to the change.
    """
    if change.id in attempt.footprint.ran or (not change.is_source and change.path in attempt.footprint.loaded):
        return True
    if change.kind == "values" and any(ran.startswith(f"{change.id}.") for ran in attempt.footprint.ran):
        return True  # it ran a method of the class whose attributes or bases changed
    loaded = change.path in attempt.footprint.loaded or change.path in attempt.at_import.loaded
    on_import = change.id in attempt.at_import.ran or (change.kind != "function" and loaded)
    return linked and on_import


class _Traces:
    """The traced attempts on the head, indexed by what they touched."""

    def __init__(self, observations: Observations) -> None:
        self._tests, self._rulings, self._undone = observations.tests, observations.rulings, observations.undone
        self._traced: dict[str, list[Attempt]] = {}
        self._by_change: dict[str, dict[str, None]] = defaultdict(dict)
        self._suite, self._blind_spot = observations.suite, why_not_all_was_seen(observations)
        self._ran_on_import = set(self._suite.ran_on_import)
        self._lines: dict[str, set[int]] = defaultdict(set)
        for test_id, test in self._tests.items():
            for attempt in test.on(SideName.NEW):
                if attempt.number == 0 and attempt.outcome in _RAN:
                    self._add(test_id, attempt)

    def _add(self, test_id: str, attempt: Attempt) -> None:
        self._traced.setdefault(test_id, []).append(attempt)
        self._ran_on_import |= attempt.at_import.ran
        for change_id in attempt.footprint.ran:
            self._by_change[change_id][test_id] = None
        for footprint in (attempt.footprint, attempt.at_import):
            for path, lines in footprint.lines.items():
                self._lines[path] |= lines

    @cached_property
    def _functions_run(self) -> set[TestId]:
        """The test functions that ran, and their files."""
        functions = {self._tests[test_id].case.selector for test_id in self._traced} | self._suite.related_passed
        return functions | {TestId(function.path) for function in functions}

    @cached_property
    def _partly_traced(self) -> dict[str, TestId]:
        return {
            test_id: self._tests[test_id].case.selector
            for test_id, attempts in self._traced.items()
            if not any(attempt.footprint.complete for attempt in attempts)
        }

    def evidence_for(self, change: Change, reach: Reach | None) -> ChangeEvidence:
        rank = {link.test: index for index, link in enumerate(reach.tests)} if reach else {}
        undone = self._undone.get(change.id, UndoResult())
        users = self._users_of(change, rank)
        blind_spot = self._blind_spot_of(change, rank, users)
        # Tests elsewhere that gave no answer do not blur what the tests of this change were seen to run.
        all_ran = self._suite.is_collected and not self._suite.not_run
        knows_lines = not blind_spot or (bool(users) and not self._ran_unseen(rank, users) and all_ran)

        def likeliest_first(test_id: str) -> tuple[bool, bool, bool, int]:
            test, is_witness = self._tests[test_id], self._rulings[test_id].result == "witness"
            nearness = rank.get(test.case.selector, len(rank))
            return test_id != undone.pinned_by, not is_witness, test.edit == "unchanged", nearness

        if undone.pinned_by:
            users = users | {undone.pinned_by: None}
        return ChangeEvidence(
            change,
            reach,
            tuple(self._tests[test_id] for test_id in sorted(users, key=likeliest_first)),
            not_run=len(rank.keys() - self._functions_run),
            lines=frozenset(self._lines[change.path])
            if (self._rulings or self._suite.is_whole) and knows_lines
            else None,
            blind_spot=blind_spot,
            suite_was_traced=self._suite.is_whole and not blind_spot,
            undone=undone,
        )

    def _ran_unseen(self, linked: Mapping[TestId, int], users: Mapping[str, None]) -> bool:
        return any(test in linked or test_id in users for test_id, test in self._partly_traced.items())

    def _blind_spot_of(self, change: Change, linked: Mapping[TestId, int], users: Mapping[str, None]) -> str | None:
        if self._ran_unseen(linked, users):
            return "the tests that can reach it could not be traced"
        if change.id in self._ran_on_import and not users:
            return "it runs while modules load, and no test was seen to depend on that"
        return self._blind_spot

    def _users_of(self, change: Change, linked: Mapping[TestId, int]) -> dict[str, None]:
        if change.kind == "function" and change.id not in self._ran_on_import:
            return self._by_change[change.id]
        return {
            test_id: None
            for test_id in self._traced
            if self._is_user(test_id, change, self._tests[test_id].case.selector in linked)
        }

    def _is_user(self, test_id: str, change: Change, linked: bool) -> bool:
        attempts = self._traced[test_id]
        # A witness that ran no changed function can only have been red for a value or a file.
        is_witness = self._rulings[test_id].result == "witness"
        by_elimination = is_witness and not any(attempt.footprint.ran for attempt in attempts)
        if by_elimination and change.kind == "file":
            return True
        return any(uses(attempt, change, linked or by_elimination) for attempt in attempts)
