"""Long work that can be watched and cancelled."""

import contextlib
import json
import secrets
import subprocess
import sys
import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future, wait
from typing import Literal, TypeVar

from msgspec.structs import replace

from redproof.model.errors import RedproofError
from redproof.model.page import ApiError, JobOutcome, JobProgress, JobStatus
from redproof.model.progress import Progress
from redproof.system.process import kill_tree
from redproof.web.answers import problem_of
from redproof.workflows.page.query import Site

_ITEMS_SHOWN = 5
_JOBS_REMEMBERED = 200
_SECONDS_TO_CLEAN_UP = 5
_Result = TypeVar("_Result")


class PageJob(Progress):
    """Work that the page started: a check, some tests, or reading a view. `status` is what the API shows."""

    def __init__(self, kind: Literal["check", "tests", "read"], query: str, tests: Sequence[str] = ()) -> None:
        self.status = JobStatus(
            id=secrets.token_hex(6), kind=kind, query=query, tests=list(tests), progress=JobProgress()
        )
        self.cancelled, self.ended = threading.Event(), threading.Event()

    def stage(self, label: str, total: int | None) -> None:
        self.stop_if_cancelled()
        before = self.status.progress
        self.status.progress = replace(before, total=before.done + (total or 0), exact=total is not None, stage=label)

    def advance(self, item: str = "") -> None:
        self.stop_if_cancelled()
        before = self.status.progress
        done, recent = before.done + 1, [*before.recent, item][-_ITEMS_SHOWN:]
        self.status.progress = replace(before, done=done, total=max(before.total, done), recent=recent)

    def is_doing(self, other: JobStatus) -> bool:
        """Whether this job is under way, or waiting, and does the same work as the other."""
        own = self.status
        is_same = (own.kind, own.query, set(own.tests)) == (other.kind, other.query, set(other.tests))
        return is_same and own.state == "running" and not self.cancelled.is_set()

    def cancel(self) -> None:
        """Ask the job to stop. A reading counts as cancelled at once; a run of tests, when its processes are gone."""
        self.cancelled.set()
        if self.status.kind != "read":
            self.ended.wait(2)
        elif not self.ended.is_set():
            self.status.state = "cancelled"

    def stop_if_cancelled(self) -> None:
        if self.cancelled.is_set():
            raise RedproofError("cancelled", "it was cancelled", "Start it again when you want it.")

    def end(self, error: ApiError | None) -> None:
        if self.cancelled.is_set():
            self.status.state = "cancelled"
        elif error:
            self.status.error, self.status.state = error, "failed"
        else:
            self.status.progress.total, self.status.state = self.status.progress.done, "done"
        self.ended.set()


class Jobs:
    """The server's jobs, running and recent.

    Those that run tests take turns, each in a process of its own: two at once could disturb each other's results.
    """

    def __init__(self, site: Site) -> None:
        self.site = site
        self._jobs: dict[str, PageJob] = {}
        self._starting, self._running_tests = threading.Lock(), threading.Lock()

    def all(self) -> list[PageJob]:
        return list(self._jobs.values())

    def named(self, job_id: str) -> PageJob:
        if job_id not in self._jobs:
            raise RedproofError("unknown_job", f"there is no job {job_id!r}", "Use the id that POST /api/jobs gave.")
        return self._jobs[job_id]

    def _add(self, job: PageJob) -> PageJob:
        ended = [earlier for earlier in self.all() if earlier.ended.is_set()]
        for old in ended[:-_JOBS_REMEMBERED]:
            self._jobs.pop(old.status.id, None)
        self._jobs[job.status.id] = job
        return job

    def read(self, query: str, work: Callable[[Progress], _Result]) -> _Result:
        """Do `work` in a thread, as a job, and return its result.

        If the job is cancelled this raises at once. The thread stops later, at its next file or stage.
        """
        job, outcome = PageJob("read", query), Future[_Result]()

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

    def start(self, query: str, tests: Sequence[str], left_out: Sequence[str] = ()) -> PageJob:
        """The job that runs these tests or, with none, the whole check. It is started, unless one already does that."""
        job = PageJob("tests" if tests else "check", query, tests)
        job.status.left_out = list(left_out)
        with self._starting:
            if same := next((other for other in self.all() if other.is_doing(job.status)), None):
                return same
            threading.Thread(target=self._run, args=[job], daemon=True).start()
            return self._add(job)

    def close(self) -> None:
        for job in self.all():
            job.cancelled.set()
        for job in self.all():
            job.ended.wait(_SECONDS_TO_CLEAN_UP + 1)

    def _run(self, job: PageJob) -> None:
        try:
            while not self._running_tests.acquire(timeout=0.1):
                job.stage("waiting for the job before it", None)
            try:
                job.end(self._run_process(job))
            finally:
                self._running_tests.release()
        except Exception as error:
            job.end(problem_of(error))

    def _run_process(self, job: PageJob) -> ApiError | None:
        """Run the job in `web.worker`, follow its progress, and return what went wrong, if anything did."""
        order = {"site": vars(self.site), "query": job.status.query, "tests": job.status.tests}
        command = [sys.executable, "-P", "-m", "redproof.web.worker"]  # -P: the project must not shadow our imports
        with subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True
        ) as process:
            assert process.stdin and process.stdout
            threading.Thread(target=_end_when_cancelled, args=[job, process], daemon=True).start()
            process.stdin.write(json.dumps(order).encode() + b"\n")
            process.stdin.flush()
            problem = _follow_reports(job, process.stdout)
            process.wait()
        if process.returncode and not problem:
            return ApiError("crashed", f"the job ended with status {process.returncode}", "Try `redproof check`.")
        return problem


def _follow_reports(job: PageJob, lines: Iterable[bytes]) -> ApiError | None:
    """Pass the worker's progress on to the job, and return the error that it reported, if any."""
    problem = None
    for line in lines:
        kind, *values = json.loads(line)
        with contextlib.suppress(RedproofError):  # cancelled: the process is on its way out
            if kind == "error":
                problem = ApiError(*values)
            elif kind == "outcome":
                job.status.outcome = JobOutcome(**values[0])
            elif kind == "stage":
                job.stage(*values)
            else:
                job.advance(*values)
    return problem


def _end_when_cancelled(job: PageJob, process: subprocess.Popen[bytes]) -> None:
    while process.poll() is None:
        if job.cancelled.wait(0.1):
            process.terminate()
            try:
                process.wait(_SECONDS_TO_CLEAN_UP)
            except subprocess.TimeoutExpired:
                kill_tree(process.pid)
            return
