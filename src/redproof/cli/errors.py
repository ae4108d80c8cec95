"""The one place where errors become messages."""

import contextlib
import errno
import json
import os
import traceback
from collections.abc import Sequence
from itertools import pairwise

import click

from redproof.model.errors import RedproofError
from redproof.report.plain import printable
from redproof.system import signals
from redproof.system.disk import disk_full


def explain(error: BaseException) -> RedproofError:
    """Any exception as an error with a code, a cause and a remedy. After a signal, that is the cause."""
    if signals.received() or isinstance(error, (KeyboardInterrupt, click.Abort)):
        return RedproofError("interrupted", "interrupted", "The repository is as it was; run the command again.")
    if isinstance(error, RedproofError):
        return error
    if isinstance(error, click.ClickException):
        context = getattr(error, "ctx", None)
        command = context.command_path if context else "redproof"
        return RedproofError("usage", " ".join(error.format_message().split()), f"See `{command} --help`.")
    if isinstance(error, MemoryError):
        return RedproofError("out_of_memory", "out of memory", "Allow more, or check a smaller change with --jobs 1.")
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return disk_full(f"writing {error.filename2 or error.filename or 'a file'}")
    if isinstance(error, OSError):
        return RedproofError("system", str(error), "Check permissions and free space there, then try again.")
    return RedproofError(
        "internal",
        f"a bug in redproof: {type(error).__name__}: {error}",
        "Please report it, with the traceback that REDPROOF_DEBUG=1 prints.",
    )


def show(error: BaseException, args: Sequence[str]) -> None:
    """Print an error as one line on standard error, and as JSON too if the command's `args` ask for JSON."""
    if os.environ.get("REDPROOF_DEBUG"):
        traceback.print_exception(error)
    problem = explain(error)
    sentence = problem.message if problem.message.endswith((".", "?", "?)")) else problem.message + "."
    with contextlib.suppress(OSError):  # the error may be that nothing can be written
        click.echo(printable(f"redproof: {sentence} {problem.hint}"), err=True)
    # The arguments are read here because they may be the very thing that could not be parsed.
    if "--format=json" in args or ("--format", "json") in pairwise(args):
        details = {"code": problem.code, "message": problem.message, "hint": problem.hint}
        with contextlib.suppress(OSError):
            click.echo(json.dumps({"version": 1, "error": details}))
