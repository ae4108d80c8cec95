"""Finding the stored checks that apply to two trees."""

import os
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import cast

import msgspec

from redproof.model.page import CheckPass, Depth, ObservationState
from redproof.model.test_ids import TestId
from redproof.storage.observations import ObservationStore, StoredFile
from redproof.workflows.check.plan import PlannedProject
from redproof.workflows.check.store_results import FORMAT, SOME_TESTS, RunOptions, StoredCheck, content_of
from redproof.workflows.page.last_options import options_in

_SHALLOWEST_FIRST = (SOME_TESTS, "quick", "full")
_EDITED = "The files have changed since the last check, so what it saw no longer applies."


@dataclass(frozen=True)
class StoredResults:
    """The stored checks of one change, oldest first, and how the page describes them.

    A later check's attempts at a test take the place of an earlier one's.
    """

    observed: ObservationState
    checks: list[StoredCheck]

    @property
    def latest_whole(self) -> StoredCheck | None:
        """The latest that was a whole check, and not a re-run of chosen tests."""
        return next((check for check in reversed(self.checks) if check.depth != SOME_TESTS), None)

    @property
    def asked_for(self) -> set[TestId]:
        """The test functions that any of the checks ran, or tried to."""
        ran = {test.case.selector for check in self.checks for test in check.tests}
        return ran.union(*(check.wanted for check in self.checks))

    def times(self) -> dict[str, str]:
        """When each test was last run."""
        pairs = zip(self.checks, self.observed.passes, strict=True)
        return {test.case.id: shown.at for check, shown in pairs for test in check.tests}


def load_results(planned: PlannedProject, program: Path | None) -> StoredResults:
    """A project's checks, back to the latest full one. Python's ran with `program`, or else the latest check's."""
    trees = planned.trees
    store = ObservationStore(trees.head.repository.common_dir)
    base, head = content_of(trees.base), content_of(trees.head)
    of_this_base = [file for file in store.newest_first() if file.base == base]
    checks: list[StoredCheck] = []
    passes: list[CheckPass] = []
    why_none = None
    of_these_files = [file for file in of_this_base if file.head == head]
    for file in of_these_files:
        if (whole := _read(store, file)) is None:
            why_none = "What the last check saw could not be kept, or is of a newer version of redproof."
            break
        if (check := _part_for(planned, whole)) is None:
            continue
        if program and _used_another_interpreter(check, program):
            why_none = f"The last check used another interpreter, {check.program}, so what it saw does not apply."
            continue
        program = Path(check.program) if check.program else program
        checks.insert(0, check)
        passes.insert(0, describe_pass(check, _time(file), check.depth, len(check.tests)))
        if check.depth == "full":
            break
    if checks:
        depth = max((shown.depth for shown in passes), key=_SHALLOWEST_FIRST.index)
        return StoredResults(ObservationState("current", passes[-1].at, depth, passes=passes), checks)
    if why_none:
        return StoredResults(ObservationState("outdated", _time(of_these_files[0]), why=why_none), [])
    is_a_commit = planned.plan.target.kind == "range"  # that never changes, so another check was of something else
    return StoredResults(_state_without_checks(store, [] if of_these_files or is_a_commit else of_this_base), [])


def _state_without_checks(store: ObservationStore, of_this_base: list[StoredFile]) -> ObservationState:
    for file, options in options_in(store, of_this_base):
        if not options.of_commit:
            return ObservationState("outdated", _time(file), why=_EDITED)
    return ObservationState("none")


def _used_another_interpreter(check: StoredCheck, program: Path) -> bool:
    had_one = check.project.language == "python" and bool(check.program)
    return had_one and not _is_same_program(Path(check.program), program)


def _read(store: ObservationStore, file: StoredFile) -> StoredCheck | None:
    try:
        check = msgspec.json.decode(store.read(file), type=StoredCheck)
    except (OSError, msgspec.MsgspecError):
        return None
    return check if check.format <= FORMAT else None


def _part_for(planned: PlannedProject, whole: StoredCheck) -> StoredCheck | None:
    """What a stored check saw of one project. None if it did not run that."""
    check = next((part for part in (whole, *whole.others) if part.project == planned.plan.project), None)
    if check and check.format == 1:
        for test in (*check.tests, *(tried for _, tried in check.old_runs)):
            test.attempts = [planned.analysis.classify(attempt, test.case) for attempt in test.attempts]
    return check


def describe_pass(check: RunOptions, at: str, depth: str, tests: int) -> CheckPass:
    options = check.options | {"refactor": check.refactor}
    return CheckPass(at=at, depth=cast(Depth, depth), python=check.program, options=options, tests=tests)


def _is_same_program(one: Path, other: Path) -> bool:
    """Whether two links lead to one program in one environment. The folder of the link tells the environment."""
    return all(os.path.realpath(a) == os.path.realpath(b) for a, b in ((one, other), (one.parent, other.parent)))


def timestamp(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def _time(file: StoredFile) -> str:
    return timestamp(file.nanoseconds / 1e9)
