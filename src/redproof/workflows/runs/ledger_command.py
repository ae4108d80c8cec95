"""`redproof ledger`."""

from collections.abc import Iterator
from pathlib import Path

from redproof.model.runs import Verification
from redproof.workflows.runs.recorder import open_ledger
from redproof.workflows.workspace import working_in


def verify(repo: Path) -> Verification:
    """Check the chain of hashes over all events."""
    with working_in(repo) as (repository, _, _, cleanup):
        ledger = open_ledger(repository, cleanup)
        events, tip = ledger.verify()
        return Verification(path=str(ledger.path), events=events, tip=tip)


def export(repo: Path) -> Iterator[str]:
    """A line for each event. Where the ledger is damaged, the lines before the damage still come."""
    with working_in(repo) as (repository, _, _, cleanup):
        yield from (row.exported() for row in open_ledger(repository, cleanup).rows())
