"""The events that probe.cjs, the observers and the hosts write. Paths in them are absolute."""

from typing import Literal

import msgspec
from msgspec import Struct


class Error(Struct):
    """Something that was thrown. `has_verdict` says that it carries an assertion library's result."""

    phase: str
    name: str
    message: str
    stack: str = ""
    has_verdict: bool = False
    cause: "Error | None" = None


class FoundTest(Struct):
    """A test as the runner collected it. `lines` are those of its file through which it was defined."""

    titles: list[str]
    lines: list[int]
    is_skipped: bool


class FileError(Struct):
    path: str
    error: Error


class _Event(Struct, tag_field="event", kw_only=True):
    run: str = ""  # one loading of one test file


class File(_Event, tag="file"):
    path: str


class Unloaded(_Event, tag="unloaded"):
    error: Error


class Collected(_Event, tag="collected"):
    """The run now waits for the positions of the tests that are to run."""

    tests: list[FoundTest]


class Start(_Event, tag="start"):
    position: int


class End(_Event, tag="end"):
    position: int
    state: Literal["passed", "failed", "skipped"]
    errors: list[Error]
    retries: int
    must_fail: bool


class HookFailed(_Event, tag="hook_failed"):
    """A hook of a whole group of tests failed."""

    positions: list[int]
    error: Error


class TestsFinished(_Event, tag="finished"):
    pass


class Hits(_Event, tag="hits"):
    probes: list[int]
    in_child: bool = False


class Opened(_Event, tag="opened"):
    path: str
    as_text: bool = False  # the project's code read it, and not a module loader


class Stringified(_Event, tag="stringified"):
    """A test looked at the text of an instrumented function."""


class Spawned(_Event, tag="spawned"):
    """A test started a process that may still be running."""


class HitInHost(_Event, tag="hit_in_host"):
    """Changed code ran in the runner's own process, and not in a test."""


class Done(_Event, tag="done"):
    """A host's answer to a command."""

    error: Error | None = None
    files: list[str] = []  # those that the runner takes for test files
    unloaded: list[FileError] = []
    unhandled: list[FileError] = []  # errors outside any test, for which the runner fails the whole run
    is_spoilt: bool = False  # a test left something behind in the host's own process
    may_keep_code: bool = False  # the runner's cache might not notice that a file's text has changed


_Progress = File | Unloaded | Collected | Start | End | HookFailed | TestsFinished | Done
Event = _Progress | Hits | HitInHost | Opened | Stringified | Spawned

_DECODER: msgspec.json.Decoder[Event] = msgspec.json.Decoder(Event)


def parse_event(line: bytes) -> Event | None:
    """None for a line that a dying process left incomplete."""
    try:
        return _DECODER.decode(line)
    except (msgspec.MsgspecError, UnicodeError):
        return None
