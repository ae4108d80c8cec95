"""Runs jobs side by side, and sees that every test in them gets an outcome, whatever becomes of a session."""

import contextlib
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from posixpath import dirname

from redproof.execute.contention import met_contention
from redproof.execute.job_parts import files_of, restricted_to, share_of_each_file, split, tests_of
from redproof.execute.snapshots import Snapshots
from redproof.interfaces.runner import (
    Job,
    JobResult,
    KeepsTestsLoaded,
    LoadedTests,
    SessionResult,
    Sessions,
    ids_by_function,
)
from redproof.model.observation import Attempt, Case, Outcome


class Scheduler:
    """Gives jobs to `width` workers. A session that dies or hangs is followed by one for the remaining tests."""

    def __init__(self, sessions: Sessions, snapshots: Snapshots, width: int) -> None:
        self._sessions, self._snapshots, self._width = sessions, snapshots, width
        self._pool = ThreadPoolExecutor(width)
        self._running, self._one_at_a_time, self._turn = 0, False, threading.Condition()

    def run(self, jobs: Sequence[Job]) -> list[JobResult]:
        """Each job's result. A large job is shared between workers."""
        idle_workers = max(1, self._width - self._running)
        fair_share = sum(len(tests_of(job)) for job in jobs) / idle_workers
        parts = [(index, part) for index, job in enumerate(jobs) for part in self._parts(job, fair_share)]
        # The longest first, so that no worker is left with one while the others are idle.
        order = sorted(range(len(parts)), key=lambda number: -len(tests_of(parts[number][1])))
        futures = {number: self._pool.submit(self._run, parts[number][1]) for number in order}
        results = [JobResult() for _ in jobs]
        for number, (index, _) in enumerate(parts):
            results[index].add(futures[number].result())
        return results

    def start(self, jobs: Sequence[Job]) -> Future[list[JobResult]]:
        """Run suite jobs one after another on one worker."""
        return self._pool.submit(lambda: [self._run(job) for job in jobs])

    @contextlib.contextmanager
    def loaded(self, job: Job) -> Iterator[LoadedTests | None]:
        """The job's cases, kept loaded in a snapshot of their own. None where each run needs a new session."""
        if not isinstance(self._sessions, KeepsTestsLoaded) or self._one_at_a_time or job.side.broken:
            yield None
            return
        with self._snapshots.lend(job.side.files) as root:
            tests = self._sessions.load(job, root)
            try:
                yield tests
            finally:
                if tests:
                    tests.close()

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)

    def _parts(self, job: Job, fair_share: float) -> list[Job]:
        """One part for each group of files that may share a session, and more where workers would be idle."""
        if job.suite is not None:
            return [job]
        share_of = share_of_each_file(job, max(1, round(len(tests_of(job)) / (fair_share or 1))))
        return split(
            job, lambda path: (self._sessions.group(job.side, path), path if job.exclusive else share_of[path])
        )

    def _run(self, job: Job) -> JobResult:
        result = JobResult()
        present = [path for path in files_of(job) if path in job.side.files]
        if job.side.broken:
            broken = _attempt(job, "needs_build", job.side.broken)
            result.uncollected = dict.fromkeys(present, broken)
            result.aborted = None if job.suite is None else broken
        elif job.suite is not None:
            self._run_suite(job, result)
        else:
            self._run_files(restricted_to(job, present), result)
        contended = [result.cases[test_id] for test_id, attempt in result.attempts.items() if met_contention(attempt)]
        if contended and not job.exclusive and self._width > 1:
            again = replace(_for_cases(job, contended, result), exclusive=True)
            for part in self._parts(again, len(contended)):
                result.attempts |= self._run(part).attempts
        return result

    def _run_suite(self, job: Job, result: JobResult) -> None:
        """Run a suite in one session. If that dies or hangs, the rest run file by file."""
        session = self._session(job, result)
        while session.cases is None and session.collecting and session.aborted and not session.cut_short:
            if session.collecting in job.leave_out:
                break
            result.uncollected[session.collecting] = session.aborted  # loading this file ended the process
            job = replace(job, leave_out={*job.leave_out, session.collecting})
            session = self._session(job, result)
        result.failed_as_a_whole = session.failed_as_a_whole
        if session.cases is None:
            result.aborted = None if session.cut_short else session.aborted
        elif not job.until and (rest := _left_to_run(job, session, result)):
            for part in self._parts(_for_cases(job, rest, result), len(rest)):
                self._run_files(part, result)

    def _run_files(self, job: Job, result: JobResult) -> None:
        while job.wanted:
            session = self._session(job, result)
            if session.cut_short:
                return
            if session.cases is None:
                job = self._after_failed_start(job, session, result)
            else:
                job = _for_cases(job, _left_to_run(job, session, result), result)

    def _after_failed_start(self, job: Job, session: SessionResult, result: JobResult) -> Job:
        """Blame as little as possible: one file, or one folder with its set-up. Returns what is left to run."""
        assert session.aborted
        if job.with_neighbours and session.collecting not in files_of(job):
            return replace(job, with_neighbours=False)
        if session.collecting:
            result.uncollected[session.collecting] = session.aborted
            return restricted_to(job, set(files_of(job)) - {session.collecting})
        folders = split(job, dirname)
        if len(folders) == 1:
            result.uncollected |= dict.fromkeys(files_of(job), session.aborted)
        else:
            for part in folders:
                self._run_files(part, result)
        return restricted_to(job, ())

    def _session(self, job: Job, result: JobResult) -> SessionResult:
        """Run one session, and add what it showed to `result`. After a port conflict, retry it and take turns."""
        session = self._in_turn(job)
        while session.met_port_conflict:
            self._one_at_a_time = True
            self._sessions.notes["The tests listen on a fixed port, so their sessions ran one at a time."] = None
            session = self._in_turn(job)
        for case in session.cases or ():
            result.cases.setdefault(case.id, case)
        result.attempts |= session.attempts
        result.uncollected |= session.uncollected
        result.read_on_loading |= session.read_on_loading
        result.cut_short |= session.cut_short
        result.unlisted |= session.unlisted
        return session

    def _in_turn(self, job: Job) -> SessionResult:
        with self._turn:
            self._turn.wait_for(lambda: not (self._one_at_a_time and self._running))
            self._running += 1
        try:
            if job.is_overdue:
                return SessionResult(cut_short=True)
            with self._snapshots.lend(job.side.files) as root:
                return self._sessions.run(job, root)
        finally:
            with self._turn:
                self._running -= 1
                self._turn.notify_all()


def _left_to_run(job: Job, session: SessionResult, result: JobResult) -> list[Case]:
    """The cases that need another session. If this one ran none at all, another would fare no better."""
    has_met_a_red = any(attempt.outcome == "failed" for attempt in session.attempts.values())
    if job.collect_only or session.cut_short or (job.stop_at_red and has_met_a_red):
        return []
    answered = result.attempts.keys() | job.leave_out
    rest = [case for case in session.cases or () if case.runs and case.id not in answered]
    if session.attempts:
        return rest
    lost = session.aborted or _attempt(job, "crashed", "the test runner ended before it ran")
    result.attempts |= dict.fromkeys((case.id for case in rest), lost)
    return []


def _for_cases(job: Job, cases: list[Case], result: JobResult) -> Job:
    """A job like this one, for some of the cases that it collected."""
    siblings = job.siblings or ids_by_function(result.cases.values())
    return replace(job, cases=cases, siblings=siblings, suite=None, leave_out=(), until=())


def _attempt(job: Job, outcome: Outcome, note: str) -> Attempt:
    return Attempt(side=job.side.name, number=job.number, alone=True, outcome=outcome, note=note)
