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
    """The two trees of a check, the event that started its run, and the events that it takes into account."""

    revisions: Revisions
    run: Entry | None = None
    entries: list[Entry] = field(default_factory=list)


def find_scope(
    repository: Repository, ledger: Ledger, run: str | None, session: str | None, typed_range: str | None, staged: bool
) -> Scope:
    if session is not None and typed_range:
        raise RedproofError("usage", "--session sets the base, and so does not go with a RANGE", "Drop one of them.")
    start = None if run is None else named_run(ledger, run)
    session_start = None if session is None else _named_session(ledger, session)
    if session_start:
        revisions = _against(repository, _tree_at_start(repository, ledger, session_start), staged)
    elif start and not typed_range:
        if not holds(repository, base_of(start)):
            message = f"the base of run {run}, {base_of(start)[:8]}, is no longer in the repository"
            raise RedproofError("unknown_ref", message, f"Name another: `redproof check REF --run {run}`.")
        revisions = _against(repository, Tree.of_commit(repository, base_of(start)), staged)
    else:
        revisions = find_revisions(repository, typed_range, staged)
    return Scope(revisions, start, _entries(ledger, start, session_start) if start or session_start else [])


def _entries(ledger: Ledger, start: Entry | None, session_start: Entry | None) -> list[Entry]:
    """The events of a run, of a session, or of a run within a session.

    A run's spec also holds in a session that started after it. So do its links, if the run is named.
    """
    lasting = (KINDS[SpecRead], KINDS[Linked]) if start else (KINDS[SpecRead],)
    runs, entries = {start.run} if start else set(), []
    for row in ledger.rows():
        if start and row.run != start.run:
            continue
        if not session_start or (row.seq > session_start.seq and row.worktree == session_start.worktree):
            runs.add(row.run)
        elif row.kind not in lasting:
            continue
        entries.append(ledger.decoded(row))
    return [entry for entry in entries if entry.run in runs]


def _named_session(ledger: Ledger, name: str) -> Entry:
    """The latest start of a session of that name, in this worktree if there is one."""
    entries = sorted(ledger.of_kind(SessionStarted), key=lambda entry: entry.worktree == ledger.worktree)
    sessions = {entry.event.name: entry for entry in entries if isinstance(entry.event, SessionStarted)}
    if name not in sessions:
        start_one = "Start one with `redproof session start NAME`."
        hint = closest(name, tuple(sessions)[-10:], "latest sessions") if sessions else start_one
        raise RedproofError("unknown_session", f"there is no session named {name!r}", hint)
    return sessions[name]


def _tree_at_start(repository: Repository, ledger: Ledger, session_start: Entry) -> Tree:
    session = session_start.event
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
