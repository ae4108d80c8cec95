"""The parts of a Claude Code hook's event that redproof reads."""

from msgspec import Struct


class BackgroundTask(Struct):
    """Work that goes on after the agent's turn, and wakes the agent when it ends."""

    id: str | int = ""
    type: str = ""  # such as shell, monitor or subagent
    status: str = "running"


class WakeUp(Struct):
    """A scheduled prompt."""

    recurring: bool = True


class AgentEvent(Struct):
    """`source` is SessionStart's: startup, resume, clear, compact or fork. The fields after it are Stop's."""

    session_id: str | None = None
    cwd: str | None = None
    transcript_path: str | None = None
    source: str | None = None
    stop_hook_active: bool | None = None  # whether any Stop hook has refused a stop in this turn
    background_tasks: list[BackgroundTask] | None = None
    session_crons: list[WakeUp] | None = None
