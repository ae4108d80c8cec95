"""The fate of a base test, and the risk that follows. See "Silenced tests" in docs/how-it-decides.md."""

import pytest
from msgspec.structs import replace

from redproof.judge.check.old_tests import OldTestRun, judge_fate
from redproof.judge.check.silenced_tests import old_test_risk
from redproof.judge.check.witness import Ruling
from redproof.model.change import OldTest
from redproof.model.test_ids import TestId

from support.judge_values import (
    FEE,
    GREEN,
    LABEL,
    RED,
    TEST,
    attempts_at,
    ended,
    facts_of,
    green,
    ran,
    red,
    settle,
    table,
)

pytestmark = pytest.mark.fast

DOES_NOT_LOAD = red("missing_name", "removed", outcome="collection_error")
SYNTAX_ERROR = red("crash", outcome="collection_error")
RAN_THE_REMOVED = green(footprint=ran(LABEL))


def red_after_line(line):
    return red(footprint=ran(FEE, lines={FEE.path: frozenset({line})}))


FATES = {
    "passes": ({"old_tests": GREEN}, "holds"),
    "fails only once": ({"old_tests": [RED, GREEN], "base": GREEN}, "holds"),
    "fails": ({"old_tests": RED, "base": GREEN}, "broken"),
    "hangs": ({"old_tests": ended("timeout"), "base": GREEN}, "broken"),
    "failed before": ({"old_tests": RED, "base": RED}, "was broken"),
    "is skipped on both sides": ({"old_tests": ended("skipped"), "base": ended("skipped")}, "no answer"),
    "is skipped on the head alone": ({"old_tests": ended("skipped"), "base": GREEN}, "now skips"),
    "did not run on the base": ({"old_tests": RED, "base": ended("skipped")}, "no answer"),
    "uses a removed name": ({"old_tests": red("missing_name", "removed"), "base": GREEN}, "removed with its subject"),
    "the product uses a removed name": ({"old_tests": red("crash", "removed but used"), "base": GREEN}, "broken"),
    "the product imports a removed name": (
        {"old_tests": red("crash", "removed but used", outcome="collection_error"), "base": GREEN},
        "broken",
    ),
    "ran a removed function, and no new line": (
        {"old_tests": red_after_line(3), "base": RAN_THE_REMOVED},
        "removed with its subject",
    ),
    "ran a removed function, and a new line": ({"old_tests": red_after_line(6), "base": RAN_THE_REMOVED}, "broken"),
    "its file imports a removed name": ({"old_tests": DOES_NOT_LOAD, "old_tests_restored": GREEN}, "holds once mended"),
    "fails behind such an import": ({"old_tests": DOES_NOT_LOAD, "old_tests_restored": RED, "base": GREEN}, "broken"),
    "its file does not load": (
        {"old_tests": SYNTAX_ERROR, "old_tests_restored": SYNTAX_ERROR, "base": GREEN},
        "no longer imports",
    ),
}


@table("script, expected", FATES)
def test_the_fate_of_an_old_test(script, expected):
    assert settle(judge_fate, facts_of(FEE, removed=[LABEL]), **script) == expected


def successor(result, new=GREEN, test_id=TEST, case=None, **ruling):
    return attempts_at(test_id, "modified", case, new=new), Ruling(result, **ruling)


def old_run(*successors, fate="broken", deleted=False, failure=RED, test_id=TEST, cases=1, **old_test):
    selector = TestId.parse(TEST)
    tried = attempts_at(test_id, case={"count": cases}, old_tests=failure, base=green(passed_parts=2))
    return OldTestRun(OldTest(selector, None if deleted else selector, **old_test), tried, fate, list(successors))


WITNESS, BLIND = successor("witness", red="assertion"), successor("passes_on_both")
IN_A_SUBTEST = replace(RED, failures=(replace(RED.failures[0], subtest="test_fee/late"),))
GONE = "removed with its subject"
SILENCED = {
    "deleted": old_run(deleted=True),
    "skipped or marked xfail": old_run(successor("inconclusive", ended("skipped"), reason="skipped")),
    "deselected": old_run(successor("witness", case={"deselected": True})),
    "left out of the suite": old_run(),
    "dropped from its parameters": old_run(
        successor("passes_on_both", test_id=f"{TEST}[1]"), test_id=f"{TEST}[2]", cases=2
    ),
    "stripped of checks": old_run(WITNESS, weakening="stripped"),
    "stripped of subtests": old_run(successor("passes_on_both", green(passed_parts=1)), failure=IN_A_SUBTEST),
    "edited to go round": old_run(BLIND, weakening="bypassed"),
    "loosened": old_run(BLIND, weakening="replaced"),
    "edited until it passes": old_run(BLIND, weakening="retuned"),
    "edited to keep clear": old_run(successor("passes_on_both", green(footprint=ran()))),
}
NEW_EXPECTATIONS = {
    "now a witness": old_run(WITNESS, weakening="retuned"),
    "its set-up was adapted": old_run(BLIND),
    "a subtest was adapted": old_run(successor("passes_on_both", green(passed_parts=2)), failure=IN_A_SUBTEST),
    "its input is now rejected": old_run(BLIND, failure=red("crash"), weakening="retuned"),
    "an error is no longer expected": old_run(successor("witness", red="crash"), weakening="stripped"),
    "a witness of what replaces its subject": old_run(WITNESS, fate=GONE),
    "its file stays, and does not load": old_run(deleted=True, fate="no longer imports"),
}
NO_RISK = {
    "its old version passes": old_run(deleted=True, fate="holds", failure=GREEN),
    "deleted with its subject": old_run(deleted=True, fate=GONE),
    "it used a removed name": old_run(WITNESS, fate=GONE, failure=red("missing_name", "removed")),
    "the new version fails too": old_run(successor("fails_on_new", RED)),
    "it failed before, away from the change": old_run(deleted=True, fate="was broken", failure=red(footprint=ran())),
    "a wrong expected value was put right": old_run(BLIND, fate="was broken", weakening="retuned"),
}


@pytest.mark.parametrize("how", SILENCED)
def test_silenced(how):
    risk = old_test_risk(SILENCED[how])
    assert (risk.kind, risk.subject) == ("test_silenced", SILENCED[how].tried.case.id)
    assert risk.message.startswith(f"It was {how}")


def test_deleting_a_test_that_the_change_failed_to_fix_silences_it():
    assert old_test_risk(old_run(deleted=True, fate="was broken")).kind == "test_silenced"


def test_deleting_a_file_that_no_longer_loads_silences_the_file():
    risk = old_test_risk(old_run(deleted=True, fate="no longer imports", file_remains=False))
    assert (risk.kind, risk.subject) == ("test_silenced", "test_shop.py")


@table("run", NEW_EXPECTATIONS)
def test_a_new_expectation(run):
    assert old_test_risk(run).kind == "expectation_changed"


@table("run", NO_RISK)
def test_no_risk(run):
    assert old_test_risk(run) is None
