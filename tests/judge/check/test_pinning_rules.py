"""What a run on a variant shows, and when none is needed. See "Pinning" in docs/how-it-decides.md."""

import pytest

from redproof.judge.check.pinning import depends_on_it_alone
from redproof.judge.check.reactions import reaction_to_a_statement, reaction_to_undoing
from redproof.model.trace import NotJudged, WhyNotJudged
from redproof.model.variant import Variant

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
    "a stub crashes, and nothing is checked": (red("crash"), DISCOUNT, "tells nothing"),
    "it stays green": (GREEN, FEE, "does not notice"),
    "it skips": (ended("skipped"), FEE, "does not notice"),
    "it checks the source's text": (red(checks_source_text=True), FEE, "tells nothing"),
    "it reads a function that it never runs": (red(footprint=ran(read_source=True)), LABEL, "tells nothing"),
    "undoing loses a name": (red("missing_name", "other"), FEE, "tells nothing"),
    "a fixture breaks": (red("crash", outcome="setup_error"), FEE, "tells nothing"),
    "an unclassified TypeError": (UNCLASSIFIED, CART_TS, "tells nothing"),
    "a red without an error": (ended("failed", footprint=UNTRACED), CART_TS, "tells nothing"),
    "an assertion without tracing": (red(footprint=UNTRACED), CART_TS, "notices"),
}


@table("undone, change, expected", REACTIONS)
def test_the_reaction_to_undoing(undone, change, expected):
    assert reaction_to_undoing(Variant(), undone, GREEN, change, facts_of(change)) == expected


def test_a_test_that_misses_a_removed_field_notices():
    undone = red("missing_name", "other")
    assert reaction_to_undoing(Variant(removes_a_field=True), undone, GREEN, LIMIT, facts_of(LIMIT)) == "notices"


TO_A_STATEMENT = {
    "an assertion fails": (RED, "notices"),
    "it crashes": (red("crash"), "notices"),
    "a fixture crashes": (red("crash", outcome="setup_error"), "notices"),
    "it hangs": (ended("timeout"), "notices"),
    "it stays green": (GREEN, "does not notice"),
    "a name is missing": (red("missing_name", "other"), "tells nothing"),
    "it does not import": (red("crash", outcome="collection_error"), "tells nothing"),
    "another copy ran": (ended("wrong_import"), "tells nothing"),
    "nobody can tell why": (UNCLASSIFIED, "tells nothing"),
    "it checks the source's text": (red(checks_source_text=True), "tells nothing"),
}


@table("attempt, expected", TO_A_STATEMENT)
def test_the_reaction_to_a_variant_of_a_statement(attempt, expected):
    assert reaction_to_a_statement(attempt, GREEN, FEE, facts_of(FEE)) == expected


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
