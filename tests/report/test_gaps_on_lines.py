"""Gaps in SARIF, in GitHub's annotations and in the answers for agents."""

import json

import pytest

from redproof.model.trace import ChangeRow, Gap, Held, Risk, StatementRow, Target, Trace, Waiver
from redproof.report.annotations import annotations
from redproof.report.brief import trace_brief
from redproof.report.trace_sarif import trace_sarif

pytestmark = pytest.mark.fast
OFF = "shop/bulk.py::off"


def weak(line):
    variant = {"before": "    return count >= 10\n", "after": "    return count > 10\n", "hint": "Test 10."}
    return Gap(
        change=OFF, path="shop/bulk.py", line=line, end_line=line, kind="mutant", message="It passes.", **variant
    )


def trace_with(weak_lines=(2,), **policy):
    unrun = [Gap(change=OFF, path="shop/bulk.py", line=n, end_line=n, kind="not_run", message="Unrun.") for n in (7, 8)]
    statements = [StatementRow(line=gap.line, end_line=gap.line, status="not_run") for gap in unrun]
    return Trace(
        verdict="unproven" if policy.get("blocking") else "proven",
        evidence="observed",
        depth="full",
        target=Target("staged", "a" * 40, None),
        changes=[ChangeRow(id=OFF, edit="modified", status="pinned", statements=statements)],
        risks=[Risk(kind="test_gap", subject=OFF, path="shop/bulk.py", line=1, message="3 gaps.", **policy)],
        gaps=[*map(weak, weak_lines), *unrun],
        held=Held(lines=1, of=4),
    )


@pytest.mark.parametrize(("blocking", "level"), [(False, "warning"), (True, "error")])
def test_each_gap_is_on_its_own_lines(blocking, level):
    trace = trace_with(blocking=blocking)
    results = json.loads(trace_sarif(trace))["runs"][0]["results"]
    regions = [result["locations"][0]["physicalLocation"]["region"] for result in results]
    assert regions == [{"startLine": line, "endLine": line} for line in (2, 7, 8)]
    assert {(result["ruleId"], result["level"]) for result in results} == {("test_gap", level)}
    assert len({str(result["partialFingerprints"]) for result in results}) == 3
    assert results[0]["message"]["text"] == "It passes. Test 10.\n- return count >= 10\n+ return count > 10"
    assert list(annotations(trace)) == [
        f"::{level} file=shop/bulk.py,line=2,endLine=2,title=redproof%3A test_gap::"
        "It passes. Test 10.%0A- return count >= 10%0A+ return count > 10",
        f"::{level} file=shop/bulk.py,line=7,endLine=8,title=redproof%3A test_gap::No test runs these lines.",
    ]


def test_gaps_beyond_githubs_limit_become_notices():
    lines = list(annotations(trace_with(weak_lines=range(10, 40))))
    assert [line.split()[0] for line in lines] == ["::warning"] * 10 + ["::notice"] * 10 and "::12 more" in lines[-1]


def test_an_agent_gets_them_as_tests_to_write():
    brief = trace_brief(trace_with())
    assert brief["gaps"] == [
        "shop/bulk.py:2: It passes. Test 10. `- return count >= 10` `+ return count > 10`",
        "shop/bulk.py:7-8: No test runs these lines.",
    ]
    assert brief["held"] == "tests hold 1 of 4 changed lines" and "only in part" in brief["next"]


def test_waived_gaps_ask_for_nothing():
    trace = trace_with(waiver=Waiver("test_gap", "generated", "a" * 40, "Ada"))
    assert not json.loads(trace_sarif(trace))["runs"][0]["results"] and not list(annotations(trace))
    assert "gaps" not in trace_brief(trace)
