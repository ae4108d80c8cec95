"""A coding agent's session: where it works, where it began, and whether it may stop."""

import contextlib
from pathlib import Path

from redproof.git.history import resolve
from redproof.git.tree import working_tree
from redproof.model.errors import RedproofError
from redproof.model.events import SessionStarted
from redproof.storage.cache import digest
from redproof.workflows.runs.lifecycle import start_session
from redproof.workflows.runs.recorder import open_ledger
from redproof.workflows.workspace import working_in

MOST_REFUSALS = 3


def checkout_of(project: Path, current: Path) -> Path:
    """The worktree of the project that the agent is in; the project itself, if it has wandered elsewhere."""
    if current != project:
        with contextlib.suppress(RedproofError), working_in(project) as home, working_in(current) as here:
            if here.repository.common_dir == home.repository.common_dir:
                return current
    return project


def _starts(repo: Path, name: str) -> list[bool]:
    """For each start of the session, whether it was in this worktree."""
    with working_in(repo) as (repository, _, _, cleanup):
        ledger = open_ledger(repository, cleanup)
        return [
            entry.worktree == ledger.worktree
            for entry in ledger.of_kind(SessionStarted)
            if isinstance(entry.event, SessionStarted) and entry.event.name == name
        ]


def began_here(repo: Path, name: str) -> bool:
    """Whether the session of this name started in this worktree."""
    return any(_starts(repo, name))


def begin(repo: Path, name: str) -> None:
    """Record a session's start. One that is resumed keeps its first start, or its earlier edits would go unchecked."""
    if not _starts(repo, name):
        start_session(repo, name)


def may_refuse(repo: Path, name: str, was_refused: bool) -> bool:
    """Whether the agent's stop may be refused. A yes is noted in the cache.

    After a refusal, the next is allowed only if the agent has edited since, and a few times at most. If the notes
    are missing or cannot be kept, the answer is no, so that the agent is never held for ever.
    """
    with working_in(repo) as (repository, cache, _, _):
        key = digest("refusals", str(repository.root), name)
        tree = working_tree(repository, resolve(repository, "HEAD"))[0].oid
        refused_trees = (cache.load(key) or b"").decode(errors="replace").split() if was_refused else []
        if was_refused and (not refused_trees or tree in refused_trees or len(refused_trees) >= MOST_REFUSALS):
            return False
        noted = " ".join([*refused_trees, tree]).encode()
        cache.store(key, noted)
        return not was_refused or cache.load(key) == noted
