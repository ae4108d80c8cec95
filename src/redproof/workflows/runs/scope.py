"""What `--run` and `--session` make a check compare, and which events they bring into it."""

from dataclasses import dataclass, field

from redproof.git.history import resolve
from redproof.git.object_store import holds, read_from
from redproof.git.repository import Repository
from redproof.git.tree import Tree, staged_tree, working_tree
from redproof.ledger.chain import KINDS
from redproof.ledger.store import Ledger
from redproof.model.errors import RedproofError
from redproof.model.events import Entry, Linked, SessionStarted, SpecRead
from redproof.model.trace import Target
from redproof.project.settings import closest
from redproof.workflows.check.revisions import Revisions, find_revisions
from redproof.workflows.runs.lifecycle import object_store
from redproof.workflows.runs.recorder import base_of, named_run


@dataclass
class Scope:
    comparison: Revisions
    run: Entry | None = None
    entries: list[Entry] = field(default_factory=list)


def find_scope(
    repository: Repository, ledger: Ledger, run: str | None, session: str | None, typed: str | None, staged: bool
) -> Scope:
    if session is not None and typed:
        raise RedproofError("usage", "--session sets the base, and so does not go with a RANGE", "Drop one of them.")
    start = None if run is None else named_run(ledger, run)
    began = None if session is None else _named_session(ledger, session)
    if began:
        comparison = _against(repository, _remembered(repository, ledger, began), staged)
    elif start and not typed:
        if not holds(repository, base_of(start)):
            message = f"the base of run {run}, {base_of(start)[:8]}, is no longer in the repository"
            raise RedproofError("unknown_ref", message, f"Name another: `redproof check REF --run {run}`.")
        comparison = _against(repository, Tree.of_commit(repository, base_of(start)), staged)
    else:
        comparison = find_revisions(repository, typed, staged)
    return Scope(comparison, start, _entries(ledger, start, began) if start or began else [])


def _entries(ledger: Ledger, start: Entry | None, began: Entry | None) -> list[Entry]:
    """A run's spec holds in a session that began after it, and so do its links where the run is named."""
    lasting = (KINDS[SpecRead], KINDS[Linked]) if start else (KINDS[SpecRead],)
    runs, entries = {start.run} if start else set(), []
    for row in ledger.rows():
        if start and row.run != start.run:
            continue
        if not began or (row.seq > began.seq and row.worktree == began.worktree):
            runs.add(row.run)
        elif row.kind not in lasting:
            continue
        entries.append(ledger.decoded(row))
    return [entry for entry in entries if entry.run in runs]


def _named_session(ledger: Ledger, name: str) -> Entry:
    entries = sorted(ledger.of_kind(SessionStarted), key=lambda entry: entry.worktree == ledger.worktree)
    sessions = {entry.event.name: entry for entry in entries if isinstance(entry.event, SessionStarted)}
    if name not in sessions:
        start_one = "Start one with `redproof session start NAME`."
        hint = closest(name, tuple(sessions)[-10:], "latest sessions") if sessions else start_one
        raise RedproofError("unknown_session", f"there is no session named {name!r}", hint)
    return sessions[name]


def _remembered(repository: Repository, ledger: Ledger, began: Entry) -> Tree:
    session = began.event
    assert isinstance(session, SessionStarted)
    read_from(repository, object_store(ledger))
    if not holds(repository, session.tree):
        message = f"the files of session {session.name} are missing from {object_store(ledger)}"
        raise RedproofError("session_lost", message, "Start the session again.")
    commit = session.commit if holds(repository, session.commit) else resolve(repository, "HEAD")
    return Tree(repository, session.tree, commit)


def _against(repository: Repository, base: Tree, staged: bool) -> Revisions:
    tip = resolve(repository, "HEAD")
    if staged:
        return Revisions(Target("staged", base.commit, None), base, staged_tree(repository, tip))
    return Revisions(Target("worktree", base.commit, None), base, *working_tree(repository, tip))
