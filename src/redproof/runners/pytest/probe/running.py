"""A pytest plugin that runs the chosen tests and reports every phase. Runs in the session.

It replaces pytest's own loop, so that tests can run together or each in a fork of its own.
"""

from __future__ import annotations

import fcntl
import gc
import os
import random
import threading
import warnings
from collections.abc import Generator
from os import F_OK, access  # bound early, as tests patch `os`
from time import perf_counter
from typing import TYPE_CHECKING, Any

import pytest

from .events import EventName, Events
from .failures import describe
from .files import survey
from .selection import SelectionPlugin
from .watch import Watcher

if TYPE_CHECKING:
    from .job import JobFile, TrialsDescription

OUTPUT_LIMIT = 100_000


def fork() -> int:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # about threads, which are checked for here
        return os.fork()


def has_threads() -> bool:
    """Whether other threads run. A fork holds only the thread that made it, and would wait for those for ever."""
    if threading.active_count() > 1:
        return True
    if not os.path.isdir("/proc/self/task") or len(os.listdir("/proc/self/task")) == 1:
        return False
    pid = fork()  # some native pools, such as OpenBLAS's, step aside for a fork
    if pid == 0:
        os._exit(0)
    os.waitpid(pid, 0)
    return len(os.listdir("/proc/self/task")) > 1


def _shortened(text: str) -> str:
    half = OUTPUT_LIMIT // 2
    return text if len(text) <= OUTPUT_LIMIT else f"{text[:half]}\n[... cut ...]\n{text[-half:]}"


class RunningPlugin:
    """Runs the tests that `selection` chose. It may leave some out, for which redproof starts another session."""

    def __init__(self, job: JobFile, events: Events, watcher: Watcher, selection: SelectionPlugin) -> None:
        self.job, self.events, self.watcher, self.selection = job, events, watcher, selection
        self.root = job["side"]["root"]
        self.reports: list[dict[str, Any]] = []
        self.output, self.has_strayed = "", False

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, call: Any) -> Generator[None, Any, None]:
        """Keep the report of a phase. Subtests and reruns pass here too, each with a report of its own."""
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
        if not self.job["trials"]:  # those first look for the project's functions, which freezing would hide
            gc.freeze()  # the garbage of collection must not raise its warnings in a test
            gc.enable()
        if self.job["collect_only"] or not tests:
            return True
        marked_forked = []
        if forked := session.config.pluginmanager.get_plugin("pytest_forked"):  # its fork would keep the reports
            session.config.pluginmanager.unregister(forked)
            marked_forked = [(test_id, item) for test_id, item in tests if item.get_closest_marker("forked")]
        if self.job["trials"]:
            self._serve_trials(self.job["trials"], tests, can_fork=not marked_forked)
        elif len(tests) == 1 or len(tests) <= self.job["alone_up_to"]:
            self._run_alone(tests)
        elif marked_forked:
            self._run_alone(marked_forked)
        else:
            self._run_together(tests)
        return True

    def pytest_keyboard_interrupt(self, excinfo: Any) -> None:
        if isinstance(excinfo.value, pytest.exit.Exception):
            self.events.emit(EventName.ABORTED, message=f"pytest.exit was called: {excinfo.value}")

    def _serve_trials(self, trials: TrialsDescription, tests: list[tuple[str, pytest.Item]], can_fork: bool) -> None:
        from .trials import TrialServer

        if can_fork and not has_threads():
            TrialServer(trials, self.root, self.job["side"]["watched"], self.events, tests, self._run_together).serve()
        else:
            self.events.emit(EventName.THREADS)

    def _run_together(self, tests: list[tuple[str, pytest.Item]]) -> None:
        following = [*(item for _, item in tests[1:]), None]
        for (test_id, item), next_item in zip(tests, following):
            self._run(test_id, item, next_item, alone=False)
            if self.has_strayed or self._must_stop():  # the next test could meet the stray code
                return

    def _run_alone(self, tests: list[tuple[str, pytest.Item]]) -> None:
        """Run each test in a fork, for as long as the next would start afresh. Without forks, run only the first."""
        if len(tests) > 1 and self.job["fork"]:
            if not has_threads():
                self._run_in_forks(tests)
                return
            self.events.emit(EventName.THREADS)
        self._run(*tests[0], None, alone=True)

    def _run_in_forks(self, tests: list[tuple[str, pytest.Item]]) -> None:
        files = survey(self.root)
        for test_id, item in tests:
            if not self._run_in_fork(test_id, item) or survey(self.root) != files:
                return

    def _run_in_fork(self, test_id: str, item: pytest.Item) -> bool:
        """Run one test in a fork, and say whether to go on to the next."""
        seed = random.getstate()
        pid = fork()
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
        self.events.emit(EventName.FORK_ENDED, status=status)
        return status == 0

    def _must_stop(self) -> bool:
        if access(self.job["stop"], F_OK):
            return True
        return self.job["stop_at_red"] and any(report["outcome"] == "failed" for report in self.reports)

    def _run(self, test_id: str, item: pytest.Item, next_item: pytest.Item | None, alone: bool) -> None:
        self.events.emit(EventName.WAITING)
        fcntl.flock(self.turns, fcntl.LOCK_EX if self.job["exclusive"] else fcntl.LOCK_SH)
        self.events.emit(EventName.STARTED, id=test_id, alone=alone)
        self.reports, self.output, pid, started = [], "", os.getpid(), perf_counter()
        self.watcher.restart()
        item.config.hook.pytest_runtest_protocol(item=item, nextitem=next_item)
        if os.getpid() != pid:  # the test forked, and its child came back here
            os._exit(0)
        self.has_strayed = self.watcher.flush()
        seconds = perf_counter() - started
        self.events.emit(EventName.FINISHED, reports=self.reports, seconds=seconds, output=_shortened(self.output))
        fcntl.flock(self.turns, fcntl.LOCK_UN)
