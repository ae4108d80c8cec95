"""One tool call is one redproof process: it can be stopped, and nothing that it prints can reach the protocol."""

import contextlib
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Awaitable, Callable, Iterator, Sequence
from pathlib import Path
from typing import IO, NamedTuple

import anyio
import anyio.to_thread
from anyio.abc import Process

from redproof.model.errors import RedproofError
from redproof.model.progress import PROGRESS_VARIABLE
from redproof.system.process import kill_tree, terminate_group

_SECONDS_BETWEEN_POLLS = 0.2
_POLLS_BETWEEN_HEARTBEATS = 25
_SECONDS_TO_CLEAN_UP = 15
_TAIL_BYTES = 3000
_COMMANDS_WITH_PROGRESS = ("check", "prove", "issue")


class Finished(NamedTuple):
    """What a command left: its exit code and the JSON document that it printed."""

    code: int
    document: str
    tail: str  # the end of what the test runner, or a gate's command, printed


async def call(folder: Path, arguments: Sequence[str], on_progress: Callable[[str], Awaitable[None]]) -> Finished:
    """Run `redproof ARGUMENTS` in `folder`. If it answers with an error, that error is raised here."""
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err, _progress_pipe() as (progress, write_end):
        # Other commands would hand the variable on to what they run.
        variables = {PROGRESS_VARIABLE: f"/dev/fd/{write_end}"} if arguments[0] in _COMMANDS_WITH_PROGRESS else {}
        process = await anyio.open_process(
            [sys.executable, "-P", "-m", "redproof.mcp.tethered", *arguments],  # -P: no imports from the project
            stdin=subprocess.PIPE,
            stdout=out,
            stderr=err,
            cwd=folder,
            env=os.environ | variables,
            start_new_session=True,
            pass_fds=[write_end],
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
def _progress_pipe() -> Iterator[tuple[IO[bytes], int]]:
    read_end, write_end = os.pipe()
    os.set_blocking(read_end, False)
    with open(read_end, "rb", buffering=0) as reading, open(write_end, "wb"):
        yield reading, write_end


async def _follow(process: Process, progress: IO[bytes], on_progress: Callable[[str], Awaitable[None]]) -> None:
    """Report each new stage until the process ends. A long stage is repeated, so that the client keeps waiting."""
    stage, quiet_polls = "running", 0
    await on_progress(stage)
    while process.returncode is None:
        with anyio.move_on_after(_SECONDS_BETWEEN_POLLS):
            await process.wait()
        new_stages = (progress.read() or b"").decode(errors="replace").splitlines()
        quiet_polls += 1
        if new_stages:
            stage = new_stages[-1]
        if new_stages or quiet_polls >= _POLLS_BETWEEN_HEARTBEATS:
            quiet_polls = 0
            await on_progress(stage)


async def _end(process: Process) -> None:
    """Ask a process that still runs to end, and kill it if it does not."""
    for stop in (terminate_group, kill_tree):
        if process.returncode is None:
            await anyio.to_thread.run_sync(stop, process.pid)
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
