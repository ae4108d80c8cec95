"""The process in which a job of the page runs tests.

It reads its order as one line of JSON on stdin, and ends when stdin closes. It reports on stdout, a line of JSON at a
time: `["stage", label, total]`, `["advance", item]`, `["outcome", {...}]` or
`["error", code, message, hint]`.
"""

import gc
import json
import os
import signal
import sys
import threading
from urllib.parse import parse_qsl

from msgspec.structs import asdict

from redproof.model.progress import READING_FILES, Progress
from redproof.system.process import when_pipe_closes
from redproof.web.answers import problem_of
from redproof.workflows.page.query import Query, Site
from redproof.workflows.page.rerun import rerun


class _JsonLinesProgress(Progress):
    """Reports each stage, and counts only runs of tests."""

    def __init__(self) -> None:
        self._writing = threading.Lock()
        self._is_reading = False

    def send(self, *values: object) -> None:
        with self._writing:
            print(json.dumps(values), flush=True)

    def stage(self, label: str, total: int | None) -> None:
        self._is_reading = label == READING_FILES
        self.send("stage", label, None if self._is_reading else total)

    def advance(self, item: str = "") -> None:
        if not self._is_reading:
            self.send("advance", item)


def main() -> int:
    gc.set_threshold(100_000)  # parsing makes many objects and little garbage
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # clean up as after Ctrl-C
    progress = _JsonLinesProgress()
    try:
        order = json.loads(sys.stdin.readline())
        when_pipe_closes(sys.stdin.fileno(), lambda: os.kill(os.getpid(), signal.SIGTERM))
        query = Query.parse(dict(parse_qsl(order["query"])))
        outcome = rerun(Site(**order["site"]), query, order["tests"], progress)
        progress.send("outcome", asdict(outcome))
    except KeyboardInterrupt:
        return 2
    except Exception as error:
        problem = problem_of(error)
        progress.send("error", problem.code, problem.message, problem.hint)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
