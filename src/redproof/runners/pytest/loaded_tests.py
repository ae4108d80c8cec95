"""redproof's end of a session that keeps its tests loaded. The other end is `probe/trials.py`."""

import json
import os
import select
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor

from redproof.interfaces.runner import Job, SessionResult
from redproof.runners.pytest.probe.job import TrialRequest, TrialsDescription
from redproof.runners.pytest.session_events import SECONDS_TO_WIND_UP, SessionEvents
from redproof.runners.pytest.session_folder import SessionFolder
from redproof.system.disk import remove_tree

_CANNOT_SWAP, _FILES_CHANGED, _ENDED = b"?", b"!", b"x"  # the first two are as in the probe
_SECONDS_BETWEEN_POLLS = 0.1


def describe_trials(folder: SessionFolder) -> TrialsDescription:
    return TrialsDescription(
        request=str(folder.path / "request"), asked=str(folder.path / "asked"), answered=str(folder.path / "answered")
    )


class LoadedPytest:
    """`LoadedTests`. `start` runs the session to its end, and is given a function that says when to stop it."""

    def __init__(
        self, folder: SessionFolder, events: SessionEvents, start: Callable[[Callable[[], bool]], int | None]
    ) -> None:
        self._folder, self._events, self._files = folder, events, describe_trials(folder)
        self._asked, self._answered = _open_pipe(self._files["asked"]), _open_pipe(self._files["answered"])
        self._must_stop, self._is_ready = threading.Event(), False
        self.is_usable = True
        self._thread = ThreadPoolExecutor(1)
        self._session = self._thread.submit(start, self._must_stop.is_set)
        self._session.add_done_callback(lambda _: os.write(self._answered, _ENDED))

    def run(self, job: Job, files: Mapping[str, bytes]) -> SessionResult | None:
        if not self._is_ready:
            if self._wait(job, gives_up=self._events.is_overdue) in (None, _ENDED):
                result = self._finish(job)
                return None if self._events.found_threads or files else result
            self._is_ready = True
        request = TrialRequest(
            ids=[case.id for case in job.cases or ()],
            files={path: content.decode("latin-1") for path, content in files.items()},
            timeout=job.timeout or 0,
            cpu_limit=job.cpu_limit,
        )
        with open(self._files["request"], "w") as file:
            file.write(json.dumps(request))
        os.write(self._asked, b".")
        answer = self._wait(job, gives_up=lambda: False)
        if answer in (None, _ENDED):
            return self._finish(job)
        self.is_usable = answer != _FILES_CHANGED
        return None if answer == _CANNOT_SWAP else self._events.take()

    def close(self) -> None:
        self._must_stop.set()
        os.close(self._asked)  # which ends a session that is waiting
        self._thread.shutdown()
        os.close(self._answered)
        remove_tree(self._folder.path)

    def _wait(self, job: Job, gives_up: Callable[[], bool]) -> bytes | None:
        """The session's next answer, or None if there is no time left to wait for it."""
        while not select.select([self._answered], [], [], _SECONDS_BETWEEN_POLLS)[0]:
            if gives_up() or (job.deadline is not None and time.monotonic() > job.deadline + SECONDS_TO_WIND_UP):
                return None
        return os.read(self._answered, 1)

    def _finish(self, job: Job) -> SessionResult:
        self.is_usable = False
        was_cut_short = job.is_overdue and not self._session.done()
        self._must_stop.set()
        result = self._events.finish(self._session.result(), self._folder.read_log())
        return SessionResult(cut_short=True) if was_cut_short else result


def _open_pipe(path: str) -> int:
    """Opened for both reading and writing, a named pipe does not wait for its other end."""
    os.mkfifo(path, 0o600)
    return os.open(path, os.O_RDWR)
