"""`redproof run` and `redproof session`."""

from pathlib import Path

import click

from redproof.cli import answers, options


@click.group(short_help="Start, list, show or finish a run: a spec and its records.", no_args_is_help=False)
def run() -> None:
    """A run holds a spec's criteria, a base, and what is recorded for them."""


@run.command("start")
@click.argument("name")
@click.option("--spec", required=True, metavar="SOURCE", help="A file, - for stdin, or a GitHub issue.")
@click.option("--base", metavar="REF", help="Where the work starts (default: as for `check`).")
@options.repo
@options.output_format()
def start_run(name: str, spec: str, base: str | None, repo: Path, output_format: str) -> int:
    """Start a run, and make it the current one."""
    from redproof.workflows.runs import lifecycle

    return answers.show(lifecycle.start_run(repo, name, spec, base), output_format)


@run.command("list")
@options.repo
@options.output_format()
def list_runs(repo: Path, output_format: str) -> int:
    """List the runs, oldest first."""
    from redproof.workflows.runs import lifecycle

    return answers.show(lifecycle.list_runs(repo), output_format)


@run.command("show")
@click.argument("name", required=False)
@options.repo
@options.output_format()
def show_run(name: str | None, repo: Path, output_format: str) -> int:
    """Show a run's criteria and links (default: the current run)."""
    from redproof.workflows.runs import lifecycle

    return answers.show(lifecycle.show_run(repo, name), output_format, verbose=True)


@run.command("finish")
@click.argument("name", required=False)
@options.repo
@options.output_format()
def finish_run(name: str | None, repo: Path, output_format: str) -> int:
    """Close a run to new records (default: the current run)."""
    from redproof.workflows.runs import lifecycle

    return answers.show(lifecycle.finish_run(repo, name), output_format)


@click.group(short_help="Remember the working tree, to check what changes next.", no_args_is_help=False)
def session() -> None:
    """A session is a base for `check` that needs no commit."""


@session.command("start")
@click.argument("name")
@options.repo
@options.output_format()
def start_session(name: str, repo: Path, output_format: str) -> int:
    """Remember the working tree as it is now."""
    from redproof.workflows.runs import lifecycle

    return answers.show(lifecycle.start_session(repo, name), output_format)
