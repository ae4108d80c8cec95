"""One tool call is one redproof process: it can be stopped, and nothing that it prints can reach the protocol."""

import contextlib
import json
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path
from typing import IO, NamedTuple

import anyio
from anyio.abc import Process

from redproof.model.errors import RedproofError
from redproof.model.progress import PROGRESS_VARIABLE

_SECONDS_BETWEEN_LOOKS, _LOOKS_BETWEEN_SIGNS_OF_LIFE, _SECONDS_TO_CLEAN_UP = 0.2, 25, 15
_TAIL_BYTES = 3000


class Finished(NamedTuple):
    code: int
    document: str
    tail: str  # the end of what pytest, or a gate's command, printed


async def call(folder: Path, arguments: Sequence[str], on_progress: Callable[[str], Awaitable[None]]) -> Finished:
    """Raises the command's own error, if it gave no answer."""
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err, tempfile.NamedTemporaryFile() as progress:
        process = await anyio.open_process(
            [sys.executable, "-P", "-m", "redproof", *arguments],  # -P: the project must not supply our imports
            stdin=subprocess.DEVNULL,
            stdout=out,
            stderr=err,
            cwd=folder,
            env=os.environ | {PROGRESS_VARIABLE: progress.name},
            start_new_session=True,
        )
        try:
            await _follow(process, progress, on_progress)
        finally:
            with anyio.CancelScope(shield=True):
                await _end(process)
        out.seek(0)
        err.seek(max(0, err.seek(0, os.SEEK_END) - _TAIL_BYTES))
        finished = Finished(process.returncode or 0, out.read().decode(), err.read().decode(errors="replace"))
    _raise_any_error(finished)
    return finished


async def _follow(process: Process, progress: IO[bytes], on_progress: Callable[[str], Awaitable[None]]) -> None:
    stage, quiet = "starting", _LOOKS_BETWEEN_SIGNS_OF_LIFE
    while process.returncode is None:
        news = progress.read().decode(errors="replace").splitlines()
        if news or quiet >= _LOOKS_BETWEEN_SIGNS_OF_LIFE:
            stage, quiet = news[-1] if news else stage, 0
            await on_progress(stage)
        quiet += 1
        with anyio.move_on_after(_SECONDS_BETWEEN_LOOKS):
            await process.wait()


async def _end(process: Process) -> None:
    for number in (signal.SIGTERM, signal.SIGKILL):
        if process.returncode is None:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, number)
            with anyio.move_on_after(_SECONDS_TO_CLEAN_UP):
                await process.wait()


def _raise_any_error(finished: Finished) -> None:
    try:
        error = json.loads(finished.document).get("error")
    except ValueError:
        message = f"redproof ended with status {finished.code} and no answer"
        raise RedproofError("internal", message, "Run the same command in a terminal to see why.") from None
    if error:
        raise RedproofError(error["code"], error["message"], error["hint"])
