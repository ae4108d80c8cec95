"""Running a user's command on redproof's own terminal."""

import signal
import subprocess
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from redproof.model.errors import RedproofError


def run_in_foreground(
    command: Sequence[str],
    folder: Path,
    environment: Mapping[str, str],
    keep_stdout_free: bool,
    meanwhile: Iterable[object] = (),
) -> int:
    """Run the command, and return its exit code as a shell gives it: 128 + N after signal N.

    `keep_stdout_free` sends its output to stderr. `meanwhile` is iterated for as long as the command runs.
    """
    try:
        process = subprocess.Popen(
            command, cwd=folder, env=environment, stdout=sys.stderr if keep_stdout_free else None
        )
    except OSError as error:
        hint = "Check its spelling; for a shell line, use `sh -c '…'`. Nothing was recorded."
        raise RedproofError("no_command", f"cannot start {command[0]}: {error.strerror}", hint) from None
    # A terminal sends Ctrl-C to the command as well, which then decides how to end.
    earlier_handlers = {
        signal.SIGINT: signal.signal(signal.SIGINT, lambda *_: None),
        signal.SIGTERM: signal.signal(signal.SIGTERM, lambda *_: process.terminate()),
    }
    try:
        for _ in meanwhile:
            if process.poll() is not None:
                break
    finally:
        code = process.wait()
        for number, handler in earlier_handlers.items():
            signal.signal(number, handler)
    return code if code >= 0 else 128 - code
