"""Facts for redproof, as JSON lines in a file: unlike a pipe, it cannot be held open by a stray process."""

from __future__ import annotations

from json import dumps
from os import O_APPEND, O_WRONLY, close, write
from os import open as open_descriptor


class Events:
    """Binds its functions early and opens the file anew each time, as tests patch `os` and close descriptors."""

    def __init__(self, path: str) -> None:
        self.path = path

    def emit(self, event: str, **facts: object) -> None:
        line = dumps({"event": event, **facts}) + "\n"
        descriptor = open_descriptor(self.path, O_WRONLY | O_APPEND)
        try:
            write(descriptor, line.encode())
        finally:
            close(descriptor)
