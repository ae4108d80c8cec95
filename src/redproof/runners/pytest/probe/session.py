"""The session: runs pytest once, on one side, as a job file says. It is a fork of the parent, or a new interpreter."""

from __future__ import annotations

import contextlib
import gc
import json
import os
import sys
import tempfile
from collections.abc import Generator
from importlib.machinery import PathFinder
from typing import TYPE_CHECKING, Any, NoReturn

from . import bytecode, limits, side
from .events import EventName, Events

if TYPE_CHECKING:
    from .job import JobFile
    from .watch import Watcher


def main(job_file: str) -> NoReturn:
    with open(job_file, "rb") as file:
        job: JobFile = json.load(file)
    tempfile.tempdir = None
    if job["is_variant"]:
        limits.cap_memory()
    gc.disable()  # until the tests run: configuring and importing make little garbage
    # pytest is imported only now, as it may be, or may import, the project.
    watcher = side.enter(job_file, job)
    events = Events(job["events"])
    try:
        if _run_pytest(job, events, watcher):
            events.emit(EventName.RUN_FAILED)
    except BaseException as error:
        events.emit(EventName.ABORTED, message=f"{type(error).__name__}: {error}")
    finally:
        for stream in (sys.stdout, sys.stderr):
            with contextlib.suppress(Exception):
                stream.flush()
        os._exit(0)  # a thread that a test left running must not keep the session alive


def _run_pytest(job: JobFile, events: Events, watcher: Watcher) -> bool:
    """Returns whether pytest calls the run failed."""
    import pytest

    from .databases import DatabasePlugin
    from .failures import describe
    from .running import RunningPlugin
    from .selection import SelectionPlugin
    from .suite import SuitePlugin

    def report_abort(error: BaseException) -> None:
        root, message = job["side"]["root"], ""
        if isinstance(error, pytest.UsageError):  # its first lines only show how pytest is called
            message = str(error).rpartition("error: ")[2].partition("\n")[0].replace(root + "/", "")
        events.emit(EventName.ABORTED, message=message, failures=describe(error, "collection", root))

    class StartupPlugin:
        """Reports errors that end pytest before any test, such as a broken conftest.py or option."""

        @pytest.hookimpl(hookwrapper=True, tryfirst=True)
        def pytest_cmdline_parse(self) -> Generator[None, Any, None]:
            outcome = yield
            if outcome.excinfo:
                report_abort(outcome.excinfo[1])

        pytest_collection = pytest_sessionstart = pytest_cmdline_parse

        @pytest.hookimpl(tryfirst=True)
        def pytest_cmdline_main(self, config: pytest.Config) -> None:
            """pytest-randomly is blocked, but a conftest.py may read its options. Each attempt has its own seed."""
            if job["plugins"] and PathFinder.find_spec("pytest_randomly"):
                options = vars(config.option)
                options.update(randomly_seed=hash("seed") % 2**32, randomly_reset_seed=False, randomly_reorganize=False)

        def pytest_internalerror(self, excinfo: Any) -> None:
            report_abort(excinfo.value)

    arguments = list(job["arguments"])
    if not job["plugins"] and int(pytest.__version__.split(".")[0]) >= 9:
        arguments += ["-o", "strict_config=false", "-o", "strict_markers=false"]
    bytecode.cache_rewritten_tests(watcher.tracer)
    watcher.redirect.cover_rewritten_modules()
    suite = job["suite"]
    selection = SuitePlugin(job, suite, events, watcher) if suite else SelectionPlugin(job, events, watcher)
    sys.argv = [os.path.join(os.path.dirname(pytest.__file__), "__main__.py"), *arguments]
    status = pytest.main(
        arguments,
        plugins=[
            StartupPlugin(),
            DatabasePlugin(job, watcher),
            selection,
            RunningPlugin(job, events, watcher, selection),
        ],
    )
    return status == pytest.ExitCode.TESTS_FAILED
