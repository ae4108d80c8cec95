"""Which attempts make a witness. The rules are in docs/how-it-decides.md, and the results in docs/verdicts.md."""

import itertools

import pytest

from redproof.judge.check.witness import judge_test

from support.judge_values import (
    CART_TS,
    DISCOUNT,
    FEE,
    GREEN,
    LIMIT,
    RED,
    UNCLASSIFIED,
    UNTRACED,
    ended,
    facts_of,
    green,
    ran,
    red,
    settle,
    table,
)

pytestmark = pytest.mark.fast

NO_IMPORT = red("missing_name", "added", outcome="collection_error", footprint=ran())
CALLS_NEW_CODE = green(footprint=ran(DISCOUNT))
NO_DEPENDENCY = red("missing_name", "dependency", outcome="collection_error")
NO_FIXTURE = red("missing_name", "test support", outcome="setup_error")


def words(facts, **script):
    """Such as "witness assertion base" or "inconclusive timeout"."""
    ruling = settle(judge_test, facts, **script)
    return " ".join(filter(None, (ruling.result, ruling.red, ruling.against, ruling.reason)))


def row(expected, **script):
    return script, expected


AGAINST_THE_BASE = {
    "red, then green": row("witness assertion base", old=RED, new=GREEN),
    "an unchanged test": row("witness assertion base", old=RED, new=GREEN, edit="unchanged"),
    "the old code crashes": row("witness crash base", old=red("crash"), new=GREEN),
    "green on both": row("passes_on_both", old=GREEN, new=GREEN),
    "red only among others": row("passes_on_both", old_among=RED, old=GREEN, new=GREEN),
    "a flaky red": row("inconclusive unstable", old=[RED, RED, GREEN], new=GREEN),
    "a flaky green": row("inconclusive unstable", old=RED, new=[GREEN, GREEN, RED]),
    "green only alone": row("inconclusive order_dependent", old=RED, new_among=RED, new=GREEN),
    "a repeat meets other code": row("inconclusive wrong_import", old=[RED, RED, ended("wrong_import")], new=GREEN),
    "it runs nothing that changed": row(
        "inconclusive misses_change", old=red(footprint=ran()), new=green(footprint=ran())
    ),
    "it reads the source": row("inconclusive misses_change", old=red(checks_source_text=True), new=GREEN),
    "it checks a docstring": row("inconclusive misses_change", old=red(inspects_code=True), new=GREEN, stubs=GREEN),
    "it inspects a result": row("witness assertion base", old=red(inspects_code=True), new=GREEN, stubs=RED),
    "a renamed attribute": row("passes_on_both stubs", old=red(may_only_miss_a_name=True), new=GREEN, stubs=GREEN),
    "it touches a new attribute": row("inconclusive missing_api", old=red("crash", "added attribute"), new=GREEN),
    "it checks a new attribute": row(
        "witness crash base", old=red("crash", "added attribute", goes_on_to_check=True), new=GREEN
    ),
    "other parameters": row("inconclusive not_found", old=red(by_position=True), new=GREEN),
    "it now skips subtests": row("inconclusive skipped", old=RED, new=green(skipped_parts=1)),
    "a new test is skipped": row("inconclusive skipped", new=ended("skipped")),
    "an unchanged test is skipped": row("not_run skipped", new=ended("skipped"), edit="unchanged"),
}
FAILING_ON_THE_HEAD = {
    "a new test": row("fails_on_new", old=RED, new=RED, new_in_file=RED),
    "a regression": row("fails_on_new", old=GREEN, new=RED, new_in_file=RED, edit="unchanged"),
    "red before too": row("already_failing", old=RED, new=RED, edit="unchanged"),
    "not every time": row("inconclusive unstable", old=GREEN, new=[RED, RED, GREEN]),
    "it needs its neighbours": row("inconclusive order_dependent", old=GREEN, new=RED, new_in_file=GREEN),
    "it hangs, and passed before": row("fails_on_new", old=GREEN, new=ended("timeout")),
    "it hangs on both": row("inconclusive timeout", old=ended("timeout"), new=ended("timeout")),
    "a package is not installed": row(
        "inconclusive collection_error", old=NO_DEPENDENCY, new=NO_DEPENDENCY, edit="unchanged"
    ),
    "its fixture is gone": row(
        "fails_on_new", old=NO_FIXTURE, new=NO_FIXTURE, new_in_file=NO_FIXTURE, base=GREEN, edit="modified"
    ),
    "its fixture never existed": row("inconclusive setup_error", old=NO_FIXTURE, new=NO_FIXTURE),
}
AGAINST_STUBS = {
    "it checks the result": row("witness assertion stubs", stubs=RED),
    "it only calls": row("passes_on_both stubs", stubs=GREEN, stubs_opaque=GREEN),
    "it expects None": row("witness assertion stubs", stubs=GREEN, stubs_opaque=RED),
    "a crash before a check": row("witness crash stubs", stubs=red("crash", goes_on_to_check=True)),
    "a crash and no check": row("passes_on_both stubs", stubs=red("crash"), stubs_opaque=red("crash")),
    "stubbing loses a name": row(
        "inconclusive missing_api",
        stubs=red("missing_name", "other", goes_on_to_check=True),
        stubs_opaque=red("missing_name", "other"),
    ),
    "stubs hang": row("inconclusive timeout", stubs=ended("timeout"), stubs_opaque=ended("timeout")),
    "a fixture needs the real code": row(
        "witness assertion stubs", stubs=ended("setup_error"), stubs_opaque=ended("setup_error"), stubs_in_test=RED
    ),
    "it checks the source's text": row("inconclusive misses_change", stubs=red(checks_source_text=True)),
    "an unchanged test that passed on the base": row("passes_on_both", stubs=RED, base=GREEN, edit="unchanged"),
    "a flaky red": row("inconclusive unstable", stubs=[RED, GREEN, RED]),
}


@table("script, expected", AGAINST_THE_BASE)
def test_against_the_base(script, expected):
    assert words(facts_of(FEE), **script) == expected


@table("script, expected", FAILING_ON_THE_HEAD)
def test_failing_on_the_head(script, expected):
    assert words(facts_of(FEE), **script) == expected


@table("script, expected", AGAINST_STUBS)
def test_a_missing_name_is_tried_on_stubs(script, expected):
    assert words(facts_of(DISCOUNT), old=NO_IMPORT, new=CALLS_NEW_CODE, **script) == expected


@pytest.mark.parametrize(
    "outcome", ["collection_error", "setup_error", "teardown_error", "skipped", "timeout", "crashed", "needs_build"]
)
def test_only_a_red_in_the_test_s_own_body_counts(outcome):
    assert words(facts_of(FEE), old=red("crash", outcome=outcome), new=GREEN) == f"inconclusive {outcome}"


def test_a_new_value_is_replaced_in_a_later_try():
    script = {"old": NO_IMPORT, "new": green(footprint=ran()), "stubs": GREEN, "stubs_values": RED}
    assert words(facts_of(LIMIT), **script) == "witness assertion stubs"


def test_a_value_is_not_replaced_for_a_test_of_a_rewritten_function():
    assert words(facts_of(LIMIT, FEE), old=NO_IMPORT, new=GREEN, stubs=GREEN) == "passes_on_both stubs"


def test_the_old_side_is_not_run_if_only_tests_changed():
    assert words(facts_of(product_changed=False), new=GREEN) == "passes_on_both"


@pytest.mark.parametrize(
    ("old", "expected"),
    [
        (UNCLASSIFIED, "inconclusive unclassified"),
        (ended("failed", footprint=UNTRACED), "inconclusive unclassified"),
        ([red(footprint=UNTRACED), red(footprint=UNTRACED), UNCLASSIFIED], "inconclusive unclassified"),
        (red(footprint=UNTRACED), "witness assertion base"),
    ],
    ids=["a TypeError", "no error at all", "in one attempt only", "but an assertion is one"],
)
def test_an_unclassified_red_is_no_witness(old, expected):
    assert words(facts_of(CART_TS), old=old, new=green(footprint=UNTRACED)) == expected


def test_an_unclassified_red_on_stubs_is_no_witness():
    stubbed = red("unclassified", goes_on_to_check=True)
    script = {"old": NO_IMPORT, "new": CALLS_NEW_CODE, "stubs": stubbed, "stubs_opaque": stubbed}
    assert words(facts_of(DISCOUNT), **script) == "inconclusive missing_api"


def rulings_of_all_outcomes(edit):
    """The ruling for each combination of two outcomes on the old side and two on the new."""
    attempts = {outcome: ended(outcome) for outcome in ("passed", "setup_error", "skipped", "timeout", "wrong_import")}
    attempts["failed"] = RED
    rulings, facts = {}, facts_of(FEE, repeat=2)
    for outcomes in itertools.product(attempts, repeat=4):
        old, new = ([attempts[outcome] for outcome in side] for side in (outcomes[:2], outcomes[2:]))
        rulings[outcomes] = settle(judge_test, facts, edit, old=old, base=old, new=new, new_in_file=new)
    return rulings


@pytest.mark.parametrize("edit", ["added", "unchanged"])
def test_every_combination_of_outcomes(edit):
    rulings = rulings_of_all_outcomes(edit)
    witnesses = [outcomes for outcomes, ruling in rulings.items() if ruling.result == "witness"]
    assert witnesses == [("failed", "failed", "passed", "passed")]
    assert all(ruling.result != "fails_on_new" for outcomes, ruling in rulings.items() if "passed" in outcomes[2:])
    assert all(ruling.reason and ruling.detail for ruling in rulings.values() if ruling.result == "inconclusive")
