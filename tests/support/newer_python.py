"""The newest interpreter in REDPROOF_TEST_PYTHONS, for tests of syntax that our own Python cannot read."""

import functools
import os
import subprocess
import sys
from pathlib import Path

import pytest


@functools.cache
def _newest():
    pythons = (os.environ.get("REDPROOF_TEST_PYTHONS") or sys.executable).split(os.pathsep)
    ask = "import sys; print(sys.version_info.minor)"
    return max((int(subprocess.check_output([python, "-c", ask])), Path(python)) for python in pythons)


def python_with_syntax_of(minor):
    """An interpreter of at least 3.`minor`. Skips the test if there is none, or if ours is that new itself."""
    newest_minor, python = _newest()
    if not sys.version_info.minor < minor <= newest_minor:
        pytest.skip(f"needs to run on a Python before 3.{minor}, with a later one in REDPROOF_TEST_PYTHONS")
    return python
