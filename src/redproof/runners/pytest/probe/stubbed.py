"""What the empty bodies of a stubbed side call at run time. Runs inside the project's code, which imports it."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import Any


class _Opaque:
    """A value that is good for nothing. `failures/error_messages.py` knows this class by its name."""

    def __repr__(self) -> str:
        return "<stub>"


OPAQUE = _Opaque()
_AROUND_THE_TEST = ("pytest_runtest_setup", "pytest_runtest_teardown", "_callSetUp", "_callTearDown", "_callCleanup")


def is_empty(in_fixtures: bool) -> bool:
    """Whether the stubbed function that asks should do nothing now.

    It keeps working while a module is being imported, where doing nothing would break more than itself. Unless
    `in_fixtures` is set, it also works during set-up and clean-up.
    """
    frame: Any = sys._getframe(1)
    while frame:
        code = frame.f_code
        is_module = code.co_name == "<module>" and not code.co_filename.startswith("<")
        if is_module and frame.f_globals.get("__name__") != "__main__":
            return False
        if not in_fixtures and code.co_name in _AROUND_THE_TEST:
            return False
        frame = frame.f_back
    return True


def unchanged(target: Any = None) -> Any:
    """A decorator that does nothing, with or without arguments."""
    is_target = callable(target) and not (isinstance(target, type) and issubclass(target, BaseException))
    return target if is_target else lambda decorated: decorated


def inherit(*names: str) -> Callable[[type], type]:
    """A class decorator that removes the named overrides: to undo an override is to inherit again."""

    def decorate(cls: type) -> type:
        for name in names:
            if name in vars(cls) and any(name in vars(base) for base in cls.__mro__[1:]):
                delattr(cls, name)
        return cls

    return decorate
