"""Turns an exception into the JSON of redproof's `Failure`. Runs in pytest's process, where the traceback is."""

from __future__ import annotations

import linecache
from collections.abc import Iterator
from traceback import walk_tb
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from typing import TypedDict

    class FailureJson(TypedDict):
        phase: str
        type: str
        message: str
        is_assertion: bool
        frames: list[dict[str, Any]]
        causes: list[list[str]]


MESSAGE_LIMIT = 4000
FRAME_LIMIT = 60
SOURCE_LINE_LIMIT = 300
CAUSE_LIMIT = 8
FAILURE_LIMIT = 10
# unittest runs all three inside pytest's call phase.
_UNITTEST_PHASES = {"_callSetUp": "setup", "_callTearDown": "teardown", "_callCleanup": "teardown"}
_MACHINERY = ("_pytest", "pluggy", "unittest", "importlib._bootstrap", "_frozen_importlib", "_redproof_probe")


def _text(error: BaseException) -> str:
    try:
        if type(error).__name__ == "DocTestFailure":
            failure: Any = error
            return f"{failure.example.source.strip()} gave {failure.got.strip()}, not {failure.example.want.strip()}"
        return str(error)[:MESSAGE_LIMIT]
    except Exception:
        return "<unprintable>"


def _leaves(error: Any) -> Iterator[BaseException]:
    """What was really raised, without the wrappers of pytest, doctest and exception groups."""
    name = type(error).__name__
    inner: list[Any] = []
    if name in ("CollectError", "PluginImportFailure"):
        inner = [error.__cause__]
    elif name == "ConftestImportFailure":
        inner = [getattr(error, "cause", None) or error.excinfo[1]]
    elif name == "UnexpectedException" and hasattr(error, "exc_info"):
        inner = [error.exc_info[1]]
    elif name == "MultipleDoctestFailures":
        inner = list(error.failures)
    elif name in ("ExceptionGroup", "BaseExceptionGroup"):
        inner = list(error.exceptions)
    if not any(part is not None for part in inner):
        yield error
    for part in inner:
        if part is not None:
            yield from _leaves(part)


def _causes(error: BaseException) -> Iterator[BaseException]:
    for _ in range(CAUSE_LIMIT):
        cause = error.__cause__ or error.__context__
        if cause is None:
            return
        yield cause
        error = cause


def _frames(error: BaseException, root: str) -> list[dict[str, Any]]:
    steps = [step for step in walk_tb(error.__traceback__) if not _module(step[0]).startswith(_MACHINERY)]
    if len(steps) > FRAME_LIMIT:
        steps = steps[: FRAME_LIMIT // 2] + steps[-FRAME_LIMIT // 2 :]
    frames = []
    for frame, line in steps:
        filename = frame.f_code.co_filename
        source = linecache.getline(filename, line or 0).strip()[:SOURCE_LINE_LIMIT]
        path = filename.removeprefix(root + "/")
        frames.append({"path": path, "line": line or 0, "function": frame.f_code.co_name, "source": source})
    return frames


def _module(frame: Any) -> str:
    return str(frame.f_globals.get("__name__", ""))


def _phase(error: BaseException, phase: str) -> str:
    """The phase that the error belongs to, which is not always the one that pytest was in."""
    steps = ((_module(frame), frame.f_code.co_name) for frame, _ in walk_tb(error.__traceback__))
    if phase == "call" and ("_pytest.fixtures", "pytest_fixture_setup") in steps:  # by `getfixturevalue`
        return "setup"
    for frame, _ in walk_tb(error.__traceback__):
        if frame.f_code.co_name in _UNITTEST_PHASES and _module(frame).startswith("unittest"):
            return _UNITTEST_PHASES[frame.f_code.co_name]
        if not _module(frame).startswith((*_MACHINERY, "contextlib")):
            break
    return phase


def _is_assertion(error: BaseException) -> bool:
    return isinstance(error, (AssertionError, pytest.fail.Exception)) or type(error).__name__ == "DocTestFailure"


def describe(raised: BaseException, phase: str, root: str) -> list[FailureJson]:
    """One failure for each error in what was raised. Paths under `root` become relative."""
    return [
        {
            "phase": _phase(raised, phase),
            "type": type(error).__name__,
            "message": _text(error).replace(root + "/", ""),
            "is_assertion": _is_assertion(error),
            "frames": _frames(error, root),
            "causes": [[type(cause).__name__, _text(cause)] for cause in _causes(error)],
        }
        for error in list(_leaves(raised))[:FAILURE_LIMIT]
    ]
