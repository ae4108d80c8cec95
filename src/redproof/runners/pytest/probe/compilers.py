"""Follows watched functions into just-in-time compilers, such as numba. Loaded only once such a library is.

A compiled function runs without Python's interpreter, so no tracer sees its lines. Every compiler begins by reading
the function's `__code__`, and Python audits that. From then on, the facts of the process count as incomplete.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from types import FrameType, FunctionType
from typing import Any

from .lines import Tracer

# The parts of those libraries that compile. The rest of torch, for one, calls a function like any other code.
_COMPILING_MODULES = (
    "cupyx.jit.",
    "numba.",
    "taichi.",
    "tensorflow.python.autograph.",
    "torch._dynamo.",
    "torch.jit.",
    "triton.",
    "warp.",
)
_NUMBA_CALLABLES = (
    ("numba.core.dispatcher", "Dispatcher"),  # jit, njit
    ("numba.np.ufunc.dufunc", "DUFunc"),  # vectorize
    ("numba.np.ufunc.gufunc", "GUFunc"),  # guvectorize
)


class CompilerWatch:
    """Acts when a compiler takes a function of the snapshot, whose paths start with `prefix`."""

    def __init__(self, prefix: str, tracer: Tracer) -> None:
        self.prefix, self.tracer = prefix, tracer
        self.is_busy = False  # this class reads `__code__` too
        self.is_cache_confined = False
        self.wrapped_classes: set[type] = set()
        self.entries: dict[FunctionType, tuple[str, int]] = {}  # the path and first line of each compiled function

    def on_getattr(self, owner: object, name: str) -> None:
        """The audit handler. It runs before the attribute is read, so it can still exchange the code."""
        if name != "__code__" or self.is_busy or type(owner) is not FunctionType:
            return
        self.is_busy = True
        try:
            self._on_code_read(owner, sys._getframe(1))
        finally:
            self.is_busy = False

    def _on_code_read(self, function: FunctionType, reader: FrameType) -> None:
        code = function.__code__
        if not self.is_cache_confined and code.co_filename.startswith(self.prefix):
            self._confine_numbas_cache()
        path = self.tracer.path_of(code)
        if path and function not in self.entries and self._is_compiler(reader):
            self.entries[function] = path, code.co_firstlineno
            self.tracer.go_blind()
            self.tracer.unmark(function)
            self._report_numbas_calls()

    def _is_compiler(self, frame: FrameType | None) -> bool:
        """Whether a compiler stands between this frame and the project's own code."""
        while frame and not frame.f_code.co_filename.startswith(self.prefix):
            if f"{frame.f_globals.get('__name__')}.".startswith(_COMPILING_MODULES):
                return True
            frame = frame.f_back
        return False

    def _report_numbas_calls(self) -> None:
        """Report a call from Python as the function being entered. A call from compiled code stays unseen."""
        for module, name in _NUMBA_CALLABLES:
            callable_class = getattr(sys.modules.get(module), name, None)
            if callable_class is not None and callable_class not in self.wrapped_classes:
                self.wrapped_classes.add(callable_class)
                callable_class.__call__ = self._reporting(callable_class.__call__)

    def _reporting(self, call: Callable[..., Any]) -> Callable[..., Any]:
        def report_and_call(compiled: Any, /, *args: Any, **options: Any) -> Any:
            if entry := self.entries.get(getattr(compiled, "__wrapped__", None)):  # type: ignore[arg-type]
                self.tracer.report_line(*entry)
            return call(compiled, *args, **options)

        return report_and_call

    def _confine_numbas_cache(self) -> None:
        """Keep what `cache=True` stores for the project in the snapshot, which is cleaned before each session.

        In NUMBA_CACHE_DIR, an unchanged function would keep the code of the changed ones that it calls.
        """
        caching = sys.modules.get("numba.core.caching")
        for name in ("UserProvidedCacheLocator", "_UserProvidedCacheLocator"):  # by numba's version
            if locator := getattr(caching, name, None):
                locator.from_function = self._except_in_snapshot(locator.from_function)
                self.is_cache_confined = True

    def _except_in_snapshot(self, locate: Callable[[Any, str], Any]) -> Callable[[Any, str], Any]:
        return lambda function, file: None if file.startswith(self.prefix) else locate(function, file)
