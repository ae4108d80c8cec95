"""How gaps are worded and laid out."""

import pytest

from redproof.model.trace import ChangeRow, Gap, Held, Refactor, StatementRow, Target, Trace
from redproof.report.terminal import TerminalPage
from redproof.report.trace_markdown import trace_markdown
from redproof.report.trace_text import trace_text

pytestmark = pytest.mark.fast


def gap(line, kind):
    variant = {} if kind == "not_run" else {"before": "    return n >= 10", "after": "    return n > 10", "patch": "…"}
    return Gap(change="a.py::f", path="a.py", line=line, end_line=line, kind=kind, message="Weak.", **variant)


def proven(*gaps, **fields):
    statuses = {gap.line: "not_run" if gap.kind == "not_run" else "weak" for gap in gaps}
    rows = [StatementRow(line=line, end_line=line, status=statuses.get(line, "held")) for line in range(1, 41)]
    change = ChangeRow(id="a.py::f", edit="modified", status="exercised", statements=rows)
    held = Held(40 - len(gaps), 40, 0)
    target = Target("range", "a" * 40, "b" * 40)
    return Trace(
        verdict="proven",
        evidence="observed",
        depth="full",
        target=target,
        changes=[change],
        gaps=[*gaps],
        held=held,
        **fields,
    )


def shown(trace):
    return trace_text(trace, TerminalPage(100, colour=False))


@pytest.mark.parametrize("write", [shown, trace_markdown])
def test_a_gap_makes_the_headline_say_in_part(write):
    report = write(proven(gap(2, "mutant"), gap(7, "not_run"), gap(8, "not_run"), gap(10, "not_run")))
    assert "PROVEN IN PART" in report.splitlines()[0] and "tests hold 36 of 40 changed lines" in report
    assert "- return n >= 10" in report and "+ return n > 10" in report
    assert "a.py:7-8" in report and "a.py:10" in report


def test_the_terminal_shows_seven_gaps_of_both_sorts():
    report = shown(
        proven(*(gap(line, "undone") for line in range(1, 11)), *(gap(line, "not_run") for line in (20, 22, 24)))
    )
    assert report.count("  a.py:") == 7
    assert "… and 5 more" in report and "… and 1 more" in report


@pytest.mark.parametrize("write", [shown, trace_markdown])
def test_a_refactor_is_not_called_proven(write):
    headline = write(proven(refactor=Refactor("flag", holds=True))).splitlines()[0]
    assert "no change in behaviour was seen" in headline and "proven" not in headline.lower()
