"""How the probe reports to redproof: JSON lines, appended to a file. Runs in every process that reports.

A file is used because, unlike a pipe, it cannot be held open by a stray process. The fields of each event are defined
where redproof reads them, in `runners/pytest/events.py`.
"""

from __future__ import annotations

from enum import Enum
from json import dumps
from os import O_APPEND, O_WRONLY, close, write
from os import open as open_descriptor
from typing import Final


class EventName:
    """The events of a check's session."""

    COLLECTING: Final = "collecting"
    UNCOLLECTED: Final = "uncollected"
    COLLECTED: Final = "collected"
    ABORTED: Final = "aborted"
    RUN_FAILED: Final = "run_failed"
    WAITING: Final = "waiting"
    STARTED: Final = "started"
    FACTS: Final = "facts"
    FINISHED: Final = "finished"
    FORK_ENDED: Final = "fork_ended"
    OVER_LIMIT: Final = "over_limit"
    THREADS: Final = "threads"
    PORT_CONFLICT: Final = "port_conflict"


class FactKind(str, Enum):
    """What a process was seen to do. A fact is a kind, a path and a line number."""

    LINE = "line"  # a line of a changed function ran
    LOADED = "loaded"  # a watched file was imported or, if it is not Python, opened
    READ = "read"  # a watched Python file was read as text
    TEST_FILE = "test_file"  # a changed sample, script or data file of the tests was opened or run
    STRAY = "stray"  # code of the project ran from outside the snapshot
    BORROWED = "borrowed"  # a build product was taken from another copy of the project
    MISSING = "missing"  # an ignored file that the snapshot lacks was asked for
    SHARED = "shared"  # the side could not have a database of its own; in place of a path, this says why
    GAP = "gap"  # something ran unwatched, so the other facts may be incomplete


class Events:
    """Appends events to a file.

    It binds its functions early and opens the file anew each time, as tests patch `os` and close descriptors.
    """

    def __init__(self, path: str) -> None:
        self.path = path

    def emit(self, event: str, **fields: object) -> None:
        line = dumps({"event": event, **fields}) + "\n"
        descriptor = open_descriptor(self.path, O_WRONLY | O_APPEND)
        try:
            write(descriptor, line.encode())
        finally:
            close(descriptor)
