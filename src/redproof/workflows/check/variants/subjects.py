"""Setting up a search for each changed definition and statement: its variants, and the tests that could notice them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial

from redproof.judge.check.attempts import TestAttempts
from redproof.judge.check.covering_tests import ChangeEvidence
from redproof.judge.check.inputs import Observations, Plan, StatementResult, UndoResult
from redproof.judge.check.pinning import depends_on_it_alone
from redproof.judge.check.reactions import reaction_to_a_statement, reaction_to_undoing
from redproof.model.change import Change
from redproof.model.observation import SideName
from redproof.model.variant import Statement
from redproof.workflows.check.test_runs import RunContext
from redproof.workflows.check.variants.searches import PinSearch, StatementSearch
from redproof.workflows.check.variants.survivors import HeadSuite
from redproof.workflows.check.variants.trials import PassingTest, Trial


@dataclass
class Subjects:
    """The searches to make, and the answers that need none."""

    pins: list[PinSearch] = field(default_factory=list)
    statements: list[StatementSearch] = field(default_factory=list)
    undone: dict[str, UndoResult] = field(default_factory=dict)
    unloaded: dict[str, StatementResult] = field(default_factory=dict)


class SubjectFinder:
    def __init__(self, context: RunContext, plan: Plan, observations: Observations, suite: HeadSuite) -> None:
        self._variants, self._facts = context.analysis.variants, context.facts
        self._plan, self._rulings, self._passing = plan, observations.rulings, suite.passing
        self._witnesses = [
            test for test_id, test in observations.tests.items() if self._rulings[test_id].result == "witness"
        ]
        # Many tests share what one session loaded.
        loadings = {id(test.on_head.at_import): test.on_head.at_import for test in suite.passing.values()}.values()
        self._ran_on_load = {change_id for footprint in loadings for change_id in footprint.ran}
        self._lines_on_load: dict[str, set[int]] = defaultdict(set)
        for footprint in loadings:
            for path, lines in footprint.lines.items():
                self._lines_on_load[path] |= lines
        footprints = (*loadings, *(test.on_head.footprint for test in suite.passing.values()))
        self._loaded = {path for footprint in footprints for path in footprint.loaded}

    def find(self, changes: Sequence[ChangeEvidence]) -> Subjects:
        """A refactor is not undone, since that is meant to change nothing."""
        subjects = Subjects()
        has_a_failure = any(ruling.result == "fails_on_new" for ruling in self._rulings.values())
        for evidence in sorted(changes, key=lambda evidence: evidence.change.edit == "added"):
            if not self._plan.refactor_claim:
                self._add_pin(evidence, subjects)
            for statement in self._plan.statements.get(evidence.change.id, ()) if not has_a_failure else ():
                self._add_statement(statement, evidence, subjects)
        if not self._plan.settings.sandbox:
            for search in (*subjects.pins, *subjects.statements):
                search.leave_out_harm()
        return subjects

    def _add_pin(self, evidence: ChangeEvidence, subjects: Subjects) -> None:
        change = evidence.change
        tests = self._users(evidence, on_load=change.at_import)
        for test in tests:
            if self._rulings[test.case.id].against == "base" and depends_on_it_alone(test, change, self._facts):
                subjects.undone[change.id] = UndoResult(test.case.id)  # the old side was this very change undone
                return
        if tests:
            ran_on_load = change.id in self._ran_on_load
            runs_on_load = ran_on_load or change.kind != "function" or change.at_import
            trials = [
                Trial(variant, partial(reaction_to_undoing, variant, change=change, facts=self._facts), runs_on_load)
                for variant in dict.fromkeys(self._variants.undone(change, ran_on_load))
            ]
            subjects.pins.append(PinSearch(change, trials, self._as_passing(tests)))

    def _add_statement(self, statement: Statement, evidence: ChangeEvidence, subjects: Subjects) -> None:
        change = evidence.change
        if statement.on_load and statement.path not in self._loaded:
            subjects.unloaded[statement.key] = StatementResult(is_loaded=False)
            return
        on_load = statement.on_load or not self._lines_on_load[statement.path].isdisjoint(statement.lines)
        users = self._users(evidence, on_load)
        tests = [test for test in users if _ran(statement, test)]
        if on_load:
            tests += [test for test in users if not _ran(statement, test)]
        elif not tests:
            return
        trials = self._trials(statement, change, on_load)
        subjects.statements.append(StatementSearch(change, statement, trials, self._as_passing(tests)))

    def _trials(self, statement: Statement, change: Change, on_load: bool) -> Iterable[Trial]:
        reaction = partial(reaction_to_a_statement, change=change, facts=self._facts)
        for variant in self._variants.variants_of(statement):
            if variant.kind == "mutant":
                yield Trial(variant, reaction, on_load)
            elif not self._plan.refactor_claim:  # undoing may reach to other lines of the function
                yield Trial(variant, reaction, on_load or change.id in self._ran_on_load)

    def _users(self, evidence: ChangeEvidence, on_load: bool) -> list[TestAttempts]:
        """The passing tests that ran a change, the likeliest to notice first."""
        tests = list(evidence.covering_tests)
        if on_load:  # a witness may use a value by a path that neither tracing nor the source shows
            tests = list({test.case.id: test for test in (*self._witnesses, *tests)}.values())
        return [test for test in tests if test.case.id in self._passing]

    def _as_passing(self, tests: Iterable[TestAttempts]) -> list[PassingTest]:
        return [self._passing[test.case.id] for test in tests]


def _ran(statement: Statement, test: TestAttempts) -> bool:
    runs = (attempt.footprint.lines.get(statement.path, frozenset()) for attempt in test.on(SideName.NEW))
    return any(not lines.isdisjoint(statement.lines) for lines in runs)
