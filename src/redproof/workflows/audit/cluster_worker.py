"""What an audit keeps on each Dask worker: a clone of the history, and the processes that check commits."""

import asyncio
import contextlib
import threading
from typing import Any

from distributed import Worker, WorkerPlugin, get_worker

import redproof
from redproof.git.clones import HistoryBundle, clone_bundle
from redproof.model.audit import AuditError, CommitOrder, CommitOutcome
from redproof.model.errors import RedproofError
from redproof.storage.scratch import scratch_folder
from redproof.system.process import usable_cores
from redproof.workflows.audit.local import share_cores
from redproof.workflows.audit.machine import Machine

REFUSED = "worker_refused"
TASK_NAME = "redproof-check"  # a task's key is this, the audit's name and the commit


def refusal(worker: str, cause: str, hint: str) -> AuditError:
    return AuditError(REFUSED, f"the Dask worker {worker} is refused: {cause}", hint)


def version_refusal(worker: str, theirs: str | None, ours: str) -> AuditError:
    cause = f"it has redproof {theirs}, and this is {ours}" if theirs else "it does not have redproof"
    return refusal(worker, cause, f"Install redproof {ours} with the cluster extra there, and restart the worker.")


class AuditPlugin(WorkerPlugin):
    """Dask gives it to each worker once, also to those that join later. `trial` asks for the project's runners."""

    def __init__(self, name: str, history: HistoryBundle, trial: CommitOrder | None, jobs: int) -> None:
        self.name, self._history, self._trial, self._jobs = name, history, trial, jobs
        self._clients_version = redproof.__version__

    def setup(self, worker: Worker) -> None:
        """This runs in the worker's event loop, so the slow part is left to `prepare`."""
        self._worker = worker
        self._preparing = threading.Lock()
        self._cleanup = contextlib.ExitStack()
        self._machine: Machine | None = None
        self._refusal: AuditError | None = None

    def prepare(self) -> AuditError | None:
        """Get ready, on the first call. Returns why this worker cannot take part, if it cannot."""
        with self._preparing:
            if self._machine is None and self._refusal is None:
                self._refusal = self._start()
            return self._refusal

    def _start(self) -> AuditError | None:
        address = self._worker.address
        if redproof.__version__ != self._clients_version:
            return version_refusal(address, redproof.__version__, self._clients_version)
        scratch = self._cleanup.enter_context(scratch_folder())
        try:
            repo = clone_bundle(self._history, scratch)
        except RedproofError as error:
            return refusal(address, error.message, error.hint)
        threads = self._worker.state.nthreads
        self._machine = Machine(repo, scratch, *share_cores(usable_cores(), threads, threads, self._jobs))
        self._cleanup.callback(self._machine.close)
        if self._trial and (failure := self._machine.carry_out(self._trial).error):
            if failure.code != "bad_setting":  # that is the commit's fault, and not the worker's
                return refusal(address, failure.message, f"{failure.hint} Or let --setup install it.")
        return None

    def carry_out(self, order: CommitOrder) -> CommitOutcome:
        if error := self.prepare():
            return CommitOutcome(error=error)
        assert self._machine
        return self._machine.carry_out(order)

    def transition(self, key: Any, start: str, finish: str, **kwargs: Any) -> None:
        """Dask cannot stop a task that is running. It only releases it, also when the client is killed."""
        is_ours = isinstance(key, tuple) and key[:2] == (TASK_NAME, self.name)
        if is_ours and self._machine and start == "executing" and finish in ("released", "cancelled"):
            self._machine.cancel(key[2])

    async def teardown(self, worker: Worker) -> None:
        await asyncio.to_thread(self._close)

    def _close(self) -> None:
        if self._machine:  # first, as `prepare` may be waiting for it
            self._machine.close()
        with self._preparing:
            self._refusal = refusal(self._worker.address, "the audit has ended there", "Run the audit again.")
            self._cleanup.close()


def _plugin(worker: Worker, name: str) -> AuditPlugin:
    plugin = worker.plugins[name]
    assert isinstance(plugin, AuditPlugin)
    return plugin


async def prepare_worker(name: str, dask_worker: Worker) -> AuditError | None:
    return await asyncio.to_thread(_plugin(dask_worker, name).prepare)


def check_on_worker(name: str, order: CommitOrder) -> CommitOutcome:
    """The Dask task. It fails if its worker is closing, so that Dask gives the commit to another."""
    worker = get_worker()
    outcome = _plugin(worker, name).carry_out(order)
    is_closing = name not in worker.plugins or worker.status.name in ("closing", "closed")
    if outcome.error and (is_closing or outcome.error.code in ("cancelled", "worker_died")):
        raise RuntimeError(outcome.error.message)
    return outcome
