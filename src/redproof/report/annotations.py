"""GitHub Actions' workflow commands."""

import os
from collections.abc import Iterator

from redproof.model.trace import Trace
from redproof.report.causes import one_for_each_cause
from redproof.report.findings_on_lines import LineFinding, findings_on_lines
from redproof.report.gaps_text import unrun_stretches
from redproof.report.plain import printable
from redproof.report.summary import findings

MOST_OF_A_LEVEL = 10  # GitHub drops the rest of a step's errors, and of its warnings
_LONGEST_MESSAGE = 2000


def annotation(level: str, *lines: str, **properties: object) -> str:
    """One workflow command, such as `::error file=a.txt,line=3::message`."""

    def escaped(text: str) -> str:
        return printable(text).replace("%", "%25")

    pairs = (
        f"{name}={escaped(str(value)).replace(':', '%3A').replace(',', '%2C')}" for name, value in properties.items()
    )
    message = "%0A".join(escaped(line[:_LONGEST_MESSAGE]) for line in lines)
    return f"::{level} {','.join(pairs)}::{message}"


def annotations(trace: Trace) -> Iterator[str]:
    """An error for each risk or gap that blocks and a warning for each other one, as many as GitHub shows.

    Gaps for which no room is left become notices. Where nothing blocks because of `report-only`, all is a level milder.
    """
    gaps = [*(gap for gap in trace.gaps if gap.kind != "not_run"), *unrun_stretches(trace)]
    if_blocking, otherwise = ("warning", "notice") if trace.report_only else ("error", "warning")
    room = {"error": MOST_OF_A_LEVEL, "warning": MOST_OF_A_LEVEL, "notice": MOST_OF_A_LEVEL - 1}
    left_out = 0
    for finding in findings_on_lines(trace, one_for_each_cause(findings(trace)), gaps):
        if finding.waiver:
            continue
        level = if_blocking if finding.blocking else otherwise
        if finding.kind == "test_gap" and not room[level]:
            level = "notice"
        if room[level]:
            room[level] -= 1
            yield annotation(level, *finding.text, **_place(finding), title=f"redproof: {finding.kind}")
        else:
            left_out += 1
    if left_out:
        yield annotation("notice", f"{left_out} more risks are in the report.", title="redproof")


def _place(finding: LineFinding) -> dict[str, object]:
    place = {"file": finding.path, "line": finding.line, "endLine": finding.end_line} if finding.path else {}
    return {name: value for name, value in place.items() if value}


def without_commands(text: str) -> str:
    """The text between markers that make the runner ignore workflow commands.

    Without them, a line that a test printed to the job's log could give the runner orders.
    """
    token = os.urandom(16).hex()
    return f"::stop-commands::{token}\n{text}\n::{token}::"
