"""A coding agent's session: remembering where it began, and deciding whether it may stop."""

from pathlib import Path

from redproof.git.history import resolve
from redproof.git.tree import working_tree
from redproof.model.events import SessionStarted
from redproof.storage.cache import digest
from redproof.workflows.runs.desk import open_ledger
from redproof.workflows.runs.lifecycle import start_session
from redproof.workflows.workspace import working_in

MOST_REFUSALS = 3


def has_begun(repo: Path, name: str) -> bool:
    with working_in(repo) as (repository, _, _, cleanup):
        events = (entry.event for entry in open_ledger(repository, cleanup).of_kind(SessionStarted))
        return any(isinstance(event, SessionStarted) and event.name == name for event in events)


def begin(repo: Path, name: str) -> None:
    """A session that is resumed or compacted keeps its start, or its earlier edits would go unchecked."""
    if not has_begun(repo, name):
        start_session(repo, name)


def may_refuse(repo: Path, name: str, was_refused: bool) -> bool:
    """Again only while the agent goes on editing, and a few times at most. Without its notes, the answer is no."""
    with working_in(repo) as (repository, cache, _, _):
        key = digest("refusals", str(repository.root), name)
        tree = working_tree(repository, resolve(repository, "HEAD"))[0].oid
        refused = (cache.load(key) or b"").decode(errors="replace").split() if was_refused else []
        if was_refused and (not refused or tree in refused or len(refused) >= MOST_REFUSALS):
            return False
        noted = " ".join([*refused, tree]).encode()
        cache.store(key, noted)
        return not was_refused or cache.load(key) == noted
