"""Puts each Python process that a test starts on the test's side.

Python imports this at start-up, because the session put this folder first on PYTHONPATH. The child may be any version
of Python, so keep the syntax old.
"""

import os
import sys


def _enter_side() -> None:
    here = os.path.dirname(os.path.abspath(__file__))
    boot = __import__("redproof_boot") if sys.version_info[:2] >= (3, 9) else None
    sys.path[:] = [entry for entry in sys.path if entry != here]
    if boot:
        boot.load("side").enter_as_child()
    ours = sys.modules.pop(__name__)
    try:
        __import__(__name__)  # the environment's own, which this one hides
    except ImportError:
        sys.modules[__name__] = ours


_enter_side()
