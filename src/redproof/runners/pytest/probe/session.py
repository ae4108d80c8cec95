"""One pytest session on one side."""

from __future__ import annotations

import contextlib
import gc
import json
import os
import sys
import tempfile
from collections.abc import Generator
from importlib.machinery import PathFinder
from typing import Any, NoReturn

from . import bytecode, side
from .events import Events


def main(job_file: str) -> NoReturn:
    with open(job_file, "rb") as file:
        job = json.load(file)
    tempfile.tempdir = None
    gc.disable()  # until the tests run: configuring and importing make little garbage
    # pytest is imported only now, as it may be, or may import, the project.
    watcher = side.enter(job_file, job)
    events = Events(job["events"])
    try:
        _run_pytest(job, events, watcher)
    except BaseException as error:
        events.emit("aborted", message=f"{type(error).__name__}: {error}")
    finally:
        for stream in (sys.stdout, sys.stderr):
            with contextlib.suppress(Exception):
                stream.flush()
        os._exit(0)  # a thread that a test left running must not keep the session alive


def _run_pytest(job: dict[str, Any], events: Events, watcher: Any) -> None:
    import pytest

    from .failures import describe
    from .running import Running
    from .selection import Selection

    def report(error: BaseException) -> None:
        events.emit("aborted", failures=describe(error, "collection", job["side"]["root"]))

    class Startup:
        """A broken conftest.py or option ends pytest before it has a session."""

        @pytest.hookimpl(hookwrapper=True, tryfirst=True)
        def pytest_cmdline_parse(self) -> Generator[None, Any, None]:
            outcome = yield
            if outcome.excinfo:
                report(outcome.excinfo[1])

        pytest_collection = pytest_sessionstart = pytest_cmdline_parse

        @pytest.hookimpl(tryfirst=True)
        def pytest_cmdline_main(self, config: pytest.Config) -> None:
            """pytest-randomly is blocked, but a conftest.py may read its options. Each attempt has its own seed."""
            if job["plugins"] and PathFinder.find_spec("pytest_randomly"):
                options = vars(config.option)
                options.update(randomly_seed=hash("seed") % 2**32, randomly_reset_seed=False, randomly_reorganize=False)

        def pytest_internalerror(self, excinfo: Any) -> None:
            report(excinfo.value)

    arguments = list(job["arguments"])
    if not job["plugins"] and int(pytest.__version__.split(".")[0]) >= 9:
        arguments += ["-o", "strict_config=false", "-o", "strict_markers=false"]
    bytecode.cache_rewritten_tests()
    selection = Selection(job, events)
    sys.argv = [os.path.join(os.path.dirname(pytest.__file__), "__main__.py"), *arguments]
    pytest.main(arguments, plugins=[Startup(), selection, Running(job, events, watcher, selection)])
