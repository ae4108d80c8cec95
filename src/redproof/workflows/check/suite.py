"""Running the tests that the change did not edit: the whole suite or, for `--quick`, those near changed test data."""

import concurrent.futures
import queue
from dataclasses import replace
from posixpath import basename, commonprefix

from redproof.interfaces.runner import Job, JobResult
from redproof.judge.check.inputs import FailedRun, Plan, SuiteRun
from redproof.model.errors import RedproofError
from redproof.model.observation import Attempt, Case, SideName
from redproof.model.test_ids import TestId
from redproof.project.paths import is_within
from redproof.workflows.check.budget import Budget, has_passed
from redproof.workflows.check.collected_tests import only_in
from redproof.workflows.check.observed_changes import mark_changed_tests, users_of_test_files
from redproof.workflows.check.suite_results import SuiteResults
from redproof.workflows.check.witnesses import HeadRuns

RELATED_AT_ONCE = 200  # test functions
SMALL_SUITE = 200  # cases; to run them all is about as quick as to search among them
FILES_AT_FIRST = 16
SECONDS_BETWEEN_LOOKS = 0.2

_LABEL = "running the suite"


class SuiteStep:
    """Runs the unchanged tests within the budget, and finds the changed tests that only a run can show."""

    def __init__(self, head: HeadRuns, plan: Plan) -> None:
        self.results = SuiteResults(head, plan)
        self.gone: list[Case] = []  # the base's cases that the head no longer runs
        self.with_changed_data: list[Case] = []
        self._head, self._plan, self._executor = head, plan, head.context.executor
        self._on_base = JobResult()
        self._errors: dict[str, str] = {}  # by suite
        self.suites: list[str] = []
        self._shared, self._searched = set(plan.shared_tests), set[str]()
        self._is_collected, self._is_all_listed = True, False
        self._unlisted: set[str] = set()  # the head's test files that the suite had no time to load
        self._failed_as_a_whole: FailedRun | None = None
        self._related_left = list(dict.fromkeys([*plan.related_tests, *plan.shared_tests]))

    def run(self, budget: Budget) -> None:
        plan = self._plan
        if plan.changed_paths and (plan.runs_unchanged_tests or self._only_a_listing_can_tell()):
            self._find_suites()
        if not plan.runs_unchanged_tests:
            self._run_near_changed_set_up(budget)
        elif plan.settings.related == "all":
            self._run_whole_suite(budget)
        else:
            self._collect_both_sides(budget)
            self._run_functions([*plan.related_tests[: plan.settings.related], *plan.shared_tests], budget)
        if self._errors and self.suites and plan.runs_unchanged_tests:  # single files may load all the same
            self._run_related(budget)
        self._follow_files_that_do_not_load()
        self._compare_with_the_base(budget)

    def summary(self) -> SuiteRun:
        """What the judge needs to know of the tests that have no row."""
        on_head, followed = self.results.on_head, self._head.tests
        cases = {case.id: case for case in on_head.cases.values() if case.runs}
        cases |= {test_id: test.case for test_id, test in followed.items() if self._counts_too(test.case)}
        passed = {
            on_head.cases[test_id].selector for test_id, run in on_head.attempts.items() if run.outcome == "passed"
        }
        passed |= {TestId(test.path) for test in passed}
        errors, unseen = dict(self._errors), len(self._unseen()) if self._plan.runs_unchanged_tests else 0
        return SuiteRun(
            is_whole=self._plan.runs_unchanged_tests,
            collected=len(cases) + unseen,
            not_run=unseen + sum(not self.results.has_run(case) for case in cases.values() if self._is_due(case)),
            is_collected=self._is_collected,
            start_error=errors.pop(self.suites[0] if self.suites else "", None),
            failed_as_a_whole=self._failed_as_a_whole,
            other_errors=tuple(errors.values()),
            related_passed=frozenset(passed.intersection(self._plan.related_tests)),
            ran_on_import=frozenset(change for run in on_head.attempts.values() for change in run.at_import.ran),
            untraced=sum(run.outcome == "passed" and not run.footprint.complete for run in on_head.attempts.values()),
        )

    def related_not_run(self) -> int:
        """How many test functions that can reach the change are in the suite, and did not run."""
        not_run = self._unseen() | {case.selector for case in self.results.not_run()}
        return len(not_run.intersection(self._plan.related_tests))

    def _unseen(self) -> set[TestId]:
        """The test functions that only the source shows, since time ran out before their files were loaded."""
        tests_in = self._head.context.analysis.suite.tests_in
        cases = (*self.results.on_head.cases.values(), *(test.case for test in self._head.tests.values()))
        return {test for path in self._unlisted for test in tests_in(path)} - {case.selector for case in cases}

    def _counts_too(self, case: Case) -> bool:
        """Whether a followed test is part of the count, although no suite listed it."""
        return not self._is_all_listed or self.results.on_head.why_uncollected(case.path) is not None

    def _is_due(self, case: Case) -> bool:
        """Whether a test was meant to run. `--quick` lists the whole suite without meaning to run it."""
        if self._plan.runs_unchanged_tests or case.id in self._head.tests or case.id in self._searched:
            return True
        return case.selector.is_among(self._shared)

    def _find_suites(self) -> None:
        try:
            self.suites = self._executor.suites(self._head.context.sides.named(SideName.NEW))
        except RedproofError as error:  # no runner is installed, which matters only if the change needs one
            self._errors[""] = f"{error.message}. {error.hint}"

    def _jobs(self, side: SideName, deadline: float | None) -> list[Job]:
        return [
            Job(self._head.context.sides.named(side), suite=suite, alone_up_to=0, deadline=deadline)
            for suite in self.suites
        ]

    # The whole suite

    def _run_whole_suite(self, budget: Budget) -> None:
        """One worker runs the suite. The others list the base's tests, and take the greens to the old side."""
        if not self.suites:
            return
        head = self._head
        head.unfit_for_the_suite = {
            test_id
            for test_id, test in head.tests.items()
            if any(run.outcome != "passed" for run in test.on(SideName.NEW))
        }
        if self._executor.width == 1:  # no worker will be free to overtake the suite
            if budget.end is not None:
                self._run_related(budget)
            self._collect_base(budget)
        greens: queue.SimpleQueue[tuple[Case, Attempt]] = queue.SimpleQueue()
        nearest = list(dict.fromkeys(test.path for test in self._plan.related_tests))
        jobs = [
            replace(job, leave_out=head.unfit_for_the_suite, nearest=nearest, on_pass=lambda *green: greens.put(green))
            for job in self._jobs(SideName.NEW, budget.suite)
        ]
        running = self._executor.start(jobs)
        if self._executor.width > 1:
            self._collect_base(budget)
        while not concurrent.futures.wait([running], SECONDS_BETWEEN_LOOKS).done:
            while not greens.empty():
                self.results.add_attempt(*greens.get())
            if self._executor.width > 1:
                self._work_beside_the_suite(budget)
        self._add_suite_results(running.result())
        self._explain_failed_runs(running.result(), budget)

    def _explain_failed_runs(self, results: list[JobResult], budget: Budget) -> None:
        """A plugin or a hook can fail a run whose tests all pass. Find out whether it did so on the base too."""
        on_base = self._jobs(SideName.BASE, budget.end)
        jobs = [job for job, result in zip(on_base, results, strict=True) if result.failed_as_a_whole]
        if jobs:
            is_old = all(result.failed_as_a_whole for result in self._executor.run(_LABEL, jobs))
            self._failed_as_a_whole = "on both sides" if is_old else "on the head"

    def _work_beside_the_suite(self, budget: Budget) -> None:
        if has_passed(budget.hurry) and self._related_left:
            self._run_related(budget)
        elif not has_passed(budget.suite) and (waiting := self.results.waiting_for_the_old_side()):
            self.results.run_old_side(waiting, _LABEL, budget.suite)

    def _run_related(self, budget: Budget) -> None:
        """Run the next of the tests that are nearest to the change, unless their turn has already come."""
        on_head = self.results.on_head
        started = {on_head.cases[test_id].selector for test_id in on_head.attempts}
        waiting = [test for test in self._related_left if test not in started]
        self._related_left = waiting[RELATED_AT_ONCE:]
        self.results.run_functions(waiting[:RELATED_AT_ONCE], _LABEL, budget.suite)

    def _run_functions(self, tests: list[TestId], budget: Budget) -> None:
        self._is_collected &= self.results.run_functions(dict.fromkeys(tests), _LABEL, budget.suite)

    def _add_suite_results(self, results: list[JobResult]) -> None:
        for suite, result in zip(self.suites, results, strict=True):
            self._head.suite_of |= {case.function: suite for case in result.cases.values()}
            self.results.add(result)
            self._unlisted |= result.unlisted
            if result.aborted:
                place = f"in {suite}/, " if suite else ""
                self._errors[suite] = place + (result.aborted.explanation or result.aborted.outcome)
            self._is_collected &= (bool(result.cases) or not result.cut_short) and not result.unlisted
        self._is_all_listed = self._is_collected and not self._errors

    # Listing tests

    def _collect_base(self, budget: Budget) -> None:
        jobs = [replace(job, collect_only=True) for job in self._jobs(SideName.BASE, budget.suite)]
        for result in self._executor.run(_LABEL, jobs):
            self._on_base.add(result)

    def _collect_both_sides(self, budget: Budget) -> None:
        jobs = [*self._jobs(SideName.NEW, budget.suite), *self._jobs(SideName.BASE, budget.suite)]
        results = self._executor.run("listing the tests", [replace(job, collect_only=True) for job in jobs])
        self._add_suite_results(results[: len(self.suites)])
        for result in results[len(self.suites) :]:
            self._on_base.add(result)

    def _follow_files_that_do_not_load(self) -> None:
        """Each test of such a file needs a ruling. The base, or else the source, says which tests it holds."""
        tests_in, changed = self._head.context.analysis.suite.tests_in, {t.case.path for t in self._head.tests.values()}
        for path, why in self.results.on_head.uncollected.items():
            if why.outcome == "skipped" or path in changed:
                continue
            cases = [case for case in self._on_base.cases.values() if is_within(case.path, path) and case.runs]
            for case in cases or map(Case.uncollected, tests_in(path) or [TestId(path)]):
                self._head.suite_of.setdefault(case.function, self._suite_around(path))
                self.results.follow(case)

    def _suite_around(self, path: str) -> str:
        return max((suite for suite in self.suites if is_within(path, suite)), key=len, default="")

    def _compare_with_the_base(self, budget: Budget) -> None:
        on_head = self.results.on_head
        new = only_in(on_head, self._on_base) if self._is_all_listed else []
        self.gone = only_in(self._on_base, on_head) if self._is_all_listed else []
        self.results.run_cases([case for case in new if not self.results.has_run(case)], _LABEL, budget.end)
        self.with_changed_data = mark_changed_tests(self.results, new, self._plan.changed_paths)

    # `--quick`

    def _only_a_listing_can_tell(self) -> bool:
        """Whether tests may have come or gone in a way that their source does not show."""
        source = self._head.context.analysis.suite
        return bool(source.loose_files) or source.collection_may_differ

    def _run_near_changed_set_up(self, budget: Budget) -> None:
        loose_files = self._head.context.analysis.suite.loose_files
        if self._only_a_listing_can_tell():
            self._collect_both_sides(budget)
        self._run_functions(list(self._plan.shared_tests), budget)
        if loose_files:
            self._search_for_users(set(loose_files), budget)

    def _search_for_users(self, files: set[str], budget: Budget) -> None:
        """Run the likeliest tests first, and then more and more, until each changed file was seen in use."""
        on_head, waiting = self.results.on_head, self.results.not_run()
        if only_in(self._on_base, on_head):  # a deleted sample took its test with it
            files = {path for path in files if path in self._executor.trees.head}
        new = {case.id for case in only_in(on_head, self._on_base)}
        stems = {basename(path).partition(".")[0] for path in files} - {""}

        def is_likely(case: Case) -> bool:
            reads_it = on_head.read_on_loading.get(case.path) or on_head.read_on_loading.get("")
            return bool(reads_it) or case.id in new or any(stem in case.id for stem in stems)

        self._search(waiting if len(waiting) <= SMALL_SUITE else list(filter(is_likely, waiting)), budget)
        count = FILES_AT_FIRST
        while (unseen := files - users_of_test_files(self.results).keys()) and (waiting := self.results.not_run()):
            paths = {case.path for case in waiting if case.id not in self._searched}
            nearest = set(sorted(paths, key=lambda path: (-len(commonprefix([path, min(unseen)])), path))[:count])
            if not nearest:
                return
            self._search([case for case in waiting if case.path in nearest], budget)
            count *= 2

    def _search(self, cases: list[Case], budget: Budget) -> None:
        self._searched |= {case.id for case in cases}
        self.results.run_cases(cases, "looking for the tests that use changed data", budget.suite)
