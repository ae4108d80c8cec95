"""The pytest plugin of `redproof test`. It is alone in its folder, as that folder goes on the project's path."""

from __future__ import annotations

import os
import sys
from types import ModuleType
from typing import Any

import pytest

PACKAGE = "_redproof_probe"

if PACKAGE not in sys.modules:
    sys.modules[PACKAGE] = ModuleType(PACKAGE)
    sys.modules[PACKAGE].__path__ = [os.path.dirname(os.path.dirname(os.path.abspath(__file__)))]
_recorder = __import__(f"{PACKAGE}.recorder", fromlist=["_"]).Recorder(
    os.environ["REDPROOF_EVENTS"], os.environ["REDPROOF_ROOT"]
)


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: Any) -> Any:
    early_config.pluginmanager.register(_recorder)
    outcome = yield
    if outcome.excinfo:
        _recorder.note_broken_conftest(outcome.excinfo[1])
