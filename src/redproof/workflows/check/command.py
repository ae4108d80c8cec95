"""`redproof check`."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from redproof.git.history import commits_between
from redproof.model.progress import Progress
from redproof.model.trace import Trace
from redproof.runners.pytest.fork_server import open_workers
from redproof.workflows.check.revisions import find_revisions, settings_for
from redproof.workflows.workspace import Workspace, working_in

if TYPE_CHECKING:
    from redproof.workflows.check.run import Observations
    from redproof.workflows.check.selection import Selection
    from redproof.workflows.runs.check_criteria import CriteriaCheck

NO_CRITERIA = "There are no criteria to prove. Add them with --spec FILE, or with --run NAME."


@dataclass(frozen=True)
class CheckRequest:
    """`flags` overrule the settings of the same names."""

    repo: Path
    range: str | None = None
    staged: bool = False
    depth: Literal["static", "quick", "full"] = "full"
    refactor: bool = False
    keep_logs: bool = False
    flags: Mapping[str, Any] = field(default_factory=dict)
    keep_cache: bool = True
    summary: str = ""  # a text whose claims are checked
    spec: str | None = None
    links: tuple[str, ...] = ()  # each is CRITERION=TEST_ID
    run: str | None = None
    session: str | None = None


def check(
    request: CheckRequest, progress: Progress, then: "Callable[[Trace, Selection, Observations], None] | None" = None
) -> tuple[Trace, dict[str, str]]:
    """The trace, and the logs that it refers to. `then` is called while the two trees can still be read."""
    started, runs_tests = time.monotonic(), request.depth != "static"
    with working_in(request.repo, request.keep_cache) as workspace:
        repository, cache, scratch, cleanup = workspace
        progress.stage("reading the change", None)
        criteria = _criteria_check(request, workspace)
        comparison = criteria.comparison if criteria else find_revisions(repository, request.range, request.staged)
        settings, notes = settings_for(comparison.base, comparison.head, request.flags)
        workers = cleanup.enter_context(open_workers(repository, settings, cache, scratch)) if runs_tests else None
        # Imported only now, so that the worker imports pytest in the same time.
        from redproof.execute.executor import Executor
        from redproof.judge.check.commits import waivers_in
        from redproof.languages.python.changes.difference import find_difference
        from redproof.languages.python.trees import PythonTrees
        from redproof.workflows.check.build_trace import assemble_trace
        from redproof.workflows.check.change_evidence import gather_supports
        from redproof.workflows.check.refactor_claim import commits_claim_refactor
        from redproof.workflows.check.risk_lines import locate_risks
        from redproof.workflows.check.rows import Rows
        from redproof.workflows.check.run import Observations, observe
        from redproof.workflows.check.selection import Selection
        from redproof.workflows.check.store_results import keep

        trees = PythonTrees(comparison.base, comparison.head, settings)
        wanted = criteria.read(trees) if criteria else []
        commits = commits_between(repository, trees.base.commit, trees.head.commit)
        claim: Literal["flag", "commits"] | None = "flag" if request.refactor else None
        if claim is None and commits_claim_refactor(trees, commits):
            claim = "commits"
        selection = Selection(trees, find_difference(trees), cache, searches=request.depth != "quick" or bool(claim))
        if workers:
            lab = Executor(trees, workers, cache, progress, cleanup)
            seen = observe(lab, selection, pin=request.depth == "full" and not claim, wanted=wanted)
            seen.is_stored = keep(selection, seen, workers.python, request.depth, claim, wanted)
        else:
            seen = Observations(gather_supports(selection, {}, {}))
        waivers = [waiver for commit in commits for waiver in waivers_in(commit.message, commit.sha, commit.author)]
        rows = Rows(request.keep_logs)
        named = []
        if request.summary:
            from redproof.workflows.check.claims import claims_in

            named = claims_in(request.summary, trees.base, trees.head)
        trace = assemble_trace(comparison, selection, seen, rows, request.depth, claim, waivers, named)
        if criteria:
            criteria.complete(trace, selection, seen.supports)
        locate_risks(trace, trees, criteria.dossier.spec if criteria else None)
        if then:
            then(trace, selection, seen)
    trace.notes[:0] = notes
    trace.notes += [] if request.spec or request.run else [NO_CRITERIA]
    trace.seconds = round(time.monotonic() - started, 2)
    return trace, rows.logs


def _criteria_check(request: CheckRequest, workspace: Workspace) -> "CriteriaCheck | None":
    if (request.spec, request.run, request.session) == (None, None, None) and not request.links:
        return None
    from redproof.workflows.runs.check_criteria import CriteriaCheck  # a plain check need not pay for importing it

    return CriteriaCheck(request, workspace)
