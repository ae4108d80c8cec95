"""The status of a change. See "Changes" in docs/verdicts.md."""

import pytest

from redproof.judge.check.changes import change_row
from redproof.judge.check.covering_tests import ChangeEvidence
from redproof.judge.check.inputs import UndoResult
from redproof.model.change import Reach, ReachingTest
from redproof.model.test_ids import TestId
from redproof.model.trace import Link

from support.judge_values import FEE, GREEN, PRICES, TEST, attempts_at, table

pytestmark = pytest.mark.fast

LINKS = [ReachingTest(TestId.parse(TEST), "call", 2)]
COVERING = (attempts_at(new=GREEN),)
NO_LINES = frozenset()
STATUSES = {
    "a test goes red without it": (ChangeEvidence(FEE, None, COVERING, undone=UndoResult(pinned_by=TEST)), "pinned"),
    "a test ran it": (ChangeEvidence(FEE, Reach(LINKS), COVERING, not_run=1), "exercised"),
    "its test was not run": (ChangeEvidence(FEE, Reach(LINKS), not_run=1), "reached"),
    "no test can reach it": (ChangeEvidence(FEE, Reach()), "unreached"),
    "its tests ran, and missed it": (ChangeEvidence(FEE, Reach(LINKS), lines=NO_LINES), "unreached"),
    "all that might reach it missed it": (
        ChangeEvidence(FEE, Reach(LINKS, doubt="getattr"), lines=NO_LINES),
        "unreached",
    ),
    "nobody looked for tests": (ChangeEvidence(FEE, None), "unknown"),
    "the source may hide a test": (ChangeEvidence(FEE, Reach(doubt="getattr")), "unknown"),
    "the search stopped early": (
        ChangeEvidence(FEE, Reach(LINKS, doubt="far", complete=False), lines=NO_LINES),
        "unknown",
    ),
    "a file may be read unseen": (ChangeEvidence(PRICES, Reach(LINKS, doubt="data"), lines=NO_LINES), "unknown"),
    "its tests were not traced": (ChangeEvidence(FEE, Reach(LINKS), blind_spot="not traced"), "unknown"),
    "the whole suite was traced": (ChangeEvidence(FEE, Reach(doubt="a string"), suite_was_traced=True), "unreached"),
}


@table("evidence, expected", STATUSES)
def test_the_status(evidence, expected):
    row = change_row(evidence)
    assert row.status == expected
    assert row.reason or row.status != "unknown"


def test_links_are_observed_or_else_read_from_the_source():
    assert change_row(ChangeEvidence(FEE, Reach(LINKS), COVERING)).links == [Link(TEST, "observed", 0)]
    assert change_row(ChangeEvidence(FEE, Reach(LINKS), not_run=1)).links == [Link(TEST, "call", 2)]


def test_a_long_list_of_tests_is_cut_and_still_counted():
    row = change_row(ChangeEvidence(FEE, None, COVERING * 150))
    assert (len(row.tests), row.tests_run) == (100, 150)


def test_tests_that_were_left_out_of_the_undoing_are_counted():
    assert "7 of them" in change_row(ChangeEvidence(FEE, None, COVERING, undone=UndoResult(not_rerun=7))).reason


@pytest.mark.parametrize(("lines", "expected"), [(None, []), (set(), [2, 4]), ({2}, [4]), ({3, 6}, [2]), ({2, 5}, [])])
def test_a_statement_ran_if_any_of_its_lines_did(lines, expected):
    assert change_row(ChangeEvidence(FEE, None, COVERING, lines=lines)).unrun_lines == expected
