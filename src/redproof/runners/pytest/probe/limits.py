"""Stops a variant that hangs or eats memory. Runs in the session."""

from __future__ import annotations

import contextlib
import os
import resource
import select
import signal
import time
from typing import NamedTuple

PAGE, TICKS_A_SECOND = os.sysconf("SC_PAGE_SIZE"), os.sysconf("SC_CLK_TCK")
LEAST_CAP = 2 << 30
SPARE_MEMORY = 300 << 20
SECONDS_BETWEEN_LOOKS = 0.03


def cap_memory() -> None:
    """A last resort, which also holds while modules load: no process gets more than a quarter of the memory."""
    with contextlib.suppress(ValueError, OSError):  # a lower limit is in force
        cap = max(LEAST_CAP, os.sysconf("SC_PHYS_PAGES") * PAGE // 4)
        soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
        if soft == resource.RLIM_INFINITY or soft > cap:
            resource.setrlimit(resource.RLIMIT_DATA, (cap, hard))


class ResourceUse(NamedTuple):
    seconds: float
    cpu_seconds: float = 0.0
    memory: int = 0


def usage_of(pid: int) -> ResourceUse:
    """Without /proc, only the time is known."""
    try:
        with open(f"/proc/{pid}/stat", "rb") as stat:
            fields = stat.read().rpartition(b")")[2].split()
    except OSError:
        return ResourceUse(time.monotonic())
    return ResourceUse(time.monotonic(), (int(fields[11]) + int(fields[12])) / TICKS_A_SECOND, int(fields[21]) * PAGE)


class Watchdog:
    """Waits for forks of this process. Each test in a fork has the limits to itself."""

    def __init__(self, events: str) -> None:
        self.events = events  # the file grows with each test
        self.normal_memory = usage_of(os.getpid()).memory

    def wait(self, pid: int, done: int, timeout: float, cpu_limit: float | None) -> str | None:
        """Wait until the fork writes to the pipe `done`, or ends. If it goes over a limit, kill it and say which.

        Processor time is the tighter limit, since it does not grow when the machine is busy.
        """
        start, reported = ResourceUse(time.monotonic()), -1
        while not select.select([done], [], [], SECONDS_BETWEEN_LOOKS)[0]:
            now, size = usage_of(pid), os.stat(self.events).st_size
            if size != reported:
                start, reported = now, size
            if cpu_limit is None:
                self.normal_memory = max(self.normal_memory, now.memory)
            if excess := self._excess(start, now, timeout, cpu_limit):
                os.kill(pid, signal.SIGKILL)
                return excess
        return None

    def _excess(self, start: ResourceUse, now: ResourceUse, timeout: float, cpu_limit: float | None) -> str | None:
        if now.seconds - start.seconds > timeout:
            return f"no result after {timeout:.1f} s"
        if cpu_limit is not None and now.cpu_seconds - start.cpu_seconds > cpu_limit:
            return f"no result after {cpu_limit:.1f} s of processor time"
        if now.memory > 2 * self.normal_memory + SPARE_MEMORY:
            return f"it took {now.memory >> 20} MB of memory"
        return None
