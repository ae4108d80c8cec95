"""Turning a proven commit into a task, by running its tests on exactly the trees that the task's patches give.

A check's old side is not enough: it may have stubs, or parts of files, that no patch of whole files brings.
"""

import contextlib
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import replace

from redproof.execute.executor import Executor
from redproof.git.patches import partly_changed, patch_text
from redproof.interfaces.runner import Job, JobResult, ids_by_function
from redproof.interfaces.side import Side
from redproof.languages.registry import LANGUAGES
from redproof.model.audit import ReplayedTask
from redproof.model.observation import Case, Outcome
from redproof.model.progress import Progress
from redproof.model.project import NO_PROJECT
from redproof.model.test_ids import TestId
from redproof.model.trace import Trace
from redproof.project.tree_pair import TreePair
from redproof.storage.cache import Cache
from redproof.workflows.check.budget import Budget
from redproof.workflows.check.request import CheckRequest
from redproof.workflows.check.started_workers import StartedWorkers
from redproof.workflows.check.subject import find_subject
from redproof.workflows.projects.split import Split
from redproof.workflows.workspace import working_in

_LABEL = "replaying the task"
# The outcomes that a plain run of the tests also shows as failures or errors.
_FAILURES: frozenset[Outcome] = frozenset({"failed", "collection_error", "setup_error", "missing_api"})


class NoTask(Exception):
    """The commit makes no task that replays. The message says why."""


def replayed_task(request: CheckRequest, trace: Trace) -> ReplayedTask:
    """The task of a proven commit. Raises `NoTask`."""
    witnesses = {test.id for test in trace.tests if test.result == "witness"}
    if not witnesses:
        raise NoTask("it is proven as a refactor, so no test fails without it")
    with working_in(request.repo) as workspace:
        split = find_subject(request, workspace).split
        base, head = split.whole.base, split.whole.head
        test_paths = {path for trees in split.own_pairs for path in _test_side(trees, workspace.cache)}
        with_tests = partly_changed(base, head, test_paths)
        test_patch, patch = patch_text(base, with_tests), patch_text(with_tests, head)
        if test_patch is None or patch is None:
            raise NoTask("its patch cannot be written as UTF-8")

        fail_to_pass: list[str] = []
        pass_to_pass: list[str] = []
        started = StartedWorkers(workspace)
        for trees in (trees for trees in split.pairs if trees.project != NO_PROJECT):
            paths = set(trees.changed_paths) - test_paths
            pair = TreePair(with_tests, head, trees.settings, trees.project, paths, trees.others, trees.borrowed)
            workers, scratch = started.of(pair)
            with contextlib.closing(Executor(pair, workers, workspace.cache, scratch, Progress())) as executor:
                failing, passing = _sort_tests(executor, trace, witnesses, _files_of(witnesses, trees, split))
            fail_to_pass += failing
            pass_to_pass += passing
    if witnesses.isdisjoint(fail_to_pass):
        raise NoTask("in a plain run, no witness fails with the test patch alone and passes with both patches")
    return ReplayedTask(patch, test_patch, fail_to_pass, pass_to_pass)


def _test_side(trees: TreePair, cache: Cache) -> set[str]:
    analysis = LANGUAGES[trees.project.language].analyse(trees, cache)
    return set(trees.changed_paths).difference(analysis.product_paths)


def _files_of(witnesses: Collection[str], trees: TreePair, split: Split) -> list[TestId] | None:
    """The project's files that hold witnesses. None if only its whole suite can be run, as an id names no file."""
    paths = sorted({TestId.parse(witness).path for witness in witnesses})
    if not all(path in trees.head for path in paths):
        return None
    return [TestId(path) for path in paths if split.owners.of(path) == trees.project]


def _sort_tests(
    executor: Executor, trace: Trace, witnesses: Collection[str], files: list[TestId] | None
) -> tuple[list[str], list[str]]:
    """A project's tests that go from failing to passing, and those that pass on both sides."""
    head, whole_suite = executor.built(executor.head), trace.depth == "full"
    before = _run(executor, executor.built(executor.base), files, whole_suite)
    after = _run(executor, head, files, whole_suite)

    doubtful = {test.id for test in trace.tests if test.reason in ("unstable", "order_dependent", "shared_state")}
    failing, passing = [], []
    for case in after.cases.values():
        if case.id in doubtful or after.outcomes_of(case) != {"passed"}:
            continue
        outcomes = before.outcomes_of(case)
        if outcomes == {"passed"}:
            passing.append(case)
        # One failure could be chance. A witness has failed every time, and a file that does not load never will.
        elif outcomes and outcomes <= _FAILURES and (case.id in witnesses or case.id not in before.cases):
            failing.append(case)

    passed = _passing_again(executor, head, [*failing, *passing], after)
    return sorted(passed & {case.id for case in failing}), sorted(passed & {case.id for case in passing})


def _passing_again(executor: Executor, head: Side, cases: list[Case], earlier: "_SideResults") -> set[str]:
    """Run the tests as a replay does: only those that are listed, in a process with another hash seed."""
    job = Job(head, number=1, alone_up_to=0)
    if all(case.path in head.files for case in cases):
        jobs = [replace(job, cases=cases, siblings=ids_by_function(earlier.cases.values()))]
    else:
        jobs = [replace(job, suite=suite) for suite in executor.suites(head)]
    attempts = (item for result in executor.run(_LABEL, jobs) for item in result.attempts.items())
    return {test for test, attempt in attempts if attempt.outcome == "passed" and not attempt.by_position}


class _SideResults:
    """What several jobs showed on one side."""

    def __init__(self, results: Iterable[JobResult]) -> None:
        self._merged = JobResult()
        self._outcomes: dict[str, set[Outcome]] = defaultdict(set)
        for result in results:
            self._merged.add(result)
            for test_id, attempt in result.attempts.items():
                self._outcomes[test_id].add(attempt.outcome)
        self.cases = self._merged.cases

    def outcomes_of(self, case: Case) -> set[Outcome]:
        """Empty if the test did not run, though its file loaded."""
        unloaded = self._merged.why_uncollected(case.path)
        return self._outcomes[case.id] | ({unloaded.outcome} if unloaded else set())


def _run(executor: Executor, side: Side, files: list[TestId] | None, whole_suite: bool) -> _SideResults:
    """Run the witnesses' files and then, within the budget, the whole suite."""
    job = Job(side, forced=False, alone_up_to=0)
    results = executor.run(_LABEL, [replace(job, selectors=files or ())])
    if whole_suite or files is None:
        deadline = None if files is None else Budget(executor.settings.budget).end
        suites = [replace(job, suite=suite, deadline=deadline) for suite in executor.suites(side)]
        results += executor.run(_LABEL, suites)
    return _SideResults(results)
