"""Turning what a test threw into a `Failure`."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from urllib.parse import unquote

from redproof.model.observation import Failure, Frame, Outcome
from redproof.runners.node.events import Error

LONGEST_MESSAGE = 4000

_COLOURS = re.compile(r"\x1b\[[0-9;]*m")
_FRAME = re.compile(r"^\s+at (?:async )?(?:(?P<function>.*?) \()?(?P<file>(?:file://)?/.*):(?P<line>\d+):\d+\)?$", re.M)
_ASSERTION_TYPES = ("AssertionError", "JestAssertionError", "TestingLibraryElementError")
_ASSERTION_MESSAGE = re.compile(r"expect[.(]|expected (number of assertions|any number of assertion)|Snapshot ")
_TIMED_OUT = re.compile(r'(Test|Hook) timed out in \d+ms|(thrown: ")?Exceeded timeout of \d+')
_EXITED = re.compile(r"process\.exit (unexpectedly )?called with")
_OUTCOME_OF_PHASE: dict[str, Outcome] = {
    "load": "collection_error",
    "start": "collection_error",
    "setup": "setup_error",
    "call": "failed",
    "teardown": "teardown_error",
}


def without_colours(text: str) -> str:
    return _COLOURS.sub("", text)


def is_timeout(message: str) -> bool:
    return bool(_TIMED_OUT.match(message))


def outcome_of(failure: Failure) -> Outcome:
    """A runner's own time-out, and an exit that it turned into an error, are no reds."""
    if is_timeout(failure.message):
        return "timeout"
    return "crashed" if _EXITED.match(failure.message) else _OUTCOME_OF_PHASE[failure.phase]


class FailureReader:
    """Reads the errors of tests that ran in the folder `root`. `originals` are its files before instrumenting."""

    def __init__(self, root: Path, originals: Mapping[str, bytes]) -> None:
        self._root, self._prefix, self._originals = root, f"{root}/", originals

    def read(self, error: Error, phase: str | None = None) -> Failure:
        message = self._text(error.message)
        is_assertion = error.has_verdict or error.name in _ASSERTION_TYPES or bool(_ASSERTION_MESSAGE.match(message))
        return Failure(
            phase=phase or error.phase,
            type=error.name,
            message=message,
            is_assertion=is_assertion,
            frames=tuple(reversed(list(self._frames(without_colours(error.stack))))),
            causes=tuple((cause.name, self._text(cause.message)) for cause in _causes_of(error)),
        )

    def _text(self, message: str) -> str:
        relative = without_colours(message).replace(f"file://{self._prefix}", "").replace(self._prefix, "")
        return relative.strip()[:LONGEST_MESSAGE]

    def _frames(self, stack: str) -> Iterator[Frame]:
        """The frames in the project's own files, the innermost first."""
        for match in _FRAME.finditer(stack):
            file = unquote(match["file"].removeprefix("file://")) if match["file"][0] == "f" else match["file"]
            path, line = file.removeprefix(self._prefix), int(match["line"])
            if path != file and "node_modules/" not in path:
                yield Frame(path, line, match["function"] or "", self._source(path, line))

    def _source(self, path: str, line: int) -> str:
        try:
            content = self._originals.get(path) or (self._root / path).read_bytes()
        except OSError:
            return ""
        return b"".join(content.split(b"\n")[line - 1 : line]).decode("utf-8-sig", "replace").strip()


def _causes_of(error: Error) -> Iterator[Error]:
    while error.cause:
        error = error.cause
        yield error
