"""Running the base's version of each edited, deleted or switched-off test on the head's product."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from redproof.interfaces.runner import Job
from redproof.judge.check.attempts import NeededRun, TestAttempts
from redproof.judge.check.inputs import Plan
from redproof.judge.check.old_tests import OldTestRun, judge_fate
from redproof.judge.check.silenced_tests import how_silenced, how_switched_off, runs_the_same_code
from redproof.judge.check.witness import Ruling
from redproof.model.change import OldTest
from redproof.model.observation import Case, SideName
from redproof.model.test_ids import TestId
from redproof.workflows.check.budget import Budget
from redproof.workflows.check.suite import SuiteStep
from redproof.workflows.check.test_runs import TestRuns, cases_of
from redproof.workflows.check.witnesses import HeadRuns

_LABEL = "running the old tests"
_FIRST_RUN = NeededRun(SideName.OLD_TESTS, 0, alone=False)

# The head's cases of each test function, with their rulings.
HeadCases = Mapping[TestId, list[tuple[TestAttempts, Ruling]]]


class OldTestsStep:
    """Finds the fate of each test of the base that the change may have kept from failing."""

    def __init__(self, head: HeadRuns, suite: SuiteStep, plan: Plan) -> None:
        self._head, self._suite, self._plan = head, suite, plan
        self._source = head.context.analysis.suite
        self._base = TestRuns(head.context, judge_fate)
        self._edited = {test.selector: test for test in plan.old_tests}
        self._gone: set[str] = set()

    def run_edited(self) -> None:
        """Run those that the source shows to be edited or deleted. The budget does not apply to them."""
        context, selectors = self._head.context, list(self._edited)
        if not selectors or not context.facts.product_changed:
            return
        job = Job(context.sides.named(SideName.OLD_TESTS), selectors=selectors, forced=False, alone_up_to=0)
        results = context.executor.run(_LABEL, [job])
        if results[0].uncollected:  # the base knows the ids
            on_base = replace(job, side=context.sides.named(SideName.BASE), collect_only=True)
            results += context.executor.run(_LABEL, [on_base])
        cases = cases_of(selectors, partial(self._source.tests_in, at_base=True), *results)
        self._base.record(self._add([case for case in cases if case.runs]), _FIRST_RUN, results[0])
        self._mark_new_parameters(cases)
        self._base.settle(_LABEL)

    def run_observed(self, budget: Budget) -> None:
        """Run those that the suite showed to be gone or skipped, or to run with other set-up or data."""
        self._gone = {case.id for case in self._suite.gone if not case.selector.is_among(self._edited)}
        self._add([case for case in self._suite.gone if case.id in self._gone])
        self._base.settle(_LABEL, budget.overtime)
        if self._head.context.facts.product_changed:
            self._add([*self._with_other_set_up(), *self._suite.results.skipped_near_the_change()])
            self._base.settle(_LABEL, budget.end)
        on_head = self._suite.results.on_head.cases
        for test_id, fate in self._base.answers.items():  # where one fails, what its new version does matters
            case = on_head.get(test_id)
            if fate not in ("holds", "no answer") and case and self._suite.results.has_run(case):
                self._suite.results.follow(case)

    @property
    def not_run(self) -> int:
        return len(self._base.unanswered())

    def results(self, rulings: Mapping[str, Ruling]) -> list[OldTestRun]:
        """Each old test that has a fate, with the head's tests that took its place."""
        head_cases: dict[TestId, list[tuple[TestAttempts, Ruling]]] = defaultdict(list)
        for test_id, ruling in rulings.items():
            head_cases[self._head.tests[test_id].case.selector].append((self._head.tests[test_id], ruling))
        witnesses = [self._head.tests[test_id] for test_id, ruling in rulings.items() if ruling.result == "witness"]
        runs = []
        for test_id, tried in self._base.tests.items():
            if fate := self._base.answers.get(test_id):
                old_test = self._old_test(tried.case)
                successors = head_cases[old_test.successor] if old_test.successor and test_id not in self._gone else []
                run = OldTestRun(old_test, tried, fate, successors)
                fails = fate in ("broken", "was broken")
                runs.append(self._with_its_rewrite(run, witnesses, head_cases) if fails else run)
        return runs

    def _add(self, cases: Sequence[Case]) -> list[TestAttempts]:
        tests = {case.id: TestAttempts(case, "unchanged") for case in cases if case.id not in self._base.tests}
        self._base.learn(cases)
        self._base.tests |= tests
        return list(tests.values())

    def _with_other_set_up(self) -> Iterator[Case]:
        """The unedited tests that ran on the head with other data, fixtures or options than the base gave them."""
        yield from self._suite.with_changed_data
        results = self._suite.results
        if not self._plan.difference.may_alter_behaviour:
            return
        shared, harness_changed = set(self._plan.shared_tests), self._source.harness_changed
        # Without a witness only a refactor claim can prove the change, and for that the tests must pass as they were.
        has_witness = any(ruling.result == "witness" for ruling in self._head.answers.values())
        for test_id, attempt in results.on_head.attempts.items():
            case, followed = results.on_head.cases[test_id], self._head.tests.get(test_id)
            if followed and followed.edit != "unchanged":
                continue
            may_be_affected = attempt.outcome == "skipped" or bool(followed and not has_witness)
            if case.selector.is_among(shared) or (harness_changed and may_be_affected):
                yield case

    def _old_test(self, case: Case) -> OldTest:
        function, head = case.selector, self._head.context.executor.trees.head
        if function in self._edited:
            return self._edited[function]
        if case.id in self._gone:  # one that its file still defines was switched off; any other was deleted
            is_switched_off = case.count == 1 and function in self._source.tests_in(case.path)
            return OldTest(function, function if is_switched_off else None, file_remains=case.path in head)
        return OldTest(function, function if case.path in head else None)

    def _with_its_rewrite(self, run: OldTestRun, witnesses: list[TestAttempts], head_cases: HeadCases) -> OldTestRun:
        """Add how the failing check was edited and, if the test seems silenced, which witness took that check over."""
        run = replace(run, test=self._source.with_weakening(run.test, run.last.failures))
        if how_switched_off(run) or not how_silenced(run):
            return run
        candidates = dict.fromkeys(
            test.case.selector
            for test in witnesses
            if test.edit != "unchanged"
            and test.case.selector not in (run.test.successor, run.test.selector)
            and runs_the_same_code(run, test)
        )
        taken_over = self._source.taken_over(run.test, run.tried.case.id, run.last.failures, candidates)
        if taken_over and taken_over.successor:
            return replace(run, test=taken_over, successors=head_cases[taken_over.successor])
        return run

    def _mark_new_parameters(self, base_cases: list[Case]) -> None:
        """A case of a modified test that the base does not have is an added one."""
        base_ids, functions = {case.id for case in base_cases}, {case.selector for case in base_cases}
        for test_id, test in self._head.tests.items():
            if test.edit == "modified" and test.case.selector in functions and test_id not in base_ids:
                test.edit = "added"
