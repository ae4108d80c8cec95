"""Reports what a user's own pytest session does, and changes none of it."""

from __future__ import annotations

import os
import sys
from collections.abc import Generator
from types import ModuleType
from typing import Any

import pytest

from .events import Events
from .failures import describe


class SessionRecorder:
    """The hooks that write a session's events. Under xdist each worker has one, and all append to the same file."""

    def __init__(self, events: str, root: str) -> None:
        self.events, self.root = Events(events), root
        open(events, "a").close()  # that the file exists shows that pytest started

    def note_broken_conftest(self, error: Any) -> None:
        if type(error).__name__ == "ConftestImportFailure":
            failures = describe(error, "collection", self.root)
            self.events.emit("uncollected", path=os.path.dirname(error.path), outcome="failed", failures=failures)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_make_collect_report(self, collector: Any) -> Generator[None, Any, None]:
        outcome = yield
        report = None if outcome.excinfo else outcome.get_result()
        if report is not None and not report.passed:
            raised = getattr(getattr(report, "call", None), "excinfo", None)
            failures = describe(raised.value, "collection", self.root) if raised else []
            self.events.emit("uncollected", path=str(collector.path), outcome=report.outcome, failures=failures)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: Any, call: Any) -> Generator[None, Any, None]:
        report = (yield).get_result()
        self.events.emit(
            "report",
            path=str(item.path),  # a node id starts at pytest's rootdir, which need not be the repository's
            name=item.nodeid.partition("::")[2],
            when=call.when,
            outcome=report.outcome,
            xfail=hasattr(report, "wasxfail") and not report.passed,
            failures=describe(call.excinfo.value, call.when, self.root) if call.excinfo else [],
            grouped=hasattr(item.config, "workerinput") and bool(item.get_closest_marker("xdist_group")),
        )

    def pytest_sessionfinish(self, session: Any, exitstatus: int) -> None:
        self.events.emit("imported", path=self.root, modules=_files_of_modules())
        if exitstatus == pytest.ExitCode.USAGE_ERROR:
            for argument in session.config.args:
                path, _, name = argument.partition("::")
                if name:
                    self.events.emit("asked", path=os.path.join(session.config.invocation_params.dir, path), name=name)


def _files_of_modules() -> dict[str, str]:
    """The file of each imported module. It bypasses their attribute lookup, which would load a lazy module."""
    modules = ((name, module) for name, module in list(sys.modules.items()) if issubclass(type(module), ModuleType))
    files = ((name, object.__getattribute__(module, "__dict__").get("__file__")) for name, module in modules)
    return {name: file for name, file in files if isinstance(name, str) and isinstance(file, str)}
