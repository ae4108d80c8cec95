"""Notes what a test touches: changed lines and files, build products, and code from the wrong place.

Runs in the session and in its children, as an audit hook and a line tracer.
"""

from __future__ import annotations

import atexit
import sys
from collections.abc import Callable
from functools import partial
from os import _exit, fsdecode, getpid
from os.path import basename, dirname, realpath
from types import CodeType, FrameType
from typing import TYPE_CHECKING, Any

from .events import EventName, Events, FactKind
from .imports import LIBRARIES, Redirect
from .lines import start_tracer
from .ports import claim

if TYPE_CHECKING:
    from .job import SideDescription
    from .renamed_code import RenamedCode

# These read source files to import them or to show a traceback, not because a test asked for the text.
_ROUTINE_READERS = (
    "importlib._bootstrap",
    "_frozen_importlib",
    "_pytest",
    "traceback",
    "warnings",
    "_py_warnings",
    "doctest",
    "hypothesis",
    "numba",
    "_redproof_probe.renamed_code",
)
_ROUTINE_FUNCTIONS = ("getframeinfo", "get_data", "_get_code_from_file")
_COMPILERS = frozenset({"cupyx", "numba", "taichi", "tensorflow", "torch", "triton", "warp"})  # see compilers.py
_SPAWNERS = ("multiprocessing.popen_spawn_posix", "multiprocessing.popen_forkserver")


class Watcher:
    """Gathers the facts of one process.

    The process with the id `owner` reports them on `flush`. Any other may die at any time, so it reports each at once.
    """

    def __init__(self, side: SideDescription, redirect: Redirect, events: Events, owner: int | None) -> None:
        self.redirect, self.events = redirect, events
        self.owner = owner
        self.ports, self.is_installed = side["ports"], side["installed"]
        self.prefix = side["root"] + "/"
        self.files = set(side["watched"])
        self.names = {basename(path) for path in self.files}
        self.test_files = set(side["test_files"])
        self.test_file_names = {basename(path) for path in self.test_files}
        self.facts: set[tuple[FactKind, str, int]] = set()
        self.opened: set[str] = set()  # the traced files whose text was read, and may be run under another name
        self.renamed_code: RenamedCode | None = None
        self.tracer = start_tracer(
            side["spans"], self.locate, partial(self.note, FactKind.LINE), partial(self.note, FactKind.GAP, "")
        )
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

        self.handlers = handlers
        sys.addaudithook(audit)
        if side["left_behind"]:
            from .left_behind import RequestWatcher

            RequestWatcher(side["root"], side["left_behind"], partial(self.note, FactKind.MISSING)).install()
        if not sys.modules.keys().isdisjoint(_COMPILERS):
            self._watch_compilers()
        if owner is None:
            atexit.register(self._note_gaps)
        if "pytest" not in sys.modules:  # a new interpreter, whose .pth files may have imported the project
            for module in list(sys.modules.values()):
                filename = getattr(module, "__file__", None)
                if isinstance(filename, str):
                    self._on_load(filename)

    def locate(self, filename: str) -> str:
        """The path in the repository of one of the watched files, else ""."""
        if filename.rpartition("/")[2] not in self.names:
            return ""
        path = self._in_snapshot(filename)
        return path if path in self.files else ""

    def _in_snapshot(self, filename: str) -> str:
        path = filename if filename.startswith(self.prefix) and "/." not in filename else realpath(filename)
        return path[len(self.prefix) :] if path.startswith(self.prefix) else ""

    def note_use(self, filename: str) -> None:
        """Note that a file was opened, run or handed to a program, if it is one of the tests' changed files."""
        if filename.rpartition("/")[2] in self.test_file_names:
            path = self._in_snapshot(filename)
            if path in self.test_files:
                self.note(FactKind.TEST_FILE, path)

    def note(self, kind: FactKind, path: str, line: int = 0) -> None:
        fact = (kind, path, line)
        if fact not in self.facts:
            self.facts.add(fact)
            if getpid() != self.owner:
                self.events.emit(EventName.FACTS, facts=[fact])

    def note_unwatched_child(self, may_import_the_install: bool) -> None:
        """Note a child that runs without the probe. What it imports stays out of this process."""
        self.note(FactKind.GAP, "")
        if may_import_the_install and self.is_installed:
            self.events.emit(EventName.FACTS, facts=[(FactKind.STRAY, "a child process started with -I or -E", 0)])

    def restart(self) -> None:
        """Forget what was noted, at the start of a test."""
        self.owner, self.facts = getpid(), set()
        self.tracer.restart()

    def flush(self) -> bool:
        """Report what was noted since the last start. Returns whether this process ran code of another copy."""
        self._note_gaps()
        facts, self.facts = list(self.facts), set()
        if facts:
            self.events.emit(EventName.FACTS, facts=facts)
        return any(kind is FactKind.STRAY for kind, _, _ in facts)

    def _note_gaps(self) -> None:
        if not self.tracer.is_intact():
            self.note(FactKind.GAP, "")

    def _on_exec(self, code: Any, _unused: object = None) -> None:
        filename = getattr(code, "co_filename", "<frozen")
        if not filename.startswith("<"):
            self._on_load(filename, code)
        if not filename.startswith(("<frozen", self.prefix, *LIBRARIES)) and not self.locate(filename):
            self._look_for_renamed_code(code, basename(filename))

    def _look_for_renamed_code(self, code: CodeType, name: str) -> None:
        namesakes = [path for path in self.tracer.lines if basename(path) == name] if name in self.names else []
        for path in (*self.opened, *namesakes):
            if self.renamed_code is None:
                from .renamed_code import RenamedCode

                self.renamed_code = RenamedCode(self.prefix, self.tracer)
            if self.renamed_code.follow(code, path):
                self.note(FactKind.LOADED, path)
                self.tracer.on_load(path, code)
                return

    def _watch_compilers(self) -> None:
        """This event is frequent, so it has no handler until a library that compiles functions is imported."""
        if "object.__getattr__" not in self.handlers:
            from .compilers import CompilerWatch

            self.handlers["object.__getattr__"] = CompilerWatch(self.prefix, self.tracer).on_getattr

    def _on_bind(self, _socket: object, address: Any) -> None:
        port = address[1] if isinstance(address, tuple) else 0
        if isinstance(port, int) and port and not claim(self.ports, port, self.events.path):
            self.events.emit(EventName.PORT_CONFLICT)
            _exit(1)  # before it takes the port from its holder

    def _on_import(self, module: str, filename: Any = None) -> None:
        if filename:  # only compiled modules come with one
            self._on_load(filename)
            source = f"{dirname(filename)}/{basename(filename).partition('.')[0]}.py"
            if self.locate(source) in self.tracer.lines:  # as mypyc and Cython build it
                self.tracer.go_blind()
        elif module.partition(".")[0] in _COMPILERS:
            self._watch_compilers()
        elif module in _SPAWNERS and (sys.flags.ignore_environment or sys.flags.no_site):  # its workers inherit those
            self.note_unwatched_child(bool(sys.flags.ignore_environment))

    def _on_load(self, filename: str, code: CodeType | None = None) -> None:
        self.note_use(filename)
        path = self.locate(filename)
        if path:
            self.note(FactKind.LOADED, path)
            self.tracer.on_load(path, code)
        elif self.redirect.counterpart(filename):
            self.note(FactKind.BORROWED if self.redirect.is_borrowed(filename) else FactKind.STRAY, filename)
        elif basename(filename) in self.names and dirname(filename) == dirname(sys.executable):
            self.note(FactKind.STRAY, filename)  # a script that the install copied

    def _on_open(self, file: Any, _mode: object = None) -> None:
        if file is None or isinstance(file, int):
            return
        self.note_use(fsdecode(file))
        path = self.locate(fsdecode(file))
        if path and not path.endswith(".py"):
            self.note(FactKind.LOADED, path)
        elif path:
            self._on_source_read(path, sys._getframe(2))  # the caller of `open`, past the audit hook

    def _on_source_read(self, path: str, frame: FrameType | None) -> None:
        """Note who asked for a watched file's text, unless a routine reader stands before the project's own code."""
        while frame and not frame.f_code.co_filename.startswith(self.prefix):
            reader = frame.f_globals.get("__name__", "")
            if reader.startswith(_ROUTINE_READERS) or frame.f_code.co_name in _ROUTINE_FUNCTIONS:
                return
            frame = frame.f_back
        if path in self.tracer.lines:
            self.opened.add(path)
        if frame is not None:
            self.note(FactKind.READ, path)
