"""One session: a job's test files, run until each test has an outcome, whatever becomes of the host."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from redproof.interfaces.runner import SessionResult
from redproof.runners.node.attempts import AttemptMaker
from redproof.runners.node.events import Done, Event
from redproof.runners.node.failures import without_colours
from redproof.runners.node.file_run import FileRun
from redproof.runners.node.host import Host, Interruption
from redproof.runners.node.results import Results

# Compiling a file's imports can take much longer than any of its tests.
LEAST_SECONDS_TO_LOAD = 30.0
SECONDS_TO_CLOSE = 10.0
NEAREST_FILES = 4


@dataclass(frozen=True)
class SessionSetUp:
    """`start_host` gives a running host for the snapshot at `root`, and `options` are those of its `open` command."""

    root: Path
    timeout: float
    start_host: Callable[[], Host]
    options: dict[str, object]
    is_own_file: Callable[[str], bool]  # whether a test file belongs to this project


class Session:
    def __init__(self, set_up: SessionSetUp, maker: AttemptMaker, on_result: Callable[[str], None]) -> None:
        self._set_up, self._maker, self._job = set_up, maker, maker.job
        self.results = Results(maker, set_up.root, on_result)
        self._host: Host | None = None
        self._is_serial = self._job.suite is None
        self._last_event = time.monotonic()

    def run(self) -> SessionResult:
        result = self.results.result
        try:
            files = self._find_files()
            if files is None:
                return result
            while (waiting := self._waiting(files)) and not self._has_enough and not result.cut_short:
                self._run_files(self._next_of(waiting, files))
            if result.cut_short:
                result.unlisted = {path for path in waiting if not self.results.has_listed(path)}
        finally:
            self._close()
        if not result.aborted or self.results.cases or result.uncollected:
            result.cases, result.aborted = list(self.results.cases.values()), None
        result.failed_as_a_whole &= all(run.outcome in ("passed", "skipped") for run in result.attempts.values())
        return result

    def _find_files(self) -> list[str] | None:
        job = self._job
        if job.suite is None:
            return list(dict.fromkeys(test.path for test in job.wanted))
        done = self._ask({"name": "list"})
        if not isinstance(done, Done) or done.error:
            self._abort(done)
            return None
        paths = dict.fromkeys(file.removeprefix(f"{self._set_up.root}/") for file in sorted(done.files))
        return [path for path in paths if self._set_up.is_own_file(path) and path not in job.leave_out]

    def _next_of(self, waiting: list[str], files: list[str]) -> list[str]:
        """A runner chooses its own order. So the files that are likeliest to matter get a command of their own."""
        job, left = self._job, set(waiting)
        first = files[:1] if job.stop_at_red and job.suite is None else job.nearest[:NEAREST_FILES]
        groups = ([path for path in group if path in left] for group in (first, job.nearest))
        return next(filter(None, groups), waiting)

    def _waiting(self, files: list[str]) -> list[str]:
        return [] if self.results.result.aborted else [f for f in files if not self.results.is_finished_with(f)]

    @property
    def _has_enough(self) -> bool:
        until, attempts = self._job.until, self.results.result.attempts
        return self.results.has_met_a_red or (bool(until) and all(test_id in attempts for test_id in until))

    def _run_files(self, files: list[str]) -> None:
        results, progress = self.results, self.results.progress
        ended = self._ask({"name": "run", "files": [str(self._set_up.root / path) for path in files]})
        unfinished = [run for run in results.runs.values() if run.path]
        was_serial = self._is_serial
        if ended == "stopped":
            for run in filter(self._hangs, unfinished):
                results.blame(run, "timeout", f"it did not finish in {self._seconds_for(run):g} s")
            results.result.cut_short = self._job.is_overdue
        elif isinstance(ended, Done) or len(unfinished) == 1 or self._is_serial:
            for run in unfinished:
                results.blame(run, "crashed", "its process ended")
        else:  # only running them one by one can tell which it was
            self._is_serial = True
        results.end_command(files, ended if isinstance(ended, Done) else None, self._output)
        is_stuck = results.progress == progress and was_serial == self._is_serial
        if (isinstance(ended, Done) and ended.error) or (is_stuck and not self._has_enough):
            self._abort(ended)
            if results.result.aborted and results.cases:
                results.give_up(files, results.result.aborted)
        if not isinstance(ended, Done) or ended.is_spoilt:
            self._end_host()

    def _abort(self, ended: Done | Interruption) -> None:
        result = self.results.result
        if self._job.is_overdue:
            result.cut_short = True
        elif isinstance(ended, Done) and ended.error:
            result.aborted = self._maker.of_error(ended.error)
        elif ended == "stopped":
            result.aborted = self._maker.plain("timeout", "the test runner did not start in time")
        else:
            last_lines = [line for line in self._output.splitlines() if "rror" in line] or self._output.splitlines()
            result.aborted = self._maker.plain("crashed", ": ".join(["the test runner ended", *last_lines[-1:]]))
        self._end_host()

    # The host

    def _ask(self, command: dict[str, object]) -> Done | Interruption:
        if self._host is None or not self._host.is_running:
            self._host = self._set_up.start_host()
            self._host.put("session", self._set_up.options)
            opened = self._send(self._host, {"name": "open", "is_serial": self._is_serial, **self._set_up.options})
            if not isinstance(opened, Done) or opened.error:
                return opened
        return self._send(self._host, command)

    def _send(self, host: Host, command: dict[str, object]) -> Done | Interruption:
        def on_event(event: Event) -> None:
            self._last_event = time.monotonic()
            self.results.take(event, host.put)

        self._last_event = time.monotonic()
        return host.ask(command, on_event, self._must_stop)

    def _must_stop(self) -> bool:
        runs = [run for run in self.results.runs.values() if run.path]
        is_silent = not runs and time.monotonic() - self._last_event > 2 * self._seconds_to_load
        return self._job.is_overdue or self._has_enough or is_silent or any(map(self._hangs, runs))

    def _hangs(self, run: FileRun) -> bool:
        return time.monotonic() - run.last_event > self._seconds_for(run)

    def _seconds_for(self, run: FileRun) -> float:
        return self._set_up.timeout if run.running else self._seconds_to_load

    @property
    def _seconds_to_load(self) -> float:
        return max(self._set_up.timeout, LEAST_SECONDS_TO_LOAD)

    @property
    def _output(self) -> str:
        return without_colours(self._host.log) if self._host and self._host.is_running else ""

    def _close(self) -> None:
        """Let the runner tear down. The host stays for another session only if no test can have left a trace in it."""
        if self._host is None or not self._host.is_running:
            return
        deadline, closed = time.monotonic() + SECONDS_TO_CLOSE, None
        try:
            closed = self._host.ask({"name": "close"}, lambda event: None, lambda: time.monotonic() > deadline)
        finally:
            if not isinstance(closed, Done) or closed.error or self.results.has_spawned:
                self._end_host()

    def _end_host(self) -> None:
        if self._host:
            self._host.close()
