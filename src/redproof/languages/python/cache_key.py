"""What cached analyses depend on besides their input."""

import functools
import sys
from pathlib import Path

from redproof.storage.cache import digest


@functools.cache
def analysis_version() -> str:
    """A digest of the interpreter's version and of all the code that reads Python source."""
    return digest(sys.version, *(file.read_bytes() for file in sorted(Path(__file__).parent.rglob("*.py"))))
