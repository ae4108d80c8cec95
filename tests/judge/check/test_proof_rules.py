"""The results of `prove`. See "Results" in docs/prove.md."""

import itertools

import pytest

from redproof.judge.check.proof import judge_control, judge_proof
from redproof.model.observation import Frame
from redproof.model.proof import Marker

from support.judge_values import GREEN, IN_THE_PRODUCT, IN_THE_TEST, RED, ended, red, table

pytestmark = pytest.mark.fast

MARKER = Marker("MARK", IN_THE_TEST.path, [(2, 2)])
ELSEWHERE = red(frames=(Frame(IN_THE_TEST.path, 3, "test_fee", "assert label()"),))
UNRELATED = ("inconclusive", "unrelated_failure")
PROOFS = {
    "red at the marker, then green": ([RED], [GREEN], ("supported", None)),
    "green before": ([GREEN], [GREEN], ("not_supported", "old_passes")),
    "still red": ([RED], [RED], ("not_supported", "new_fails")),
    "red only after": ([GREEN], [RED], ("not_supported", "new_fails")),
    "another assertion before": ([ELSEWHERE], [GREEN], UNRELATED),
    "another assertion after": ([RED], [ELSEWHERE], UNRELATED),
    "a crash on the marked line": ([red("crash")], [GREEN], UNRELATED),
    "an assertion in the product": ([red(frames=(IN_THE_TEST, IN_THE_PRODUCT))], [GREEN], UNRELATED),
    "a second failure": ([ended("failed", failures=RED.failures + ELSEWHERE.failures)], [GREEN], UNRELATED),
    "a new name": ([red("missing_name", "added")], [GREEN], ("inconclusive", "missing_api")),
    "the attempts disagree": ([RED, ELSEWHERE], [GREEN, GREEN], ("inconclusive", "unstable")),
    "a hang": ([ended("timeout")], [GREEN], ("inconclusive", "timeout")),
}


@table("before, after, expected", PROOFS)
def test_the_result(before, after, expected):
    assert judge_proof(before, after, MARKER)[:2] == expected


@pytest.mark.parametrize(
    ("marker", "reason"),
    [(MARKER._replace(spans=[]), "marker_missing"), (MARKER._replace(text="BUG"), "unrelated_failure")],
)
def test_the_marker_must_be_in_the_source_and_in_the_message(marker, reason):
    assert judge_proof([RED], [GREEN], marker)[:2] == ("inconclusive", reason)


def test_only_one_pattern_of_attempts_is_supported():
    attempts = [GREEN, RED, *map(ended, ("setup_error", "skipped", "timeout", "wrong_import"))]
    patterns = itertools.product(attempts, repeat=4)
    supported = [four for four in patterns if judge_proof(four[:2], four[2:], MARKER).result == "supported"]
    assert supported == [(RED, RED, GREEN, GREEN)]


@pytest.mark.parametrize(
    ("controls", "expected"),
    [
        ([RED, RED], ("supported", None)),
        ([RED, GREEN], ("inconclusive", "confounded")),
        ([ELSEWHERE], ("inconclusive", "confounded")),
    ],
)
def test_the_red_must_stay_in_the_control(controls, expected):
    assert judge_control(judge_proof([RED], [GREEN], MARKER), controls, MARKER)[:2] == expected
