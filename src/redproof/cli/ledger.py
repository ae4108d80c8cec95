"""`redproof ledger`."""

import contextlib
import sys
from pathlib import Path

import click

from redproof.cli import answers, options


@click.group(short_help="Verify or export the recorded events.", no_args_is_help=False)
def ledger() -> None:
    """The ledger holds every run, session, outcome, gate and approval of this repository."""


@ledger.command()
@options.repo
@options.output_format()
def verify(repo: Path, output_format: str) -> int:
    """Check the file, and the chain of its events."""
    from redproof.workflows.runs import ledger_command

    return answers.show(ledger_command.verify(repo), output_format)


@ledger.command()
@options.repo
@options.output_format()
def export(repo: Path, output_format: str) -> int:
    """Print every event as a line of JSON or, with --format json, all in one document."""
    from redproof.workflows.runs import ledger_command

    lines = ledger_command.export(repo)
    if output_format == "json":  # read to the end first: damage must not leave half a document
        lines = iter([f'{{"version": 1, "events": [{", ".join(lines)}]}}'])
    with contextlib.suppress(BrokenPipeError):
        sys.stdout.writelines(f"{line}\n" for line in lines)
        sys.stdout.flush()
    return 0
