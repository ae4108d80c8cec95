"""`redproof audit`, from start to end."""

import contextlib
import json
import os
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import msgspec

from redproof import __version__
from redproof.git.clones import bundle_history
from redproof.git.first_parents import MainlineCommit, first_parent_commits
from redproof.git.repository import Repository, open_repository
from redproof.git.tree import Tree
from redproof.judge.audit.commits import audited_commit
from redproof.judge.audit.summary import Tally
from redproof.model.audit import AuditedCommit, AuditOptions, AuditResult, CommitOrder, CommitOutcome
from redproof.model.errors import RedproofError
from redproof.model.trace import Trace
from redproof.project.settings import read_settings
from redproof.runners.registry import RUNNERS
from redproof.storage.cache import digest, replacing
from redproof.storage.scratch import scratch_folder
from redproof.system import signals
from redproof.system.process import usable_cores
from redproof.workflows.audit import failures, tasks
from redproof.workflows.audit.environments import environment_key
from redproof.workflows.audit.local import CarryOut, local_workers, share_cores
from redproof.workflows.audit.results import ResultFolder, StoredResult, open_results


@dataclass(frozen=True, kw_only=True)
class AuditRequest:
    """The arguments of `redproof audit`. Only `options` can alter a commit's result."""

    repo: Path
    range: str
    output: Path
    options: AuditOptions
    last: int | None = None
    paths: tuple[str, ...] = ()
    workers: int | None = None
    scheduler: str | None = None
    tasks_file: Path | None = None
    retry: bool = False


class AuditProgress:
    """Receives the steps of an audit. This base class ignores them."""

    def start(self, waiting: int, resumed: int) -> None:
        """The workers are ready, and `waiting` commits need them."""

    def finish(self, row: AuditedCommit) -> None:
        """One of those has its result."""


@contextlib.contextmanager
def open_audit(request: AuditRequest) -> Iterator["AuditRun"]:
    """The audit, with its commits listed and its output folder locked."""
    with scratch_folder() as scratch, open_repository(request.repo, scratch) as repository:
        commits = first_parent_commits(repository, request.range, request.last, request.paths)
        python = request.options.flags.get("python")
        if python and not request.scheduler and not request.options.setup:
            RUNNERS["pytest"].find_program(repository.root, python)  # a mistyped path is no result of any commit
        with open_results(request.output) as results:
            if request.tasks_file:
                tasks.require_writable(request.tasks_file)
            yield AuditRun(request, repository, scratch, commits, results)


class AuditRun:
    """Traces stay on disk, and are read one at a time. Memory holds only a small row for each commit."""

    def __init__(
        self,
        request: AuditRequest,
        repository: Repository,
        scratch: Path,
        commits: list[MainlineCommit],
        results: ResultFolder,
    ) -> None:
        self._request, self._repository, self._scratch, self._results = request, repository, scratch, results
        self._commits = {commit.sha: commit for commit in commits}
        self._options_key = _options_key(request.options)
        self._resumed: set[str] = set()

    def run(self, progress: AuditProgress) -> AuditResult:
        """Check what is missing, and sum up. After Ctrl-C, the answer holds the commits that were finished."""
        started, interrupted = time.monotonic(), False
        waiting = self._find_waiting()
        try:
            self._check(waiting, progress)
        except (KeyboardInterrupt, RedproofError) as error:
            interrupted = isinstance(error, KeyboardInterrupt) or bool(signals.received())  # git gets Ctrl-C too
            if not interrupted:
                raise

        tally, name = Tally(self._request.options), tasks.repository_name(self._repository)
        for commit, stored in self._stored_results():
            trace = stored.trace()
            tally.add(self._row(commit, stored, trace), trace)
        return AuditResult(
            repository=name,
            range=self._request.range,
            depth=self._request.options.depth,
            commits=tally.rows,
            not_reached=len(self._commits) - len(tally.rows),
            interrupted=interrupted,
            summary=tally.summary(),
            tasks=self._export_tasks(self._request.tasks_file, name) if self._request.tasks_file else None,
            seconds=round(time.monotonic() - started, 2),
        )

    def trace_of(self, sha: str) -> Trace | None:
        stored = self._load(self._commits[sha])
        return stored.trace() if stored else None

    def _find_waiting(self) -> list[MainlineCommit]:
        """The commits that need a worker: for their check or, if they are resumed, only for their task."""
        waiting = []
        for commit in self._commits.values():
            stored = self._load(commit)
            trace = stored.trace() if stored else None
            if stored and trace and failures.is_reusable(trace, self._request.retry):
                self._resumed.add(commit.sha)
                has_task = stored.record.task or stored.record.why_no_task
                if self._request.tasks_file and trace.verdict == "proven" and not has_task:
                    waiting.append(commit)
            elif commit.parent:
                waiting.append(commit)
            else:
                self._store(commit, failures.without_parent(self._repository, commit, self._request.options))
        return waiting

    def _check(self, waiting: list[MainlineCommit], progress: AuditProgress) -> None:
        if not waiting:
            return
        with self._workers(waiting) as carry_out:
            progress.start(len(waiting), len(self._resumed.difference(commit.sha for commit in waiting)))
            for sha, outcome in carry_out(self._orders(waiting)):
                commit = self._commits[sha]
                if outcome.error and outcome.error.code in failures.END_THE_AUDIT:
                    raise outcome.error.as_exception()
                if outcome.trace is None and sha in self._resumed:  # only its task failed
                    outcome.trace = self._known_trace(commit)
                stored = self._store(commit, failures.with_trace(outcome, commit, self._request.options))
                progress.finish(self._row(commit, stored, stored.trace()))

    def _workers(self, waiting: list[MainlineCommit]) -> contextlib.AbstractContextManager[CarryOut]:
        request, options, newest = self._request, self._request.options, waiting[-1]
        jobs = options.flags.get("jobs")
        if request.scheduler is None:
            workers = request.workers
            if jobs is None and self._asks_for_one_job(newest):
                workers, jobs = workers or 1, 1
            width, jobs = share_cores(usable_cores(), len(waiting), workers, jobs)
            return local_workers(self._repository.root, self._scratch, width, jobs)

        try:
            from redproof.workflows.audit.cluster import cluster_workers
        except ImportError as error:
            hint = "Install redproof with its cluster extra: `pipx install '.[cluster]'`."
            raise RedproofError("no_dask", f"--scheduler needs Dask ({error})", hint) from None
        trial = None
        if not options.setup and options.depth != "static":
            # As one change, the whole range touches every project whose runner is needed.
            trial = CommitOrder(commit=newest.sha, parent=waiting[0].parent, options=options, only_find_runners=True)
        history = bundle_history(self._repository, newest.sha, self._scratch)
        return cluster_workers(request.scheduler, history, trial, jobs or 1)

    def _asks_for_one_job(self, commit: MainlineCommit) -> bool:
        """Whether the project's settings say that its tests cannot run side by side."""
        try:
            return read_settings(Tree.of_commit(self._repository, commit.sha)).jobs == 1
        except RedproofError:
            return False

    def _orders(self, waiting: list[MainlineCommit]) -> Iterator[CommitOrder]:
        """The oldest first, but with the commits of one environment together."""
        by_environment: dict[str | None, list[MainlineCommit]] = {}
        for commit in waiting:
            key = environment_key(Tree.of_commit(self._repository, commit.sha)) if self._request.options.setup else None
            by_environment.setdefault(key, []).append(commit)
        for environment, commits in by_environment.items():
            for commit in commits:
                yield CommitOrder(
                    commit=commit.sha,
                    parent=commit.parent,
                    options=self._request.options,
                    environment=environment,
                    wants_task=self._request.tasks_file is not None,
                    known_trace=self._known_trace(commit),
                )

    def _known_trace(self, commit: MainlineCommit) -> str | None:
        stored = self._load(commit) if commit.sha in self._resumed else None
        return stored.document if stored else None

    def _row(self, commit: MainlineCommit, stored: StoredResult, trace: Trace | None) -> AuditedCommit:
        row = AuditedCommit(
            commit=commit.sha,
            subject=commit.subject,
            verdict=None,
            seconds=0.0,
            resumed=commit.sha in self._resumed,
            date=commit.date,
            error=stored.record.error,
            why_no_task=stored.record.why_no_task if self._request.tasks_file else None,
        )
        if row.error and trace and trace.verdict == "proven":  # the check went well, and making the task did not
            row.why_no_task, row.error = row.error.message, None
        row.label = failures.label_of(row.error) if row.error else None
        return audited_commit(row, trace)

    def _export_tasks(self, file: Path, name: str) -> int:
        written = 0
        with replacing(file) as output:
            for commit, stored in self._stored_results():
                if stored.record.task:
                    output.write(tasks.task_line(self._repository, name, commit, stored.record.task).encode())
                    written += 1
        return written

    def _stored_results(self) -> Iterator[tuple[MainlineCommit, StoredResult]]:
        for commit in self._commits.values():
            if stored := self._load(commit):
                yield commit, stored

    def _store(self, commit: MainlineCommit, outcome: CommitOutcome) -> StoredResult:
        return self._results.store(commit.sha, digest(self._options_key, commit.parent), outcome)

    def _load(self, commit: MainlineCommit) -> StoredResult | None:
        return self._results.load(commit.sha, digest(self._options_key, commit.parent))


def _options_key(options: AuditOptions) -> str:
    """A digest of what a stored result must have been made with. An active environment stands in for `--python`."""
    is_named = options.setup or options.flags.get("python")
    active = "" if is_named else os.environ.get("VIRTUAL_ENV") or os.environ.get("CONDA_PREFIX", "")
    return digest(__version__, json.dumps(msgspec.to_builtins(options), sort_keys=True), active)
