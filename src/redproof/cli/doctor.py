"""`redproof doctor`."""

from pathlib import Path
from typing import Any

import click

from redproof.cli import options


@click.command(short_help="What would a check use here, and why?")
@click.argument("revisions", metavar="[RANGE]", required=False, shell_complete=options.complete_ref)
@options.repo
@options.python
@options.sandbox
@options.output_format()
@click.option("-v", "--verbose", is_flag=True, help="List everything.")
def doctor(revisions: str | None, repo: Path, output_format: str, verbose: bool, **flags: Any) -> int:
    """Show the projects, their test runners, the settings and the test-side files that a check would use.

    No test is run. Exit 0: a check can run. Exit 2: it cannot, for the reasons shown.
    """
    from redproof.cli import console
    from redproof.report.diagnosis_text import diagnosis_text
    from redproof.report.documents import as_json
    from redproof.workflows.doctor import diagnose

    diagnosis = diagnose(repo, revisions, flags)
    console.show(as_json(diagnosis) if output_format == "json" else diagnosis_text(diagnosis, console.page(verbose)))
    return 2 if diagnosis.problems else 0
