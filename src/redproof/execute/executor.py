"""Everything that running tests takes, opened and closed together."""

import contextlib
from collections.abc import Hashable, Sequence
from concurrent.futures import Future
from functools import cached_property
from pathlib import Path

from redproof.execute.builds import built
from redproof.execute.checkouts import Checkouts
from redproof.execute.scheduler import Scheduler
from redproof.execute.snapshots import Snapshots
from redproof.interfaces.runner import Job, JobResult, LoadedTests, Sessions, Workers
from redproof.interfaces.side import Side
from redproof.model.observation import SideName
from redproof.model.progress import Progress
from redproof.project.tree_pair import TreePair
from redproof.storage.cache import Cache
from redproof.system.process import usable_cores

MOST_WORKERS = 8


class Executor:
    """Runs jobs on sides. Snapshots and sessions are made on first use, and ended by `close`."""

    def __init__(self, trees: TreePair, workers: Workers, cache: Cache, scratch: Path, progress: Progress) -> None:
        self.trees, self.settings, self.progress = trees, trees.settings, progress
        self._workers, self._cache, self._scratch = workers, cache, scratch
        self._cleanup = contextlib.ExitStack()
        self._has_run = False
        if self.settings.sandbox:  # no later run may get a snapshot that untrusted code could write to
            self._cache = Cache(scratch / "sandboxed").prepared(fallback=scratch / "sandboxed")

    @cached_property
    def base(self) -> Side:
        return self._checkouts.side(SideName.BASE, self.trees.base, self._ignored_files)

    @cached_property
    def head(self) -> Side:
        return self._checkouts.side(SideName.NEW, self.trees.head, self._ignored_files)

    def run(self, label: str, jobs: Sequence[Job]) -> list[JobResult]:
        """Each job's result. `label` is shown while they run."""
        if not any(job.wanted or job.suite is not None for job in jobs):
            return [JobResult() for _ in jobs]
        is_counted = all(job.cases is not None and not job.stop_at_red for job in jobs)
        self.progress.stage(label, sum(len(job.cases or ()) for job in jobs) if is_counted else None)
        self._has_run = True
        return self._scheduler.run(jobs)

    def run_unannounced(self, job: Job) -> JobResult:
        """Run one job as part of the current stage. Several threads may call it at once."""
        [result] = self._scheduler.run([job])
        return result

    def loaded(self, job: Job) -> contextlib.AbstractContextManager[LoadedTests | None]:
        """The job's cases, kept loaded for many runs. They must all be of one `group`."""
        return self._scheduler.loaded(job)

    def group(self, path: str) -> Hashable:
        """A key for a test file of the head. Only files with equal keys may share a session."""
        return self._sessions.group(self.head, path)

    def cancel(self) -> None:
        """End the running sessions, each of which raises `Cancelled`."""
        self._workers.cancel()

    def suites(self, side: Side) -> list[str]:
        """The suites of a side, as values for `Job.suite`."""
        return self._sessions.suites(side)

    def start(self, jobs: Sequence[Job]) -> Future[list[JobResult]]:
        """Run suite jobs one after another on one worker, and leave the other workers to `run`."""
        self._has_run = True
        return self._scheduler.start(jobs)

    @property
    def width(self) -> int:
        """How many sessions run at once."""
        return self.settings.jobs or min(usable_cores(), MOST_WORKERS)

    def built(self, side: Side) -> Side:
        """The side with what `--build` makes in it. Without that setting, the side as it is."""
        if not self.settings.build:
            return side
        self.progress.stage(f"building the {side.name} side", None)
        return built(side, self.settings.build, self._sessions, self._scratch, self._snapshots.name)

    @property
    def notes(self) -> list[str]:
        """What the report should say about how the tests ran."""
        return [*self._checkouts.notes, *self._sessions.notes] if self._has_run else []

    def close(self) -> None:
        self._cleanup.close()

    @cached_property
    def _ignored_files(self) -> list[str]:
        return self._workers.ignored_files(self.trees)

    @cached_property
    def _checkouts(self) -> Checkouts:
        return Checkouts(self.trees.head, self._cleanup)

    @cached_property
    def _snapshots(self) -> Snapshots:
        snapshots = Snapshots(self._cache, self.trees.head.repository.root)
        self._cleanup.callback(snapshots.close)
        return snapshots

    @cached_property
    def _sessions(self) -> Sessions:
        return self._workers.sessions(self.trees, self.progress.advance)

    @cached_property
    def _scheduler(self) -> Scheduler:
        scheduler = Scheduler(self._sessions, self._snapshots, self.width)
        self._cleanup.callback(scheduler.close)
        self._cleanup.callback(self._workers.cancel)  # called first, as closing waits for the running sessions
        return scheduler
