"""Notices that a test asks for an ignored file that was not copied into the snapshot.

Runs in the session and in its children, and only if something was left behind.
"""

from __future__ import annotations

import contextlib
import os
import re
import sys
from collections.abc import Callable
from functools import partial, update_wrapper
from os import F_OK, O_CREAT, O_TRUNC, O_WRONLY, access, fsdecode
from os.path import abspath, dirname, join
from types import FrameType
from typing import Any

_ROUTINE_ASKERS = ("importlib", "_frozen_importlib", "zipimport", "_pytest", "_redproof_probe", "pkgutil", "linecache")
_SHELL_WORD = re.compile(r"""[^\s'"<>|;&=()]+""")


class RequestWatcher:
    """Calls `report` with the path in the repository of each such request. redproof checks that the checkout has it."""

    def __init__(self, root: str, left_behind: list[str], report: Callable[[str], None]) -> None:
        self.prefix, self.left_behind, self.report = root + "/", set(left_behind), report
        self.by_folder: dict[str, list[str]] = {}
        for path in left_behind:
            if not path.endswith(".py"):
                self.by_folder.setdefault(dirname(path), []).append(path)

    def install(self) -> None:
        handlers: dict[str, Callable[..., None]] = {
            "open": self._on_open,
            "sqlite3.connect": self._on_request,
            "ctypes.dlopen": self._on_request,
            "os.chdir": self._on_request,
            "os.listdir": self._on_listing,
            "os.scandir": self._on_listing,
            "subprocess.Popen": self._on_program,
            "os.system": self._on_shell,
        }

        def audit(event: str, arguments: tuple[Any, ...]) -> None:
            if event in handlers:
                with contextlib.suppress(Exception):  # a test must not fail for being watched
                    handlers[event](*arguments)

        sys.addaudithook(audit)
        for name in ("stat", "lstat", "access"):  # these have no audit event
            self._wrap(name)

    def _wrap(self, name: str) -> None:
        original = getattr(os, name)

        def watched(*arguments: Any, **options: Any) -> Any:
            answer = False
            try:
                answer = original(*arguments, **options)
                return answer
            finally:
                if answer is False and arguments and options.get("dir_fd") is None:
                    with contextlib.suppress(Exception):
                        self._on_request(arguments[0])

        replacement = update_wrapper(_Function(watched), original)
        setattr(os, name, replacement)
        for supported in (os.supports_fd, os.supports_dir_fd, os.supports_follow_symlinks, os.supports_effective_ids):
            if original in supported:
                supported.add(replacement)
        accessor = getattr(sys.modules.get("pathlib"), "_NormalAccessor", None)  # until Python 3.10
        if getattr(accessor, name, None) is original:
            setattr(accessor, name, replacement)

    def _in_repository(self, file: Any) -> str | None:
        place = abspath(fsdecode(file)) + "/"
        return place[len(self.prefix) : -1] if place.startswith(self.prefix) else None

    def _on_request(self, file: Any) -> None:
        path = folder = None if file is None or isinstance(file, int) else self._in_repository(file)
        while folder and folder not in self.left_behind:
            folder = dirname(folder)
        if path and folder and not access(self.prefix + path, F_OK) and self._is_deliberate():
            self.report(path)

    def _on_open(self, file: Any, _mode: object, flags: int) -> None:
        only_writes = flags & O_CREAT and flags & (O_TRUNC | O_WRONLY)
        if not isinstance(file, int):
            self._on_request(dirname(abspath(fsdecode(file))) if only_writes else file)

    def _on_listing(self, folder: Any) -> None:
        """A listing asks for the folder and, unless that is the root with all its clutter, for what it lacks."""
        if isinstance(folder, int):
            return
        self._on_request(folder)
        path = self._in_repository(folder or ".")
        if path and path in self.by_folder and self._is_deliberate():
            for inner in self.by_folder[path]:
                if not access(self.prefix + inner, F_OK):
                    self.report(inner)

    def _on_program(self, _program: object, words: Any, folder: Any, _environment: object) -> None:
        """A program that is not Python cannot be watched, so its arguments count as requests."""
        self._on_request(folder)
        for word in map(fsdecode, words):
            for part in {word, *_SHELL_WORD.findall(word)}:
                self._on_request(join(fsdecode(folder or ""), part))

    def _on_shell(self, command: Any) -> None:
        self._on_program(None, [command], None, None)

    def _is_deliberate(self) -> bool:
        """Whether it is not just the import system or pytest, looking around."""
        frame: FrameType | None = sys._getframe(1)
        while frame and not frame.f_code.co_filename.startswith(self.prefix):
            module = frame.f_globals.get("__name__", "")
            if module.startswith(_ROUTINE_ASKERS) and not _is_a_tool_of_tests(module):
                return False
            frame = frame.f_back
        return True


class _Function(partial[Any]):
    """Like a built-in function, and unlike a plain one, it does not become a method when a class holds it."""

    def __get__(self, _instance: object, _owner: object = None) -> _Function:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        """It is pickled as the built-in function, as for a pool of processes."""
        return partial, (vars(self)["__wrapped__"],)


def _is_a_tool_of_tests(module: str) -> bool:
    """Whether it asks on a test's behalf: `importlib.resources`, or the probe's own wrappers."""
    return module == __name__ or module.startswith(("importlib.resources", "_redproof_probe.side"))
