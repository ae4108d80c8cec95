"""Everything that running tests takes, opened and closed together."""

import contextlib
import os
from collections.abc import Sequence
from functools import cached_property

from redproof.execute.builds import built
from redproof.execute.scheduler import Scheduler
from redproof.execute.snapshots import Snapshots
from redproof.interfaces.runner import Job, JobResult
from redproof.interfaces.side import Checkouts, Side
from redproof.languages.python.trees import PythonTrees
from redproof.model.progress import Progress
from redproof.runners.pytest.build_products import carried_files, is_compiled, outdated
from redproof.runners.pytest.fork_server import Workers
from redproof.runners.pytest.sessions import Sessions
from redproof.storage.cache import Cache

MOST_WORKERS = 8


class Executor:
    """Nothing is prepared until a test is run."""

    def __init__(
        self, trees: PythonTrees, workers: Workers, cache: Cache, progress: Progress, cleanup: contextlib.ExitStack
    ) -> None:
        self.trees, self.settings, self.workers, self.cache = trees, trees.settings, workers, cache
        self.progress, self.cleanup = progress, cleanup
        if self.settings.sandbox:  # no later run may get a snapshot that untrusted code could write to
            self.cache = Cache(workers.scratch / "sandboxed").prepared(fallback=workers.scratch / "sandboxed")

    @cached_property
    def _products(self) -> list[str]:
        # Ignored test data can hold credentials, which untrusted code must not see.
        products = carried_files([self.trees.layout, self.trees.base_layout], with_test_data=not self.settings.sandbox)
        if self.settings.build:  # the build makes these anew
            stale = outdated(products, self.trees.product_paths)
            return [path for path in products if path not in stale and not is_compiled(path)]
        return products

    @cached_property
    def _checkouts(self) -> Checkouts:
        return Checkouts(self.trees.head, self.cleanup)

    @cached_property
    def base(self) -> Side:
        return self._checkouts.side("base", self.trees.base_layout, self._products)

    @cached_property
    def head(self) -> Side:
        return self._checkouts.side("new", self.trees.layout, self._products)

    @cached_property
    def sessions(self) -> Sessions:
        snapshots = self.cleanup.enter_context(
            contextlib.closing(Snapshots(self.cache, self.trees.head.repository.root))
        )
        stale = outdated(self._products, self.trees.product_paths)
        return Sessions(self.trees, self.settings, self.workers, snapshots, stale, self.progress.advance)

    @cached_property
    def _runner(self) -> Scheduler:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        width = self.settings.jobs or min(cores, MOST_WORKERS)
        return self.cleanup.enter_context(contextlib.closing(Scheduler(self.sessions, width)))

    def run(self, label: str, jobs: Sequence[Job]) -> list[JobResult]:
        if not any(job.wanted for job in jobs):
            return [JobResult() for _ in jobs]
        for number in range(self.settings.repeat):  # the later attempts' parents get ready meanwhile
            self.workers.prepare(number)
        known = all(job.cases is not None and not job.stop_at_red for job in jobs)
        self.progress.stage(label, sum(len(job.cases or ()) for job in jobs) if known else None)
        return self._runner.run(jobs)

    def built(self, side: Side) -> Side:
        if not self.settings.build:
            return side
        self.progress.stage(f"building the {side.name} side", None)
        return built(side, self.settings.build, self.sessions)

    @property
    def notes(self) -> list[str]:
        return [*self._checkouts.notes, *self.sessions.notes] if "_runner" in vars(self) else []
