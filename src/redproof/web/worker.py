"""A job's process. Its order is one line of JSON on stdin; it reports in lines of JSON on stdout."""

import gc
import json
import os
import signal
import sys
import threading
from urllib.parse import parse_qsl

from redproof.model.progress import Progress
from redproof.web.answers import problem_of
from redproof.workflows.page.query import Query, Site
from redproof.workflows.page.rerun import rerun


class _Lines(Progress):
    def __init__(self) -> None:
        self._writing = threading.Lock()

    def say(self, *values: object) -> None:
        with self._writing:
            print(json.dumps(values), flush=True)

    def stage(self, label: str, total: int | None) -> None:
        self.say("stage", label, total)

    def advance(self, item: str = "") -> None:
        self.say("advance", item)


def _stop_with_the_server() -> None:
    """The server holds stdin open, so its end is noticed even if it was killed."""
    os.read(0, 1)
    os.kill(os.getpid(), signal.SIGTERM)


def main() -> int:
    gc.set_threshold(100_000)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    lines = _Lines()
    try:
        order = json.loads(sys.stdin.readline())
        threading.Thread(target=_stop_with_the_server, daemon=True).start()
        query = Query.parse(dict(parse_qsl(order["query"])))
        rerun(Site(**order["site"]), query, order["tests"], lines)
    except KeyboardInterrupt:
        return 2
    except Exception as error:
        problem = problem_of(error)
        lines.say("error", problem.code, problem.message, problem.hint)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
