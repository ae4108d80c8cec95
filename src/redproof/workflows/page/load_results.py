"""Finding the stored observations that apply to two trees, and putting them before the judge again."""

import os
from collections.abc import Collection
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import cast

import msgspec

from redproof import __version__
from redproof.judge.check.attempts import ChangeFacts
from redproof.judge.check.old_tests import OldTestRun, judge_fate
from redproof.judge.check.witness import Ruling, judge_test
from redproof.languages.python.trees import PythonTrees
from redproof.model.page import Depth, Observed, Pass
from redproof.model.test_ids import TestId
from redproof.storage.observations import ObservationStore, StoredFile
from redproof.workflows.check.change_evidence import gather_supports
from redproof.workflows.check.run import Observations, context_of
from redproof.workflows.check.selection import Selection
from redproof.workflows.check.store_results import StoredCheck, content_of

SOME_TESTS: Depth = "some tests"
_SHALLOWEST_FIRST = (SOME_TESTS, "quick", "full")
GREEN_ON_NEW = ("witness", "passes_on_both")
_EDITED = "The files have changed since the last check, so what it saw no longer applies."


@dataclass
class StoredResults:
    """`passes` are oldest first. A later one's attempts at a test take the place of an earlier one's."""

    observed: Observed
    passes: list[StoredCheck]

    @property
    def whole(self) -> StoredCheck | None:
        """The latest pass that was a check, and not a re-run of chosen tests."""
        return next((kept for kept in reversed(self.passes) if kept.depth != SOME_TESTS), None)

    @property
    def asked_for(self) -> set[TestId]:
        return {test for kept in self.passes for test in (*kept.wanted, *(seen.case.selector for seen in kept.tests))}

    def times(self) -> dict[str, str]:
        """When each test was last run."""
        passes = zip(self.passes, self.observed.passes, strict=True)
        return {seen.case.id: shown.at for kept, shown in passes for seen in kept.tests}


def recall(trees: PythonTrees, python: Path | None) -> StoredResults:
    """With `python`, only what that interpreter saw; without, what the latest check's saw."""
    shelf, base, head = (
        ObservationStore(trees.head.repository.common_dir),
        content_of(trees.base),
        content_of(trees.head),
    )
    of_base = [filed for filed in shelf.newest_first() if filed.base == base]
    found: list[tuple[StoredFile, StoredCheck]] = []
    why = _EDITED
    for filed in (filed for filed in of_base if filed.head == head):
        if (kept := _read(shelf, filed)) is None:
            why = "What the last check saw could not be kept, or is of another version of redproof."
            break
        if python and not _is_same_interpreter(Path(kept.python), python):
            why = f"The last check used another interpreter, {kept.python}, so what it saw does not apply."
            continue
        python = Path(kept.python)
        found.insert(0, (filed, kept))
        if kept.depth == "full":
            break
    if not found:
        return StoredResults(Observed("outdated", _time(of_base[0]), why=why) if of_base else Observed("none"), [])
    passes = [describe(kept, _time(filed)) for filed, kept in found]
    depth = max((own.depth for own in passes), key=_SHALLOWEST_FIRST.index)
    return StoredResults(Observed("current", passes[-1].at, depth, passes=passes), [kept for _, kept in found])


def describe(kept: StoredCheck, at: str) -> Pass:
    options = kept.options | {"refactor": kept.refactor}
    return Pass(at=at, depth=cast(Depth, kept.depth), python=kept.python, options=options, tests=len(kept.tests))


def _read(shelf: ObservationStore, filed: StoredFile) -> StoredCheck | None:
    try:
        kept = msgspec.json.decode(shelf.read(filed), type=StoredCheck)
    except (OSError, msgspec.MsgspecError):
        return None
    return kept if kept.written_by == __version__ else None


def _is_same_interpreter(one: Path, other: Path) -> bool:
    """The folder tells the environment, and the link's target the program."""
    return all(os.path.realpath(a) == os.path.realpath(b) for a, b in ((one, other), (one.parent, other.parent)))


def timestamp(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def _time(filed: StoredFile) -> str:
    return timestamp(filed.nanoseconds / 1e9)


def judge_anew(recollection: StoredResults, selection: Selection, overtaken: Collection[str] = ()) -> Observations:
    """Raises `Pending` if today's rules want an attempt that was not made. A green of `overtaken` tests is dropped."""
    seen = Observations([])
    for kept in recollection.passes:
        context = _context(kept, selection)
        again = {test.case.function for test in kept.tests}
        earlier = seen.tests
        seen.tests = {name: test for name, test in earlier.items() if test.case.function not in again}
        for test in kept.tests:
            if kept.depth == SOME_TESTS and test.case.id in earlier:  # only a check tells which parameters are new
                test.edit = earlier[test.case.id].edit
            seen.tests[test.case.id], seen.rulings[test.case.id] = test, judge_test(test, context)
    for name in overtaken:
        if name in seen.tests and seen.rulings[name].result in GREEN_ON_NEW:
            del seen.tests[name]
    seen.rulings = {name: seen.rulings[name] for name in seen.tests}
    seen.supports = gather_supports(selection, seen.tests, seen.rulings)
    if whole := recollection.whole:
        first = recollection.passes[0]
        deepest = first if first.depth == "full" else whole
        seen.old_runs = _old_runs([deepest, whole], seen, selection)
        seen.related_not_run, seen.notes = deepest.related_not_run, list(whole.notes)
        _restore_undoings(deepest, seen)
    return seen


def _context(kept: StoredCheck, selection: Selection) -> ChangeFacts:
    return context_of(selection, msgspec.structs.replace(selection.trees.settings, **kept.options), kept.hazards)


def _old_runs(passes: list[StoredCheck], seen: Observations, selection: Selection) -> list[OldTestRun]:
    runs = {}
    for kept in passes:
        context = _context(kept, selection)
        for old, own in kept.old_runs:
            heirs = [
                (test, seen.rulings[name]) for name, test in seen.tests.items() if test.case.selector == old.successor
            ]
            runs[own.case.id] = OldTestRun(
                old, own, judge_fate(own, context, selection.trees.base_layout.is_test_side), heirs
            )
    return list(runs.values())


def _restore_undoings(kept: StoredCheck, seen: Observations) -> None:
    for support in seen.supports:
        if undoing := kept.undoings.get(support.change.id):
            support.survived, support.not_rerun, support.obstacle = (
                undoing.survived,
                undoing.not_rerun,
                undoing.obstacle,
            )
            pin = undoing.pinned_by
            if pin and seen.rulings.get(pin, Ruling("not_run")).result in GREEN_ON_NEW:
                support.pinned_by = pin
                support.runners = [seen.tests[pin], *(own for own in support.runners if own.case.id != pin)]
