"""The work on one commit, as a worker's process does it."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from redproof.execute.contention import tells_of_contention
from redproof.judge.audit.environment import excusing_the_environment
from redproof.model.audit import PlacedOrder
from redproof.model.progress import Progress
from redproof.model.project import NO_PROJECT
from redproof.model.trace import Trace
from redproof.workflows.audit.environments import prepared_clone
from redproof.workflows.check.command import CheckRequest, check
from redproof.workflows.check.started_workers import StartedWorkers
from redproof.workflows.check.steps import FinishedCheck
from redproof.workflows.check.subject import find_subject
from redproof.workflows.workspace import working_in


@contextlib.contextmanager
def request_for(placed: PlacedOrder) -> Iterator[CheckRequest]:
    """The check of the order's commit, to be used in this block. Its environment is prepared first."""
    order, options, repo = placed.order, placed.order.options, Path(placed.repo)
    with contextlib.ExitStack() as cleanup:
        if options.setup and order.environment:
            home = Path(placed.environments, order.environment)
            repo = cleanup.enter_context(prepared_clone(repo, order.commit, options.setup, home))
        yield CheckRequest(
            repo,
            f"{order.parent}..{order.commit}",
            depth=options.depth,
            refactor=options.refactor,
            flags=options.flags | {"jobs": placed.jobs},
            store_results=False,  # hundreds of commits would push the user's own checks out of the page's store
        )


def check_commit(request: CheckRequest, has_own_environment: bool) -> Trace:
    """Without an environment of its own, a commit is not blamed for a suite that cannot start."""
    finished: list[FinishedCheck] = []
    trace, _ = check(request, Progress(), finished.append)
    return trace if has_own_environment else excusing_the_environment(trace, finished[0].tests)


def require_runners(request: CheckRequest) -> None:
    """Raise unless the test runner of each project that the request touches starts on this machine."""
    with working_in(request.repo) as workspace:
        started = StartedWorkers(workspace)
        for trees in find_subject(request, workspace).split.pairs:
            if trees.project != NO_PROJECT:
                workers, _ = started.of(trees)
                workers.versions()


def met_contention(trace: Trace) -> bool:
    """Whether some failure speaks of a port, a lock or a path that another process had."""
    texts = [risk.message for risk in trace.risks]
    for test in trace.tests:
        texts += [test.detail or "", test.failure.message if test.failure else ""]
    return any(map(tells_of_contention, texts))
