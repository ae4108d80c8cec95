"""What the hooks remember of an agent's session, from one stop to the next."""

import contextlib
import time
from pathlib import Path

import msgspec

from redproof.model.agent_event import AgentEvent
from redproof.storage.cache import write_atomically

MOST_REFUSALS_IN_A_TURN = 3
_LONGEST_PAUSE = 15 * 60  # seconds, for a task that may never end, such as a development server
_MAY_NEVER_END = ("shell", "monitor")
_ENDED = ("completed", "failed", "killed", "stopped", "cancelled")
_SECONDS_KEPT = 90 * 86400


class AgentNotes(msgspec.Struct):
    """They are a convenience: without them, a state is refused once more."""

    forked_from: str | None = None  # the session that this one most likely continues
    refused: list[str] = []  # the states that were refused
    refusals_in_turn: int = 0
    gaps_handed_over: list[str] = []
    tasks_first_seen: dict[str, float] = {}
    settled: str = ""  # all that the last check depended on, if the agent was let go after it
    settled_message: str = ""  # what the user was told then

    @classmethod
    def load(cls, file: Path) -> "AgentNotes":
        try:
            return msgspec.json.decode(file.read_bytes(), type=cls)
        except (OSError, ValueError, msgspec.DecodeError):
            return cls()

    def save(self, file: Path) -> bool:
        """Whether they could be kept."""
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(file, msgspec.json.encode(self))
        except OSError:
            return False
        return True

    def take_refusal(self, state: str) -> bool:
        """Whether this state may be refused: each once, and only a few in one turn. A yes is noted."""
        if state in self.refused or self.refusals_in_turn >= MOST_REFUSALS_IN_A_TURN:
            return False
        self.refused.append(state)
        self.refusals_in_turn += 1
        return True

    def is_pause(self, event: AgentEvent, now: float) -> bool:
        """Whether the agent only waits for something that will wake it. It notes since when each task has run."""
        tasks = [task for task in event.background_tasks or () if task.status not in _ENDED]
        self.tasks_first_seen = {str(task.id): self.tasks_first_seen.get(str(task.id), now) for task in tasks}
        for task in tasks:
            if task.type not in _MAY_NEVER_END or now - self.tasks_first_seen[str(task.id)] < _LONGEST_PAUSE:
                return True
        return any(not wake_up.recurring for wake_up in event.session_crons or ())


def last_written(file: Path) -> float:
    """When notes were last saved there, or 0."""
    try:
        return file.stat().st_mtime
    except OSError:
        return 0


def remove_old_notes(folder: Path) -> None:
    with contextlib.suppress(OSError):
        for file in folder.iterdir():
            if time.time() - last_written(file) > _SECONDS_KEPT:
                file.unlink()
