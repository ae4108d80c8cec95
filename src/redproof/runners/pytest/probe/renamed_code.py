"""Recognises a watched file that runs under another name, as in `exec(path.read_text())` or from a copy."""

from __future__ import annotations

from io import FileIO
from types import CodeType

from .bytecode import cached
from .lines import Tracer, functions_in


class RenamedCode:
    """Compares code of unknown origin with the watched files of the snapshot, whose paths start with `prefix`."""

    def __init__(self, prefix: str, tracer: Tracer) -> None:
        self.prefix, self.tracer = prefix, tracer
        self.originals: dict[str, tuple[CodeType, set[str]]] = {}

    def follow(self, code: CodeType, path: str) -> bool:
        """Whether `code` is the file at `path`, or is made from it. Only the former can be traced."""
        names = _function_names(code)
        if not names:
            return False
        original, original_names = self._original(path)
        if code == original:  # this compares all but the file's name
            self.tracer.adopt(path, code)
            return True
        if original_names and original_names <= names:
            self.tracer.go_blind()
            return True
        return False

    def _original(self, path: str) -> tuple[CodeType, set[str]]:
        if path not in self.originals:
            filename = self.prefix + path
            with FileIO(filename) as file:
                source = file.readall()
            code = cached("import", source, filename, lambda: compile(source, filename, "exec", dont_inherit=True))
            self.originals[path] = code, _function_names(code)
        return self.originals[path]


def _function_names(code: CodeType) -> set[str]:
    return {function.co_name for function in functions_in(code) if not function.co_name.startswith("<")}
