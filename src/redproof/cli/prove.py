"""`redproof prove`."""

from pathlib import Path
from typing import Any

import click

from redproof.cli import options


@click.command(short_help="Does this one assertion fail before, and pass after?")
@click.option(
    "--before", required=True, metavar="REF", shell_complete=options.complete_ref, help="The commit with the bug."
)
@click.option(
    "--after",
    required=True,
    metavar="REF",
    shell_complete=options.complete_ref,
    help="The commit with the fix and the test.",
)
@click.option("--test", required=True, metavar="NODE_ID", help="The test's full pytest id.")
@click.option("--expect", required=True, metavar="MARKER", help="Text in the message of the assertion that must fail.")
@click.option(
    "--output",
    required=True,
    type=click.Path(path_type=Path),
    metavar="NEW_DIR",
    help="A new folder for the evidence, outside the repository.",
)
@options.repo
@options.python
@options.repeat
@options.timeout(10)
@options.plugins("none")
@options.build
@options.sandbox
@options.no_fork
@options.output_format()
def prove(
    before: str, after: str, test: str, expect: str, output: Path, repo: Path, output_format: str, **flags: Any
) -> int:
    """Show that one test fails at one marked assertion before a change, and passes after it. Only for pytest."""
    from redproof.cli import console
    from redproof.model.proof import EXIT_CODES
    from redproof.report.documents import as_json
    from redproof.report.proof_text import proof_markdown, proof_text
    from redproof.report.redaction import redacted
    from redproof.workflows import prove as workflow
    from redproof.workflows.output import write_folder

    with console.live_progress() as progress:
        proof, files = workflow.prove(workflow.ProveRequest(repo, before, after, test, expect, output, flags), progress)
    proof = redacted(proof)
    write_folder(output, {"report.json": as_json(proof) + "\n", "report.md": proof_markdown(proof), **files})
    console.show(as_json(proof) if output_format == "json" else proof_text(proof, str(output), console.page()))
    return EXIT_CODES[proof.result]
