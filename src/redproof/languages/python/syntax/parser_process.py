"""A child process in which another Python runs `exchange.py`."""

import contextlib
import subprocess
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from redproof.languages.python.syntax import exchange
from redproof.system.process import kill_tree

SECONDS_TO_START = 20.0
SECONDS_TO_ANSWER = 120.0


class ParserLost(Exception):
    """The process did not start, died or hung. It has been ended."""


class ParserProcess:
    """It runs none of the project's code: -I and -S keep out the current folder, the environment and `.pth` files.

    It ends by itself when redproof does, since its input closes.
    """

    def __init__(self, python: Path, folder: Path) -> None:
        program = Path(exchange.__file__).read_text(encoding="utf-8")
        try:
            self._process = subprocess.Popen(
                [python, "-I", "-S", "-B", "-c", program],
                cwd=folder,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                start_new_session=True,  # after Ctrl-C, the report may still need it
            )
        except OSError as error:
            raise ParserLost from error
        assert self._process.stdin and self._process.stdout
        self._requests, self._answers = self._process.stdin, self._process.stdout
        with self._watched(SECONDS_TO_START):
            for line in self._answers:  # a launcher may print something first
                if line.endswith(exchange.GREETING):
                    break
            self.version: tuple[int, int] = exchange.receive(self._answers)

    @property
    def is_running(self) -> bool:
        return self._process.poll() is None

    def ask(self, operation: str, argument: object) -> Any:
        """The result of an operation. Raises `SyntaxError` and `RecursionError` where the other Python did."""
        with self._watched(SECONDS_TO_ANSWER):
            exchange.send(self._requests, (operation, argument))
            outcome, result = exchange.receive(self._answers)
        if outcome == "syntax error":
            message, line = result
            raise SyntaxError(message, (None, line, None, None))
        if outcome == "too deep":
            raise RecursionError
        return result

    def close(self) -> None:
        self._kill()
        self._process.wait()
        self._answers.close()
        with contextlib.suppress(OSError):
            self._requests.close()

    def _kill(self) -> None:
        if self.is_running:
            kill_tree(self._process.pid, seconds_for_orphans=0)

    @contextlib.contextmanager
    def _watched(self, seconds: float) -> Iterator[None]:
        """End the process if an exchange takes too long or breaks off. Its next answer could be to this question."""
        watchdog = threading.Timer(seconds, self._kill)
        watchdog.daemon = True
        watchdog.start()
        try:
            yield
        except BaseException as error:
            self.close()
            if isinstance(error, OSError | EOFError | ValueError):
                raise ParserLost from error
            raise
        finally:
            watchdog.cancel()
