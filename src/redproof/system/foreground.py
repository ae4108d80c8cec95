"""Running a user's command on redproof's own terminal, for no longer than redproof lives."""

import contextlib
import marshal
import os
import select
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from redproof.model.errors import RedproofError
from redproof.system import platform, signals, supervisor

_SECONDS_BETWEEN_POLLS = 0.05
_SECONDS_TO_ANSWER_SIGINT = 5.0
_DONE = object()


def run_in_foreground(
    command: Sequence[str],
    folder: Path,
    environment: Mapping[str, str],
    keep_stdout_free: bool,
    meanwhile: Iterable[object] = (),
    exits_after_ctrl_c: Collection[int] = (),
) -> int:
    """Run the command, and return its exit code as a shell gives it: 128 + N after signal N.

    `keep_stdout_free` sends its output to stderr. `meanwhile` is iterated for as long as the command runs.

    A command that was told to stop has no result: it is ended with all that it started, and `KeyboardInterrupt` is
    raised. Only if it answers Ctrl-C with one of `exits_after_ctrl_c` is that code returned.
    """
    request = supervisor.Request(
        command=list(command),
        folder=str(folder),
        environment=dict(environment),
        group=os.getpgrp(),
        adopt_orphans=platform.is_linux(),
        import_path=list(map(str, sys.path)),
    )
    with signals.only_noted(), _supervisor(keep_stdout_free) as connection:
        signals.raise_if_received()
        connection.sendall(marshal.dumps(dict(request)))
        answer = _wait_for_answer(connection, iter(meanwhile), _SECONDS_TO_ANSWER_SIGINT if exits_after_ctrl_c else 0)
        if isinstance(answer, str):
            hint = "Check its spelling; for a shell line, use `sh -c '…'`. Nothing was recorded."
            raise RedproofError("no_command", f"cannot start {command[0]}: {answer}", hint)
        if answer is not None and answer in exits_after_ctrl_c and set(signals.received()) == {signal.SIGINT}:
            signals.forget()
            connection.sendall(supervisor.TERMINATE)
            return answer
        if answer is None or -answer in signals.STOP_SIGNALS or signals.received():
            connection.sendall(supervisor.TERMINATE)
            raise KeyboardInterrupt
        connection.sendall(supervisor.LEAVE)
    signals.raise_if_received()
    return answer if answer >= 0 else 128 - answer


@contextlib.contextmanager
def _supervisor(keep_stdout_free: bool) -> Iterator[socket.socket]:
    """The connection to a new supervisor. It has a process group of its own, to outlive a signal to redproof's."""
    connection, far_end = socket.socketpair()
    with far_end:
        process = subprocess.Popen(
            [sys.executable, "-I", "-S", "-B", supervisor.__file__, str(far_end.fileno())],
            stdout=sys.stderr if keep_stdout_free else None,
            pass_fds=[far_end.fileno()],
            process_group=0,
        )
    with process, connection:
        yield connection


def _wait_for_answer(connection: socket.socket, steps: Iterator[object], patience: float) -> int | str | None:
    """The command's exit code, or why it could not be started. None if redproof is to stop first.

    `patience` is how many seconds the command has to end by itself after a SIGINT that came from no terminal.
    """
    interrupted_at = None
    while True:
        is_idle = next(steps, _DONE) is _DONE
        if select.select([connection], [], [], _SECONDS_BETWEEN_POLLS if is_idle else 0)[0]:
            message = connection.recv(4096)
            if not message:
                hint = "Nothing was recorded. The command may still be running."
                raise RedproofError("system", "the process that watched the command was killed", hint)
            answer: int | str = marshal.loads(message)
            return answer
        if set(signals.received()) - {signal.SIGINT}:
            return None
        # A terminal sends Ctrl-C to the command as well, which then decides how to end. Another sender may not have.
        if signals.received() and not _has_the_terminal():
            interrupted_at = interrupted_at or time.monotonic()
            if time.monotonic() - interrupted_at >= patience:
                return None


def _has_the_terminal() -> bool:
    try:
        with open(os.ctermid(), "rb", buffering=0) as terminal:
            return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    except OSError:
        return False
