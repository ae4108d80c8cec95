"""`redproof audit`."""

import os
from pathlib import Path
from typing import Any

import click

from redproof.cli import options
from redproof.cli.check import check, depth_of, refuse_contradictions
from redproof.model.errors import RedproofError

# The options of `check` that make sense for any commit.
FROM_CHECK = frozenset(
    "quick static refactor related budget strict report_only fail_on allow repo python repeat timeout jobs plugins "
    "build sandbox fork verbose".split()
)


def _not_blank(_context: click.Context, _parameter: click.Parameter, value: str | None) -> str | None:
    if value is not None and not value.strip():
        raise click.BadParameter("it is empty.")
    return value


def _given_flags(flags: dict[str, Any], has_setup: bool) -> dict[str, Any]:
    """The flags that were given, each in one spelling, so that equal options are seen to be equal."""
    given = {name: value for name, value in flags.items() if value not in (None, ())}
    for name in given.keys() & {"fail_on", "allow"}:
        given[name] = sorted(set(given[name]))
    python = given.get("python", "")
    if (os.sep in python or os.path.isdir(python)) and not python.startswith("~") and not has_setup:
        given["python"] = os.path.abspath(python)
    return given


@click.command(short_help="Check every commit of a range, and sum up.")
@click.argument("revisions", metavar="RANGE", shell_complete=options.complete_ref)
@click.option(
    "--output",
    type=click.Path(path_type=Path),
    required=True,
    metavar="DIR",
    help="A folder for the traces and report.html: a new one, or that of an audit to resume.",
)
@click.option("--last", type=click.IntRange(1), metavar="N", help="Take only the newest N commits.")
@click.option("--path", "paths", multiple=True, metavar="PATH", help="Take only the commits that touch this path.")
@click.option("--workers", type=click.IntRange(1), metavar="N", help="Commits at once (default and limit: the cores).")
@click.option("--scheduler", metavar="ADDRESS", callback=_not_blank, help="Send the commits to this Dask cluster.")
@click.option(
    "--setup",
    metavar="CMD",
    callback=_not_blank,
    help="A shell command that installs the dependencies in a private clone, once for each set of manifests.",
)
@click.option(
    "--export-tasks",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Write the proven commits as tasks in SWE-bench's format.",
)
@click.option("--retry", is_flag=True, help="Check again the commits that were inconclusive.")
@click.option("--no-logs", is_flag=True, hidden=True, expose_value=False, help="As for check. An audit keeps no logs.")
@options.output_format()
def audit(
    revisions: str,
    output: Path,
    last: int | None,
    paths: tuple[str, ...],
    workers: int | None,
    scheduler: str | None,
    setup: str | None,
    export_tasks: Path | None,
    retry: bool,
    output_format: str,
    quick: bool,
    static: bool,
    refactor: bool,
    repo: Path,
    verbose: bool,
    **flags: Any,
) -> int:
    """Check each first-parent commit of RANGE against its parent.

    \b
    RANGE   commits
    A..B    those that B has and A lacks
    B       the whole history of B

    It exits 0 when every commit has a verdict, whatever the verdicts are.
    """
    from redproof.cli import console
    from redproof.cli.audit_progress import ProgressLines
    from redproof.model.audit import AuditOptions
    from redproof.report.audit_html import audit_html
    from redproof.report.audit_text import audit_text
    from redproof.report.documents import as_json
    from redproof.report.redaction import redacted
    from redproof.storage.cache import replacing
    from redproof.workflows.audit.command import AuditRequest, open_audit

    refuse_contradictions(flags["fail_on"], flags["allow"])
    if workers and scheduler:
        raise RedproofError("usage", "--workers does not go with --scheduler", "The cluster has its own workers.")
    if export_tasks and static:
        raise RedproofError("usage", "--static proves no commit, so there are no tasks to export", "Drop one of them.")
    request = AuditRequest(
        repo=repo,
        range=revisions,
        output=output,
        options=AuditOptions(depth_of(static, quick), refactor, _given_flags(flags, bool(setup)), setup),
        last=last,
        paths=paths,
        workers=workers,
        scheduler=scheduler,
        tasks_file=export_tasks,
        retry=retry,
    )
    report = output / "report.html"
    with open_audit(request) as run:
        result = run.run(ProgressLines())
        shareable = redacted(result)
        with replacing(report) as file:
            for part in audit_html(shareable, run.trace_of):
                file.write(part.encode(errors="replace"))
    console.show(as_json(shareable) if output_format == "json" else audit_text(result, report, console.page(verbose)))
    if result.interrupted:
        click.echo("redproof: interrupted. The finished commits are kept; run the same command to go on.", err=True)
    return result.exit_code


audit.params += [parameter for parameter in check.params if parameter.name in FROM_CHECK]
