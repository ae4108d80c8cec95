"""What a run with one change undone shows, and which tests get one. See "Pinning" in docs/how-it-decides.md."""

import pytest

from redproof.judge.check.pinning import depends_on_it_alone, reaction, worth_running
from redproof.judge.check.witness import Ruling
from redproof.model.trace import NotJudged, WhyNotJudged

from support.judge_values import (
    CART_TS,
    DISCOUNT,
    FEE,
    GREEN,
    LABEL,
    LIMIT,
    PRICES,
    RED,
    UNCLASSIFIED,
    UNTRACED,
    attempts_at,
    ended,
    facts_of,
    green,
    ran,
    red,
    table,
)

pytestmark = pytest.mark.fast

REACTIONS = {
    "an assertion fails": (RED, FEE, "notices"),
    "the old body crashes": (red("crash"), FEE, "notices"),
    "a stub crashes before a check": (red("crash", goes_on_to_check=True), DISCOUNT, "notices"),
    "a stub crashes, and nothing is checked": (red("crash"), DISCOUNT, "does not notice"),
    "it stays green": (GREEN, FEE, "does not notice"),
    "it skips": (ended("skipped"), FEE, "does not notice"),
    "it checks the source's text": (red(checks_source_text=True), FEE, "does not notice"),
    "it reads a function that it never runs": (red(footprint=ran(read_source=True)), LABEL, "does not notice"),
    "undoing loses a name": (red("missing_name", "other"), FEE, "tells nothing"),
    "a fixture breaks": (red("crash", outcome="setup_error"), FEE, "tells nothing"),
    "an unclassified TypeError": (UNCLASSIFIED, CART_TS, "tells nothing"),
    "a red without an error": (ended("failed", footprint=UNTRACED), CART_TS, "tells nothing"),
    "an assertion without tracing": (red(footprint=UNTRACED), CART_TS, "notices"),
}


@table("undone, change, expected", REACTIONS)
def test_the_reaction_to_undoing(undone, change, expected):
    assert reaction(undone, GREEN, change, facts_of(change)) == expected


VERSION = [NotJudged("shop.py::__version__", WhyNotJudged.VERSION)]
SHORTCUTS = {
    "the only change": (RED, GREEN, facts_of(FEE), True),
    "it ran one of two": (RED, GREEN, facts_of(FEE, LABEL), True),
    "it ran both on the head": (RED, green(footprint=ran(FEE, LABEL)), facts_of(FEE, LABEL), False),
    "it ran a removed function": (red(footprint=ran(FEE, LABEL)), GREEN, facts_of(FEE, removed=[LABEL]), False),
    "the other ran on import": (RED, green(at_import=ran(LABEL)), facts_of(FEE, LABEL), False),
    "it loads a changed value": (
        RED,
        green(footprint=ran(FEE, loaded=frozenset({LIMIT.path}))),
        facts_of(FEE, LIMIT),
        False,
    ),
    "data changed too": (RED, GREEN, facts_of(FEE, PRICES), False),
    "tracing had a gap": (RED, green(footprint=ran(FEE, complete=False)), facts_of(FEE, LABEL), False),
    "the version may be why it was red": (RED, GREEN, facts_of(FEE, not_judged=VERSION), False),
    "the old side gave no answer": (ended("timeout"), GREEN, facts_of(FEE), False),
    "a new function": (RED, GREEN, facts_of(DISCOUNT), False),
}


@table("old, new, facts, expected", SHORTCUTS)
def test_when_the_old_side_already_gives_the_answer(old, new, facts, expected):
    assert depends_on_it_alone(attempts_at(old=old, new=new), facts.difference.changes[0], facts) == expected


@pytest.mark.parametrize(
    ("edit", "result", "seconds", "expected"),
    [
        ("unchanged", "passes_on_both", 1 / 16, 16),
        ("unchanged", "passes_on_both", 60, 10),
        ("unchanged", "witness", 60, 30),
        ("added", "passes_on_both", 60, 30),
    ],
)
def test_only_unchanged_green_tests_are_limited_to_a_second(edit, result, seconds, expected):
    tests = [attempts_at(f"test_shop.py::test_{number}", edit, new=green(seconds=seconds)) for number in range(30)]
    assert worth_running(tests, {test.case.id: Ruling(result) for test in tests}) == tests[:expected]
