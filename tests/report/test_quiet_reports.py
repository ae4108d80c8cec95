"""What each format says of the suite, of claims and of many tests with one cause."""

import json

import pytest

from redproof.judge.check.advice import next_step
from redproof.judge.check.trace import NO_CRITERIA
from redproof.model import trace as model
from redproof.model.trace import RISK_KINDS, Refactor, Risk, SuiteCounts, Target, Trace
from redproof.report.brief import trace_brief
from redproof.report.summary import headline
from redproof.report.terminal import TerminalPage
from redproof.report.trace_markdown import trace_markdown
from redproof.report.trace_sarif import RULES, trace_sarif
from redproof.report.trace_text import trace_text

pytestmark = pytest.mark.fast


def made(verdict, **fields):
    return Trace(verdict=verdict, evidence="observed", depth="full", target=Target("range", "a", "b"), **fields)


def for_people(trace, verbose=False):
    return trace_text(trace, TerminalPage(110, False, verbose)), trace_markdown(trace, verbose)


def in_every_format(trace):
    return *for_people(trace), trace_sarif(trace), json.dumps(trace_brief(trace))


def test_every_kind_has_a_rule():
    assert RULES.keys() == set(RISK_KINDS)


@pytest.mark.parametrize(
    ("verdict", "kinds", "words"),
    [
        ("unchecked", ["change_reverted"], "undoes an earlier commit"),
        ("unchecked", ["not_checkable"], "no runner here can test site.css"),
        ("unchecked", ["not_checkable", "no_witness"], "that is allowed"),
        ("inconclusive", ["suite_incomplete"], "the suite gave no"),
    ],
)
def test_headlines(verdict, kinds, words):
    assert words in headline(made(verdict, risks=[Risk(kind=kind, subject="site.css", message="") for kind in kinds]))


@pytest.mark.parametrize("blocking", [False, True])
def test_the_runners_error_is_shown(blocking):
    risk = Risk(kind="suite_incomplete", blocking=blocking, message="a frame\n" * 30 + "hook broke")
    assert all(text.count("hook broke") == 1 for text in in_every_format(made("inconclusive", risks=[risk])))


def test_the_suite_and_the_claim_are_named():
    refactor = Refactor("commits", True, '"Speed up expired" in commit 1a2b3c4d')
    for text in in_every_format(made("proven", suite=SuiteCounts(402, 390, 12, 0), refactor=refactor)):
        assert "Suite: 390 of 402 tests ran" in text and "Speed up expired" in text and "1a2b3c4d" in text


def test_one_cause_is_one_line():
    ids = [f"t.py::test_{number}" for number in range(182)]
    risks = [Risk(kind="test_fails", blocking=True, subject=test, message=f"at {hex(id(test))}") for test in ids]
    risks.append(Risk(kind="test_fails", blocking=True, subject="t.py::test_other", message="another cause"))
    rows = [model.TestRow(id=f"u{test}", edit="added", result="inconclusive", reason="timeout") for test in ids]
    trace = made("unproven", risks=risks, tests=rows)
    for text in for_people(trace):
        assert text.count("and 181 more") == 2 and text.count("t.py::") == 3 and "another cause" in text
    assert for_people(trace, verbose=True)[0].count("t.py::") == 365


@pytest.mark.parametrize("verbose", [False, True])
def test_no_criteria_is_said_only_on_request(verbose):
    assert all(("no criteria" in text) == verbose for text in for_people(made("proven", notes=[NO_CRITERIA]), verbose))


@pytest.mark.parametrize("why", ["Windows only", "condition: sys.platform != 'darwin'", "needs Python 3.14"])
def test_a_skip_for_another_platform_may_stay(why):
    assert "another platform" in next_step("skipped", why) and "another platform" not in next_step("skipped", "later")
