"""A job's work: running a whole check or chosen tests, and entering the outcomes in the run's history."""

import contextlib
from collections.abc import Iterable, Sequence
from pathlib import Path

from redproof.execute.executor import Executor
from redproof.execute.sides import Sides
from redproof.judge.check.attempts import NEW, TestAttempts
from redproof.languages.python.stamps.files import TestFiles
from redproof.model.errors import RedproofError
from redproof.model.events import RunFinished, TestOutcome, TestsRan
from redproof.model.progress import Progress
from redproof.model.test_ids import function_of
from redproof.model.trace import Trace
from redproof.runners.pytest.fork_server import open_workers
from redproof.workflows.check.attempts import Trial
from redproof.workflows.check.command import CheckRequest, check
from redproof.workflows.check.rows import place_of
from redproof.workflows.check.run import Observations, context_of
from redproof.workflows.check.selection import Selection, is_among
from redproof.workflows.check.store_results import content_of, keep
from redproof.workflows.check.witnesses import find_witnesses
from redproof.workflows.page.last_options import like_the_last_check
from redproof.workflows.page.load_results import SOME_TESTS
from redproof.workflows.page.load_view import Subject
from redproof.workflows.page.query import Query, Site
from redproof.workflows.runs.check_criteria import CriteriaCheck
from redproof.workflows.runs.recorder import Recorder, open_ledger
from redproof.workflows.workspace import Workspace, working_in

COMMAND = "re-run on the Proof page"


def rerun(site: Site, query: Query, tests: Sequence[str], progress: Progress) -> None:
    with working_in(Path(site.repo)) as workspace:
        request = query.request(workspace.repository, site)
        request = like_the_last_check(request, CriteriaCheck(request, workspace).comparison)
        desk = _desk(query, workspace)

        def record(selection: Selection, ran: Iterable[TestAttempts]) -> None:
            # An edit made in between would give the outcomes the stamps of other code.
            if desk and content_of(desk.head) == content_of(selection.trees.head):
                if outcomes := tuple(_outcome(desk, seen) for seen in ran if seen.on(NEW)):
                    desk.store([TestsRan(evidence="observed", code=desk.code, outcomes=outcomes, command=COMMAND)])

        def record_listed(trace: Trace, selection: Selection, seen: Observations) -> None:
            listed = {test for criterion in trace.criteria for test in criterion.tests}
            listed |= {row.id for row in trace.tests if row.history or row.edit != "unchanged"}
            record(selection, (test for name, test in seen.tests.items() if name in listed))
            _require_stored(seen.is_stored)

        if tests:
            selection, seen = _run_chosen(request, tests, workspace, progress)
            record(selection, seen.tests.values())
            _require_stored(seen.is_stored)
        else:
            check(request, progress, record_listed)


def _desk(query: Query, workspace: Workspace) -> Recorder | None:
    """A range has no history, and a finished run takes no more records."""
    if query.run and open_ledger(workspace.repository, workspace.cleanup).of_kind(RunFinished, query.run):
        return None
    return Recorder(workspace, query.run) if query.run or query.session else None


def _run_chosen(
    request: CheckRequest, tests: Sequence[str], workspace: Workspace, progress: Progress
) -> tuple[Selection, Observations]:
    subject = Subject(request, workspace, progress)
    selection, trees = subject.selection, subject.trees
    files = TestFiles(trees.layout, workspace.cache)
    chosen = list(dict.fromkeys(files.selector(function_of(test)) for test in tests))
    unchanged = [test for test in chosen if not is_among(test, selection.changed)]
    selection.changed = dict.fromkeys(test for test in chosen if is_among(test, selection.changed))
    with contextlib.ExitStack() as cleanup:
        workers = cleanup.enter_context(
            open_workers(workspace.repository, trees.settings, workspace.cache, workspace.scratch)
        )
        trial = Trial(Sides(Executor(trees, workers, workspace.cache, progress, cleanup), selection.difference))
        hazards = tuple(trial.sides.stubs.hazards)
        context = context_of(selection, trees.settings, hazards)
        rulings = find_witnesses(trial, selection, unchanged, context)
    # pytest answers with a collection error for a file that is no test's, too.
    if not any(seen.case.name or seen.on(NEW)[0].outcome != "collection_error" for seen in trial.tests.values()):
        raise RedproofError("not_found", f"pytest did not collect {tests[0]}", "Check the test's id.")
    seen = Observations([], trial.tests, rulings, hazards=hazards)
    seen.is_stored = keep(selection, seen, workers.python, SOME_TESTS, "flag" if request.refactor else None, chosen)
    return selection, seen


def _outcome(desk: Recorder, seen: TestAttempts) -> TestOutcome:
    """The head's outcome: green only if every attempt was."""
    attempts = seen.on(NEW)
    attempt = next((own for own in attempts if own.outcome != "passed"), attempts[0])
    path, _, name = function_of(seen.case.id).partition("::")
    return TestOutcome(
        test=seen.case.id,
        outcome=attempt.outcome,
        stamp=desk.files.stamp(path, name),
        message=attempt.explanation[:300] or None,
        failure=place_of(attempt, path),
    )


def _require_stored(is_stored: bool) -> None:
    if not is_stored:
        hint = "Make the repository's git folder writable, or use `redproof check --format html`."
        raise RedproofError("not_stored", "the tests ran, but what they showed could not be stored", hint)
