"""The work on one commit, as a worker's process does it."""

import contextlib
import tempfile
from collections.abc import Iterator
from pathlib import Path

from redproof.execute.contention import tells_of_contention
from redproof.interfaces.runner import Workers
from redproof.model.audit import PlacedOrder
from redproof.model.progress import Progress
from redproof.model.trace import Trace
from redproof.project.tree_pair import TreePair
from redproof.runners.registry import RUNNERS
from redproof.workflows.audit.environments import prepared_clone
from redproof.workflows.check.command import CheckRequest, check
from redproof.workflows.check.subject import find_subject
from redproof.workflows.workspace import Workspace, working_in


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


def check_commit(request: CheckRequest) -> Trace:
    return check(request, Progress())[0]


def start_runner(trees: TreePair, workspace: Workspace) -> Workers:
    """The runner of the project that the trees belong to. It ends with the workspace."""
    scratch = Path(tempfile.mkdtemp(dir=workspace.scratch))
    runner = RUNNERS[trees.project.runner]
    workers = runner.start(workspace.repository, trees.settings, workspace.cache, scratch, trees.project)
    workspace.cleanup.callback(workers.close)
    return workers


def require_runners(request: CheckRequest) -> None:
    """Raise unless the commit's test runners start on this machine."""
    with working_in(request.repo) as workspace:
        for trees in [find_subject(request, workspace).trees]:
            start_runner(trees, workspace).versions()


def met_contention(trace: Trace) -> bool:
    """Whether some failure speaks of a port, a lock or a path that another process had."""
    texts = [risk.message for risk in trace.risks]
    for test in trace.tests:
        texts += [test.detail or "", test.failure.message if test.failure else ""]
    return any(map(tells_of_contention, texts))
