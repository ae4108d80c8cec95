"""What one red run is worth."""

import pytest

from redproof.judge.check import reds
from redproof.model.observation import Frame
from redproof.model.trace import NotJudged, WhyNotJudged

from support.judge_values import (
    DISCOUNT,
    FEE,
    GREEN,
    IN_THE_PRODUCT,
    IN_THE_TEST,
    LABEL,
    LIMIT,
    PRICES,
    RED,
    UNCLASSIFIED,
    UNTRACED,
    ended,
    facts_of,
    green,
    loaded,
    ran,
    red,
    table,
)

pytestmark = pytest.mark.fast

WITH_A_README = facts_of(FEE, not_judged=[NotJudged("docs/README.md", WhyNotJudged.DOCS)])
NAMES_THE_README = Frame("test_shop.py", 2, "test_fee", "assert 'fee' in read('README.md')")
IDLE_RED, IDLE_GREEN = red(footprint=ran()), green(footprint=ran())
CONTACTS = {
    "ran a changed function": (RED, GREEN, facts_of(FEE), "direct"),
    "opened changed data": (red(footprint=loaded("prices.csv")), IDLE_GREEN, facts_of(PRICES), "direct"),
    "imported a changed value": (red(footprint=loaded("limits.py")), IDLE_GREEN, facts_of(LIMIT), "indirect"),
    "a decorator ran on import": (
        red(footprint=ran(), at_import=ran(FEE), inspects_code=True),
        IDLE_GREEN,
        facts_of(FEE),
        "indirect",
    ),
    "tracing was off": (red(footprint=UNTRACED), IDLE_GREEN, facts_of(FEE), "indirect"),
    "a build hides it": (IDLE_RED, IDLE_GREEN, facts_of(FEE, built=True), "indirect"),
    "only the head runs it": (IDLE_RED, GREEN, facts_of(FEE), "indirect"),
    "only an added function": (IDLE_RED, green(footprint=ran(DISCOUNT)), facts_of(DISCOUNT), "new code only"),
    "kept clear": (IDLE_RED, IDLE_GREEN, facts_of(FEE), "none"),
    "only imported the file": (red(footprint=loaded("shop.py")), IDLE_GREEN, facts_of(FEE), "none"),
    "ran it, but checks its text": (red(checks_source_text=True), GREEN, facts_of(FEE), "none"),
    "read the source": (red(footprint=ran(read_source=True)), GREEN, facts_of(FEE), "none"),
    "read a changed document": (red(footprint=loaded("docs/README.md")), GREEN, WITH_A_README, "none"),
    "names a changed document": (red(footprint=UNTRACED, frames=(NAMES_THE_README,)), GREEN, WITH_A_README, "none"),
    "asks what the code has": (red(footprint=ran(), inspects_code=True), GREEN, facts_of(FEE), "none"),
    "asks for a new name": (
        red(footprint=ran(), at_import=ran(FEE), inspects_code=True, quotes_added_name=True),
        GREEN,
        facts_of(FEE),
        "none",
    ),
}


@table("old, new, facts, expected", CONTACTS)
def test_how_a_red_touches_the_change(old, new, facts, expected):
    assert reds.contact(old, new, facts) == expected


ARTEFACTS = {
    "an assertion": (RED, GREEN, False),
    "a crash": (red("crash"), GREEN, False),
    "a lost name": (red("missing_name", "other"), GREEN, True),
    "an unclassified red": (UNCLASSIFIED, GREEN, True),
    "two functions that do not fit together": (RED, green(footprint=ran(FEE, LABEL)), True),
}


@table("variant, new, expected", ARTEFACTS)
def test_reds_that_the_rewriting_caused(variant, new, expected):
    assert reds.is_artefact(variant, new, facts_of(FEE, LABEL, hazards=((FEE.id, LABEL.id),))) == expected


def test_every_failure_must_be_a_missing_name():
    missing = red("missing_name", "added")
    assert reds.only_misses_names(missing)
    assert not reds.only_misses_names(ended("failed", failures=missing.failures + RED.failures))
    assert not reds.only_misses_names(GREEN)


ATTRIBUTES = {
    "only touched": (red("crash", "added attribute"), True),
    "checked afterwards": (red("crash", "added attribute", goes_on_to_check=True), False),
    "missed by the product": (red("crash", "added attribute", frames=(IN_THE_TEST, IN_THE_PRODUCT)), False),
    "some other name": (red("crash", "other"), False),
}


@table("attempt, expected", ATTRIBUTES)
def test_touching_an_added_attribute(attempt, expected):
    assert reds.only_touches_an_added_attribute(attempt) == expected
