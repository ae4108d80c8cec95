"""What the judge is given: the plan of a check, and what was observed when it ran.

plan(request) -> Plan        run(plan) -> Observations        judge(plan, observations, records) -> Trace
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from msgspec import Struct

from redproof.judge.check.attempts import TestAttempts
from redproof.judge.check.old_tests import OldTestRun
from redproof.judge.check.witness import Ruling
from redproof.model.change import Difference, OldTest, Reach
from redproof.model.claims import ClaimRow
from redproof.model.settings import Settings
from redproof.model.test_ids import TestId
from redproof.model.trace import CheckDepth, Edit, RefactorClaim, Target, Waiver


@dataclass(frozen=True, kw_only=True)
class Plan:
    """All that is known of a change before any test runs."""

    target: Target
    settings: Settings
    depth: CheckDepth
    difference: Difference
    changed_paths: Sequence[str] = ()
    untracked: Collection[str] = ()
    product_changed: bool = True

    changed_tests: Collection[TestId] = ()  # functions, classes or whole files
    changed_functions: Mapping[TestId, Edit] = field(default_factory=dict)  # the same, one by one
    old_tests: Sequence[OldTest] = ()  # the base's tests that the change edits or takes away
    reach: Mapping[str, Reach] = field(default_factory=dict)  # by change id; absent where it was not looked for
    related_tests: Sequence[TestId] = ()  # unchanged tests that can reach the change, the nearest first
    wanted_tests: Sequence[TestId] = ()  # tests that criteria or records ask for

    refactor_claim: RefactorClaim | None = None
    waivers: Sequence[Waiver] = ()
    claims: Sequence[ClaimRow] = ()  # what a summary names
    notes: Sequence[str] = ()

    @property
    def runs_unchanged_tests(self) -> bool:
        """A refactor claim rests on the unchanged tests, so it runs them even with `--quick`."""
        return self.depth == "full" or (self.depth == "quick" and self.refactor_claim is not None)


class UndoResult(Struct, frozen=True, array_like=True):
    """What the tests did with one change undone."""

    pinned_by: str | None = None  # the test that turned red
    survived: bool = False  # the tests stayed green
    not_rerun: int = 0  # tests that ran the change, and were not tried without it
    obstacle: str | None = None  # why undoing it told nothing


@dataclass(frozen=True, kw_only=True)
class Observations:
    """What the tests did. `--static` has none; the page loads them from the store."""

    tests: Mapping[str, TestAttempts] = field(default_factory=dict)
    rulings: Mapping[str, Ruling] = field(default_factory=dict)
    old_runs: Sequence[OldTestRun] = ()
    undone: Mapping[str, UndoResult] = field(default_factory=dict)  # by change id
    hazards: tuple[tuple[str, str], ...] = ()
    related_not_run: int = 0
    notes: Sequence[str] = ()
    sandboxed: bool = False
    rests_on_reruns: bool = False  # some tests ran again without the others, and did better than in the check
