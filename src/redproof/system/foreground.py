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
    """Its exit code as a shell gives it. `meanwhile` is work to do step by step, for as long as the command runs."""
    try:
        process = subprocess.Popen(
            command, cwd=folder, env=environment, stdout=sys.stderr if keep_stdout_free else None
        )
    except OSError as error:
        hint = "Check its spelling; for a shell line, use `sh -c '…'`. Nothing was recorded."
        raise RedproofError("no_command", f"cannot start {command[0]}: {error.strerror}", hint) from None
    # A terminal sends Ctrl-C to the command as well, which then decides how to end.
    before = {
        signal.SIGINT: signal.signal(signal.SIGINT, lambda *_: None),
        signal.SIGTERM: signal.signal(signal.SIGTERM, lambda *_: process.terminate()),
    }
    try:
        for _ in meanwhile:
            if process.poll() is not None:
                break
    finally:
        code = process.wait()
        for number, handler in before.items():
            signal.signal(number, handler)
    return code if code >= 0 else 128 - code
