"""The judge's rules, on values alone."""

import itertools

import pytest

from redproof.judge.check.attempts import NEW, OLD, ChangeFacts, Pending, TestAttempts
from redproof.judge.check.commits import waivers_in
from redproof.judge.check.proof import Marker, judge_proof
from redproof.judge.check.risks import verdict
from redproof.judge.check.witness import judge_test
from redproof.model import trace
from redproof.model.change import Change, Difference
from redproof.model.observation import Attempt, Case, Failure, Footprint, Frame

CHANGE = Change(path="a.py", name="f", kind="function", edit="modified")
RED = Failure("call", "AssertionError", "MARK", True, (Frame("test_a.py", 2, "test_f", "assert f(), 'MARK'"),))
OUTCOMES = ["passed", "failed", "setup_error", "skipped", "timeout", "wrong_import"]
PAIRS = list(itertools.product(OUTCOMES, repeat=2))


def attempt(side, number, outcome):
    failures, footprint = (RED,) * (outcome == "failed"), Footprint(ran=frozenset({CHANGE.id}))
    return Attempt(side=side, number=number, alone=True, outcome=outcome, failures=failures, footprint=footprint)


def ruling(old, new, edit="added"):
    """Answers the judge's requests from the outcomes of each side's attempts."""
    seen = TestAttempts(Case("test_a.py::test_f", "test_a.py", "test_f", "test_a.py::test_f"), edit)
    context = ChangeFacts(Difference(changes=[CHANGE]), repeat=len(old))
    for _ in range(20):
        try:
            return judge_test(seen, context)
        except Pending as pending:
            for side, number, _alone in pending.needs:
                seen.attempts.append(attempt(side, number, (new if side.startswith(NEW) else old)[number]))
    pytest.fail("the judge keeps asking")


@pytest.mark.parametrize("edit", ["added", "unchanged"])
def test_a_witness_is_red_on_every_old_attempt_and_green_on_every_new_one(edit):
    witnesses = [(old, new) for old in PAIRS for new in PAIRS if ruling(old, new, edit).result == "witness"]
    assert witnesses == [(("failed", "failed"), ("passed", "passed"))]


@pytest.mark.parametrize("edit", ["added", "unchanged"])
def test_a_test_that_passed_once_on_the_new_side_is_no_failure(edit):
    results = {ruling(old, new, edit).result for old in PAIRS for new in PAIRS if "passed" in new}
    assert "fails_on_new" not in results


def test_every_inconclusive_ruling_has_a_reason():
    rulings = [ruling(old, new) for old in PAIRS for new in PAIRS]
    assert all(each.reason and each.detail for each in rulings if each.result == "inconclusive")


def test_a_proof_is_supported_by_one_pattern_of_attempts():
    def result(old, new):
        sides = ([attempt(side, *each) for each in enumerate(own)] for side, own in ((OLD, old), (NEW, new)))
        return judge_proof(*sides, Marker("MARK", "test_a.py", [(2, 2)]), False).result

    supported = [(old, new) for old in PAIRS for new in PAIRS if result(old, new) == "supported"]
    assert supported == [(("failed", "failed"), ("passed", "passed"))]


@pytest.mark.parametrize(
    ("results", "blocking", "needs_proof", "refactor_held", "expected"),
    [
        (["witness"], ["test_fails"], True, False, "unproven"),
        (["inconclusive"], ["no_witness", "test_silenced"], True, False, "unproven"),
        ([], ["test_fails"], False, False, "unproven"),
        (["witness", "inconclusive"], [], True, False, "proven"),
        ([], [], True, True, "proven"),
        (["inconclusive"], [], False, False, "nothing_to_prove"),
        (["inconclusive"], [], True, False, "unchecked"),
        (["passes_on_both", "inconclusive"], ["no_witness"], True, False, "inconclusive"),
        (["passes_on_both"], ["no_witness"], True, False, "unproven"),
    ],
)
def test_the_first_verdict_that_fits(results, blocking, needs_proof, refactor_held, expected):
    tests = [trace.TestRow(id="t", edit="added", result=result) for result in results]
    risks = [trace.Risk(kind=kind, blocking=True, message="") for kind in blocking]
    assert verdict(tests, risks, needs_proof, refactor_held) == expected


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("Fix\n\nRedproof-Allow: no_witness why", [("no_witness", "why")]),
        ("Fix\r\n\r\nredproof-allow: No-Witness: why\r\n  and more\r\n", [("no_witness", "why and more")]),
        ("Fix\n\nRedproof-Allow: no_witness\nSigned-off-by: Ada", [("no_witness", "")]),
        (
            "Fix\n\nRedproof-Allow: test_fails a\nRedproof-Allow: no_witness b",
            [("test_fails", "a"), ("no_witness", "b")],
        ),
        ("Fix\n\nDo not write Redproof-Allow: no_witness here", []),
        ("Redproof-Allow: no_witness as a subject", []),
    ],
)
def test_waivers_in_a_message(message, expected):
    assert [(waiver.kind, waiver.reason) for waiver in waivers_in(message, "0", "Ada")] == expected
