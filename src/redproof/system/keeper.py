"""A program that runs one command, and then ends every process that the command started.

Usage: python -I -S keeper.py COMMAND...

It also ends them when its standard input closes, which happens even if redproof is killed. Its exit status is the
command's; for a signal it is 128 plus the signal's number. It imports nothing of redproof, so that it starts fast.
"""

import _thread
import os
import sys

_PR_SET_CHILD_SUBREAPER = 36
_SIGKILL, _SIGPIPE, _SIGXFSZ = 9, 13, 25  # the module `signal` would double the time to start
CANNOT_START = 127


def keep(command: list[str]) -> int:
    if sys.platform == "linux":
        import ctypes

        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)  # a daemon that leaves the group ends up here
    no_input = [(os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0)]
    try:
        leader = os.posix_spawnp(
            command[0], command, os.environ, file_actions=no_input, setpgroup=0, setsigdef=(_SIGPIPE, _SIGXFSZ)
        )
    except OSError as error:
        sys.stderr.write(f"cannot start {command[0]}: {error.strerror}\n")
        return CANNOT_START
    _thread.start_new_thread(_kill_on_hangup, (leader,))
    ended, status = os.wait()
    while ended != leader:
        ended, status = os.wait()
    _kill(-leader)
    _end_orphans()
    code = os.waitstatus_to_exitcode(status)
    return code if code >= 0 else 128 - code


def _kill_on_hangup(leader: int) -> None:
    os.read(0, 1)
    _kill(leader)


def _kill(target: int) -> None:
    try:
        os.kill(target, _SIGKILL)
    except OSError:
        return


def _end_orphans() -> None:
    """Kill the remaining children until none is left. Each that dies may leave more behind."""
    try:
        while True:
            if os.waitpid(-1, os.WNOHANG)[0] == 0:
                for name in os.listdir("/proc"):
                    if name.isdigit() and _is_a_child(name):
                        _kill(int(name))
                os.wait()
    except ChildProcessError:
        return


def _is_a_child(pid: str) -> bool:
    try:
        with open(f"/proc/{pid}/stat", "rb") as stat:
            return int(stat.read().rpartition(b")")[2].split()[1]) == os.getpid()
    except (OSError, IndexError):
        return False


if __name__ == "__main__":
    os._exit(keep(sys.argv[1:]))
