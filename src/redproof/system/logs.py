"""Reading what a process printed into a file."""

import os
from pathlib import Path

LOG_LIMIT = 100_000


def read_log(file: Path) -> str:
    """The log, with its middle cut out if it is long."""
    with file.open("rb") as log:
        content = log.read(LOG_LIMIT)
        if log.seek(0, os.SEEK_END) > LOG_LIMIT:
            log.seek(-LOG_LIMIT // 2, os.SEEK_END)
            content = content[: LOG_LIMIT // 2] + b"\n[... cut ...]\n" + log.read()
    return content.decode(errors="replace")
