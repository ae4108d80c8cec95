"""`redproof issue`."""

from pathlib import Path

import click
from click.core import ParameterSource

from redproof.cli import options


@click.command()
@click.argument("source", shell_complete=options.complete_file)
@click.option("--draft", metavar="FILE", help="An analysis written elsewhere, to put through the Claim Gate.")
@click.option(
    "--max-reads",
    type=click.IntRange(0, 500),
    default=20,
    metavar="N",
    help="Source files to read through the API, outside a clone (default: 20).",
)
@click.option(
    "--timeout",
    type=click.FloatRange(0, 3600, min_open=True),
    default=20,
    metavar="SECONDS",
    help="Time for one request to GitHub (default: 20).",
)
@options.repo
@options.output_format("markdown")
@click.pass_context
def issue(
    context: click.Context,
    source: str,
    draft: str | None,
    max_reads: int,
    timeout: float,
    repo: Path,
    output_format: str,
) -> int:
    """Say whether an issue is ready to work on.

    Lists its acceptance criteria, the files and tests it concerns, and the documented set-up, each with its source.
    SOURCE is a file, - for standard input, a GitHub issue's URL, or OWNER/REPO#N. Nothing is run or posted.

    Exit 0: ACTIONABLE. Exit 1: CLARIFY FIRST. Exit 2: EVIDENCE-LIMITED, or an error.
    """
    from redproof.cli import console
    from redproof.model.issue import EXIT_CODES
    from redproof.report.documents import as_json
    from redproof.report.issue_markdown import issue_as_markdown
    from redproof.report.issue_text import issue_as_text
    from redproof.report.redaction import redacted
    from redproof.workflows.issue.sources import assess_source

    is_named = context.get_parameter_source("repo") is not ParameterSource.DEFAULT
    report = assess_source(source, repo if is_named else None, draft, timeout, max_reads)
    if output_format == "text":
        console.show(issue_as_text(report, console.page(verbose=True)))
    else:
        console.show(as_json(report) if output_format == "json" else issue_as_markdown(redacted(report)))
    return EXIT_CODES[report.verdict]
