"""Standard output and standard error, which may lead to a full disk or a closed pipe."""

import io
import os
import sys
from typing import TextIO


def prepare() -> None:
    """Make standard output take any character, and fail if a text is written only in part."""
    if not isinstance(sys.stdout, io.TextIOWrapper):
        return
    if isinstance(sys.stdout.buffer, io.FileIO):  # under PYTHONUNBUFFERED, the rest would be dropped in silence
        whole = io.BufferedWriter(io.FileIO(sys.stdout.fileno(), "w", closefd=False))
        sys.stdout = io.TextIOWrapper(whole, sys.stdout.encoding, line_buffering=True)
    sys.stdout.reconfigure(errors="replace")


def write(text: str) -> None:
    """Write to standard output at once. An error names the stream as its file."""
    if sys.stdout is None:  # it is closed
        return
    try:
        sys.stdout.write(text)
        sys.stdout.flush()
    except BrokenPipeError:  # `| head` is no reason to change the exit code
        _discard(sys.stdout)
    except OSError as error:
        raise OSError(error.errno, error.strerror, "standard output") from None


def flush() -> None:
    write("")


def drop_what_cannot_be_written() -> None:
    """Python would try again as it exits, print a second error, and exit with 120."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            _discard(stream)


def _discard(stream: TextIO) -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
