"""`redproof check`: the entry point that the terminal, the page and the hooks share."""

import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from redproof.model.progress import Progress
from redproof.model.trace import Trace
from redproof.workflows.check.request import CheckRequest
from redproof.workflows.check.started_workers import StartedWorkers
from redproof.workflows.check.subject import find_subject
from redproof.workflows.workspace import working_in

if TYPE_CHECKING:
    from redproof.workflows.check.steps import FinishedCheck

__all__ = ["CheckRequest", "check"]


def check(
    request: CheckRequest, progress: Progress, then: "Callable[[FinishedCheck], None] | None" = None
) -> tuple[Trace, dict[str, str]]:
    """The trace, and the logs that it refers to. `then` is called while the two trees can still be read."""
    started = time.monotonic()
    with working_in(request.repo, request.keep_cache) as workspace:
        progress.stage("reading the change", None)
        subject, workers = find_subject(request, workspace), None
        if request.depth != "static":
            workers = StartedWorkers(workspace)
            workers.start_early(subject.split.pairs)

        # Imported only now, so that the test runner loads on another core meanwhile.
        from redproof.workflows.check.steps import carry_out

        finished = carry_out(request, subject, workspace, workers, progress)
        if then:
            then(finished)
    finished.trace.seconds = round(time.monotonic() - started, 2)
    return finished.trace, finished.logs
