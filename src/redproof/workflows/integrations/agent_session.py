"""A coding agent's session: where it works, and from which start its change is measured."""

import contextlib
import os
import re
from collections.abc import Iterator
from pathlib import Path

from redproof.git.history import resolve
from redproof.git.repository import Repository
from redproof.git.tree import Tree, working_tree
from redproof.ledger.store import Ledger
from redproof.model.agent_event import AgentEvent
from redproof.model.events import SessionStarted
from redproof.storage.cache import digest
from redproof.workflows.integrations.agent_notes import AgentNotes, last_written, remove_old_notes
from redproof.workflows.integrations.checkouts import is_in_same_repository
from redproof.workflows.runs.lifecycle import start_session
from redproof.workflows.runs.recorder import open_ledger
from redproof.workflows.workspace import working_in

_PREFIX = "claude-"
# A fork's transcript begins as a copy of its parent's, which holds that one's id and what the start hook said.
_SESSION_IN_TRANSCRIPT = re.compile(rf'(?:--session {_PREFIX}|"sessionId": ?")([\w-]+)', re.ASCII)
_TRANSCRIPT_BYTES_READ = 1 << 20


class AgentSession:
    """The session of a hook's event, in the worktree that the agent is in."""

    def __init__(self, event: AgentEvent, folder: Path, repository: Repository, ledger: Ledger) -> None:
        self.event, self.folder, self._repository, self._ledger = event, folder, repository, ledger
        self.name = _PREFIX + re.sub(r"[^\w-]", "_", event.session_id or "session", flags=re.ASCII)[:100]
        self.notes = AgentNotes.load(self._notes_file(self.name))

    def save_notes(self) -> bool:
        """Whether they could be kept."""
        return self.notes.save(self._notes_file(self.name))

    def begin(self) -> None:
        """Record the start of a new conversation. One that goes on keeps its first, or earlier edits would be lost."""
        is_known = self.name in self._starts(anywhere=True)
        if not is_known and self.event.source in ("fork", "resume"):  # Claude Code used to call a fork a resume
            self.notes.forked_from = self.notes.forked_from or self._likeliest_parent()
        elif not is_known and self.event.source != "compact":
            start_session(self.folder, self.name)
        self.save_notes()
        remove_old_notes(self._notes_file(self.name).parent)

    def start(self) -> SessionStarted | None:
        """The start in this worktree, of this session or of the one that it was forked from. None if there is none."""
        starts = self._starts()
        if self.name in starts:
            return starts[self.name]
        everywhere = self._starts(anywhere=True)
        names = (self.name, *self._names_in_transcript(), self.notes.forked_from or "")
        return starts.get(next((name for name in names if name in everywhere), ""))

    def tree(self) -> Tree:
        """The working tree as it is now."""
        return working_tree(self._repository, resolve(self._repository, "HEAD"))[0]

    def last_record(self) -> str:
        return self._ledger.last_hash()

    def _starts(self, anywhere: bool = False) -> dict[str, SessionStarted]:
        """The hooks' sessions that started in this worktree, or in any, oldest first."""
        starts = {}
        for entry in self._ledger.of_kind(SessionStarted):
            is_wanted = anywhere or entry.worktree == self._ledger.worktree
            if is_wanted and isinstance(entry.event, SessionStarted) and entry.event.name.startswith(_PREFIX):
                starts[entry.event.name] = entry.event
        return starts

    def _likeliest_parent(self) -> str | None:
        """A fork's event does not name its parent. This is the session that was last active here.

        Of several that started on its commit, it is the earliest, so that a wrong guess checks too much.
        """
        starts = list(self._starts().values())
        if not starts:
            return None
        last_active = max(reversed(starts), key=lambda start: last_written(self._notes_file(start.name)))
        return next(start.name for start in starts if start.commit == last_active.commit)

    def _names_in_transcript(self) -> list[str]:
        path = os.path.expanduser(self.event.transcript_path or "")
        if not os.path.isfile(path):
            return []
        with contextlib.suppress(OSError), open(path, encoding="utf-8", errors="replace") as transcript:
            return [_PREFIX + name for name in _SESSION_IN_TRANSCRIPT.findall(transcript.read(_TRANSCRIPT_BYTES_READ))]
        return []

    def _notes_file(self, name: str) -> Path:
        return self._ledger.path.with_name("agents") / f"{digest(self._ledger.worktree, name)}.json"


@contextlib.contextmanager
def agent_session(event: AgentEvent) -> Iterator[AgentSession]:
    """The event's session. Only its `cwd` follows the agent into a worktree, but also out of the project."""
    current = Path(event.cwd or ".")
    project = Path(os.environ.get("CLAUDE_PROJECT_DIR") or current)
    folder = current if current == project or is_in_same_repository(project, current) else project
    with working_in(folder) as (repository, _, _, cleanup):
        yield AgentSession(event, folder, repository, open_ledger(repository, cleanup))
