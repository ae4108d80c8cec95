"""`redproof schema`."""

import click

RECORDS = {
    "trace": "redproof.model.trace:Trace",
    "page": "redproof.model.page:ProofPage",
    "part": "redproof.model.page:PartDetail",
    "targets": "redproof.model.page:TargetChoices",
    "job": "redproof.model.page:JobStatus",
    "prove": "redproof.model.proof:Proof",
    "issue": "redproof.model.issue:Assessment",
    "audit": "redproof.model.audit:AuditResult",
}


@click.command()
@click.argument("document", type=click.Choice(list(RECORDS)))
def schema(document: str) -> None:
    """Print the JSON Schema of a document."""
    from pkgutil import resolve_name

    from redproof.report.documents import schema_of

    click.echo(schema_of(resolve_name(RECORDS[document])))
