"""Checking commits in processes on this machine."""

import contextlib
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from itertools import islice
from pathlib import Path

from redproof.model.audit import CommitOrder, CommitOutcome
from redproof.workflows.audit.machine import Machine

# Takes orders as it has room for them, and gives each commit with its outcome as soon as that is known.
CarryOut = Callable[[Iterator[CommitOrder]], Iterator[tuple[str, CommitOutcome]]]


def share_cores(cores: int, commits: int, workers: int | None, jobs: int | None) -> tuple[int, int]:
    """How many commits to check at once, and with how many test processes each. Together they fit the cores."""
    width = max(1, min(workers or cores // (jobs or 1), cores, commits))
    return width, min(jobs or cores, cores // width)


@contextlib.contextmanager
def local_workers(repo: Path, scratch: Path, width: int, jobs: int) -> Iterator[CarryOut]:
    """Leaving the block ends every test."""
    machine = Machine(repo, scratch, width, jobs)
    with ThreadPoolExecutor(width) as threads, contextlib.closing(machine):

        def carry_out(orders: Iterator[CommitOrder]) -> Iterator[tuple[str, CommitOutcome]]:
            running: dict[Future[CommitOutcome], str] = {}
            while True:
                for order in islice(orders, width - len(running)):
                    running[threads.submit(machine.carry_out, order)] = order.commit
                if not running:
                    return
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    yield running.pop(future), future.result()

        yield carry_out
