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
from redproof.languages.registry import DEFAULT_LANGUAGE
from redproof.model.audit import ReplayedTask
from redproof.model.observation import Case, Outcome
from redproof.model.progress import Progress
from redproof.model.test_ids import TestId
from redproof.model.trace import Trace
from redproof.project.tree_pair import TreePair
from redproof.workflows.audit.one_commit import start_runner
from redproof.workflows.check.budget import Budget
from redproof.workflows.check.request import CheckRequest
from redproof.workflows.check.subject import find_subject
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
        trees = find_subject(request, workspace).trees
        product_paths = DEFAULT_LANGUAGE.analyse(trees, workspace.cache).product_paths
        with_tests = partly_changed(trees.base, trees.head, set(trees.changed_paths).difference(product_paths))
        test_patch, patch = patch_text(trees.base, with_tests), patch_text(with_tests, trees.head)
        if test_patch is None or patch is None:
            raise NoTask("its patch cannot be written as UTF-8")

        workers = start_runner(trees, workspace)
        pair = TreePair(with_tests, trees.head, trees.settings)
        with contextlib.closing(Executor(pair, workers, workspace.cache, workspace.scratch, Progress())) as executor:
            fail_to_pass, pass_to_pass = _sort_tests(executor, trace, witnesses)
    if witnesses.isdisjoint(fail_to_pass):
        raise NoTask("in a plain run, no witness fails with the test patch alone and passes with both patches")
    return ReplayedTask(patch, test_patch, fail_to_pass, pass_to_pass)


def _sort_tests(executor: Executor, trace: Trace, witnesses: Collection[str]) -> tuple[list[str], list[str]]:
    """The tests that go from failing to passing, and those that pass on both sides."""
    files = sorted({TestId(TestId.parse(witness).path) for witness in witnesses})
    head = executor.built(executor.head)
    before = _run(executor, executor.built(executor.base), files, whole_suite=trace.depth == "full")
    after = _run(executor, head, files, whole_suite=trace.depth == "full")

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

    # A replay runs only the listed tests, in a process with another hash seed.
    siblings = ids_by_function(after.cases.values())
    job = Job(head, number=1, cases=[*failing, *passing], siblings=siblings, alone_up_to=0)
    [result] = executor.run(_LABEL, [job])
    passed = {test for test, run in result.attempts.items() if run.outcome == "passed" and not run.by_position}
    return sorted(passed & {case.id for case in failing}), sorted(passed & {case.id for case in passing})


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


def _run(executor: Executor, side: Side, files: list[TestId], whole_suite: bool) -> _SideResults:
    """Run the witnesses' files and then, within the budget, the whole suite."""
    job = Job(side, forced=False, alone_up_to=0)
    results = executor.run(_LABEL, [replace(job, selectors=files)])
    if whole_suite:
        deadline = Budget(executor.settings.budget).end
        suites = [replace(job, suite=suite, deadline=deadline) for suite in executor.suites(side)]
        results += executor.run(_LABEL, suites)
    return _SideResults(results)
