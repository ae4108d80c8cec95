"""What the head's suite has shown so far, and which of its tests the judge has to look at.

Most tests of a suite pass without touching the change. They are counted, and that is all. The others are followed:
they join the head's `TestRuns`, and so get a run on the old side, a ruling and a row.
"""

from collections.abc import Iterable

from msgspec.structs import replace

from redproof.interfaces.runner import Job, JobResult
from redproof.judge.check.attempts import NeededRun, TestAttempts
from redproof.judge.check.inputs import Plan
from redproof.model.observation import Attempt, Case, SideName
from redproof.model.test_ids import TestId
from redproof.workflows.check.witnesses import HeadRuns


class SuiteResults:
    def __init__(self, head: HeadRuns, plan: Plan) -> None:
        self.head, self._facts = head, head.context.facts
        self.on_head = JobResult()  # every case that was collected, and its first attempt
        self._related = set(plan.related_tests) if plan.runs_unchanged_tests else None

    def add(self, result: JobResult) -> None:
        """Take in a job's result on the head."""
        self.head.learn(result.cases.values())
        for case in map(self._under_its_first_id, result.cases.values()):
            self.on_head.cases.setdefault(case.id, case)
        self.on_head.uncollected |= result.uncollected
        self.on_head.read_on_loading |= result.read_on_loading
        for test_id, attempt in result.attempts.items():
            self.add_attempt(result.cases[test_id], attempt)

    def add_attempt(self, case: Case, attempt: Attempt) -> None:
        """Take in one attempt on the head. A test that already has one gains this only if it is a red in the suite."""
        case = self._under_its_first_id(case)
        self.on_head.cases.setdefault(case.id, case)
        self.on_head.attempts.setdefault(case.id, attempt)
        is_trouble = attempt.outcome not in ("passed", "skipped")
        if case.id in self.head.tests:
            if is_trouble and attempt.in_suite:
                self.head.add(self.head.tests[case.id], attempt)
        elif is_trouble or (attempt.outcome == "passed" and self._may_touch_the_change(case, attempt)):
            self.on_head.attempts[case.id] = attempt
            self.follow(case)

    def _under_its_first_id(self, case: Case) -> Case:
        """A case whose id holds the time or a random value keeps the id that it had when it was first seen."""
        ids = self.head.siblings.get(case.function, ())
        if len(ids) != case.count or ids[case.index] in ("", case.id) or case.id in ids:
            return case
        return replace(case, id=ids[case.index])

    def follow(self, case: Case) -> TestAttempts:
        """Have the judge rule on a test of the suite."""
        if case.id not in self.head.tests:
            test = self.head.tests[case.id] = TestAttempts(case, "unchanged")
            if attempt := self.on_head.attempts.get(case.id) or self.on_head.why_uncollected(case.path):
                self.head.add(test, attempt)
        return self.head.tests[case.id]

    def has_run(self, case: Case) -> bool:
        test = self.head.tests.get(case.id)
        return case.id in self.on_head.attempts or bool(test and test.on(SideName.NEW))

    def not_run(self) -> list[Case]:
        return [case for case in self.on_head.cases.values() if case.runs and not self.has_run(case)]

    def skipped_near_the_change(self) -> list[Case]:
        """The unedited tests that the head skipped, perhaps because of the change."""
        cases, followed = self.on_head.cases, self.head.tests
        return [
            cases[test_id]
            for test_id, attempt in self.on_head.attempts.items()
            if attempt.outcome == "skipped"
            and (test_id not in followed or followed[test_id].edit == "unchanged")
            and self._may_touch_the_change(cases[test_id], attempt)
        ]

    def run_functions(self, tests: Iterable[TestId], label: str, deadline: float | None) -> bool:
        """Run test functions on the head. Returns whether there was time to list their cases."""
        side = self.head.context.sides.named(SideName.NEW)
        job = Job(side, selectors=list(tests), forced=False, alone_up_to=0, deadline=deadline)
        [result] = self.head.context.executor.run(label, [job])
        self.add(result)
        return bool(result.cases) or not result.cut_short

    def run_cases(self, cases: list[Case], label: str, deadline: float | None) -> None:
        side = self.head.context.sides.named(SideName.NEW)
        job = Job(side, cases=cases, siblings=self.head.siblings, alone_up_to=0, deadline=deadline)
        self.add(*self.head.context.executor.run(label, [job]))

    def waiting_for_the_old_side(self) -> list[TestAttempts]:
        """The followed tests that pass on the head, and have not run on the old code yet."""
        return [
            test
            for test_id, test in self.head.tests.items()
            if test_id not in self.head.answers
            and [(attempt.side, attempt.outcome) for attempt in test.attempts] == [(SideName.NEW, "passed")]
        ]

    def run_old_side(self, tests: list[TestAttempts], label: str, deadline: float | None) -> None:
        context, cases = self.head.context, [test.case for test in tests]
        side = context.sides.named(SideName.OLD)
        job = Job(side, cases=cases, siblings=self.head.siblings, alone_up_to=0, deadline=deadline)
        self.head.record(tests, NeededRun(SideName.OLD, 0, alone=False), *context.executor.run(label, [job]))

    def _may_touch_the_change(self, case: Case, attempt: Attempt) -> bool:
        """Whether a test ran or opened something that changed, or may have where tracing cannot show it.

        Tracing does not see a constant being read, for one. There the source has to link the test to the change.
        """
        facts, footprint, at_import = self._facts, attempt.footprint, attempt.at_import
        if not facts.product_changed:
            return False
        if footprint.ran or footprint.loaded & (facts.data_files | facts.prose_files):
            return True
        if facts.difference.is_opaque:
            return True
        is_linked = self._related is None or case.selector in self._related or TestId(case.path) in self._related
        acts_unseen = facts.changed_on_import or facts.has_whole_files or facts.has_unjudged_effects or at_import.ran
        return is_linked and bool(acts_unseen or not footprint.complete)
