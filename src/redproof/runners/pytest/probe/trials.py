"""Keeps a session's tests loaded, and runs some of them in a fork for each variant. Runs in the session.

The fork's functions get the variant's code (swapping.py). The variant is also written into the snapshot meanwhile, for
child processes and for modules that are imported later.
"""

from __future__ import annotations

import contextlib
import gc
import json
import os
import random
import signal
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NoReturn

import pytest

from .events import EventName, Events
from .files import survey
from .limits import Watchdog
from .running import fork
from .swapping import LiveCode, Swaps

if TYPE_CHECKING:
    from .job import TrialRequest, TrialsDescription

    Tests = list[tuple[str, pytest.Item]]

# The bytes that answer a request.
DONE, CANNOT_SWAP, FILES_CHANGED = b".", b"?", b"!"

_WRITES = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND
_TAKE_A_PATH = frozenset(
    {"shutil.rmtree", "sqlite3.connect"}
    | {f"os.{name}" for name in ("chmod", "link", "mkdir", "remove", "rename", "rmdir", "symlink", "truncate")}
)
_START_A_PROCESS = frozenset({"os.fork", "os.posix_spawn", "os.system", "subprocess.Popen"})


class TrialServer:
    def __init__(
        self,
        pipes: TrialsDescription,
        root: str,
        paths: list[str],
        events: Events,
        tests: Tests,
        run_together: Callable[[Tests], None],
    ) -> None:
        self.pipes, self.root, self.events, self.run_together = pipes, root, events, run_together
        self.items = dict(tests)
        self.live_code = LiveCode(root, paths)
        self.originals: dict[str, bytes] = {}
        self.files = survey(root)
        self.watchdog = Watchdog(events.path)

    def serve(self) -> None:
        """Answer requests until redproof hangs up, or a test leaves the snapshot changed."""
        gc.freeze()
        gc.enable()
        asked, answered = os.open(self.pipes["asked"], os.O_RDONLY), os.open(self.pipes["answered"], os.O_WRONLY)
        answer = DONE
        while os.write(answered, answer) and answer != FILES_CHANGED and os.read(asked, 1):
            with open(self.pipes["request"], "rb") as file:
                answer = self._answer(json.load(file))

    def _answer(self, request: TrialRequest) -> bytes:
        contents = {path: text.encode("latin-1") for path, text in request["files"].items()}
        swaps: Swaps = []
        for path, content in contents.items():
            of_file = self.live_code.swaps(path, self._original(path), content)
            if of_file is None:
                return CANNOT_SWAP
            swaps += of_file
        self._write(contents)
        may_have_written = self._run_in_a_fork(request, swaps)
        self._write({path: self.originals[path] for path in contents})
        return FILES_CHANGED if may_have_written and self._have_files_changed() else DONE

    def _original(self, path: str) -> bytes:
        if path not in self.originals:
            try:
                with open(f"{self.root}/{path}", "rb") as file:
                    self.originals[path] = file.read()
            except FileNotFoundError:
                return b""
        return self.originals[path]

    def _write(self, contents: dict[str, bytes]) -> None:
        for path, content in contents.items():
            with open(f"{self.root}/{path}", "r+b") as file:
                file.write(content)
                file.truncate()

    def _have_files_changed(self) -> bool:
        return any(path not in self.originals for path, _ in survey(self.root).items() ^ self.files.items())

    def _run_in_a_fork(self, request: TrialRequest, swaps: Swaps) -> bool:
        """Returns whether the tests may have written to the snapshot."""
        reader, writer = os.pipe()
        seed = random.getstate()
        pid = fork()
        if pid == 0:
            os.setpgid(0, 0)
            random.setstate(seed)  # a fork reseeds, which would undo a conftest.py's `random.seed`
            self._be_the_fork(request["ids"], swaps, writer)
        os.close(writer)
        excess = self.watchdog.wait(pid, reader, request["timeout"], request["cpu_limit"])
        last_word = b"" if excess else os.read(reader, 1)
        os.close(reader)
        if last_word != DONE:
            with contextlib.suppress(OSError):  # what it started may hang on the variant too
                os.killpg(pid, signal.SIGKILL)
        status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        if excess:
            self.events.emit(EventName.OVER_LIMIT, message=excess)
        elif not last_word:
            self.events.emit(EventName.FORK_ENDED, status=status)
        return last_word != DONE

    def _be_the_fork(self, ids: list[str], swaps: Swaps, done: int) -> NoReturn:
        write, leave = os.write, os._exit  # tests patch `os`
        try:
            for function, code in swaps:
                function.__code__ = code
            writes = _WriteWatch(self.root)
            sys.addaudithook(writes.on_event)
            self.run_together([(test_id, self.items[test_id]) for test_id in ids if test_id in self.items])
            write(done, FILES_CHANGED if writes.is_possible else DONE)
        finally:
            leave(0)


class _WriteWatch:
    """Notices that the snapshot may have been written to, so that it need not be surveyed after every fork."""

    def __init__(self, root: str) -> None:
        self.root, self.is_possible = root, False

    def on_event(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open":
            if arguments[2] & _WRITES and self._may_be_inside(arguments[0]):
                self.is_possible = True
        elif event in _START_A_PROCESS or (event in _TAKE_A_PATH and any(map(self._may_be_inside, arguments[:2]))):
            self.is_possible = True

    def _may_be_inside(self, path: object) -> bool:
        if not isinstance(path, (str, bytes, os.PathLike)):
            return False
        name = str(path) if not isinstance(path, bytes) else ""
        return not name.startswith("/") or name.startswith(self.root)
