"""The part of a check that runs tests."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from redproof.execute.executor import Executor
from redproof.execute.sides import Sides
from redproof.judge.check.attempts import ChangeFacts, TestAttempts
from redproof.judge.check.changes import ChangeEvidence
from redproof.judge.check.old_tests import OldTestRun
from redproof.judge.check.witness import Ruling
from redproof.model.settings import Settings
from redproof.model.test_ids import TestId
from redproof.workflows.check.attempts import Trial
from redproof.workflows.check.change_evidence import gather_supports
from redproof.workflows.check.old_tests import run_old_tests
from redproof.workflows.check.pinning import Pinning
from redproof.workflows.check.selection import Selection, is_among
from redproof.workflows.check.witnesses import find_witnesses


@dataclass
class Observations:
    supports: list[ChangeEvidence]
    tests: dict[str, TestAttempts] = field(default_factory=dict)
    rulings: dict[str, Ruling] = field(default_factory=dict)
    old_runs: list[OldTestRun] = field(default_factory=list)
    related_not_run: int = 0
    notes: list[str] = field(default_factory=list)
    hazards: tuple[tuple[str, str], ...] = ()
    is_stored: bool = False


def context_of(selection: Selection, settings: Settings, hazards: tuple[tuple[str, str], ...]) -> ChangeFacts:
    changed = bool(selection.trees.product_paths)
    return ChangeFacts(selection.difference, settings.repeat, changed, hazards, bool(settings.build))


def observe(lab: Executor, selection: Selection, pin: bool, wanted: Sequence[TestId] = ()) -> Observations:
    """`wanted` are run too, even if they neither changed nor reach the change."""
    difference, settings, layout = selection.difference, lab.settings, lab.trees.layout
    trial = Trial(Sides(lab, difference))
    context = context_of(selection, settings, tuple(trial.sides.stubs.hazards))
    related = selection.related if settings.related == "all" else selection.related[: settings.related]
    unchanged = [test for test in related if layout.is_in_suite(test.path)]
    unchanged += [test for test in wanted if not is_among(test, selection.changed)]
    rulings = find_witnesses(trial, selection, list(dict.fromkeys(unchanged)), context)
    old_runs = run_old_tests(trial, rulings, selection, related, context)
    supports = gather_supports(selection, trial.tests, rulings)
    if pin:
        Pinning(trial, rulings, context).run(supports)
    return Observations(
        supports, trial.tests, rulings, old_runs, len(selection.related) - len(related), lab.notes, context.hazards
    )
