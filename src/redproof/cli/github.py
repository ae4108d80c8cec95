"""`redproof github`: the script of the GitHub Action."""

import contextlib
import io
import os
from pathlib import Path
from typing import TYPE_CHECKING

import click

from redproof.cli import options
from redproof.model.errors import RedproofError

if TYPE_CHECKING:
    from redproof.model.trace import Trace

# The parameters of `check` that `--args` may not set.
_REFUSED_IN_ARGS = "static revisions staged session repo output output_format refactor_source waivers_refused".split()


@click.command(short_help="Check a pull request or a push, in GitHub Actions.")
@click.option(
    "--output", required=True, type=click.Path(path_type=Path), metavar="DIR", help="A new folder for the reports."
)
@click.option(
    "--logs", type=bool, default=False, metavar="true|false", help="Put test logs there too (default: false)."
)
@click.option(
    "--claims", type=bool, default=False, metavar="true|false", help="Check the description's claims (default: false)."
)
@click.option(
    "--refactor-label", default="refactor", metavar="NAME", help="The label that claims a refactor (default: refactor)."
)
@click.option("--waiver-label", default="", metavar="NAME", help="Count waivers only once a reviewer adds this label.")
@click.option(
    "--comment",
    type=bool,
    default=False,
    metavar="true|false",
    help="Keep the report in one comment on the pull request (default: false).",
)
@click.option("--comment-key", default="", metavar="TEXT", help="What tells this comment from others of its job.")
@click.option("--budget", default="", metavar="SECONDS|none", help="As for `check` (default: the setting).")
@click.option(
    "--strict", type=bool, default=False, metavar="true|false", help="As for `check`; false leaves it to the setting."
)
@click.option(
    "--report-only",
    type=bool,
    default=False,
    metavar="true|false",
    help="As for `check`; false leaves it to the setting.",
)
@click.option(
    "--args", "extra_args", default="", metavar="TEXT", help="More options for `check`, quoted as in a shell."
)
@options.python
@options.repo
def github(
    output: Path,
    logs: bool,
    claims: bool,
    refactor_label: str,
    waiver_label: str,
    comment: bool,
    comment_key: str,
    extra_args: str,
    repo: Path,
    **passed_on: str | bool | None,
) -> int:
    """Check the range of the job's event, and write the job summary and annotations. It exits as `check` does.

    A shallow or partial clone is completed. A pull request's title (`refactor: …`, "Speed up …") or label can claim a
    refactor. The token for GitHub's API is read from REDPROOF_GITHUB_TOKEN, GH_TOKEN or GITHUB_TOKEN.
    """
    import tempfile

    from redproof.cli import console
    from redproof.cli.github_job import GitHubJob
    from redproof.report.annotations import annotation, annotations, without_commands
    from redproof.report.issue_markdown import inert
    from redproof.report.trace_text import trace_text
    from redproof.workflows.integrations.github_event import Labels, assignment_for, read_event

    job = GitHubJob(comment_key)
    try:
        event = read_event(os.environ.get("GITHUB_EVENT_NAME", ""), _event_file(), job.api)
        job.comments_on = event.pull_request if comment else None
        arguments = [*_check_arguments(extra_args), *_as_options(passed_on), f"--repo={repo}", f"--output={output}"]
        if not logs:
            arguments.append("--no-logs")
        task = assignment_for(repo, event, Labels(refactor_label, waiver_label), job.api)
        if task.refactor_claim:
            arguments += ["--refactor", f"--refactor-source={task.refactor_source}"]
        if task.waivers_refused:
            arguments.append(f"--waivers-refused={task.waivers_refused}")
        with tempfile.NamedTemporaryFile("w", encoding="utf-8", suffix=".md") as description:
            print(task.description, file=description, flush=True)
            if claims:
                arguments.append(f"--claims={description.name}")
            trace = _check([*arguments, task.range])
    except Exception as error:
        job.publish_error(error)
        raise
    summary = (output / "report.md").read_text(encoding="utf-8")
    if task.refactor_claim:
        summary += f"\nThe pull request's {task.refactor_claim} claims a refactor.\n"
    for warning in filter(None, (*task.warnings, task.waivers_refused)):
        console.show(annotation("warning", warning, title="redproof"))
        summary += f"\n{inert(warning)}\n"
    job.publish(summary, verdict=trace.verdict, report=str(output.absolute()))
    console.show("\n".join([without_commands(trace_text(trace, console.page())), *annotations(trace)]))
    return trace.exit_code


def _as_options(inputs: dict[str, str | bool | None]) -> list[str]:
    """The Action's inputs as options of `check`. One that is empty or false is left out."""
    given = {"--" + name.replace("_", "-"): value for name, value in inputs.items() if value}
    return [option if value is True else f"{option}={value}" for option, value in given.items()]


def _event_file() -> str:
    if file := os.environ.get("GITHUB_EVENT_PATH"):
        return file
    raise RedproofError("no_event", "GITHUB_EVENT_PATH is not set", "Outside GitHub Actions, use `redproof check`.")


def _check_arguments(extra_args: str) -> list[str]:
    """The text of `--args` as arguments for `check`. Raises if it holds one that is the Action's to decide."""
    import shlex

    from redproof.cli.check import check

    try:
        arguments = shlex.split(extra_args)
    except ValueError as error:
        raise RedproofError("usage", f"--args cannot be split: {error}", "Quote it as for a shell.") from None
    parsed = check.make_context("redproof check", list(arguments), help_option_names=[])
    for parameter in check.params:
        is_given = parsed.get_parameter_source(parameter.name or "") is click.core.ParameterSource.COMMANDLINE
        if is_given and parameter.name in _REFUSED_IN_ARGS:
            name = parameter.opts[0] if isinstance(parameter, click.Option) else "a range"
            why = "It would pass a change without running a test" if name == "--static" else "The Action decides that"
            raise RedproofError("usage", f"--args cannot hold {name}", f"{why}; drop it.")
    return arguments


def _check(arguments: list[str]) -> "Trace":
    """Run `redproof check` in this process, and return its trace."""
    from redproof.cli.check import check
    from redproof.model.trace import Trace
    from redproof.report.documents import from_json

    with contextlib.redirect_stdout(io.StringIO()) as document:
        check.main([*arguments, "--format=json"], prog_name="redproof check", standalone_mode=False)
    return from_json(document.getvalue(), Trace)
