"""Which lines of the changed functions run."""

from __future__ import annotations

import sys
import threading
from collections.abc import Callable
from types import CodeType, FrameType
from typing import Any

IS_FUNCTION = 0x1  # CO_OPTIMIZED: module and class bodies lack it
LINE_EVENTS_PER_TEST = 500_000  # past this, a hot loop would time out under `sys.settrace`


class Tracer:
    """Calls `saw(path, line)` for the first line of each watched function that is entered, and for its lines.

    `locate` gives a file's path in the repository, and `spans` the line ranges to watch under each such path.
    """

    def __init__(
        self, spans: dict[str, list[list[int]]], locate: Callable[[str], str], saw: Callable[[str, int], None]
    ) -> None:
        self.lines = {path: {n for start, end in own for n in range(start, end + 1)} for path, own in spans.items()}
        self.locate, self.saw = locate, saw
        self.paths: dict[str, str] = {}

    def path_of(self, code: CodeType) -> str:
        """The watched function's file, or "" for any other code."""
        path = self.paths.get(code.co_filename)
        if path is None:
            path = self.locate(code.co_filename)
            path = self.paths[code.co_filename] = path if path in self.lines else ""
        return path if path and code.co_flags & IS_FUNCTION and code.co_firstlineno in self.lines[path] else ""

    def restart(self) -> None:
        """Start, or start over, so that lines already seen are reported again."""

    def watch_module(self) -> None:
        """A module of the project is about to run."""

    def is_intact(self) -> bool:
        """Whether every line since the last start was seen."""
        return True


class _Monitoring(Tracer):
    def attach(self) -> bool:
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
            self.saw(path, code.co_firstlineno)
            self.api.set_local_events(self.tool, code, self.api.events.LINE)
        return self.api.DISABLE

    def _on_line(self, code: CodeType, line: int) -> Any:
        self.saw(self.paths[code.co_filename], line)
        return self.api.DISABLE

    def restart(self) -> None:
        if self.entered:
            self.entered = False
            self.api.restart_events()


class _SetTrace(Tracer):
    """This slows all code severalfold. So until the first start, it is on only while a module of the project runs."""

    def __init__(
        self, spans: dict[str, list[list[int]]], locate: Callable[[str], str], saw: Callable[[str, int], None]
    ) -> None:
        super().__init__(spans, locate, saw)
        self.budget, self.started = LINE_EVENTS_PER_TEST, False
        paths = self.paths

        def on_line(frame: FrameType, event: str, _argument: object) -> Any:
            self.budget -= 1
            if self.budget < 0:
                frame.f_trace_lines = False
            elif event == "line":
                self.saw(paths[frame.f_code.co_filename], frame.f_lineno)
            return on_line

        def on_call(frame: FrameType, _event: str, _argument: object) -> Any:
            if paths.get(frame.f_code.co_filename) == "":
                return None
            path = self.path_of(frame.f_code)
            if path:
                self.saw(path, frame.f_code.co_firstlineno)
            return on_line if path and self.budget > 0 else None

        self.on_call = on_call
        threading.settrace(on_call)

    def restart(self) -> None:
        self.budget, self.started = LINE_EVENTS_PER_TEST, True
        threading.settrace(self.on_call)
        sys.settrace(self.on_call)

    def watch_module(self) -> None:
        def until_it_ends(_frame: FrameType, event: str, _argument: object) -> Any:
            if event == "return" and not self.started:
                sys.settrace(None)
            return until_it_ends

        def on_module(frame: FrameType, _event: str, _argument: object) -> Any:
            if frame.f_code.co_name != "<module>":
                return None
            sys.settrace(self.on_call)
            frame.f_trace_lines = False
            return until_it_ends

        if not self.started and sys.gettrace() is not self.on_call:
            sys.settrace(on_module)

    def is_intact(self) -> bool:
        return self.budget > 0 and (not self.started or sys.gettrace() is self.on_call)


def start_tracer(
    spans: dict[str, list[list[int]]], locate: Callable[[str], str], saw: Callable[[str, int], None]
) -> Tracer:
    if not spans:
        return Tracer(spans, locate, saw)
    monitoring = _Monitoring(spans, locate, saw)
    return monitoring if hasattr(sys, "monitoring") and monitoring.attach() else _SetTrace(spans, locate, saw)
