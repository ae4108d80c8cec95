"""The events that the probe reports from a session, and reading them as they are written."""

import json
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec

from redproof.model.observation import Case, Failure
from redproof.runners.pytest.outcomes import Report
from redproof.runners.pytest.probe.events import EventName, FactKind


class Fact(NamedTuple):
    """One thing that a process was seen to do. `FactKind` explains each kind."""

    kind: FactKind
    path: str = ""
    line: int = 0


class _Event(msgspec.Struct, tag_field="event", forbid_unknown_fields=True):
    pass


class CollectingFile(_Event, tag=EventName.COLLECTING):
    """pytest is about to load a test file or, with an empty path, has finished one."""

    path: str


class NotCollected(_Event, tag=EventName.UNCOLLECTED):
    """A file or folder gave no tests: it failed to load, skipped itself, or is ignored by the configuration."""

    path: str
    why: Literal["error", "skipped", "ignored"]
    message: str = ""
    failures: tuple[Failure, ...] = ()


class CasesCollected(_Event, tag=EventName.COLLECTED):
    """Collection is over, and these are the wanted cases."""

    cases: list[Case]


class SessionAborted(_Event, tag=EventName.ABORTED):
    """pytest itself gave up, as it does on a broken `conftest.py`."""

    message: str = ""
    failures: tuple[Failure, ...] = ()


class RunFailed(_Event, tag=EventName.RUN_FAILED):
    """pytest ended with the exit code of a failed run."""


class WaitingForTurn(_Event, tag=EventName.WAITING):
    """The next test is waiting for other sessions. That time does not count towards its limit."""


class CaseStarted(_Event, tag=EventName.STARTED):
    """A test begins. `alone` says that no other test has run in its process."""

    id: str
    alone: bool


class FactsSeen(_Event, tag=EventName.FACTS):
    """What the running test, or else the collection, has touched."""

    facts: list[Fact]


class CaseFinished(_Event, tag=EventName.FINISHED):
    """The running test has been through all of its phases."""

    reports: list[Report]
    seconds: float
    output: str


class ForkEnded(_Event, tag=EventName.FORK_ENDED):
    """The fork that ran one test has exited. If that test has not finished, it crashed."""

    status: int


class OverLimit(_Event, tag=EventName.OVER_LIMIT):
    """The running test was stopped for taking too much time or memory."""

    message: str


class ThreadsFound(_Event, tag=EventName.THREADS):
    """The project started threads on import, so the session cannot fork for each test."""


class PortConflict(_Event, tag=EventName.PORT_CONFLICT):
    """A test asked for a port that another session has."""


ProbeEvent = (
    CollectingFile
    | NotCollected
    | CasesCollected
    | SessionAborted
    | RunFailed
    | WaitingForTurn
    | CaseStarted
    | FactsSeen
    | CaseFinished
    | ForkEnded
    | OverLimit
    | ThreadsFound
    | PortConflict
)


class EventReader:
    """Reads a file of events while the probe appends to it."""

    def __init__(self, file: Path) -> None:
        self._file = file
        self._offset = 0

    def new_events(self) -> list[ProbeEvent]:
        """The events that were completed since the last call. An unknown event or field raises `ValidationError`."""
        with self._file.open("rb") as file:
            file.seek(self._offset)
            complete_lines, newline, _ = file.read().rpartition(b"\n")
        self._offset += len(complete_lines) + len(newline)
        if not complete_lines:
            return []
        # A message can hold a lone surrogate, which `json` accepts and msgspec's own decoder does not.
        return msgspec.convert([json.loads(line) for line in complete_lines.splitlines()], list[ProbeEvent])
