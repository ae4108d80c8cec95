"""What speaks against a refactor claim. See "Refactor claims" in docs/how-it-decides.md."""

import pytest

from redproof.judge.check.covering_tests import ChangeEvidence
from redproof.judge.check.inputs import Observations, Plan, SuiteRun
from redproof.judge.check.old_tests import OldTestRun
from redproof.judge.check.refactor import RefactorRuling, judge_refactor
from redproof.judge.check.witness import Ruling
from redproof.model.change import Difference, OldTest, Reach, ReachingTest
from redproof.model.settings import Settings
from redproof.model.test_ids import TestId

from support.judge_values import FEE, GREEN, LABEL, LIMIT, RED, TEST, attempts_at, ended, green, loaded

pytestmark = pytest.mark.fast


def ruled(test, old_runs, *evidence, claim="flag", **observed):
    """`test` is the edit and the ruling of the one test of the head, if there is one."""
    plan = Plan(target=None, settings=Settings(), depth="full", difference=Difference(), refactor_claim=claim)
    tests = {TEST: attempts_at(edit=test[0], new=observed.pop("new", GREEN))} if test else {}
    rulings = {TEST: test[1]} if test else {}
    return judge_refactor(plan, Observations(tests=tests, rulings=rulings, old_runs=old_runs, **observed), evidence)


def subjects(test, old_runs, *evidence):
    risks = ruled(test, old_runs, *evidence).objections
    assert all(risk.kind == "refactor_unproven" for risk in risks)
    return [risk.subject for risk in risks]


def one_test(edit="unchanged", result="passes_on_both"):
    return edit, Ruling(result)


def test_a_claim_that_rests_on_a_test_without_an_answer_is_left_open():
    ruling = ruled(one_test(result="inconclusive"), [], ChangeEvidence(FEE, None), new=ended("timeout"))
    assert ruling == RefactorRuling(holds=None, lacks_answers=True)


def test_so_is_one_that_the_unrun_part_of_the_suite_might_bear_out():
    assert ruled(None, [], ChangeEvidence(FEE, None), suite=SuiteRun(collected=9, not_run=4)).lacks_answers


@pytest.mark.parametrize(("claim", "holds"), [("flag", False), ("commits", None)])
def test_a_commits_subject_does_not_block_a_change_that_has_a_witness(claim, holds):
    assert ruled(one_test("added", "witness"), [], ChangeEvidence(FEE, None), claim=claim).holds is holds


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
    assert (
        subjects(one_test(edit, result), [], ChangeEvidence(FEE, None, (attempts_at(edit=edit, new=GREEN),)))
        == expected
    )


def test_every_change_must_be_run():
    covered = ChangeEvidence(FEE, None, (attempts_at(edit="unchanged", new=GREEN),))
    assert subjects(one_test(), [], covered, ChangeEvidence(LABEL, None)) == [LABEL.id]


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
    importer = attempts_at(edit="unchanged", new=green(footprint=loaded(LIMIT.path)))
    assert subjects(one_test(), [], ChangeEvidence(LIMIT, reach, (importer,))) == expected
