"""`redproof gate` and `redproof approve`."""

from pathlib import Path

import click

from redproof.cli import answers, options
from redproof.model.errors import RedproofError


@click.command(short_help="Run or report a named check, such as lint.")
@click.argument("name")
@click.argument("command", metavar="[-- COMMAND...]", nargs=-1)
@click.option("--passed", is_flag=True, help="Report that it passed.")
@click.option("--failed", is_flag=True, help="Report that it failed.")
@click.option("--skipped", metavar="WHY", help="Report that it was skipped, and why.")
@click.option("--on", metavar="SUBJECT", help="The criterion or path that it concerns.")
@answers.into_run
@options.repo
@options.output_format()
def gate(
    name: str,
    command: tuple[str, ...],
    passed: bool,
    failed: bool,
    skipped: str | None,
    on: str | None,
    run: str | None,
    repo: Path,
    output_format: str,
) -> int:
    """Record a gate's verdict. With a command, run it: exit 0 if it passes, and 1 if not."""
    from redproof.workflows.runs import gates_and_approvals

    if [passed, failed, skipped is not None, bool(command)].count(True) != 1:
        message = "gate takes exactly one of --passed, --failed, --skipped WHY and -- COMMAND"
        raise RedproofError("usage", message, "See `redproof gate --help`.")
    if skipped is not None and not skipped.strip():
        raise RedproofError("usage", "--skipped has no reason", "Say why the gate was skipped.")
    if command:
        has_passed, receipt = gates_and_approvals.run_gate(
            repo, run, name, command, on, keep_stdout_free=output_format == "json"
        )
        answers.show(receipt, output_format)
        return 0 if has_passed else 1
    if skipped is not None:
        receipt = gates_and_approvals.report_gate(repo, run, name, "skipped", skipped, on)
    else:
        receipt = gates_and_approvals.report_gate(repo, run, name, "passed" if passed else "failed", None, on)
    return answers.show(receipt, output_format)


@click.command(short_help="Approve the spec, a criterion or a path as it is now.")
@click.argument("subject")
@click.option("--note", metavar="TEXT", help="A remark to show with the approval.")
@click.option("--by", metavar="NAME", help="Who approves (default: git's user.name).")
@answers.into_run
@options.repo
@options.output_format()
def approve(subject: str, note: str | None, by: str | None, run: str | None, repo: Path, output_format: str) -> int:
    """Approve SUBJECT: `spec`, a criterion's id, a file or a folder. The approval goes stale when that changes."""
    from redproof.workflows.runs import gates_and_approvals

    return answers.show(gates_and_approvals.approve(repo, run, subject, note, by), output_format)
