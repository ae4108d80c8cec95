"""The terminal that redproof writes to."""

import contextlib
import os
import shutil
import sys
import threading
from collections.abc import Iterator

from redproof.model.progress import PROGRESS_VARIABLE, Progress
from redproof.report.columns import clipped
from redproof.report.terminal import TerminalPage
from redproof.system import streams

WIDEST = 110
_ERASE_LINE = "\r\x1b[K"
_SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"
_TICKS_A_SECOND = 10


def _is_terminal(stream: object) -> bool:
    """Whether a stream can show colour and redraw a line. A closed standard stream is None."""
    return hasattr(stream, "isatty") and stream.isatty() and os.environ.get("TERM") != "dumb"


def page(verbose: bool = False) -> TerminalPage:
    """An empty page with the width and colour that standard output can take."""
    colour = not os.environ.get("NO_COLOR") and (_is_terminal(sys.stdout) or bool(os.environ.get("FORCE_COLOR")))
    return TerminalPage(min(shutil.get_terminal_size().columns, WIDEST), colour, verbose)


def show(text: str) -> None:
    """Print a line to standard output."""
    streams.write(text + "\n")


class _StatusLine(Progress):
    """Progress as one line on standard error, which `draw` redraws until `finished` is set."""

    def __init__(self) -> None:
        self.label, self.done = "", 0
        self.total: int | None = None
        self.finished = threading.Event()

    def stage(self, label: str, total: int | None) -> None:
        self.label, self.total, self.done = label, total, 0

    def advance(self, item: str = "") -> None:
        self.done += 1

    def draw(self) -> None:
        tick = 0
        while not self.finished.wait(1 / _TICKS_A_SECOND):
            tick += 1
            line = f"{_SPINNER[tick % len(_SPINNER)]} {self._status()}  {tick // _TICKS_A_SECOND} s"
            room = shutil.get_terminal_size().columns - 1
            print(_ERASE_LINE + clipped(line, room), end="", file=sys.stderr, flush=True)
        print(_ERASE_LINE, end="", file=sys.stderr, flush=True)

    def _status(self) -> str:
        if self.total:
            return f"{self.label} {self.done}/{self.total}"
        return f"{self.label} {self.done}" if self.done else self.label


class _ProgressFile(_StatusLine):
    """Progress as lines added to a file, for the MCP server to pass on."""

    def __init__(self, path: str) -> None:
        super().__init__()
        self.path = path

    def stage(self, label: str, total: int | None) -> None:
        super().stage(label, total)
        self._write()

    def advance(self, item: str = "") -> None:
        super().advance(item)
        self._write()

    def _write(self) -> None:
        with contextlib.suppress(OSError), open(self.path, "a", encoding="utf-8", errors="replace") as file:
            file.write(f"{self.label} {self.done}/{self.total}\n" if self.total else f"{self.label}\n")


@contextlib.contextmanager
def live_progress() -> Iterator[Progress]:
    """Where a command reports progress: to the MCP server, to a terminal, or else nowhere."""
    if path := os.environ.pop(PROGRESS_VARIABLE, None):
        yield _ProgressFile(path)
        return
    if not _is_terminal(sys.stderr):
        yield Progress()
        return
    status = _StatusLine()
    drawing = threading.Thread(target=status.draw, daemon=True)
    drawing.start()
    try:
        yield status
    finally:
        status.finished.set()
        drawing.join()
