"""One tool call is one redproof process: it can be stopped, and nothing that it prints can reach the protocol."""

import contextlib
import json
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Awaitable, Callable, Iterator, Sequence
from pathlib import Path
from typing import IO, NamedTuple

import anyio
from anyio.abc import Process

from redproof.model.errors import RedproofError
from redproof.model.progress import PROGRESS_VARIABLE

_SECONDS_BETWEEN_LOOKS, _LOOKS_BETWEEN_SIGNS_OF_LIFE, _SECONDS_TO_CLEAN_UP = 0.2, 25, 15
_TAIL_BYTES = 3000
_REPORT_PROGRESS = ("check", "prove", "issue")


class Finished(NamedTuple):
    code: int
    document: str
    tail: str  # the end of what pytest, or a gate's command, printed


async def call(folder: Path, arguments: Sequence[str], on_progress: Callable[[str], Awaitable[None]]) -> Finished:
    """Raises the command's own error, if it gave no answer."""
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err, _pipe() as (progress, theirs):
        # Other commands would hand the variable on to what they run.
        channel = {PROGRESS_VARIABLE: f"/dev/fd/{theirs}"} if arguments[0] in _REPORT_PROGRESS else {}
        process = await anyio.open_process(
            [sys.executable, "-P", "-m", "redproof.mcp.tethered", *arguments],  # -P: no imports from the project
            stdin=subprocess.PIPE,
            stdout=out,
            stderr=err,
            cwd=folder,
            env=os.environ | channel,
            start_new_session=True,
            pass_fds=[theirs],
        )
        try:
            await _follow(process, progress, on_progress)
        finally:
            with anyio.CancelScope(shield=True):
                await _end(process)
                await process.aclose()
        out.seek(0)
        err.seek(max(0, err.seek(0, os.SEEK_END) - _TAIL_BYTES))
        finished = Finished(process.returncode or 0, out.read().decode(), err.read().decode(errors="replace"))
    _raise_any_error(finished)
    return finished


@contextlib.contextmanager
def _pipe() -> Iterator[tuple[IO[bytes], int]]:
    ours, theirs = os.pipe()
    os.set_blocking(ours, False)
    with open(ours, "rb", buffering=0) as reading, open(theirs, "wb"):
        yield reading, theirs


async def _follow(process: Process, progress: IO[bytes], on_progress: Callable[[str], Awaitable[None]]) -> None:
    stage, quiet = "running", 0
    await on_progress(stage)
    while process.returncode is None:
        with anyio.move_on_after(_SECONDS_BETWEEN_LOOKS):
            await process.wait()
        news, quiet = (progress.read() or b"").decode(errors="replace").splitlines(), quiet + 1
        if news or quiet >= _LOOKS_BETWEEN_SIGNS_OF_LIFE:
            stage, quiet = news[-1] if news else stage, 0
            await on_progress(stage)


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
