"""Long work that can be watched and cancelled."""

import contextlib
import json
import os
import secrets
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from typing import Literal, TypeVar

from redproof.model.errors import RedproofError
from redproof.model.page import JobProgress, JobStatus, Problem
from redproof.model.progress import Progress
from redproof.web.answers import problem_of
from redproof.workflows.page.query import Site

_ITEMS_SHOWN, _JOBS_REMEMBERED, _SECONDS_TO_CLEAN_UP = 5, 200, 5
Read = TypeVar("Read")


class Job(Progress):
    def __init__(self, kind: Literal["check", "tests", "read"], query: str, tests: Sequence[str] = ()) -> None:
        self.status = JobStatus(
            id=secrets.token_hex(6), kind=kind, query=query, tests=list(tests), progress=JobProgress()
        )
        self.cancelled, self.ended = threading.Event(), threading.Event()

    def stage(self, label: str, total: int | None) -> None:
        self.stop_if_cancelled()
        own = self.status.progress
        self.status.progress = JobProgress(own.done, own.done + (total or 0), total is not None, label, own.recent)

    def advance(self, item: str = "") -> None:
        self.stop_if_cancelled()
        own = self.status.progress
        recent = [*own.recent, item][-_ITEMS_SHOWN:]
        self.status.progress = JobProgress(own.done + 1, max(own.total, own.done + 1), own.exact, own.stage, recent)

    def cancel(self) -> None:
        """A job that runs tests is cancelled once its processes are gone; a reading as soon as nobody waits for it."""
        self.cancelled.set()
        if self.status.kind != "read":
            self.ended.wait(2)
        elif not self.ended.is_set():
            self.status.state = "cancelled"

    def stop_if_cancelled(self) -> None:
        if self.cancelled.is_set():
            raise RedproofError("cancelled", "it was cancelled", "Start it again when you want it.")

    def end(self, error: Problem | None) -> None:
        if self.cancelled.is_set():
            self.status.state = "cancelled"
        elif error:
            self.status.error, self.status.state = error, "failed"
        else:
            self.status.progress.total, self.status.state = self.status.progress.done, "done"
        self.ended.set()


class Jobs:
    """Jobs that run tests take turns, each in a process of its own: two at once could disturb each other's results."""

    def __init__(self, site: Site) -> None:
        self.site = site
        self._jobs: dict[str, Job] = {}
        self._turn = threading.Lock()

    def all(self) -> list[Job]:
        return list(self._jobs.values())

    def named(self, job_id: str) -> Job:
        if job_id not in self._jobs:
            raise RedproofError("unknown_job", f"there is no job {job_id!r}", "Use the id that POST /api/jobs gave.")
        return self._jobs[job_id]

    def _add(self, job: Job) -> Job:
        for old in [own for own in self.all() if own.ended.is_set()][:-_JOBS_REMEMBERED]:
            self._jobs.pop(old.status.id, None)
        self._jobs[job.status.id] = job
        return job

    def read(self, query: str, work: Callable[[Progress], Read]) -> Read:
        """Raises as soon as the job is cancelled. Its thread stops later, at the next file or stage."""
        job, outcome = Job("read", query), Future[Read]()

        def run() -> None:
            try:
                result = work(job)
            except Exception as error:
                job.end(problem_of(error))
                outcome.set_exception(error)
            else:
                job.end(None)
                outcome.set_result(result)

        threading.Thread(target=run, daemon=True).start()
        self._add(job)
        while not (wait([outcome], 0.1).done or job.cancelled.is_set()):
            pass
        job.stop_if_cancelled()
        return outcome.result()

    def start(self, query: str, tests: Sequence[str]) -> Job:
        job = Job("tests" if tests else "check", query, tests)
        threading.Thread(target=self._run, args=[job], daemon=True).start()
        return self._add(job)

    def close(self) -> None:
        for job in self.all():
            job.cancelled.set()
        for job in self.all():
            job.ended.wait(_SECONDS_TO_CLEAN_UP + 1)

    def _run(self, job: Job) -> None:
        try:
            while not self._turn.acquire(timeout=0.1):
                job.stage("waiting for the job before it", None)
            try:
                job.end(self._run_process(job))
            finally:
                self._turn.release()
        except Exception as error:
            job.end(problem_of(error))

    def _run_process(self, job: Job) -> Problem | None:
        order = {"site": vars(self.site), "query": job.status.query, "tests": job.status.tests}
        command = [sys.executable, "-P", "-m", "redproof.web.worker"]  # -P: the project must not shadow our imports
        problem = None
        with subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True
        ) as process:
            assert process.stdin and process.stdout
            threading.Thread(target=_end_when_cancelled, args=[job, process], daemon=True).start()
            process.stdin.write(json.dumps(order).encode() + b"\n")
            process.stdin.flush()
            for line in process.stdout:
                kind, *values = json.loads(line)
                if kind == "error":
                    problem = Problem(*values)
                else:
                    with contextlib.suppress(RedproofError):  # cancelled: the process is on its way out
                        (job.stage if kind == "stage" else job.advance)(*values)
            process.wait()
        if process.returncode and not problem:
            return Problem("crashed", f"the job ended with status {process.returncode}", "Try `redproof check`.")
        return problem


def _end_when_cancelled(job: Job, process: subprocess.Popen[bytes]) -> None:
    while process.poll() is None:
        if job.cancelled.wait(0.1):
            process.terminate()
            try:
                process.wait(_SECONDS_TO_CLEAN_UP)
            except subprocess.TimeoutExpired:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
            return
