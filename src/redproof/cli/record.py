"""`redproof test` and `redproof record`."""

from pathlib import Path

import click

from redproof.cli import answers, options
from redproof.model.errors import RedproofError


@click.command(short_help="Run tests, and record what each one did.")
@click.argument("arguments", metavar="[-- RUNNER_ARGS]", nargs=-1)
@click.option(
    "--project", metavar="NAME", help="The folder or the runner of the project (default: that of the given paths)."
)
@answers.links
@answers.into_run
@options.python
@options.repo
@options.output_format()
def test(
    arguments: tuple[str, ...],
    project: str | None,
    links: tuple[str, ...],
    run: str | None,
    python: str | None,
    repo: Path,
    output_format: str,
) -> int:
    """Run the project's test runner in the working tree, record each outcome as observed, and exit as it did."""
    from redproof.workflows.runs.test_command import run_and_record

    code, receipt = run_and_record(repo, run, arguments, links, python, output_format == "json", project)
    answers.show(receipt, output_format)
    return code


@click.command(short_help="Record what another runner saw.")
@click.option("--passed", is_flag=True, help="The tests were green.")
@click.option("--failed", is_flag=True, help="The tests were red.")
@click.option("--test", "tests", metavar="ID", multiple=True, required=True, help="A test's id; more may follow.")
@click.argument("more", metavar="[ID]...", nargs=-1)
@answers.links
@click.option("--command", metavar="TEXT", help="The command that ran them.")
@click.option("--runner-report", metavar="FILE", help="The runner's verbose text, its JSON, or JUnit XML.")
@answers.into_run
@options.repo
@options.output_format()
def record(
    passed: bool,
    failed: bool,
    tests: tuple[str, ...],
    more: tuple[str, ...],
    links: tuple[str, ...],
    command: str | None,
    runner_report: str | None,
    run: str | None,
    repo: Path,
    output_format: str,
) -> int:
    """Record an outcome that redproof did not see. It counts, labelled as reported."""
    from redproof.workflows.runs import record_command

    if passed == failed:
        raise RedproofError("usage", "record takes exactly one of --passed and --failed", "Say which it was.")
    receipt = record_command.record(
        repo, run, "passed" if passed else "failed", tests + more, links, command, runner_report
    )
    return answers.show(receipt, output_format)
