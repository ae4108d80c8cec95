"""The project's own Python, as the parser for syntax that is newer than ours.

A command only says how to find it. It is looked for, and started, when our own parser first rejects a file.
"""

import sys
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from redproof.interfaces.language import Toolchain

if TYPE_CHECKING:
    from redproof.languages.python.syntax.parser_process import ParserProcess


class NoNewerPython(Exception):
    """The project's Python is unknown, is no newer than ours, or gave no answer."""


class NewerPython:
    """One process serves all threads, in turns."""

    def __init__(self) -> None:
        self.has_answered = False
        self._find: Callable[[], Toolchain | None] | None = None
        self._process: ParserProcess | None = None
        self._turn = threading.Lock()

    def use(self, find: Callable[[], Toolchain | None] | None) -> None:
        """Say how to find the project's Python from now on."""
        with self._turn:
            if self._process:
                self._process.close()
            self._find, self._process = find, None

    def ask(self, operation: str, argument: object) -> Any:
        """The result of one of the operations in `exchange.py`."""
        from redproof.languages.python.syntax.parser_process import ParserLost

        with self._turn:
            try:
                result = self._running_process().ask(operation, argument)
            except ParserLost as error:
                raise NoNewerPython from error
            self.has_answered = True
            return result

    def _running_process(self) -> "ParserProcess":
        from redproof.languages.python.syntax.parser_process import ParserProcess

        if self._process and self._process.is_running:
            return self._process
        find, self._find = self._find, None  # a Python that is of no use is tried only once
        toolchain = find() if find else None
        if toolchain is None:
            raise NoNewerPython
        process = ParserProcess(toolchain.program, toolchain.folder)
        if process.version <= sys.version_info[:2]:
            process.close()
            raise NoNewerPython
        self._find, self._process = find, process
        return process


NEWER_PYTHON = NewerPython()
