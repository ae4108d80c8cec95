"""The terminal that redproof writes to."""

import contextlib
import os
import shutil
import sys
import threading
from collections.abc import Iterator

from redproof.model.progress import PROGRESS_VARIABLE, Progress
from redproof.report.terminal import Page

WIDEST = 110
_ERASE_LINE = "\r\x1b[K"


def _is_live(stream: object) -> bool:
    return bool(getattr(stream, "isatty", bool)()) and os.environ.get("TERM") != "dumb"


def page(verbose: bool = False) -> Page:
    colour = not os.environ.get("NO_COLOR") and (_is_live(sys.stdout) or bool(os.environ.get("FORCE_COLOR")))
    return Page(min(shutil.get_terminal_size().columns, WIDEST), colour, verbose)


def show(text: str) -> None:
    try:
        sys.stdout.write(text + "\n")
        sys.stdout.flush()
    except BrokenPipeError:  # `| head` is no reason to change the exit code
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


class _StatusLine(Progress):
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
        while not self.finished.wait(0.1):
            tick += 1
            tally = f" {self.done}/{self.total}" if self.total else f" {self.done}" * bool(self.done)
            line = f"{'⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏'[tick % 10]} {self.label}{tally}  {tick // 10} s"
            print(_ERASE_LINE + line[: shutil.get_terminal_size().columns - 1], end="", file=sys.stderr, flush=True)
        print(_ERASE_LINE, end="", file=sys.stderr, flush=True)


class _ProgressFile(_StatusLine):
    """For the MCP server, which passes the lines on."""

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
            file.write(self.label + f" {self.done}/{self.total}" * bool(self.total) + "\n")


@contextlib.contextmanager
def live_progress() -> Iterator[Progress]:
    if path := os.environ.pop(PROGRESS_VARIABLE, None):
        yield _ProgressFile(path)
        return
    if not _is_live(sys.stderr):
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
