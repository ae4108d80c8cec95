"""Finds which lines of the changed functions run. Runs in the session and in its children.

There are three ways, of which the fastest that works is taken: `sys.monitoring` (Python 3.12 and later), markers
compiled into the functions, and `sys.settrace`.
"""

from __future__ import annotations

import contextlib
import sys
import threading
from collections.abc import Callable
from functools import partial
from importlib.machinery import PathFinder, SourceFileLoader
from types import CodeType, FrameType
from typing import Any

from .bytecode import cached

LINE_EVENTS_PER_TEST = 500_000  # past this, a hot loop would time out under `sys.settrace`
_COMPILERS = ("numba", "taichi", "torch")  # they translate a function's bytecode, and would stumble over a marker
_UNMARKABLE = (b"__code__", b"__del__")  # code that reads itself, or that may run once the builtins are gone


class Tracer:
    """Calls `report_line(path, line)` when a watched function is entered, and for each of its lines that runs.

    `locate` gives a file's path in the repository, and `spans` the line ranges to watch under each such path.
    This base class watches nothing.
    """

    def __init__(
        self,
        spans: dict[str, list[tuple[int, int]]],
        locate: Callable[[str], str],
        report_line: Callable[[str, int], None],
    ) -> None:
        self.lines = {
            path: {line for first, last in ranges for line in range(first, last + 1)} for path, ranges in spans.items()
        }
        self.locate, self.report_line = locate, report_line
        self.paths: dict[str, str] = {}

    def path_of(self, code: CodeType) -> str:
        """The watched function's file, or "" for any other code."""
        path = self.paths.get(code.co_filename)
        if path is None:
            path = self.locate(code.co_filename)
            path = self.paths[code.co_filename] = path if path in self.lines else ""
        return path if path and code.co_name != "<module>" and code.co_firstlineno in self.lines[path] else ""

    def restart(self) -> None:
        """Start, or start over, so that lines already seen are reported again."""

    def on_load(self, path: str, code: CodeType | None) -> None:
        """A changed file is about to run as `code`, or has run already."""

    def on_rebuild(self, code: CodeType) -> None:
        """A function is being made of `code` by hand, as by a decorator that compiles its source anew."""

    def is_intact(self) -> bool:
        """Whether every line since the last start was seen."""
        return True


class _MonitoringTracer(Tracer):
    """Uses `sys.monitoring`, where each line costs time only the first time that it runs."""

    def attach(self) -> bool:
        """Start watching. False if no tool id is free."""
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
        self.report_line(self.paths[code.co_filename], line)
        return self.api.DISABLE

    def restart(self) -> None:
        if self.entered:
            self.entered = False
            self.api.restart_events()


class _SetTraceTracer(Tracer):
    """Uses `sys.settrace`. That slows all code severalfold, so it is off until a watched file is loaded."""

    def __init__(
        self,
        spans: dict[str, list[tuple[int, int]]],
        locate: Callable[[str], str],
        report_line: Callable[[str, int], None],
    ) -> None:
        super().__init__(spans, locate, report_line)
        self.budget, self.started = LINE_EVENTS_PER_TEST, False
        paths = self.paths

        def on_line(frame: FrameType, event: str, _argument: object) -> Any:
            self.budget -= 1
            if self.budget < 0:
                frame.f_trace_lines = False
            elif event == "line":
                self.report_line(paths[frame.f_code.co_filename], frame.f_lineno)
            return on_line

        def on_call(frame: FrameType, _event: str, _argument: object) -> Any:
            if paths.get(frame.f_code.co_filename) == "":
                return None
            path = self.path_of(frame.f_code)
            if path:
                self.report_line(path, frame.f_code.co_firstlineno)
            return on_line if path and self.budget > 0 else None

        self.on_call = on_call

    def on_load(self, path: str, code: CodeType | None) -> None:
        if path in self.lines and not self.started:
            self.started = True
            self._switch_on()

    def restart(self) -> None:
        self.budget = LINE_EVENTS_PER_TEST
        if self.started:
            self._switch_on()

    def _switch_on(self) -> None:
        threading.settrace(self.on_call)
        sys.settrace(self.on_call)

    def is_intact(self) -> bool:
        return self.budget > 0 and (not self.started or sys.gettrace() is self.on_call)


class _MarkingTracer(_SetTraceTracer):
    """Marks the watched functions as their files are imported, and traces only if one is loaded in another way."""

    def attach(self) -> bool:
        """Start watching. False if a library is installed that markers could upset."""
        if any(map(PathFinder.find_spec, _COMPILERS)):
            return False
        from .markers import Markers, compile_marked

        self.markers = Markers(self.report_line)
        self.marked: list[CodeType] = []
        compile_plainly: Callable[..., CodeType] = SourceFileLoader.source_to_code

        def source_to_code(loader: SourceFileLoader, data: Any, filename: Any, *args: Any, **options: Any) -> CodeType:
            is_import = not options and type(data) is bytes and type(filename) is str and sys.dont_write_bytecode
            path = self.locate(filename) if is_import else ""
            if path in self.lines and not any(word in data for word in _UNMARKABLE):
                compile_it = partial(compile_marked, data, filename, path, self.lines[path])
                with contextlib.suppress(SyntaxError, ValueError, RecursionError):  # a plain compile words the error
                    self.marked.append(cached(f"marked {path} {sorted(self.lines[path])}", data, filename, compile_it))
                    return self.marked[-1]
            return compile_plainly(loader, data, filename, *args, **options)

        SourceFileLoader.source_to_code = source_to_code  # type: ignore[method-assign,assignment]
        return True

    def on_load(self, path: str, code: CodeType | None) -> None:
        if not any(code is marked for marked in self.marked):
            super().on_load(path, code)

    def on_rebuild(self, code: CodeType) -> None:
        from .markers import NAME

        if NAME not in code.co_names:
            super().on_load(self.path_of(code), code)

    def restart(self) -> None:
        self.markers.clear()
        super().restart()


def start_tracer(
    spans: dict[str, list[tuple[int, int]]], locate: Callable[[str], str], report_line: Callable[[str, int], None]
) -> Tracer:
    """The fastest tracer that works in this process."""
    if not spans:
        return Tracer(spans, locate, report_line)
    fastest = (
        _MonitoringTracer(spans, locate, report_line)
        if hasattr(sys, "monitoring")
        else _MarkingTracer(spans, locate, report_line)
    )
    return fastest if fastest.attach() else _SetTraceTracer(spans, locate, report_line)
