"""A trace's risks and gaps as one list, for the formats that put each on its lines."""

from collections.abc import Iterable
from typing import NamedTuple

from redproof.model.trace import Gap, Risk, RiskKind, Trace, Waiver
from redproof.report.gaps_text import changed_lines
from redproof.report.phrases import truncated
from redproof.report.plain import printable
from redproof.report.summary import risk_sentence

_MOST_LINES_OF_A_VARIANT, _LONGEST_LINE = 10, 160


class LineFinding(NamedTuple):
    """A risk or a gap. `identity` names it without line numbers, which other edits would move."""

    kind: RiskKind
    blocking: bool
    waiver: Waiver | None
    text: list[str]  # printable lines
    identity: tuple[str | None, ...]
    path: str | None
    line: int | None
    end_line: int | None = None


def findings_on_lines(trace: Trace, risks: Iterable[Risk], gaps: Iterable[Gap]) -> list[LineFinding]:
    """The risks and then the gaps, the blocking ones first. A definition's gaps take the place of its `test_gap`."""
    gap_risks = {risk.subject: risk for risk in trace.risks if risk.kind == "test_gap"}
    found = [_of_risk(risk) for risk in without_risks_of_gaps(trace, risks)]
    found += [_of_gap(gap, gap_risks.get(gap.change)) for gap in gaps]
    return sorted(found, key=lambda finding: not finding.blocking)


def without_risks_of_gaps(trace: Trace, risks: Iterable[Risk]) -> list[Risk]:
    """The risks, except those that only sum up gaps."""
    have_gaps = {gap.change for gap in trace.gaps}
    return [risk for risk in risks if risk.kind != "test_gap" or risk.subject not in have_gaps]


def gap_sentence(gap: Gap) -> str:
    """What is wrong, and the test to write."""
    return printable(f"{gap.message} {gap.hint}" if gap.hint else gap.message)


def variant_lines(gap: Gap) -> list[str]:
    """The start of the wrong version that passes, as `- old` and `+ new` lines."""
    return [printable(truncated(line, _LONGEST_LINE)) for line in changed_lines(gap)[:_MOST_LINES_OF_A_VARIANT]]


def _of_risk(risk: Risk) -> LineFinding:
    identity = (risk.kind, risk.subject)
    return LineFinding(risk.kind, risk.blocking, risk.waiver, [risk_sentence(risk)], identity, risk.path, risk.line)


def _of_gap(gap: Gap, risk: Risk | None) -> LineFinding:
    blocking, waiver = (risk.blocking, risk.waiver) if risk else (False, None)
    text, identity = [gap_sentence(gap), *variant_lines(gap)], (gap.kind, gap.change, gap.before, gap.after)
    return LineFinding("test_gap", blocking, waiver, text, identity, gap.path, gap.line, gap.end_line)
