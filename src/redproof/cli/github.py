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

# Through these files, a test could write the job's summary or steer its later steps.
_RUNNER_FILES = ("GITHUB_STEP_SUMMARY", "GITHUB_OUTPUT", "GITHUB_ENV", "GITHUB_PATH", "GITHUB_STATE")
# The parameters of `check` that `--args` may not set.
_REFUSED_IN_ARGS = ("static", "revisions", "staged", "session", "repo", "output", "output_format", "refactor_source")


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
    extra_args: str,
    repo: Path,
    **passed_on: str | bool | None,
) -> int:
    """Check the range of the job's event, and write the job summary and annotations. It exits as `check` does.

    A shallow clone is deepened. A pull request's title (`refactor: …`, "Speed up …") or label can claim a refactor.
    """
    import tempfile

    from redproof.cli import console
    from redproof.report.annotations import annotations, without_commands
    from redproof.report.trace_text import trace_text
    from redproof.workflows.integrations.github_event import assignment_for

    files = {name: os.environ.pop(name, "") for name in _RUNNER_FILES}
    try:
        arguments = [*_check_arguments(extra_args), *_as_options(passed_on), f"--repo={repo}", f"--output={output}"]
        if not logs:
            arguments.append("--no-logs")
        task = assignment_for(repo, os.environ.get("GITHUB_EVENT_NAME", ""), _event_file(), refactor_label)
        if task.refactor_claim:
            arguments += ["--refactor", f"--refactor-source={task.refactor_source}"]
        with tempfile.NamedTemporaryFile("w", encoding="utf-8", suffix=".md") as description:
            print(task.description, file=description, flush=True)
            if claims:
                arguments.append(f"--claims={description.name}")
            trace = _check([*arguments, task.range])
    except Exception as error:
        _publish_error(error, files)
        raise
    console.show("\n".join([without_commands(trace_text(trace, console.page())), *annotations(trace)]))
    summary = (output / "report.md").read_text(encoding="utf-8")
    if task.refactor_claim:
        summary += f"\nThe pull request's {task.refactor_claim} claims a refactor.\n"
    _append(files["GITHUB_STEP_SUMMARY"], summary)
    _append(files["GITHUB_OUTPUT"], f"verdict={trace.verdict}\nreport={output.absolute()}\n")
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


def _publish_error(error: Exception, files: dict[str, str]) -> None:
    """Show an error as an annotation, in the job's summary and in the step's outputs."""
    from redproof.cli import console, errors
    from redproof.report.annotations import annotation
    from redproof.report.issue_markdown import inert
    from redproof.report.redaction import Redactor

    problem = errors.explain(error)
    text = Redactor.of_this_process().text(f"{problem.message.rstrip('.')}. {problem.hint}")
    console.show(annotation("error", text, title="redproof gave no answer"))
    _append(files["GITHUB_STEP_SUMMARY"], f"### ❔ redproof gave no answer\n\n{inert(text[:2000])}\n")
    _append(files["GITHUB_OUTPUT"], "verdict=error\n")


def _append(file: str, text: str) -> None:
    if file:
        with open(file, "a", encoding="utf-8") as stream:
            stream.write(text)
