"""The rules on histories, as properties."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from redproof.judge.criteria.history import CheckedResult, RecordedOutcome, RecordedTest, standing_of
from redproof.judge.criteria.status import weigh_record
from redproof.model.events import Stamp
from redproof.model.trace import HistoryRow

from support.recorded_runs import seeded

pytestmark = pytest.mark.fast

NOW, EDITED = Stamp(body="a", context="c"), Stamp(body="b", context="c")
NO_ANSWERS = ("skipped", "setup_error", "collection_error", "missing_api")
histories = st.lists(st.sampled_from(("failed", "passed", "failed", "passed", *NO_ANSWERS)), min_size=1, max_size=6)


def record(event, outcome, evidence="observed", stamp=NOW, code=None):
    return RecordedOutcome(HistoryRow(event=event, at="", outcome=outcome, evidence=evidence), stamp, code or event)


def recorded(*cases, stamp=NOW, **facts):
    records = {
        f"t.py::test[{number}]": [
            outcome if isinstance(outcome, RecordedOutcome) else record(event, outcome)
            for event, outcome in enumerate(case, 1)
        ]
        for number, case in enumerate(cases)
    }
    return RecordedTest("t.py::test", records, stamp=stamp, **facts)


def is_red_then_green(history):
    runs = [outcome for outcome in history if outcome not in NO_ANSWERS]
    return runs[:1] == ["failed"] and history[-1] == "passed"


@seeded
@given(st.lists(histories, min_size=1, max_size=3))
def test_a_test_is_proven_exactly_when_each_case_began_red_and_is_green(cases):
    assert (standing_of(recorded(*cases)).tdd == "proven") == all(map(is_red_then_green, cases))


@seeded
@given(histories)
def test_nothing_redeems_a_first_green(later):
    assert standing_of(recorded(["passed", *later])).tdd in ("never_red", "red")


@seeded
@given(histories)
def test_an_edited_test_is_never_proven_or_passing(history):
    standing = standing_of(recorded(history, stamp=EDITED))
    assert standing.tdd != "proven" and not standing.passing


@seeded
@given(histories, st.integers(0, 7))
def test_a_vague_red_blocks_only_if_it_is_the_later(history, event):
    history = ["failed", *history, "passed"]
    standing = standing_of(recorded(history, vague_red=(event, "test")))
    assert standing.tdd == ("blocked" if event > len(history) else "proven")


@seeded
@given(st.tuples(*[st.sampled_from(("observed", "reported"))] * 2))
def test_a_proof_is_as_weak_as_its_weaker_half(evidence):
    standing = standing_of(recorded([record(1, "failed", evidence[0]), record(2, "passed", evidence[1])]))
    assert standing.evidence == ("reported" if "reported" in evidence else "observed")


def test_a_report_does_not_overrule_what_was_seen_on_the_same_code():
    said_green = recorded([record(1, "failed", code=9), record(2, "passed", "reported", code=9)])
    said_red = recorded([record(1, "failed", "reported", code=9), record(2, "passed", code=9)])
    assert (standing_of(said_green).tdd, standing_of(said_red).tdd) == ("red", "never_red")


def test_reporting_again_does_not_undo_what_a_check_saw():
    records = [record(event, outcome, "reported") for event, outcome in ((1, "failed"), (4, "failed"), (5, "passed"))]
    assert (
        standing_of(recorded(records, checked_results=[CheckedResult(3, "passes_on_both", NOW, 2)])).tdd == "never_red"
    )


def test_a_rewritten_test_needs_a_red_of_its_own():
    records = [record(1, "failed", stamp=EDITED), record(2, "passed")]
    assert standing_of(recorded(records)).rewritten
    assert not standing_of(recorded([*records, record(3, "failed"), record(4, "passed")])).rewritten


def test_an_edit_of_helpers_that_alone_turned_it_green_is_a_rewrite():
    red = record(1, "failed", stamp=Stamp(body="a", context="before"), code=9)
    assert standing_of(recorded([red, record(2, "passed", code=9)])).rewritten
    assert standing_of(recorded([red, record(2, "passed", "reported", code=9)])).rewritten
    assert not standing_of(recorded([red, record(2, "passed", code=8)])).rewritten


def test_a_green_that_no_edit_explains_is_pointed_out():
    test = recorded([record(1, "failed", code=9), record(2, "passed", code=9)])
    assert "may be flaky" in weigh_record(test, standing_of(test)).detail
