"""Finding the processes that a project's commands left."""

import os
import time
from pathlib import Path


def processes_of(project):
    """Those that have its cache in their environment or, in a sandbox, its folder on their command line."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if (
                os.fsencode(project.home) + b"/"
                in (process / "environ").read_bytes() + (process / "cmdline").read_bytes()
            ):
                found.append(process.name)
        except OSError:
            continue
    return found


def assert_none_left(project):
    deadline = time.monotonic() + 120
    while processes_of(project) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert processes_of(project) == []
