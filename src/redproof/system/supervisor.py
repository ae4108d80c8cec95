"""The script that runs a user's command for redproof, and ends it and all below it if redproof dies or asks for that.

A process cannot clean up after its own SIGKILL, so this one stands between the two. It reads a request from a socket,
sends back the command's exit code, and waits for one of the orders below. If the socket closes first, it kills.
It starts without `site`, to be quick, and so imports nothing of redproof.
"""

import contextlib
import marshal
import os
import signal
import subprocess
import sys
import threading
import time
from typing import TYPE_CHECKING, Any, TypedDict

if TYPE_CHECKING:
    import psutil

LEAVE, TERMINATE = b"l", b"t"  # leave running what the command left, such as a build daemon; or end it
_SECONDS_TO_END = 2.0
_PR_SET_CHILD_SUBREAPER = 36


class Request(TypedDict):
    command: list[str]
    folder: str
    environment: dict[str, str]
    group: int  # redproof's process group, in which the command can use the terminal
    adopt_orphans: bool  # Linux only
    import_path: list[str]


def _start(request: Request) -> "subprocess.Popen[bytes]":
    if request["adopt_orphans"]:
        with contextlib.suppress(ImportError):
            import ctypes

            ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    return subprocess.Popen(
        request["command"], cwd=request["folder"], env=request["environment"], process_group=request["group"]
    )


def _answer(socket: int, answer: int | str) -> None:
    with contextlib.suppress(OSError):
        os.write(socket, marshal.dumps(answer))


def _reap(command: int, socket: int) -> None:
    """Reap the command and any adopted orphans, and report the command's exit code."""
    with contextlib.suppress(ChildProcessError):
        while True:
            ended, status = os.wait()
            if ended == command:
                _answer(socket, os.waitstatus_to_exitcode(status))


def _descendants() -> "list[psutil.Process]":
    """Parents come before their children, so that a shell cannot go on to its next line when its child is ended."""
    import psutil

    return psutil.Process().children(recursive=True)


def _signal_each(processes: "list[psutil.Process]", number: int) -> "list[psutil.Process]":
    """Send the signal to those that are alive and ours to signal, and return them."""
    import psutil

    reached = []
    for process in processes:
        with contextlib.suppress(psutil.Error):
            if process.status() != psutil.STATUS_ZOMBIE:
                process.send_signal(number)
                reached.append(process)
    return reached


def _end_descendants(ask_first: bool) -> None:
    known = _descendants()  # where orphans are not adopted, they can no longer be found once their parent has ended
    if ask_first:
        deadline = time.monotonic() + _SECONDS_TO_END
        _signal_each(known, signal.SIGTERM)
        while _signal_each(known, 0) and time.monotonic() < deadline:
            time.sleep(0.02)
    while _signal_each([*known, *_descendants()], signal.SIGKILL):
        time.sleep(0.01)


def _do_nothing(*_: Any) -> None:
    """Unlike an ignored signal, a handler is not passed on to the command."""


def main(socket: int) -> None:
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, _do_nothing)
    with open(socket, "rb", closefd=False) as incoming:
        try:
            request: Request = marshal.load(incoming)
        except (EOFError, OSError):
            return
        try:
            command = _start(request)
        except OSError as error:
            _answer(socket, error.strerror or str(error))
            return
        threading.Thread(target=_reap, args=(command.pid, socket), daemon=True).start()
        try:
            order = incoming.read(1)
        except OSError:
            order = b""
    if order != LEAVE:
        sys.path += request["import_path"]
        _end_descendants(ask_first=order == TERMINATE)


if __name__ == "__main__":
    main(int(sys.argv[1]))
    os._exit(0)
