"""Ending processes, and what this process may use: its cores and its user's home."""

import contextlib
import os
import pwd
import signal
import threading
from collections.abc import Callable

_SECONDS_FOR_ORPHANS = 2.0


def usable_cores() -> int:
    """How many cores this process may run on, which can be fewer than the machine has."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def home_folders() -> list[str]:
    """The user's home folder by `$HOME`, and by the user database if the user is in it. The two can differ."""
    homes = [os.path.expanduser("~")]
    with contextlib.suppress(KeyError):
        homes.append(pwd.getpwuid(os.getuid()).pw_dir)
    return homes


def terminate_group(leader: int) -> None:
    """Ask every process in the group of `leader` to end."""
    with contextlib.suppress(ProcessLookupError):
        os.killpg(leader, signal.SIGTERM)


def kill_tree(leader: int, seconds_for_orphans: float = _SECONDS_FOR_ORPHANS) -> None:
    """Kill the process group of `leader`, and then its descendants in other groups. The caller reaps `leader`.

    Those descendants first get a moment to end by themselves: redproof's own workers clean up when they are orphaned.
    """
    import psutil

    try:
        descendants = psutil.Process(leader).children(recursive=True)
    except psutil.Error:
        descendants = []
    with contextlib.suppress(ProcessLookupError):
        os.killpg(leader, signal.SIGKILL)
    _, survivors = psutil.wait_procs(descendants, seconds_for_orphans)
    for survivor in survivors:
        with contextlib.suppress(psutil.Error):
            survivor.kill()


def when_pipe_closes(descriptor: int, action: Callable[[], None]) -> None:
    """Call `action`, in another thread, once the pipe's other end is closed.

    A parent holds that end open and writes nothing, so its child notices even if the parent is killed.
    """

    def wait_and_act() -> None:
        os.read(descriptor, 1)
        action()

    threading.Thread(target=wait_and_act, daemon=True).start()
