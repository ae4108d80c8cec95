"""A job of the page: running a whole check or chosen tests, and entering the outcomes in the run's history."""

import contextlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from redproof.execute.executor import Executor
from redproof.git.tree import Tree
from redproof.judge.check.attempts import TestAttempts
from redproof.judge.check.inputs import Observations
from redproof.judge.check.rows import place_of
from redproof.judge.check.witness import Ruling
from redproof.model.errors import RedproofError
from redproof.model.events import RunFinished, TestOutcome, TestsRan
from redproof.model.observation import SideName
from redproof.model.page import JobOutcome
from redproof.model.progress import Progress
from redproof.model.test_ids import TestId, function_of
from redproof.workflows.check.command import check
from redproof.workflows.check.plan import plan_check
from redproof.workflows.check.request import CheckRequest
from redproof.workflows.check.run import run_chosen
from redproof.workflows.check.started_workers import StartedWorkers
from redproof.workflows.check.steps import FinishedCheck
from redproof.workflows.check.store_results import content_of, run_options, store
from redproof.workflows.check.subject import find_subject
from redproof.workflows.page.last_options import like_the_last_check
from redproof.workflows.page.query import Query, Site
from redproof.workflows.projects.records import RepositoryTests
from redproof.workflows.runs.recorder import LONGEST_MESSAGE, Recorder, open_ledger
from redproof.workflows.workspace import Workspace, working_in

COMMAND = "re-run on the Proof page"


def rerun(site: Site, query: Query, tests: Sequence[str], progress: Progress) -> JobOutcome:
    """Run these tests or, with none, a whole check."""
    with working_in(Path(site.repo)) as workspace:
        request = query.request(workspace.repository, site)
        request = like_the_last_check(request, find_subject(request, workspace).revisions)
        recorder = _recorder(query, workspace)
        if tests:
            rulings = _rerun_chosen(request, tests, workspace, recorder, progress)
            return JobOutcome(dict(Counter(ruling.result for ruling in rulings)))
        trace, _ = check(request, progress, lambda finished: _record_check(finished, recorder))
        results = Counter[str](test.result for test in trace.tests if test.edit != "deleted")
        return JobOutcome(dict(results), trace.verdict, len(trace.gaps))


def _recorder(query: Query, workspace: Workspace) -> Recorder | None:
    """None for a range, which has no history, and for a finished run, which takes no more records."""
    if query.run and open_ledger(workspace.repository, workspace.cleanup).of_kind(RunFinished, query.run):
        return None
    return Recorder(workspace, query.run) if query.run or query.session else None


def _rerun_chosen(
    request: CheckRequest, tests: Sequence[str], workspace: Workspace, recorder: Recorder | None, progress: Progress
) -> list[Ruling]:
    progress.stage("reading the change", None)
    subject, started = find_subject(request, workspace), StartedWorkers(workspace)
    index = RepositoryTests(subject.split, workspace.cache)
    chosen = list(dict.fromkeys(index.selector(function_of(test)) for test in tests))
    planned = plan_check(replace(request, depth="quick"), subject, workspace.cache, progress, chosen)
    checks = []
    for project in planned.projects:
        if its_tests := [test for test in chosen if subject.split.owners.of(test.path) == project.plan.project]:
            plan = replace(project.plan, wanted_tests=its_tests)
            workers, scratch = started.of(project.trees)
            with contextlib.closing(Executor(project.trees, workers, workspace.cache, scratch, progress)) as executor:
                checks.append((plan, run_chosen(plan, project.analysis, executor, its_tests)))
    if not any(_found_a_test(observations) for _, observations in checks):
        runner = checks[0][0].project.runner if checks else "the test runner"
        raise RedproofError("not_found", f"{runner} did not collect {tests[0]}", "Check the test's id.")
    options = run_options(request, planned, started.interpreter)
    options.refactor = "flag" if request.refactor else None
    is_stored = store(checks, subject.trees, options, is_rerun=True)
    _record(recorder, subject.trees.head, (test for _, observations in checks for test in observations.tests.values()))
    _require_stored(is_stored)
    return [ruling for _, observations in checks for ruling in observations.rulings.values()]


def _found_a_test(observations: Observations) -> bool:
    """A runner answers with a collection error also for a file that holds no tests at all."""
    tests = observations.tests.values()
    return any(test.case.name or test.on(SideName.NEW)[0].outcome != "collection_error" for test in tests)


def _record_check(finished: FinishedCheck, recorder: Recorder | None) -> None:
    """Record the tests that the run cares about: linked ones, changed ones, and those with a history."""
    trace, tests = finished.trace, finished.tests
    listed = {test for criterion in trace.criteria for test in criterion.tests}
    listed |= {row.id for row in trace.tests if row.history or row.edit != "unchanged"}
    _record(recorder, finished.planned.trees.head, (test for test_id, test in tests.items() if test_id in listed))
    _require_stored(finished.is_stored)


def _record(recorder: Recorder | None, head: Tree, tests: Iterable[TestAttempts]) -> None:
    # An edit made in between would give the outcomes the stamps of other code.
    if recorder is None or content_of(recorder.head) != content_of(head):
        return
    if outcomes := tuple(_outcome(recorder, test) for test in tests if test.on(SideName.NEW)):
        recorder.store([TestsRan(evidence="observed", code=recorder.code, outcomes=outcomes, command=COMMAND)])


def _outcome(recorder: Recorder, test: TestAttempts) -> TestOutcome:
    """The test's outcome on the head: green only if every attempt was."""
    attempts, test_id = test.on(SideName.NEW), TestId.parse(test.case.id)
    attempt = next((attempt for attempt in attempts if attempt.outcome != "passed"), attempts[0])
    return TestOutcome(
        test=test.case.id,
        outcome=attempt.outcome,
        stamp=recorder.index.stamp(test_id.path, test_id.name),
        message=attempt.explanation[:LONGEST_MESSAGE] or None,
        failure=place_of(attempt, test_id.path),
    )


def _require_stored(is_stored: bool) -> None:
    if not is_stored:
        hint = "Make the repository's git folder writable, or use `redproof check --format html`."
        raise RedproofError("not_stored", "the tests ran, but what they showed could not be stored", hint)
