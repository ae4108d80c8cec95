"""Finding the processes that a project's commands left."""

import os
import time
from pathlib import Path


def processes_of(project):
    """Those that have its folder in their environment or on their command line, or that work inside it."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            traces = (process / "environ").read_bytes() + (process / "cmdline").read_bytes()
            traces += os.fsencode((process / "cwd").readlink())
            if os.fsencode(project.home) + b"/" in traces and int(process.name) != os.getpid():
                found.append(process.name)
        except OSError:
            continue
    return found


def assert_none_left(project):
    deadline = time.monotonic() + 120
    while processes_of(project) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert processes_of(project) == []
