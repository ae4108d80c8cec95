"""What the judge is given: the plan of a check, and what was observed when it ran.

plan(request) -> Plan        run(plan) -> Observations        judge(plan, observations, records) -> Trace
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from msgspec import Struct

from redproof.judge.check.attempts import TestAttempts
from redproof.judge.check.facts import ChangeFacts
from redproof.judge.check.old_tests import OldTestRun
from redproof.judge.check.witness import Ruling
from redproof.model.change import Difference, OldTest, Reach
from redproof.model.claims import ClaimRow
from redproof.model.project import PYTHON_PROJECT, Project
from redproof.model.settings import Settings
from redproof.model.test_ids import TestId
from redproof.model.trace import CheckDepth, Edit, RefactorClaim, Target, Waiver
from redproof.model.variant import Pragma, Statement


@dataclass(frozen=True, kw_only=True)
class Plan:
    """All that is known of a change before any test runs."""

    target: Target
    settings: Settings
    depth: CheckDepth
    difference: Difference
    changed_paths: Sequence[str] = ()
    project: Project = PYTHON_PROJECT
    place: str = ""  # the folder by which reports name the project
    borrowed: Mapping[str, Project] = field(default_factory=dict)  # the changed paths of other projects, with owners
    foreign_code: Collection[str] = ()  # those of them that are source in another language
    untracked: Collection[str] = ()
    product_changed: bool = True
    tests_changed: bool = False

    changed_tests: Collection[TestId] = ()  # functions, classes or whole files
    dependent_tests: Collection[TestId] = ()  # those of them that changed only through a helper or data
    shared_tests: Sequence[TestId] = ()  # changed only through shared set-up, and treated like unchanged tests
    changed_functions: Mapping[TestId, Edit] = field(default_factory=dict)  # `changed_tests`, one by one
    statements: Mapping[str, Sequence[Statement]] = field(default_factory=dict)  # by change id
    pragmas: Sequence[Pragma] = ()  # those that the change adds
    old_tests: Sequence[OldTest] = ()  # the base's tests that the change edits or takes away
    reach: Mapping[str, Reach] = field(default_factory=dict)  # by change id; absent where it was not looked for
    related_tests: Sequence[TestId] = ()  # unchanged tests that can reach the change, the nearest first
    wanted_tests: Sequence[TestId] = ()  # tests that criteria or records ask for

    refactor_claim: RefactorClaim | None = None
    refactor_source: str | None = None
    reverts: str | None = None  # the commit that the change exactly undoes
    waivers: Sequence[Waiver] = ()
    claims: Sequence[ClaimRow] = ()  # what a summary names
    notes: Sequence[str] = ()

    @property
    def label(self) -> str:
        return f"{self.place or '.'} ({self.project.runner})"

    @property
    def runs_unchanged_tests(self) -> bool:
        """A refactor claim rests on the unchanged tests, so it runs them even with `--quick`."""
        return self.depth == "full" or (self.depth == "quick" and self.refactor_claim is not None)

    def facts(self, settings: Settings, hazards: tuple[tuple[str, str], ...]) -> ChangeFacts:
        """What the rules about single tests know, for tests that ran under these settings."""
        return ChangeFacts(
            self.difference,
            repeat=settings.repeat,
            product_changed=self.product_changed,
            tests_changed=self.tests_changed,
            hazards=hazards,
            built=bool(settings.build),
        )


class UndoResult(Struct, frozen=True, array_like=True):
    """What the tests did with one change undone."""

    pinned_by: str | None = None  # the test that turned red
    survived: bool = False  # the whole suite stayed green
    not_rerun: int = 0  # only in stored results: tests that ran the change, and were not tried without it
    obstacle: str | None = None  # why undoing it told nothing


class Survivor(Struct, frozen=True, kw_only=True):
    """A variant with which the whole suite passed. The fields are those of `Variant` and `Gap`."""

    kind: Literal["undone", "mutant"]
    description: str
    advice: str
    patch: str
    before: str
    after: str


class StatementResult(Struct, frozen=True, kw_only=True):
    """What the tests did with the variants of one changed statement."""

    is_loaded: bool = True  # False if it runs when its file is loaded, and no test loads that
    caught_by: tuple[str, ...] = ()  # a test for each variant that turned one red
    survivor: Survivor | None = None
    obstacle: str | None = None  # why the search ended without an answer


FailedRun = Literal["on the head", "on both sides"]


class SuiteRun(Struct, frozen=True, kw_only=True):
    """What became of the tests that can be cut short. Those that passed without touching the change have no row."""

    is_whole: bool = False  # the whole suite was asked for, and not only the tests near changed set-up or data
    collected: int = 0
    not_run: int = 0
    is_collected: bool = True  # False if time ran out before the runner had listed the tests
    start_error: str | None = None  # why the runner could not start the suite of a changed project
    start_hint: str | None = None  # what to do about that, if the runner says so
    other_errors: tuple[str, ...] = ()  # the same for other projects of the repository
    failed_as_a_whole: FailedRun | None = None  # where the runner failed a run in which no test failed
    related_passed: frozenset[TestId] = frozenset()  # the tests that can reach a change, and passed
    ran_on_import: frozenset[str] = frozenset()  # ids of the changes that ran while the tests were loaded
    untraced: int = 0  # tests that ran code where tracing could not follow
    old_not_run: int = 0  # tests of the base whose turn on the new code did not come


@dataclass(frozen=True, kw_only=True)
class Observations:
    """What the tests did. `--static` has none; the page loads them from the store."""

    tests: Mapping[str, TestAttempts] = field(default_factory=dict)
    rulings: Mapping[str, Ruling] = field(default_factory=dict)
    old_runs: Sequence[OldTestRun] = ()
    undone: Mapping[str, UndoResult] = field(default_factory=dict)  # by change id
    statements: Mapping[str, StatementResult] = field(default_factory=dict)  # by `Statement.key`
    hazards: tuple[tuple[str, str], ...] = ()
    suite: SuiteRun = SuiteRun()  # noqa: RUF009 - it is frozen
    related_not_run: int = 0
    interrupted: bool = False
    notes: Sequence[str] = ()
    sandboxed: bool = False
    rests_on_reruns: bool = False  # some tests ran again without the others, and did better than in the check
