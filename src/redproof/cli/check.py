"""`redproof check`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from redproof.cli import answers, options
from redproof.model.errors import RedproofError

if TYPE_CHECKING:
    from redproof.model.trace import CheckDepth
    from redproof.workflows.check.steps import FinishedCheck

_AFTER_AN_INTERRUPT = "The report holds what was known by then."


def _kinds(_context: click.Context, parameter: click.Parameter, values: tuple[str, ...]) -> tuple[str, ...]:
    kinds = tuple(kind for value in values for kind in value.replace(",", " ").split())
    if kinds:
        from redproof.model.trace import RISK_KINDS
        from redproof.project.settings import closest

        for kind in kinds:
            if kind not in RISK_KINDS:
                message = f"{parameter.opts[0]} names an unknown kind of risk, {kind!r}"
                raise RedproofError("usage", message, closest(kind, RISK_KINDS, "kinds"))
    return kinds


def _related(_context: click.Context, _parameter: click.Parameter, value: str | None) -> int | str | None:
    if value in (None, "all"):
        return value
    if not str(value).isdecimal():
        raise click.BadParameter(f"{value!r} is neither a number nor 'all'.")
    return int(str(value))


def refuse_contradictions(fail_on: tuple[str, ...], allow: tuple[str, ...]) -> None:
    if both := set(fail_on) & set(allow):
        raise RedproofError("usage", f"{min(both)} is in both --fail-on and --allow", "Keep it in one.")


def depth_of(static: bool, quick: bool) -> "CheckDepth":
    if static:
        return "static"
    return "quick" if quick else "full"


@click.command(short_help="Does a test catch the old behaviour, and what holds each change?")
@click.argument("revisions", metavar="[RANGE]", required=False, shell_complete=options.complete_ref)
@click.option("--staged", is_flag=True, help="Check the index, not the working tree.")
@click.option("--quick", is_flag=True, help="Run only the changed tests, and look for no gaps.")
@click.option("--static", is_flag=True, help="Run nothing: answer from the source and the ledger.")
@click.option("--refactor", is_flag=True, help="Claim that behaviour is unchanged.")
@click.option("--refactor-source", hidden=True, help="Where the Action found the claim that it passes as --refactor.")
@click.option("--waivers-refused", hidden=True, help="Why the Action counts no waiver.")
@click.option(
    "--spec",
    metavar="SOURCE",
    shell_complete=options.complete_file,
    help="Criteria to prove: a file, - for stdin, or a GitHub issue.",
)
@answers.links
@click.option("--run", metavar="NAME", help="Take the base, the criteria and the records from this run.")
@click.option("--session", metavar="NAME", help="Check only what changed since this session began.")
@click.option(
    "--claims",
    metavar="FILE",
    shell_complete=options.complete_file,
    help="A pull request's text or a summary: look up what it names.",
)
@click.option(
    "--related",
    metavar="N|all",
    callback=_related,
    help="Unchanged test functions to run (default: all, the whole suite within the budget).",
)
@options.budget
@click.option(
    "--strict/--no-strict",
    default=None,
    help="Also block on gaps, untested or unpinned changes, an incomplete suite and reverts.",
)
@click.option(
    "--report-only/--no-report-only", default=None, help="Give the same report, but exit 0 for every verdict."
)
@click.option(
    "--fail-on",
    metavar="KINDS",
    multiple=True,
    callback=_kinds,
    shell_complete=options.complete_kind,
    help="Make these kinds of risk block.",
)
@click.option(
    "--allow",
    metavar="KINDS",
    multiple=True,
    callback=_kinds,
    shell_complete=options.complete_kind,
    help="Keep these kinds of risk from blocking.",
)
@options.repo
@options.python
@options.repeat
@options.timeout(60)
@click.option("--jobs", type=click.IntRange(1), metavar="N", help="Sessions at once (default: the cores, up to 8).")
@options.plugins("project")
@options.build
@options.sandbox
@options.no_fork
@options.output_format("markdown", "html", "sarif")
@click.option(
    "--output", type=click.Path(path_type=Path), metavar="DIR", help="A new folder for every format and the logs."
)
@click.option("--no-logs", is_flag=True, help="Keep what the tests printed out of --output and the HTML.")
@click.option("-v", "--verbose", is_flag=True, help="List everything.")
def check(
    revisions: str | None,
    staged: bool,
    quick: bool,
    static: bool,
    refactor: bool,
    refactor_source: str | None,
    waivers_refused: str | None,
    spec: str | None,
    links: tuple[str, ...],
    run: str | None,
    session: str | None,
    claims: str | None,
    repo: Path,
    output_format: str,
    output: Path | None,
    no_logs: bool,
    verbose: bool,
    **flags: Any,
) -> int:
    """Run a change's tests on the old and the new code.

    \b
    RANGE   base                                 head
    (none)  where this branch left the default   the working tree
    A       the merge base of A and HEAD         the working tree
    A..B    the merge base of A and B            the commit B
    """
    from redproof.cli import console
    from redproof.report.trace_text import trace_text
    from redproof.system.text import read_text
    from redproof.workflows.check import command as workflow
    from redproof.workflows.output import require_unused, write_folder

    refuse_contradictions(flags["fail_on"], flags["allow"])
    if output:
        require_unused(output, may_be_empty=True)
    summary = read_text(claims, "--claims") if claims else ""
    request = workflow.CheckRequest(
        repo,
        revisions,
        staged,
        depth_of(static, quick),
        refactor,
        bool(output) and not no_logs,
        flags,
        survive_interrupt=True,
        summary=summary,
        spec=spec,
        links=links,
        run=run,
        session=session,
        waivers_refused=waivers_refused,
    )
    html = None
    if output or output_format == "html":
        from redproof.report.page.html import HtmlReport

        html = HtmlReport(with_logs=not no_logs)

    def finish(finished: "FinishedCheck") -> None:
        if refactor_source and finished.trace.refactor:
            finished.trace.refactor.source = refactor_source
        if finished.trace.interrupted:
            finished.trace.error = {"code": "interrupted", "message": "interrupted", "hint": _AFTER_AN_INTERRUPT}
        if html:
            html.take(finished)

    with console.live_progress() as progress:
        trace, logs = workflow.check(request, progress, finish)
    if output_format == "text":
        console.show(trace_text(trace, console.page(verbose)))
    else:
        from redproof.report.formats import shareable

        console.show(html.text() if html and output_format == "html" else shareable(trace, output_format, verbose))
    if output and html:
        from redproof.report.formats import output_files

        write_folder(output, output_files(trace, logs) | {"report.html": html.text()})
    if trace.interrupted:
        click.echo(f"redproof: interrupted. {_AFTER_AN_INTERRUPT}", err=True)
    return trace.exit_code
