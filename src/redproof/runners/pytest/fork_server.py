"""The processes that run tests: one parent for each attempt number, which forks a keeper for each job."""

import contextlib
import json
import os
import signal
import socket
import subprocess
import threading
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import msgspec

from redproof.interfaces.runner import Cancelled
from redproof.model.errors import RedproofError
from redproof.runners.pytest import probe

BOOT = str(Path(probe.__file__).parent / "boot" / "redproof_boot.py")
SECONDS_TO_START = 120
SECONDS_BETWEEN_LOOKS = 0.1
_PYTHON_HINT = "Name the interpreter that runs the project's tests with --python."
# Gives what a job must be able to read, and to write. It is asked only for a sandbox.
Access = Callable[[], tuple[Sequence[Path], Sequence[Path]]]


class Interpreter(msgspec.Struct):
    """What a parent says of itself. `modules` are those that it has imported, with their files."""

    version: tuple[int, int, int]
    executable: str
    prefixes: list[str]
    path: list[str]
    has_pytest: bool
    pytest: str
    ready: bool
    modules: dict[str, str]


class Parent:
    def __init__(
        self,
        python: Path,
        environment: Mapping[str, str],
        log: Path,
        wrapper: Sequence[str] = (),
        descriptors: Sequence[int] = (),
    ) -> None:
        self.python, self.log = python, log
        self.control, theirs = socket.socketpair()
        self._interpreter: Interpreter | None = None
        self._listening = threading.Lock()
        with theirs, log.open("wb") as output:
            try:
                self.process = subprocess.Popen(
                    [*wrapper, python, BOOT, "parent", str(theirs.fileno())],
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=output,
                    cwd=log.parent,
                    env=environment,
                    pass_fds=[theirs.fileno(), *descriptors],
                    start_new_session=True,  # it outlives a signal to redproof's group, and so can clean up
                )
            except OSError as error:
                self.control.close()
                raise RedproofError("no_python", f"cannot start {python}: {error.strerror}", _PYTHON_HINT) from None

    def interpreter(self) -> Interpreter:
        with self._listening:
            if self._interpreter is None:
                self.control.settimeout(SECONDS_TO_START)
                try:
                    self._interpreter = msgspec.convert(json.loads(self.control.makefile("rb").readline()), Interpreter)
                except (OSError, ValueError):
                    said = "".join(self.log.read_text(errors="replace").strip().splitlines()[-1:]) or "no output"
                    message = f"{self.python} did not start as Python 3.9 or newer ({said})"
                    raise RedproofError("no_python", message, _PYTHON_HINT) from None
            return self._interpreter

    def kill(self) -> None:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)  # the group, as a launcher script may stand between

    def close(self) -> None:
        self.kill()
        self.process.wait()
        self.control.close()


class ForkServer:
    """Forks share their parent's hash seed, so each attempt number has a parent with a seed of its own."""

    def __init__(self, python: Path, environment: Mapping[str, str], scratch: Path) -> None:
        self.python, self.environment, self.scratch = python, environment, scratch
        self.cancelled = threading.Event()
        self._parents: dict[int, Parent] = {}
        self._starting = threading.Lock()

    def prepare(self, number: int) -> None:
        self._start(number)

    def _seeded(self, number: int) -> dict[str, str]:
        return {**self.environment, "PYTHONHASHSEED": str(number + 1)}

    def _described(self) -> Interpreter:
        return self._start(0).interpreter()

    def _start(self, number: int) -> Parent:
        with self._starting:
            if number not in self._parents:
                self._parents[number] = Parent(self.python, self._seeded(number), self.scratch / f"parent-{number}.log")
            return self._parents[number]

    def interpreter(self) -> Interpreter:
        found = self._described()
        if found.version < (3, 9):
            raise RedproofError("no_python", f"{self.python} is older than Python 3.9", _PYTHON_HINT)
        if not found.has_pytest:
            hint = (
                f"Install it there (`{self.python} -m pip install pytest`), or name another interpreter with --python."
            )
            raise RedproofError("no_pytest", f"pytest is not installed for {self.python}", hint)
        if found.pytest.partition(".")[0] in ("3", "4", "5", "6"):
            message = f"{self.python} has pytest {found.pytest}"
            raise RedproofError("old_pytest", message, "Upgrade it to pytest 7 or newer.")
        return found

    def run(
        self, number: int, request: Mapping[str, object], is_overdue: Callable[[], bool], access: Access
    ) -> int | None:
        """Run a job to its end, and return its exit status; None if it was stopped. None of its processes remains."""
        return self._run_in(self._start(number), request, is_overdue)

    def _run_in(self, parent: Parent, request: Mapping[str, object], is_overdue: Callable[[], bool]) -> int | None:
        parent.interpreter()
        line, theirs = socket.socketpair()
        with line:
            with theirs:
                socket.send_fds(parent.control, [b"."], [theirs.fileno()])
            line.sendall(json.dumps(request).encode() + b"\n")
            line.settimeout(SECONDS_BETWEEN_LOOKS)
            while not self.cancelled.is_set():
                try:
                    return int(line.recv(32) or -1)
                except TimeoutError:
                    if is_overdue():
                        break
            with contextlib.suppress(OSError):
                line.settimeout(10)
                line.shutdown(socket.SHUT_WR)
                line.recv(32)
        if self.cancelled.is_set():
            raise Cancelled
        return None

    def close(self) -> None:
        for parent in self._parents.values():  # all first, as each takes a while to die
            parent.kill()
        for parent in self._parents.values():
            parent.close()
