"""Options that several commands share."""

import contextlib
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

_CommandT = TypeVar("_CommandT", bound=Callable[..., Any])

repo = click.option(
    "--repo",
    type=click.Path(path_type=Path),
    default=".",
    metavar="DIR",
    help="A folder in the repository (default: the current one).",
)
python = click.option(
    "--python",
    type=click.Path(readable=False),
    metavar="PATH",
    help="A Python project's interpreter (default: the active environment, .venv, venv, then PATH).",
)
repeat = click.option("--repeat", type=click.IntRange(2, 5), metavar="N", help="Attempts a side (default: 3).")
build = click.option("--build", metavar="CMD", help="A shell command that builds each side in place, at its root.")
sandbox = click.option(
    "--sandbox", flag_value=True, default=None, help="Run tests and builds with no network, credentials or home folder."
)
no_fork = click.option(
    "--no-fork", "fork", flag_value=False, default=None, help="Start a new interpreter for every test that runs alone."
)


def _refuse_nan(_context: click.Context, _parameter: click.Parameter, value: float | None) -> float | None:
    if value is not None and math.isnan(value):
        raise click.BadParameter("nan is not a number of seconds.")
    return value


def timeout(default: int) -> Callable[[_CommandT], _CommandT]:
    """The `--timeout` option. `default` only appears in the help."""
    seconds = click.FloatRange(0, 86400, min_open=True)
    return click.option(
        "--timeout",
        type=seconds,
        callback=_refuse_nan,
        metavar="SECONDS",
        help=f"Time for one test (default: {default}).",
    )


def _seconds_or_none(_context: click.Context, _parameter: click.Parameter, value: str | None) -> float | str | None:
    if value is None or value == "none":
        return value
    with contextlib.suppress(ValueError):
        if 0 < float(value) < math.inf:
            return float(value)
    raise click.BadParameter(f"{value!r} is neither a number of seconds above 0 nor 'none'.")


budget = click.option(
    "--budget",
    metavar="SECONDS|none",
    callback=_seconds_or_none,
    help="Time for the tests that the change did not edit directly, and for variants (default: 120).",
)


def plugins(default: str) -> Callable[[_CommandT], _CommandT]:
    """The `--plugins` option. `default` only appears in the help."""
    text = f"Whether to load the project's pytest plugins and addopts (default: {default})."
    return click.option("--plugins", type=click.Choice(["project", "none"]), help=text)


def output_format(*others: str) -> Callable[[_CommandT], _CommandT]:
    """The `--format` option, with text, JSON and the `others`."""
    choice = click.Choice(["text", "json", *others])
    return click.option(
        "--format", "output_format", type=choice, default="text", help="What stdout gets (default: text)."
    )


def complete_ref(context: click.Context, _parameter: click.Parameter, typed: str) -> list[str]:
    """Shell completions for a ref: branches and tags, also on the right of `..`."""
    from redproof.git.history import ref_names

    left, dots, start = typed.rpartition("..." if "..." in typed else "..")
    return [left + dots + name for name in ref_names(Path(context.params.get("repo") or ".")) if name.startswith(start)]


def complete_kind(_context: click.Context, _parameter: click.Parameter, typed: str) -> list[str]:
    """Shell completions for the last of a comma-separated list of kinds of risk."""
    from redproof.model.trace import RISK_KINDS

    earlier, comma, start = typed.rpartition(",")
    return [earlier + comma + kind for kind in RISK_KINDS if kind.startswith(start)]


def complete_file(_context: click.Context, _parameter: click.Parameter, typed: str) -> list[Any]:
    from click.shell_completion import CompletionItem

    return [CompletionItem(typed, type="file")]
