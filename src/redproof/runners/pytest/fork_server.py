"""redproof's end of the processes that run tests.

Importing pytest takes longer than most tests, so a parent process does it once, and forks for each session.
`probe/__init__.py` shows the processes.
"""

import contextlib
import json
import os
import signal
import socket
import subprocess
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

import msgspec

from redproof.interfaces.runner import Cancelled
from redproof.model.errors import NotInstalled
from redproof.runners.pytest import probe
from redproof.runners.pytest.probe.job import KeeperRequest

BOOT = str(Path(probe.__file__).parent / "boot" / "redproof_boot.py")
SECONDS_TO_START = 120
SECONDS_TO_STOP = 10
SECONDS_BETWEEN_POLLS = 0.1
PYTHON_HINT = "Name the interpreter that runs the project's tests with --python."
# Returns the paths that a job must be able to read, and those that it must be able to write. Only a sandbox calls it.
Access = Callable[[], tuple[Sequence[Path], Sequence[Path]]]


class Interpreter(msgspec.Struct):
    """The project's interpreter, as a parent process describes it."""

    version: tuple[int, int, int]
    executable: str
    prefixes: list[str]
    path: list[str]  # `sys.path`
    has_pytest: bool
    pytest: str  # its version
    ready: bool  # whether the parent could import pytest, so that sessions can be forked from it
    modules: dict[str, str]  # the file of each module that the parent has imported


class ParentProcess:
    """A running `probe/parent.py`. `wrapper` goes before its command, and may need the open `descriptors`."""

    def __init__(
        self,
        python: Path,
        environment: Mapping[str, str],
        log: Path,
        wrapper: Sequence[str] = (),
        descriptors: Sequence[int] = (),
    ) -> None:
        self.python, self.log = python, log
        self.control, far_end = socket.socketpair()
        self._interpreter: Interpreter | None = None
        self._listening = threading.Lock()
        with far_end, log.open("wb") as output:
            try:
                self.process = subprocess.Popen(
                    [*wrapper, python, BOOT, "parent", str(far_end.fileno())],
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=output,
                    cwd=log.parent,
                    env=environment,
                    pass_fds=[far_end.fileno(), *descriptors],
                    start_new_session=True,  # it outlives a signal to redproof's group, and so can clean up
                )
            except OSError as error:
                self.control.close()
                raise NotInstalled("no_python", f"cannot start {python}: {error.strerror}", PYTHON_HINT) from None

    def interpreter(self) -> Interpreter:
        """What the parent says of itself. The first call waits until it has started."""
        with self._listening:
            if self._interpreter is None:
                self.control.settimeout(SECONDS_TO_START)
                try:
                    self._interpreter = msgspec.convert(json.loads(self.control.makefile("rb").readline()), Interpreter)
                except (OSError, ValueError):
                    last_line = "".join(self.log.read_text(errors="replace").strip().splitlines()[-1:]) or "no output"
                    message = f"{self.python} did not start as Python 3.9 or newer ({last_line})"
                    raise NotInstalled("no_python", message, PYTHON_HINT) from None
            return self._interpreter

    def kill(self) -> None:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)  # the group, as a launcher script may stand between

    def close(self) -> None:
        self.kill()
        self.process.wait()
        self.control.close()


class KeptParents:
    """Parents that outlive a check, in a process that makes many. A parent knows no change, so any check may use it."""

    def __init__(self) -> None:
        self.folder: Path | None = None  # for their logs; while it is None, no parent is kept
        self._parents: dict[int, ParentProcess] = {}  # by attempt number
        self._environments: dict[int, Mapping[str, str]] = {}

    @contextlib.contextmanager
    def keeping(self, folder: Path) -> Iterator[None]:
        self.folder = folder
        try:
            yield
        finally:
            self.folder = None
            while self._parents:
                self._parents.popitem()[1].close()

    def parent(self, number: int, python: Path, environment: Mapping[str, str]) -> ParentProcess:
        """The attempt number's last parent, if it is alive and was started in the same way. Otherwise a new one."""
        assert self.folder
        if last := self._parents.get(number):
            if (last.python, self._environments[number]) == (python, environment) and last.process.poll() is None:
                return last
            self._parents.pop(number).close()
        self._parents[number] = ParentProcess(python, environment, self.folder / f"parent-{number}.log")
        self._environments[number] = environment
        return self._parents[number]


KEPT_PARENTS = KeptParents()


class ForkServer:
    """Runs requests in forks of parent processes.

    Forks share their parent's hash seed, so each attempt number has a parent with a seed of its own.
    """

    def __init__(self, python: Path, environment: Mapping[str, str], scratch: Path) -> None:
        self.python, self.environment, self.scratch = python, environment, scratch
        self.cancelled = threading.Event()
        self._parents: dict[int, ParentProcess] = {}
        self._starting = threading.Lock()

    def prepare(self, number: int) -> None:
        """Start the parent for an attempt number, without waiting for it."""
        self._parent(number)

    def _seeded_environment(self, number: int) -> dict[str, str]:
        return {**self.environment, "PYTHONHASHSEED": str(number + 1)}

    def _describe_interpreter(self) -> Interpreter:
        return self._parent(0).interpreter()

    def _parent(self, number: int) -> ParentProcess:
        with self._starting:
            if KEPT_PARENTS.folder:
                return KEPT_PARENTS.parent(number, self.python, self._seeded_environment(number))
            if number not in self._parents:
                log = self.scratch / f"parent-{number}.log"
                self._parents[number] = ParentProcess(self.python, self._seeded_environment(number), log)
            return self._parents[number]

    def interpreter(self) -> Interpreter:
        """The project's interpreter. Raises `RedproofError` if it cannot run the probe."""
        interpreter = self._describe_interpreter()
        if interpreter.version < (3, 9):
            raise NotInstalled("no_python", f"{self.python} is older than Python 3.9", PYTHON_HINT)
        if not interpreter.has_pytest:
            hint = (
                f"Install it there (`{self.python} -m pip install pytest`), or name another interpreter with --python."
            )
            raise NotInstalled("no_pytest", f"pytest is not installed for {self.python}", hint)
        if interpreter.pytest.partition(".")[0] in ("3", "4", "5", "6"):
            message = f"{self.python} has pytest {interpreter.pytest}"
            raise NotInstalled("old_pytest", message, "Upgrade it to pytest 7 or newer.")
        return interpreter

    def run(self, number: int, request: KeeperRequest, is_overdue: Callable[[], bool], access: Access) -> int | None:
        """Run a job to its end, and return its exit status; None if it was stopped. None of its processes remains."""
        return self._run_in(self._parent(number), request, is_overdue)

    def _run_in(self, parent: ParentProcess, request: KeeperRequest, is_overdue: Callable[[], bool]) -> int | None:
        parent.interpreter()  # waits until it is ready
        connection, far_end = socket.socketpair()
        with connection:
            with far_end:
                socket.send_fds(parent.control, [b"."], [far_end.fileno()])
            connection.sendall(json.dumps(request).encode() + b"\n")
            connection.settimeout(SECONDS_BETWEEN_POLLS)
            while not self.cancelled.is_set():
                try:
                    return int(connection.recv(32) or -1)
                except TimeoutError:
                    if is_overdue():
                        break
            _stop_job(connection)
        if self.cancelled.is_set():
            raise Cancelled
        return None

    def close(self) -> None:
        for parent in self._parents.values():  # all first, as each takes a while to die
            parent.kill()
        for parent in self._parents.values():
            parent.close()


def _stop_job(connection: socket.socket) -> None:
    """Hang up, which tells the keeper to end its job, and wait until it has."""
    with contextlib.suppress(OSError):
        connection.settimeout(SECONDS_TO_STOP)
        connection.shutdown(socket.SHUT_WR)
        connection.recv(32)
