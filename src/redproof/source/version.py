"""What cached analyses depend on besides their input."""

import functools
import os
import sys

from redproof.storage.cache import digest


@functools.cache
def analysis_version() -> str:
    """Changes with the interpreter, and with any edit or upgrade of the code that reads source."""
    files = sorted((entry for entry in os.scandir(os.path.dirname(__file__)) if entry.is_file()), key=lambda e: e.name)
    return digest(sys.version, *(f"{file.name} {file.stat().st_size} {file.stat().st_mtime_ns}" for file in files))
