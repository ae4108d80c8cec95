"""Sending commits to a Dask cluster. Scheduling, retries and the dashboard are Dask's own."""

import contextlib
import logging
import pkgutil
from collections.abc import Iterator
from concurrent.futures import CancelledError
from itertools import count, islice
from typing import Any

from distributed import Client, as_completed

from redproof import __version__
from redproof.git.clones import HistoryBundle
from redproof.model.audit import AuditError, CommitOrder, CommitOutcome
from redproof.model.errors import RedproofError
from redproof.workflows.audit import cluster_worker
from redproof.workflows.audit.local import CarryOut

SECONDS_TO_CONNECT = 10
SECONDS_FOR_A_WORKER = 60
LEAST_TASKS_AHEAD = 64  # the client holds only the tasks that the cluster will soon need
RETRIES = 1
_PLUGIN_PREFIX = "redproof-audit-"


@contextlib.contextmanager
def cluster_workers(address: str, history: HistoryBundle, trial: CommitOrder | None, jobs: int) -> Iterator[CarryOut]:
    """Leaving the block ends the tests on every worker, and removes the history from them."""
    with _connect(address) as client:
        _require_same_version(client)
        _remove_abandoned_plugins(client)
        name = _PLUGIN_PREFIX + client.id
        try:
            client.register_plugin(cluster_worker.AuditPlugin(name, history, trial, jobs), name=name)
            # A worker that is lost meanwhile answers with an exception, and is no reason to stop.
            for answer in client.run(cluster_worker.prepare_worker, name, on_error="return").values():
                if isinstance(answer, AuditError):
                    raise answer.as_exception()
            yield lambda orders: _carry_out(client, name, orders)
        finally:
            if client.status == "running":
                with contextlib.suppress(OSError, ValueError):
                    client.cancel(list(client.futures))
                    client.unregister_worker_plugin(name)


@contextlib.contextmanager
def _connect(address: str) -> Iterator[Any]:
    logging.getLogger("distributed").setLevel(logging.CRITICAL)  # each failure is reported once, as an error of ours
    try:
        client: Any = Client(address, timeout=SECONDS_TO_CONNECT, set_as_default=False, name="redproof")
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        hint = "Give the address that `dask scheduler` prints. For tls://, set Dask's TLS options here too."
        raise RedproofError("no_scheduler", f"cannot reach a Dask scheduler at {address}: {error}", hint) from None
    with contextlib.closing(client):
        try:
            client.wait_for_workers(1, timeout=SECONDS_FOR_A_WORKER)
        except TimeoutError:
            message = f"no worker joined the Dask scheduler at {address} within {SECONDS_FOR_A_WORKER} s"
            raise RedproofError("no_workers", message, f"Start one with `dask worker {address}`.") from None
        yield client


def _require_same_version(client: Any) -> None:
    """This asks with the standard library alone, as another version might not understand anything of ours."""
    for worker, answer in client.run(pkgutil.resolve_name, "redproof:__version__", on_error="return").items():
        if answer != __version__ and not isinstance(answer, OSError):
            theirs = answer if isinstance(answer, str) else None
            raise cluster_worker.version_refusal(worker, theirs, __version__).as_exception()
    try:  # the scheduler unpickles each task
        client.run_on_scheduler(pkgutil.resolve_name, f"{cluster_worker.__name__}:TASK_NAME")
    except ImportError:
        hint = f"Install redproof {__version__} with the cluster extra there, and restart it."
        raise RedproofError("no_scheduler", "the Dask scheduler cannot import redproof's audit", hint) from None


def _remove_abandoned_plugins(client: Any) -> None:
    """An audit that was killed could not take its history off the cluster."""
    for name in client.run_on_scheduler(_abandoned_plugins):
        with contextlib.suppress(OSError, ValueError):  # another audit may be removing it too
            client.unregister_worker_plugin(name)


def _abandoned_plugins(dask_scheduler: Any) -> list[str]:
    ours = [name for name in dask_scheduler.worker_plugins if name.startswith(_PLUGIN_PREFIX)]
    return [name for name in ours if name.removeprefix(_PLUGIN_PREFIX) not in dask_scheduler.clients]


def _carry_out(client: Any, name: str, orders: Iterator[CommitOrder]) -> Iterator[tuple[str, CommitOutcome]]:
    """Each result is fetched and released at once, so Dask has nothing to compute again when a worker is lost."""
    running: Any = as_completed(loop=client.loop)
    priorities = count(0, -1)

    def submit(number: int) -> None:
        for order in islice(orders, number):
            key = (cluster_worker.TASK_NAME, name, order.commit)
            task = (cluster_worker.check_on_worker, name, order)
            running.add(client.submit(*task, key=key, retries=RETRIES, priority=next(priorities)))

    submit(max(LEAST_TASKS_AHEAD, 4 * sum(client.nthreads().values())))
    for future in running:
        outcome = _outcome_of(future)
        future.release()
        yield future.key[2], outcome
        submit(1)


def _outcome_of(future: Any) -> CommitOutcome:
    try:
        outcome: CommitOutcome = future.result()
    except CancelledError:
        hint = "The finished commits are kept. Run the audit again once the scheduler is back."
        raise RedproofError("no_scheduler", "the Dask scheduler was lost, or cancelled the audit", hint) from None
    except Exception as error:  # Dask has given up on it, as when it took several workers down
        hint = "See the workers' logs, and run the audit again."
        return CommitOutcome(error=AuditError("worker_died", f"Dask could not finish this commit: {error}", hint))
    return outcome
