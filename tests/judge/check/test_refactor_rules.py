"""What speaks against a refactor claim. See "Refactor claims" in docs/how-it-decides.md."""

import pytest

from redproof.judge.check.covering_tests import ChangeEvidence
from redproof.judge.check.old_tests import OldTestRun
from redproof.judge.check.refactor import objections
from redproof.model import trace
from redproof.model.change import OldTest, Reach, ReachingTest
from redproof.model.test_ids import TestId

from support.judge_values import FEE, GREEN, LABEL, LIMIT, RED, TEST, attempts_at, green, loaded

pytestmark = pytest.mark.fast


def subjects(rows, old_runs, *evidence):
    risks = list(objections(rows, old_runs, evidence))
    assert all(risk.kind == "refactor_unproven" for risk in risks)
    return [risk.subject for risk in risks]


def rows_of(edit="unchanged", result="passes_on_both"):
    return [trace.TestRow(id=TEST, edit=edit, result=result)]


@pytest.mark.parametrize(
    ("edit", "result", "expected"),
    [
        ("unchanged", "passes_on_both", []),
        ("unchanged", "fails_on_new", [TEST, FEE.id]),
        ("unchanged", "already_failing", [FEE.id]),
        ("unchanged", "inconclusive", [FEE.id]),
        ("added", "passes_on_both", [FEE.id]),
        ("modified", "passes_on_both", [FEE.id]),
    ],
)
def test_only_a_passing_test_of_the_base_vouches(edit, result, expected):
    assert subjects(rows_of(edit, result), [], ChangeEvidence(FEE, None, (attempts_at(new=GREEN),))) == expected


def test_every_change_must_be_run():
    covered = ChangeEvidence(FEE, None, (attempts_at(new=GREEN),))
    assert subjects(rows_of(), [], covered, ChangeEvidence(LABEL, None)) == [LABEL.id]


@pytest.mark.parametrize(
    ("fate", "expected"),
    [
        ("holds", []),
        ("broken", [TEST, FEE.id]),
        ("removed with its subject", [TEST, FEE.id]),
        ("holds once mended", [TEST, FEE.id]),
        ("no longer imports", [TEST, FEE.id]),
        ("was broken", [FEE.id]),
        ("no answer", [FEE.id]),
    ],
)
def test_a_deleted_test_counts_too(fate, expected):
    tried = attempts_at(old_tests=GREEN if fate == "holds" else RED)
    run = OldTestRun(OldTest(TestId.parse(TEST), None), tried, fate)
    assert subjects([], [run], ChangeEvidence(FEE, None)) == expected


@pytest.mark.parametrize(("methods", "expected"), [(["call"], []), (["on import"], [LIMIT.id]), ([], [LIMIT.id])])
def test_importing_a_changed_value_is_not_enough(methods, expected):
    reach = Reach([ReachingTest(TestId.parse(TEST), method, 1) for method in methods])
    importer = attempts_at(new=green(footprint=loaded(LIMIT.path)))
    assert subjects(rows_of(), [], ChangeEvidence(LIMIT, reach, (importer,))) == expected
