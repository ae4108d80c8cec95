"""Runs jobs side by side, and sees that every test in them gets an outcome, whatever becomes of a session."""

import re
import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from posixpath import dirname

from redproof.execute.snapshots import Snapshots
from redproof.interfaces.runner import Job, JobResult, SessionResult, Sessions, ids_by_function
from redproof.model.observation import Attempt, Case
from redproof.model.test_ids import TestId

_CONTENTION = ("Address already in use", "address already in use", "database is locked", "file lock")
_OF_A_SHARED_PATH = re.compile(r"(File exists|Directory not empty|Text file busy): '/|temporarily unavailable")
_OF_A_SHARED_FIXTURE = re.compile(r"already exists|No such file or directory: '/|by other users|\b(locked|in use)\b")


def _only(job: Job, paths: Iterable[str]) -> Job:
    paths = set(paths)
    cases = None if job.cases is None else [case for case in job.cases if case.path in paths]
    return replace(job, selectors=[selector for selector in job.selectors if selector.path in paths], cases=cases)


def _paths(job: Job) -> list[str]:
    return sorted({selector.path for selector in job.wanted})


def _weight(job: Job) -> int:
    return len(job.selectors if job.cases is None else job.cases)


def _dealt_out(job: Job, shares: int) -> dict[str, int]:
    """Each file's share, such that the shares hold about as many tests."""
    tests: Sequence[TestId | Case] = job.selectors if job.cases is None else job.cases
    loads, share_of = [0] * shares, {}
    for path, count in Counter(test.path for test in tests).most_common():
        share_of[path] = loads.index(min(loads))
        loads[share_of[path]] += count
    return share_of


def _split(job: Job, by: Callable[[str], object]) -> list[Job]:
    groups = defaultdict(list)
    for path in _paths(job):
        groups[by(path)].append(path)
    return [_only(job, paths) for paths in groups.values()]


class Scheduler:
    def __init__(self, sessions: Sessions, snapshots: Snapshots, width: int) -> None:
        self.sessions, self.snapshots, self.width = sessions, snapshots, width
        self._pool = ThreadPoolExecutor(width)
        self._running, self._one_at_a_time, self._turn = 0, False, threading.Condition()

    def run(self, jobs: Sequence[Job]) -> list[JobResult]:
        fair_share = sum(map(_weight, jobs)) / self.width
        parts = [(index, part) for index, job in enumerate(jobs) for part in self._parts(job, fair_share)]
        # The longest first, so that no worker is left with one while the others are idle.
        order = sorted(range(len(parts)), key=lambda number: -_weight(parts[number][1]))
        futures = {number: self._pool.submit(self._run, parts[number][1]) for number in order}
        results = [JobResult() for _ in jobs]
        for number, (index, _) in enumerate(parts):
            results[index].add(futures[number].result())
        return results

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)

    def _parts(self, job: Job, fair_share: float) -> list[Job]:
        """One session for each configuration and sub-project, and more where workers would be idle."""
        share_of = _dealt_out(job, max(1, round(_weight(job) / (fair_share or 1))))
        return _split(
            job,
            lambda path: (self.sessions.group(job.side, path), path if job.exclusive else share_of[path]),
        )

    def _run(self, job: Job) -> JobResult:
        observed = JobResult()
        present = [path for path in _paths(job) if path in job.side.files]
        if job.side.broken:
            broken = Attempt(
                side=job.side.name, number=job.number, alone=True, outcome="needs_build", note=job.side.broken
            )
            observed.uncollected = dict.fromkeys(present, broken)
        elif present:
            self._complete(_only(job, present), observed)
        contended = [observed.cases[test] for test, attempt in observed.attempts.items() if _met_contention(attempt)]
        if contended and not job.exclusive and self.width > 1:
            siblings = job.siblings or ids_by_function(observed.cases.values())
            observed.attempts |= self._run(replace(job, cases=contended, siblings=siblings, exclusive=True)).attempts
        return observed

    def _session(self, job: Job) -> SessionResult:
        """One that meets another on a port is void. From then on, sessions take turns."""
        with self._turn:
            self._turn.wait_for(lambda: not (self._one_at_a_time and self._running))
            self._running += 1
        try:
            with self.snapshots.of(job.side.files) as root:
                reading = self.sessions.run(job, root)
        finally:
            with self._turn:
                self._running -= 1
                self._turn.notify_all()
        if not reading.met_port_conflict:
            return reading
        self._one_at_a_time = True
        self.sessions.notes["The tests listen on a fixed port, so their sessions ran one at a time."] = None
        return self._session(job)

    def _complete(self, job: Job, observed: JobResult) -> None:
        while job.wanted:
            reading = self._session(job)
            observed.uncollected |= reading.uncollected
            if reading.cases is None:
                assert reading.aborted
                job = self._after_failed_start(job, reading.aborted, reading.collecting, observed)
                continue
            observed.cases = {case.id: case for case in reading.cases} | observed.cases
            observed.attempts |= reading.attempts
            rest = [case for case in reading.cases if case.runs and case.id not in observed.attempts]
            if job.collect_only or (
                job.stop_at_red and any(seen.outcome == "failed" for seen in reading.attempts.values())
            ):
                return
            if not reading.attempts:
                lost = reading.aborted or Attempt(
                    side=job.side.name,
                    number=job.number,
                    alone=True,
                    outcome="crashed",
                    note="the test runner ended before it ran",
                )
                observed.attempts |= dict.fromkeys((case.id for case in rest), lost)
                return
            job = replace(job, cases=rest, siblings=job.siblings or ids_by_function(reading.cases))

    def _after_failed_start(self, job: Job, failure: Attempt, culprit: str | None, observed: JobResult) -> Job:
        """Blame as little as possible: one file, or one folder with its conftest.py. Returns what is left to run."""
        if job.in_suite and (culprit not in _paths(job)):
            return replace(job, in_suite=False)
        if culprit:
            observed.uncollected[culprit] = failure
            return _only(job, set(_paths(job)) - {culprit})
        parts = _split(job, dirname)
        if len(parts) == 1:
            observed.uncollected |= dict.fromkeys(_paths(job), failure)
        else:
            for part in parts:
                self._complete(part, observed)
        return _only(job, ())


def _met_contention(attempt: Attempt) -> bool:
    """Whether it may have failed only because another worker held a port, a lock, a path or a database.

    Other failures get no second try, as that would hide a flaky test.
    """
    return any(
        any(sign in failure.message for sign in _CONTENTION)
        or _OF_A_SHARED_PATH.search(failure.message)
        or (failure.phase != "call" and _OF_A_SHARED_FIXTURE.search(failure.message))
        for failure in attempt.failures
    )
