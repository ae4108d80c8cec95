"""Finds which lines of the changed functions run. Runs in the session and in its children.

There are three ways, of which the fastest that works is taken: `sys.monitoring` (Python 3.12 and later), markers
compiled into the functions, and `sys.settrace`.
"""

from __future__ import annotations

import contextlib
import sys
import threading
import weakref
from collections.abc import Callable, Iterator
from functools import partial
from importlib.machinery import SourceFileLoader
from types import CodeType, FrameType, FunctionType
from typing import Any

from .bytecode import cached

LINE_EVENTS_PER_TEST = 500_000  # past this, a hot loop would time out under `sys.settrace`
_UNMARKABLE = (b"__code__", b"__del__")  # code that reads itself, or that may run once the builtins are gone


def functions_in(code: CodeType) -> Iterator[CodeType]:
    """The code of each function, class and comprehension in `code`, at any depth."""
    for constant in code.co_consts:
        if type(constant) is CodeType:
            yield constant
            yield from functions_in(constant)


class Tracer:
    """Calls `report_line(path, line)` when a watched function is entered, and for each of its lines that runs.

    `locate` gives a file's path in the repository, and `spans` the line ranges to watch under each such path.
    `report_gap` is called when lines start to go unseen. This base class watches nothing.
    """

    def __init__(
        self,
        spans: dict[str, list[tuple[int, int]]],
        locate: Callable[[str], str],
        report_line: Callable[[str, int], None],
        report_gap: Callable[[], None],
    ) -> None:
        self.lines = {
            path: {line for first, last in ranges for line in range(first, last + 1)} for path, ranges in spans.items()
        }
        self.locate, self.report_line, self.report_gap = locate, report_line, report_gap
        self.paths: dict[str, str | None] = {}  # by file name; None where it differs from function to function
        self.adopted: dict[int, tuple[str, CodeType]] = {}  # by id, which stays taken while the code is held here
        self.is_blind = False

    def path_of(self, code: CodeType) -> str:
        """The watched function's file, or "" for any other code."""
        path = self._file_of(code)
        return path if path and code.co_name != "<module>" and code.co_firstlineno in self.lines[path] else ""

    def _file_of(self, code: CodeType) -> str:
        if code.co_filename not in self.paths:
            located = self.locate(code.co_filename)
            self.paths[code.co_filename] = located if located in self.lines else ""
        path = self.paths[code.co_filename]
        return self.adopted.get(id(code), ("", code))[0] if path is None else path

    def adopt(self, path: str, code: CodeType) -> None:
        """Watch `code` as the file at `path`, although it was compiled under another name."""
        self.paths[code.co_filename] = None
        self.adopted.update((id(function), (path, function)) for function in functions_in(code))

    def go_blind(self) -> None:
        """From now on, a watched function may run unseen in this process."""
        self.is_blind = True
        self.report_gap()

    def mark(self, source: bytes, filename: str, compile_tree: Callable[[Any], CodeType], how: str) -> CodeType | None:
        """A file's code with markers, or None if it needs none. `how` names the way that `compile_tree` compiles."""
        return None

    def unmark(self, function: FunctionType) -> None:
        """Give a function its code as written, for a compiler that would stumble over a marker."""

    def attach(self) -> bool:
        """Start watching, and say whether that is possible."""
        return True

    def restart(self) -> None:
        """Start, or start over, so that lines already seen are reported again."""

    def on_load(self, path: str, code: CodeType | None) -> None:
        """A changed file is about to run as `code`, or has run already."""

    def on_rebuild(self, code: CodeType) -> None:
        """A function is being made of `code` by hand, as by a decorator that compiles its source anew."""

    def is_intact(self) -> bool:
        """Whether every line since the last start was seen."""
        return not self.is_blind


class _MonitoringTracer(Tracer):
    """Uses `sys.monitoring`, where each line costs time only the first time that it runs."""

    def attach(self) -> bool:
        """Start watching. False if this Python lacks it, or no tool id is free."""
        if not hasattr(sys, "monitoring"):
            return False
        self.api: Any = sys.monitoring  # type: ignore[attr-defined,unused-ignore]
        # The lower ids are those of debuggers, coverage.py and profilers.
        self.tool = next((tool for tool in (4, 3) if self.api.get_tool(tool) is None), None)
        if self.tool is None:
            return False
        self.api.use_tool_id(self.tool, "redproof")
        self.api.register_callback(self.tool, self.api.events.PY_START, self._on_start)
        self.api.register_callback(self.tool, self.api.events.LINE, self._on_line)
        self.api.set_events(self.tool, self.api.events.PY_START)
        self.entered = False
        return True

    def _on_start(self, code: CodeType, _offset: int) -> Any:
        path = self.path_of(code)
        if path:
            self.entered = True
            self.report_line(path, code.co_firstlineno)
            self.api.set_local_events(self.tool, code, self.api.events.LINE)
        return self.api.DISABLE

    def _on_line(self, code: CodeType, line: int) -> Any:
        self.entered = True  # a generator or a thread may have entered it during an earlier test
        self.report_line(self._file_of(code), line)
        return self.api.DISABLE

    def restart(self) -> None:
        if self.entered:
            self.entered = False
            self.api.restart_events()


class _SetTraceTracer(Tracer):
    """Uses `sys.settrace`. That slows all code severalfold, so it is on only while there is code that needs it."""

    def attach(self) -> bool:
        self.budget, self.is_on = LINE_EVENTS_PER_TEST, False
        self.in_use: list[weakref.ref[CodeType]] = []  # the functions of the files that need it
        self.is_always_needed = False
        paths = self.paths

        def on_line(frame: FrameType, event: str, _argument: object) -> Any:
            self.budget -= 1
            if self.budget == 0:
                self.report_gap()
            if self.budget < 0:
                frame.f_trace_lines = False
            elif event == "line":
                self.report_line(self._file_of(frame.f_code), frame.f_lineno)
            return on_line

        def on_call(frame: FrameType, _event: str, _argument: object) -> Any:
            code = frame.f_code
            if paths.get(code.co_filename) == "":
                return None
            path = self.path_of(code)
            if path:
                self.report_line(path, code.co_firstlineno)
            return on_line if path and self.budget > 0 else None

        self.on_call = on_call
        return True

    def on_load(self, path: str, code: CodeType | None) -> None:
        if path not in self.lines:
            return
        if code is None:
            self.is_always_needed = True
        else:
            self.in_use += map(weakref.ref, (code, *functions_in(code)))
        if not self.is_on:
            self._switch_on()

    def restart(self) -> None:
        """A script or a migration that one test ran by its path is soon gone, and must not slow the other tests."""
        self.budget = LINE_EVENTS_PER_TEST
        if not self.is_on:
            return
        self.in_use = [reference for reference in self.in_use if reference() is not None]
        if self.in_use or self.is_always_needed:
            self._switch_on()
        else:
            self.is_on = False
            threading.settrace(None)  # type: ignore[arg-type,unused-ignore]
            sys.settrace(None)

    def _switch_on(self) -> None:
        if not self.is_on and threading.active_count() > 1:  # it cannot reach a thread that is running already
            self.report_gap()
        self.is_on = True
        threading.settrace(self.on_call)
        sys.settrace(self.on_call)

    def is_intact(self) -> bool:
        return super().is_intact() and self.budget > 0 and (not self.is_on or sys.gettrace() is self.on_call)


class _MarkingTracer(_SetTraceTracer):
    """Marks the watched functions as their files are imported, and traces only if one is loaded in another way."""

    def attach(self) -> bool:
        from .markers import Markers

        self.markers = Markers(self.report_line)
        self.marked: list[tuple[CodeType, Callable[[], CodeType]]] = []  # each with the way to compile it as written
        compile_plainly: Callable[..., CodeType] = SourceFileLoader.source_to_code

        def source_to_code(loader: SourceFileLoader, data: Any, filename: Any, *args: Any, **options: Any) -> CodeType:
            marked = None
            if not options and type(data) is bytes and type(filename) is str:
                compile_tree = partial(compile, filename=filename, mode="exec", dont_inherit=True)
                marked = self.mark(data, filename, compile_tree, "import")
            return marked or compile_plainly(loader, data, filename, *args, **options)

        SourceFileLoader.source_to_code = source_to_code  # type: ignore[method-assign,assignment]
        return super().attach()

    def mark(self, source: bytes, filename: str, compile_tree: Callable[[Any], CodeType], how: str) -> CodeType | None:
        path = self.locate(filename) if sys.dont_write_bytecode else ""
        if path not in self.lines or any(word in source for word in _UNMARKABLE):
            return None
        from .markers import marked_tree

        def compile_marking(lines: set[int]) -> CodeType:
            flavour = f"marked {how} {path} {sorted(lines)}"
            return cached(flavour, source, filename, lambda: compile_tree(marked_tree(source, filename, path, lines)))

        with contextlib.suppress(SyntaxError, ValueError, RecursionError):  # a plain compile words the error
            code = compile_marking(self.lines[path])
            self.marked.append((code, partial(compile_marking, set())))
            return code
        return None

    def unmark(self, function: FunctionType) -> None:
        code = function.__code__
        for module, compile_as_written in self.marked:
            if module.co_filename == code.co_filename:
                for marked, plain in zip(functions_in(module), functions_in(compile_as_written())):
                    if marked is code and marked.co_name == plain.co_name:
                        function.__code__ = plain
                        return

    def on_load(self, path: str, code: CodeType | None) -> None:
        if not any(code is marked for marked, _ in self.marked):
            super().on_load(path, code)

    def on_rebuild(self, code: CodeType) -> None:
        from .markers import NAME

        if NAME not in code.co_names and not self.is_blind:  # a compiler copies the functions that it takes
            super().on_load(self.path_of(code), code)

    def restart(self) -> None:
        self.markers.clear()
        super().restart()


def start_tracer(
    spans: dict[str, list[tuple[int, int]]],
    locate: Callable[[str], str],
    report_line: Callable[[str, int], None],
    report_gap: Callable[[], None],
) -> Tracer:
    """The fastest tracer that works in this process."""
    if spans:
        for tracer_class in (_MonitoringTracer, _MarkingTracer):
            tracer = tracer_class(spans, locate, report_line, report_gap)
            if tracer.attach():
                return tracer
    return Tracer(spans, locate, report_line, report_gap)
