"""Loads the probe into the project's interpreter, without putting redproof's own environment on its path.

It is the script that starts a parent or a session (`python redproof_boot.py MODULE ARGUMENTS`). In a test's child
process, `sitecustomize` imports it.
"""

from __future__ import annotations

import os
import sys
from types import ModuleType

PACKAGE = "_redproof_probe"


def load(name: str) -> ModuleType:
    """Import one of the probe's modules."""
    if PACKAGE not in sys.modules:
        package = sys.modules[PACKAGE] = ModuleType(PACKAGE)
        package.__path__ = [os.path.dirname(os.path.dirname(os.path.abspath(__file__)))]
        __import__(f"{PACKAGE}.bytecode", fromlist=["_"]).cache_imports()
    return __import__(f"{PACKAGE}.{name}", fromlist=["_"])


if __name__ == "__main__":
    sys.path[:] = [entry for entry in sys.path if entry != os.path.dirname(os.path.abspath(__file__))]
    load(sys.argv[1]).main(*sys.argv[2:])
