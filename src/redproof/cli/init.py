"""`redproof init`."""

from pathlib import Path

import click

from redproof.cli import options


@click.command(short_help="Show, then add, settings, a workflow, a skill and hooks.")
@click.option("--write", is_flag=True, help="Add the files. Without it, they are only shown.")
@click.option(
    "--only",
    type=click.Choice(["settings", "workflow", "skill", "hooks"]),
    multiple=True,
    help="Just this part; it can be given again.",
)
@click.option("--source", metavar="GIT_URL[@REF]", help="Where the workflow gets redproof (default: where you did).")
@click.option("--strict", is_flag=True, help="Make the Stop hook refuse an agent's change while its tests leave gaps.")
@options.repo
@options.output_format()
def init(write: bool, only: tuple[str, ...], source: str | None, strict: bool, repo: Path, output_format: str) -> int:
    """Set a repository up: settings, a GitHub workflow, a skill for coding agents, and Claude Code hooks.

    No file is replaced. The hooks are added beside what .claude/settings.json holds.
    """
    from redproof.cli import console
    from redproof.report.documents import as_json
    from redproof.report.setup_text import setup_text
    from redproof.workflows.setup.plan import set_up

    plan = set_up(repo, only, source, write, strict)
    console.show(as_json(plan) if output_format == "json" else setup_text(plan, console.page()))
    return 0
