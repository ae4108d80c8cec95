"""What a test touches: changed lines and files, build products, and code from the wrong place."""

from __future__ import annotations

import sys
from collections.abc import Callable
from os import _exit, fsdecode, getpid
from os.path import basename, dirname, realpath
from types import CodeType, FrameType
from typing import Any

from .events import Events
from .imports import Redirect
from .lines import start_tracer
from .ports import claim

# These read source files to import them or to show a traceback, not because a test asked for the text.
_ROUTINE_READERS = ("importlib._bootstrap", "_pytest", "traceback", "warnings", "_py_warnings", "doctest", "hypothesis")
_ROUTINE_FUNCTIONS = ("getframeinfo", "get_data", "_get_code_from_file")


class Watcher:
    def __init__(self, side: dict[str, Any], redirect: Redirect, events: Events, owner: int | None) -> None:
        self.redirect, self.events = redirect, events
        self.owner = owner  # the process that flushes; any other may die at any time, so it reports at once
        self.ports = side["ports"]
        self.prefix = side["root"] + "/"
        self.files = set(side["watched"])
        self.names = {basename(path) for path in self.files}
        self.seen: set[tuple[str, str, int]] = set()
        self.tracer = start_tracer(side["spans"], self.locate, lambda path, line: self.note("line", path, line))
        handlers: dict[str, Callable[..., None]] = {
            "exec": self._on_exec,
            "open": self._on_open,
            "import": self._on_import,
            "socket.bind": self._on_bind,
            "function.__new__": self.tracer.on_rebuild,
        }
        handlers["ctypes.dlopen"] = handlers["sqlite3.connect"] = handlers["subprocess.Popen"] = self._on_open

        def audit(event: str, arguments: tuple[Any, ...]) -> None:
            if event in handlers:
                try:
                    handlers[event](*arguments[:2])
                except Exception:  # a test may have replaced anything, and must not fail for being watched
                    return

        sys.addaudithook(audit)
        if "pytest" not in sys.modules:  # a new interpreter, whose .pth files may have imported the project
            for module in list(sys.modules.values()):
                filename = getattr(module, "__file__", None)
                if isinstance(filename, str):
                    self._on_load(filename)

    def locate(self, filename: str) -> str:
        """The path in the repository of one of the watched files, else ""."""
        if filename.rpartition("/")[2] not in self.names:
            return ""
        path = filename if filename.startswith(self.prefix) and "/." not in filename else realpath(filename)
        path = path[len(self.prefix) :] if path.startswith(self.prefix) else ""
        return path if path in self.files else ""

    def note(self, kind: str, path: str, line: int = 0) -> None:
        fact = (kind, path, line)
        if fact not in self.seen:
            self.seen.add(fact)
            if getpid() != self.owner:
                self.events.emit("saw", facts=[fact])

    def restart(self) -> None:
        self.owner, self.seen = getpid(), set()
        self.tracer.restart()

    def flush(self) -> None:
        if not self.tracer.is_intact():
            self.note("gap", "")
        if self.seen:
            self.events.emit("saw", facts=list(self.seen))
        self.seen = set()

    def _on_exec(self, code: Any, _unused: object = None) -> None:
        filename = getattr(code, "co_filename", "<")
        if not filename.startswith("<"):
            self._on_load(filename, code)

    def _on_bind(self, _socket: object, address: Any) -> None:
        port = address[1] if isinstance(address, tuple) else 0
        if isinstance(port, int) and port and not claim(self.ports, port, self.events.path):
            self.events.emit("contended")
            _exit(1)  # before it takes the port from its holder

    def _on_import(self, _module: str, filename: Any = None) -> None:
        if filename:  # only compiled modules come with one
            self._on_load(filename)

    def _on_load(self, filename: str, code: CodeType | None = None) -> None:
        path = self.locate(filename)
        if path:
            self.note("loaded", path)
            self.tracer.on_load(path, code)
        elif self.redirect.counterpart(filename):
            self.note("borrowed" if self.redirect.is_borrowed(filename) else "stray", filename)
        elif basename(filename) in self.names and dirname(filename) == dirname(sys.executable):
            self.note("stray", filename)  # a script that the install copied

    def _on_open(self, file: Any, _mode: object = None) -> None:
        path = "" if file is None or isinstance(file, int) else self.locate(fsdecode(file))
        if path and not path.endswith(".py"):
            self.note("loaded", path)
        elif path and self._is_deliberate(sys._getframe(2)):
            self.note("read", path)

    def _is_deliberate(self, frame: FrameType | None) -> bool:
        while frame and not frame.f_code.co_filename.startswith(self.prefix):
            reader = frame.f_globals.get("__name__", "")
            if (
                reader.startswith((*_ROUTINE_READERS, "_frozen_importlib"))
                or frame.f_code.co_name in _ROUTINE_FUNCTIONS
            ):
                return False
            frame = frame.f_back
        return frame is not None
