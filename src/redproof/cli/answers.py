"""What the commands on the ledger share: the `--run` and `--ac` options, and showing an answer."""

from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from redproof.model.runs import Receipt, RunDetails, RunList, Verification

into_run = click.option("--run", metavar="NAME", help="The run to record in (default: the current one).")
links = click.option("--ac", "links", metavar="AC=ID", multiple=True, help="Link a criterion to a test.")


def show(answer: "Receipt | RunList | RunDetails | Verification", output_format: str, verbose: bool = False) -> int:
    """Print a ledger command's answer as text or JSON, and return the exit code 0."""
    from redproof.cli import console
    from redproof.report.documents import as_json
    from redproof.report.runs_text import answer_text

    console.show(as_json(answer) if output_format == "json" else answer_text(answer, console.page(verbose)))
    return 0
