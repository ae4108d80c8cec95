"""Following one session's events as they come, and turning them into attempts."""

import signal
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec

from redproof.interfaces.runner import Job, SessionResult
from redproof.languages.python.failures.error_messages import missing_names
from redproof.model.observation import Attempt, Case, Failure, Footprint, Outcome
from redproof.model.test_ids import function_of
from redproof.runners.pytest import events
from redproof.runners.pytest.build_products import is_compiled
from redproof.runners.pytest.events import Fact
from redproof.runners.pytest.footprints import footprint_of, is_import, outlasts_its_test, used_test_files
from redproof.runners.pytest.job_file import is_traced
from redproof.runners.pytest.missing_files import MissingFiles
from redproof.runners.pytest.outcomes import read_reports
from redproof.runners.pytest.probe.events import FactKind
from redproof.runners.pytest.project_modules import ProjectModules
from redproof.runners.pytest.session_folder import SessionFolder

LEAST_SECONDS_TO_COLLECT = 60
LEAST_SECONDS_AFTER_A_HANG = 3
SECONDS_TO_WIND_UP = 3  # after a deadline, for the running test and the clean-up of its fixtures


@dataclass
class LoadingTime:
    """The longest that a session has taken to collect its tests."""

    longest: float = 0.0

    def note(self, seconds: float) -> None:
        self.longest = max(self.longest, seconds)

    @property
    def limit(self) -> float:
        return 5 * self.longest + LEAST_SECONDS_AFTER_A_HANG


@dataclass(frozen=True)
class SessionContext:
    """What all the sessions of one check share, and need in order to read their events."""

    timeout: float  # seconds for one test
    plugins: bool  # whether the project's plugins are loaded
    modules: ProjectModules
    outdated: frozenset[str]  # build products that were made from sources which the change edits
    native_changed: bool  # whether the change edits the sources of a compiled module
    missing_files: MissingFiles
    on_result: Callable[[str], None]
    first_hung: dict[tuple[str, str], str] = field(default_factory=dict)  # a case, by side and test function
    loading: LoadingTime = field(default_factory=LoadingTime)


class SessionEvents:
    """Builds a session's result from its events. Poll `is_overdue` while the session runs, then call `finish`."""

    def __init__(
        self, folder: SessionFolder, job: Job, context: SessionContext, root: Path, working_folder: str
    ) -> None:
        self._root, self._working_folder = root, working_folder
        self._asked_on_loading: dict[str, set[str]] = {}  # missing files, by the test file that was loading, or ""
        self.found_threads = False
        self._reader = events.EventReader(folder.events)
        self._job, self._side, self._is_traced, self._context = job, job.side, is_traced(job), context
        self._stop_file = folder.stop
        self._was_asked_to_stop = self._has_started_a_test = False
        self._result = SessionResult()
        self._started = self._last_progress = time.monotonic()
        self._is_waiting = False
        self._cases: dict[str, Case] = {}
        self._running: events.CaseStarted | None = None
        self._facts: set[Fact] = set()  # of the running test or, before the first, of the collection
        self._earlier_facts: set[Fact] = set()  # of the collection, and those that outlasted an earlier test
        self._at_import = Footprint(complete=False)
        self._strays_by_file: dict[str, set[Fact]] = {}  # what ran while a test file was loaded voids only its tests

    def is_overdue(self) -> bool:
        """Read the new events, and say whether the session should be stopped."""
        self._read()
        if self._result.met_port_conflict:
            return True
        if self._job.deadline is not None and self._job.is_overdue:
            self._was_asked_to_stop = True
            self._stop_file.touch()
            if self._result.cases is None or time.monotonic() > self._job.deadline + SECONDS_TO_WIND_UP:
                return True
        return self._has_hung()

    def take(self) -> SessionResult:
        """What was reported since the last call, for a session that goes on."""
        self._read()
        taken = self._result
        self._result = SessionResult(cases=taken.cases, uncollected=taken.uncollected)
        return taken

    def _has_hung(self) -> bool:
        return not self._is_waiting and time.monotonic() - self._last_progress > self._seconds_allowed()

    def finish(self, status: int | None, log: str) -> SessionResult:
        """The result of the session that has ended. `status` is None if it was stopped for taking too long."""
        self._read()
        result = self._result
        if self._was_asked_to_stop and status is None and not self._has_hung():
            result.cut_short = True  # what was running has no outcome
        elif self._running:
            self._end_unfinished(self._running, status, log)
        elif result.aborted:
            result.collecting = None
            result.aborted = msgspec.structs.replace(result.aborted, output=log)
        elif result.cases is None:
            result.aborted = self._interrupted(status, output=log)
        if self._was_asked_to_stop and any(case.runs and case.id not in result.attempts for case in result.cases or ()):
            result.cut_short = not self._job.collect_only
        return result

    def _seconds_allowed(self) -> float:
        """How long the current step may take.

        Once a case has hung, the other cases of its function get less time. A fix for an endless loop often comes with
        a table of cases, and the full wait for each would take minutes.
        """
        timeout = self._context.timeout
        if self._job.timeout is not None:  # a variant may also hang while it is loaded
            return self._job.timeout + (0 if self._running else self._context.loading.limit)
        if not self._running:
            return max(timeout, LEAST_SECONDS_TO_COLLECT)
        hung_case = self._context.first_hung.get((self._side.name, function_of(self._running.id)))
        if hung_case in (None, self._running.id):
            return timeout
        return min(timeout, max(timeout / 10, LEAST_SECONDS_AFTER_A_HANG))

    def _read(self) -> None:
        for event in self._reader.new_events():
            if isinstance(event, events.FactsSeen):  # no sign of progress: a test that hangs can report these too
                self._add_facts(event.facts)
                continue
            self._last_progress = time.monotonic()
            self._is_waiting = isinstance(event, events.WaitingForTurn)
            self._apply(event)

    def _add_facts(self, facts: list[Fact]) -> None:
        result = self._result
        if not self._running:
            self._asked_on_loading.setdefault(result.collecting or "", set()).update(_missing_files(facts))
        strays = {fact for fact in facts if fact.kind is FactKind.STRAY and result.collecting}
        if result.collecting and strays:
            self._strays_by_file.setdefault(result.collecting, set()).update(strays)
        self._facts.update(set(facts) - strays)
        if result.cases is None and (files := used_test_files(facts)):
            loading = result.collecting or ""
            result.read_on_loading[loading] = files | result.read_on_loading.get(loading, frozenset())

    def _apply(self, event: events.ProbeEvent) -> None:
        result = self._result
        match event:
            case events.CollectingFile():
                result.collecting = event.path or None
            case events.NotCollected():
                result.uncollected[event.path] = self._not_collected(event)
            case events.CasesCollected():
                result.cases = event.cases
                self._context.loading.note(time.monotonic() - self._started)
                self._cases = {case.id: case for case in event.cases}
            case events.CaseStarted():
                self._start(event)
            case events.CaseFinished():
                self._conclude(self._finished(event))
            case events.ForkEnded() if self._running:
                self._end_unfinished(self._running, event.status, "")
            case events.OverLimit() if self._running:
                self._conclude(self._attempt("timeout", event.message))
            case _:
                self._apply_to_the_session(event)

    def _apply_to_the_session(self, event: events.ProbeEvent) -> None:
        result = self._result
        match event:
            case events.SessionAborted() if result.aborted is None:
                result.aborted = self._attempt("collection_error", event.message, event.failures)
            case events.RunFailed():
                result.failed_as_a_whole = self._has_only_greens()
            case events.ThreadsFound():
                self.found_threads = True
            case events.PortConflict():
                result.met_port_conflict = True

    def _has_only_greens(self) -> bool:
        """Whether every test ran, and none of them can be why the run failed."""
        result = self._result
        attempts = (*result.attempts.values(), *result.uncollected.values())
        has_run_all = all(case.id in result.attempts for case in result.cases or () if case.runs)
        has_a_red = any(outcome == "failed" for attempt in attempts for _, outcome in attempt.phases)
        return has_run_all and not has_a_red and all(attempt.outcome in ("passed", "skipped") for attempt in attempts)

    def _start(self, event: events.CaseStarted) -> None:
        if not self._has_started_a_test:  # all facts so far come from the collection
            self._has_started_a_test = True
            self._earlier_facts = self._facts
            self._at_import = footprint_of(self._facts, self._side, self._is_traced)
        self._running, self._facts = event, set()

    def _end_unfinished(self, test: events.CaseStarted, status: int | None, log: str) -> None:
        """Conclude a test whose process died or was stopped."""
        self._facts.add(Fact(FactKind.GAP))
        if status is None and not self._result.met_port_conflict:
            self._context.first_hung.setdefault((self._side.name, function_of(test.id)), test.id)
        self._conclude(self._interrupted(status, seconds=time.monotonic() - self._last_progress, output=log))

    def _conclude(self, attempt: Attempt) -> None:
        assert self._running
        test, self._running = self._running, None
        self._result.attempts[test.id] = attempt
        if not test.alone:
            self._earlier_facts |= set(filter(outlasts_its_test, self._facts))
        self._context.on_result(test.id)
        if self._job.on_pass and attempt.outcome == "passed":
            self._job.on_pass(self._cases[test.id], attempt)

    def _not_collected(self, event: events.NotCollected) -> Attempt:
        if event.why == "error":
            return self._attempt("collection_error", failures=event.failures, file=event.path)
        if event.why == "ignored":
            return self._attempt("skipped", "the project's configuration leaves this file out")
        return self._attempt("skipped", event.message.removeprefix("Skipped: "), file=event.path)

    def _finished(self, event: events.CaseFinished) -> Attempt:
        outcome, note, failures = read_reports(event.reports, self._context.plugins, self._context.modules.includes)
        return self._attempt(
            outcome,
            note,
            failures,
            phases=tuple((report.when, report.outcome) for report in event.reports),
            skipped_parts=sum(report.outcome == "skipped" for report in event.reports),
            seconds=event.seconds,
            output=event.output,
        )

    def _interrupted(self, status: int | None, **fields: Any) -> Attempt:
        """The attempt of a test or a collection whose process exited with `status`, or was stopped."""
        if self._result.aborted:
            return self._attempt("crashed", f"pytest gave up: {self._result.aborted.explanation}", **fields)
        if status is not None:
            return self._attempt("crashed", _describe_exit(status), **fields)
        if self._running:
            return self._attempt("timeout", f"no result after {self._seconds_allowed():g} s", **fields)
        return self._attempt("timeout", "collection did not finish", **fields)

    def _attempt(
        self, outcome: Outcome, note: str = "", failures: tuple[Failure, ...] = (), file: str = "", **fields: Any
    ) -> Attempt:
        outcome, note = self._wrong_code(failures) or (outcome, note)
        facts = self._facts | set(filter(is_import, self._earlier_facts))
        attempt = Attempt(
            side=self._side.name,
            number=self._job.number,
            in_suite=self._job.suite is not None,
            alone=self._running.alone if self._running else True,
            outcome=outcome,
            note=note,
            failures=failures,
            footprint=footprint_of(facts, self._side, self._is_traced),
            at_import=self._at_import,
            **fields,
        )
        return self._with_missing_files(attempt, file)

    def _with_missing_files(self, attempt: Attempt, file: str) -> Attempt:
        """What a test lacks is what it asked for itself, and what was asked for while its file or the set-up loaded."""
        test_id, asked_for = "", set(self._asked_on_loading.get("", ()))
        if self._running:
            test_id, file = self._running.id, self._cases[self._running.id].path
            asked_for |= _missing_files(self._facts)
        asked_for.update(self._asked_on_loading.get(file, ()))
        return self._context.missing_files.explain(attempt, test_id, asked_for, self._root, self._working_folder)

    def _wrong_code(self, failures: tuple[Failure, ...]) -> tuple[Outcome, str] | None:
        """The outcome and its note, if what ran was not this side's code. That overrules any other outcome."""
        case = self._cases.get(self._running.id) if self._running else None
        file = case.path if case else self._result.collecting or ""
        facts = self._facts | self._earlier_facts | self._strays_by_file.get(file, set())
        if strays := [fact.path for fact in facts if fact.kind is FactKind.STRAY]:
            return "wrong_import", f"it ran code from outside the snapshot: {min(strays)}"
        if shared := _why_state_is_shared(facts, failures):
            return "shared_state", min(shared)
        if outdated := [fact.path for fact in facts if self._is_outdated(fact)]:
            return "needs_build", f"{min(outdated)} was built from sources that this change edits"
        for failure in failures:
            for missing in missing_names(failure):
                if missing.kind in ("module", "name") and self._context.modules.needs_compiling(missing.name):
                    return "needs_build", f"the module {missing.name} has not been built"
        return None

    def _is_outdated(self, fact: Fact) -> bool:
        if fact.kind is FactKind.BORROWED:
            return self._context.native_changed and is_compiled(fact.path)
        return fact.kind is FactKind.LOADED and fact.path in self._context.outdated


def _why_state_is_shared(facts: Iterable[Fact], failures: Iterable[Failure]) -> list[str]:
    """The errors count too, as pytest repeats that of a session's fixture for each later test."""
    reasons = [fact.path for fact in facts if fact.kind is FactKind.SHARED]
    return reasons + [failure.message for failure in failures if failure.type == "SharedDatabaseError"]


def _missing_files(facts: Iterable[Fact]) -> set[str]:
    return {fact.path for fact in facts if fact.kind is FactKind.MISSING}


def _describe_exit(status: int) -> str:
    if status < 0 and -status in signal.valid_signals():
        return f"the interpreter died of {signal.strsignal(-status)}"
    return f"the interpreter exited with status {status}"
