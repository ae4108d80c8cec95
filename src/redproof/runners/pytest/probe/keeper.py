"""The keeper: a fork of the parent that runs one session or build, and then ends every process that it started.

It does so when the job finishes, when redproof asks, or when redproof dies.
"""

from __future__ import annotations

import contextlib
import ctypes
import json
import os
import signal
import socket
import sys
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .job import KeeperRequest

PR_SET_CHILD_SUBREAPER = 36
_prctl = ctypes.CDLL(None).prctl if sys.platform == "linux" else None


def keep(connection: socket.socket, run_session: Callable[[str], object]) -> None:
    """Read a request from `connection`, run it, and send back its exit status. If redproof hangs up, stop it."""
    request: KeeperRequest = json.loads(connection.makefile("rb").readline())
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    if _prctl:
        _prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)  # so that a daemon which left the group still ends up here
    pid = os.fork()
    if pid == 0:
        connection.close()
        _run_request(request, run_session)

    def stop_on_hangup() -> None:
        with contextlib.suppress(OSError):
            connection.recv(1)
        with contextlib.suppress(OSError):
            os.kill(pid, signal.SIGKILL)

    threading.Thread(target=stop_on_hangup, daemon=True).start()
    ended, status = os.wait()
    while ended != pid:
        ended, status = os.wait()
    with contextlib.suppress(OSError):
        os.killpg(pid, signal.SIGKILL)
    _end_orphans()
    with contextlib.suppress(OSError):
        connection.sendall(str(os.waitstatus_to_exitcode(status)).encode())


def _run_request(request: KeeperRequest, run_session: Callable[[str], object]) -> None:
    """Turn this fork into the requested command or session. It never returns."""
    try:
        os.setsid()
        log = os.open(request["log"], os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
        os.dup2(log, 1)
        os.dup2(log, 2)
        os.close(log)
        os.chdir(request["folder"])
        os.environ.update(request["environment"], PWD=request["folder"])
        if request["command"]:
            signal.signal(signal.SIGPIPE, signal.SIG_DFL)
            os.execvp(request["command"][0], request["command"])
        run_session(request["job_file"])
    except BaseException as error:
        os.write(2, f"{type(error).__name__}: {error}\n".encode(errors="replace"))
    finally:
        os._exit(127)


def _end_orphans() -> None:
    """Kill the remaining children until none is left. Each that dies may leave more behind."""
    with contextlib.suppress(ChildProcessError):
        while True:
            if os.waitpid(-1, os.WNOHANG)[0] == 0:
                for child in _children():
                    with contextlib.suppress(ProcessLookupError):
                        os.kill(child, signal.SIGKILL)
                os.wait()


def _children() -> list[int]:
    children = []
    for name in filter(str.isdigit, os.listdir("/proc")):
        with contextlib.suppress(OSError, IndexError), open(f"/proc/{name}/stat", "rb") as stat:
            if int(stat.read().rpartition(b")")[2].split()[1]) == os.getpid():
                children.append(int(name))
    return children
