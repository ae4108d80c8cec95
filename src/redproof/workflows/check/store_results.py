"""Storing what a check saw. Only the page reads it back; a check always runs its tests."""

from collections.abc import Sequence
from pathlib import Path

import msgspec

from redproof import __version__
from redproof.git.tree import Tree
from redproof.judge.check.attempts import TestAttempts
from redproof.model.change import OldTest
from redproof.model.test_ids import TestId
from redproof.model.wire import as_bytes
from redproof.storage.cache import digest
from redproof.storage.observations import ObservationStore
from redproof.workflows.check.run import Observations
from redproof.workflows.check.selection import Selection

_RUNNING_OPTIONS = ("repeat", "timeout", "plugins", "fork", "build", "related", "sandbox")


class UndoResult(msgspec.Struct, array_like=True):
    """What was seen with one change undone."""

    pinned_by: str | None
    survived: bool
    not_rerun: int
    obstacle: str | None


class RunOptions(msgspec.Struct, kw_only=True):
    """How a check ran. It is kept even where the attempts are too large, so that a re-run stays in the sandbox."""

    python: str
    refactor: str | None  # where the claim came from, if it ran under one
    options: dict[str, str | int | float | bool | None]


class StoredCheck(RunOptions, kw_only=True):
    """Attempts, not rulings. `wanted` are the tests that were asked for besides the change's own."""

    written_by: str = __version__
    depth: str
    wanted: list[TestId]
    tests: list[TestAttempts]
    old_runs: list[tuple[OldTest, TestAttempts]]
    undoings: dict[str, UndoResult]
    hazards: tuple[tuple[str, str], ...]
    related_not_run: int
    notes: list[str]


def content_of(tree: Tree) -> str:
    """The same for a working tree as for the commit that is made of it."""
    return digest(tree.repository.blob(f"{tree.oid}^{{tree}}"))


def keep(
    selection: Selection, seen: Observations, python: Path, depth: str, refactor: str | None, wanted: Sequence[TestId]
) -> bool:
    """Whether it could be stored. A check's answer stands either way."""
    trees = selection.trees
    options = {name: getattr(trees.settings, name) for name in _RUNNING_OPTIONS}
    manner = RunOptions(python=str(python), refactor=refactor, options=options)
    kept = StoredCheck(
        **msgspec.structs.asdict(manner),
        depth=depth,
        wanted=list(wanted),
        tests=list(seen.tests.values()),
        old_runs=[(run.test, run.seen) for run in seen.old_runs],
        undoings={
            own.change.id: UndoResult(own.pinned_by, own.survived, own.not_rerun, own.obstacle) for own in seen.supports
        },
        hazards=seen.hazards,
        related_not_run=seen.related_not_run,
        notes=seen.notes,
    )
    shelf = ObservationStore(trees.head.repository.common_dir)
    try:
        shelf.put(content_of(trees.base), content_of(trees.head), as_bytes(kept), if_too_large=as_bytes(manner))
    except OSError:
        return False
    return True
