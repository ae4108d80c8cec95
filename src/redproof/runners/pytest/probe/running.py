"""Runs the chosen tests, together or each in a fork of its own, and reports every phase."""

from __future__ import annotations

import fcntl
import gc
import os
import random
import threading
import warnings
from collections.abc import Generator
from time import perf_counter
from typing import Any

import pytest

from .events import Events
from .failures import describe
from .files import survey
from .selection import Selection
from .watch import Watcher

OUTPUT_LIMIT = 100_000


def _fork() -> int:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # about threads, which are checked for here
        return os.fork()


def _has_threads() -> bool:
    """A fork holds only the thread that made it, so it would wait for the others for ever."""
    if threading.active_count() > 1:
        return True
    if not os.path.isdir("/proc/self/task") or len(os.listdir("/proc/self/task")) == 1:
        return False
    pid = _fork()  # some native pools, such as OpenBLAS's, step aside for a fork
    if pid == 0:
        os._exit(0)
    os.waitpid(pid, 0)
    return len(os.listdir("/proc/self/task")) > 1


def _shortened(text: str) -> str:
    half = OUTPUT_LIMIT // 2
    return text if len(text) <= OUTPUT_LIMIT else f"{text[:half]}\n[... cut ...]\n{text[-half:]}"


class Running:
    def __init__(self, job: dict[str, Any], events: Events, watcher: Watcher, selection: Selection) -> None:
        self.job, self.events, self.watcher, self.selection = job, events, watcher, selection
        self.root = job["side"]["root"]
        self.reports: list[dict[str, Any]] = []
        self.output = ""

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, call: Any) -> Generator[None, Any, None]:
        """Subtests and reruns pass here too, each with a report of its own."""
        report = (yield).get_result()
        expected = hasattr(report, "wasxfail") and not report.passed
        failures = describe(call.excinfo.value, call.when, self.root) if call.excinfo else []
        self.reports.append({"when": call.when, "outcome": report.outcome, "xfail": expected, "failures": failures})
        self.output = "".join(f"--- {title} ---\n{text}\n" for title, text in report.sections)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        self.watcher.flush()
        tests = self.selection.chosen
        self.turns = os.open(self.job["turns"], os.O_RDONLY)
        gc.freeze()  # the garbage of collection must not raise its warnings in a test
        gc.enable()
        if self.job["collect_only"] or not tests:
            return True
        apart = []
        if forked := session.config.pluginmanager.get_plugin("pytest_forked"):  # its fork would keep the reports
            session.config.pluginmanager.unregister(forked)
            apart = [test for test in tests if test[1].get_closest_marker("forked")]
        if len(tests) == 1 or len(tests) <= self.job["alone_up_to"]:
            self._run_alone(tests)
        elif apart:
            self._run_alone(apart)
        else:
            self._run_together(tests)
        return True

    def _run_together(self, tests: list[tuple[str, pytest.Item]]) -> None:
        following = [*(item for _, item in tests[1:]), None]
        for (test_id, item), next_item in zip(tests, following):
            self._run(test_id, item, next_item, alone=False)
            if self._must_stop():
                return

    def _run_alone(self, tests: list[tuple[str, pytest.Item]]) -> None:
        """Stops where the next test would not start afresh; redproof then starts a new session for the rest."""
        if len(tests) > 1 and self.job["fork"] and _has_threads():
            self.events.emit("threads")
        elif len(tests) > 1 and self.job["fork"]:
            files = survey(self.root)
            for test_id, item in tests:
                if not self._run_in_fork(test_id, item) or survey(self.root) != files:
                    break
            return
        self._run(*tests[0], None, alone=True)

    def _run_in_fork(self, test_id: str, item: pytest.Item) -> bool:
        seed = random.getstate()
        pid = _fork()
        if pid == 0:
            carry_on = False
            try:
                random.setstate(seed)  # a fork reseeds, which would undo a conftest.py's `random.seed`
                self._run(test_id, item, None, alone=True)
                carry_on = not self._must_stop()
            finally:
                os._exit(0 if carry_on else 1)
        status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        fcntl.flock(self.turns, fcntl.LOCK_UN)
        self.events.emit("ended", status=status)
        return status == 0

    def _must_stop(self) -> bool:
        return bool(self.job["stop_at_red"]) and any(report["outcome"] == "failed" for report in self.reports)

    def _run(self, test_id: str, item: pytest.Item, next_item: pytest.Item | None, alone: bool) -> None:
        self.events.emit("waiting")
        fcntl.flock(self.turns, fcntl.LOCK_EX if self.job["exclusive"] else fcntl.LOCK_SH)
        self.events.emit("start", id=test_id, alone=alone)
        self.reports, self.output, pid, started = [], "", os.getpid(), perf_counter()
        self.watcher.restart()
        item.config.hook.pytest_runtest_protocol(item=item, nextitem=next_item)
        if os.getpid() != pid:  # the test forked, and its child came back here
            os._exit(0)
        self.watcher.flush()
        seconds = perf_counter() - started
        self.events.emit("result", reports=self.reports, seconds=seconds, output=_shortened(self.output))
        fcntl.flock(self.turns, fcntl.LOCK_UN)
