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
_REFUSED = ("static", "revisions", "staged", "session", "repo", "output", "output_format")  # parameters of `check`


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
@click.option("--args", "words", default="", metavar="TEXT", help="More options for `check`, quoted as in a shell.")
@options.python
@options.repo
def github(output: Path, logs: bool, claims: bool, refactor_label: str, words: str, python: str, repo: Path) -> int:
    """Check the range of the job's event, and write the job summary and annotations. It exits as `check` does.

    A shallow clone is deepened. A pull request's title (`refactor: …`) or label can claim a refactor.
    """
    import tempfile

    from redproof.cli import console
    from redproof.model.trace import EXIT_CODES
    from redproof.report.annotations import annotations, without_commands
    from redproof.report.trace_text import trace_text
    from redproof.workflows.integrations.github_event import assignment_for

    files = {name: os.environ.pop(name, "") for name in _RUNNER_FILES}
    try:
        arguments = [*_split(words), f"--repo={repo}", f"--output={output}", *["--no-logs"] * (not logs)]
        task = assignment_for(repo, os.environ.get("GITHUB_EVENT_NAME", ""), _event_file(), refactor_label)
        arguments += [f"--python={python}"] * bool(python) + ["--refactor"] * bool(task.refactor_claim)
        with tempfile.NamedTemporaryFile("w", encoding="utf-8", suffix=".md") as description:
            print(task.description, file=description, flush=True)
            trace = _check([*arguments, *[f"--claims={description.name}"] * claims, task.range])
    except Exception as error:
        _publish_error(error, files)
        raise
    console.show("\n".join([without_commands(trace_text(trace, console.page())), *annotations(trace)]))
    claim = f"\nThe pull request's {task.refactor_claim} claims a refactor.\n" * bool(task.refactor_claim)
    _append(files["GITHUB_STEP_SUMMARY"], (output / "report.md").read_text(encoding="utf-8") + claim)
    _append(files["GITHUB_OUTPUT"], f"verdict={trace.verdict}\nreport={output.absolute()}\n")
    return EXIT_CODES[trace.verdict]


def _event_file() -> str:
    if file := os.environ.get("GITHUB_EVENT_PATH"):
        return file
    raise RedproofError("no_event", "GITHUB_EVENT_PATH is not set", "Outside GitHub Actions, use `redproof check`.")


def _split(words: str) -> list[str]:
    import shlex

    from redproof.cli.check import check

    try:
        arguments = shlex.split(words)
    except ValueError as error:
        raise RedproofError("usage", f"--args cannot be split: {error}", "Quote it as for a shell.") from None
    parsed = check.make_context("redproof check", list(arguments), help_option_names=[])
    for own in check.params:
        if own.name in _REFUSED and parsed.get_parameter_source(own.name) is click.core.ParameterSource.COMMANDLINE:
            name = own.opts[0] if isinstance(own, click.Option) else "a range"
            why = "It would pass a change without running a test" if name == "--static" else "The Action decides that"
            raise RedproofError("usage", f"--args cannot hold {name}", f"{why}; drop it.")
    return arguments


def _check(arguments: list[str]) -> "Trace":
    from redproof.cli.check import check
    from redproof.model.trace import Trace
    from redproof.report.documents import from_json

    with contextlib.redirect_stdout(io.StringIO()) as document:
        check.main([*arguments, "--format=json"], prog_name="redproof check", standalone_mode=False)
    return from_json(document.getvalue(), Trace)


def _publish_error(error: Exception, files: dict[str, str]) -> None:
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
