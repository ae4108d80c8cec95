"""The first verdict that fits. See "Verdicts" in docs/verdicts.md."""

import pytest

from redproof.judge.check.verdict import Grounds, verdict
from redproof.model import trace

pytestmark = pytest.mark.fast


@pytest.mark.parametrize(
    ("results", "blocking", "grounds", "expected"),
    [
        (["witness"], ["test_fails"], {}, "unproven"),
        (["inconclusive"], ["no_witness", "test_silenced"], {}, "unproven"),
        ([], ["test_fails"], {"needs_proof": False}, "unproven"),
        (["witness", "inconclusive"], [], {}, "proven"),
        ([], [], {"refactor_held": True}, "proven"),
        (["inconclusive"], [], {"needs_proof": False}, "nothing_to_prove"),
        (["inconclusive"], [], {}, "unchecked"),
        (["passes_on_both", "inconclusive"], ["no_witness"], {}, "inconclusive"),
        (["passes_on_both"], ["no_witness"], {}, "unproven"),
        # Records prove something only where no tests ran.
        ([], [], {"ran": False}, "unchecked"),
        ([], [], {"ran": False, "criteria_settled": True}, "proven"),
        ([], ["gate_red"], {"ran": False, "criteria_settled": True}, "unproven"),
        (["passes_on_both"], ["no_witness"], {"criteria_settled": True}, "unproven"),
        # The page's re-runs of a few tests are no check.
        (["witness"], [], {"ran": False}, "unchecked"),
        (["witness"], [], {"rests_on_reruns": True}, "unchecked"),
        (["witness"], [], {"rests_on_reruns": True, "needs_proof": False}, "unchecked"),
    ],
)
def test_the_first_verdict_that_fits(results, blocking, grounds, expected):
    tests = [trace.TestRow(id="t", edit="added", result=result) for result in results]
    risks = [trace.Risk(kind=kind, blocking=True, message="") for kind in blocking]
    assert verdict(Grounds(tests=tests, risks=risks, **grounds)) == expected


def test_a_risk_that_does_not_block_changes_nothing():
    tests = [trace.TestRow(id="t", edit="added", result="witness")]
    assert verdict(Grounds(tests=tests, risks=[trace.Risk(kind="test_fails", message="")])) == "proven"


def test_an_unchanged_test_without_an_answer_is_no_excuse():
    tests = [trace.TestRow(id="t", edit="unchanged", result="inconclusive")]
    assert verdict(Grounds(tests=tests, risks=[trace.Risk(kind="no_witness", blocking=True, message="")])) == "unproven"
