"""The pytest plugin of `redproof test`. It is alone in its folder, as that folder goes on the project's path."""

from __future__ import annotations

import os
import sys
from types import ModuleType
from typing import Any

import pytest

PACKAGE = "_redproof_probe"

# The probe is imported under a name of its own, as redproof need not be installed in the project's environment.
if PACKAGE not in sys.modules:
    sys.modules[PACKAGE] = ModuleType(PACKAGE)
    sys.modules[PACKAGE].__path__ = [os.path.dirname(os.path.dirname(os.path.abspath(__file__)))]
_recorder = __import__(f"{PACKAGE}.recorder", fromlist=["_"]).SessionRecorder(
    os.environ["REDPROOF_EVENTS"], os.environ["REDPROOF_ROOT"]
)


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: Any) -> Any:
    early_config.pluginmanager.register(_recorder)
    outcome = yield
    if outcome.excinfo:
        _recorder.note_broken_conftest(outcome.excinfo[1])
