"""GitHub Actions' workflow commands."""

import os
from collections.abc import Iterator

from redproof.model.trace import Trace
from redproof.report.causes import one_for_each_cause
from redproof.report.plain import printable
from redproof.report.summary import findings, risk_sentence

MOST_OF_A_LEVEL = 10  # GitHub drops the rest of a step's errors, and of its warnings
_LONGEST_MESSAGE = 2000


def annotation(level: str, message: str, **properties: object) -> str:
    """One workflow command, such as `::error file=a.txt,line=3::message`."""

    def escaped(text: str) -> str:
        return printable(text).replace("%", "%25")

    pairs = (
        f"{name}={escaped(str(value)).replace(':', '%3A').replace(',', '%2C')}" for name, value in properties.items()
    )
    return f"::{level} {','.join(pairs)}::{escaped(message[:_LONGEST_MESSAGE])}"


def annotations(trace: Trace) -> Iterator[str]:
    """An error for each blocking risk and a warning for each other one, as many as GitHub shows.

    Where nothing blocks because of `report-only`, each is one level milder.
    """
    left_out = 0
    levels = ("warning", "notice") if trace.report_only else ("error", "warning")
    for level, blocking in zip(levels, (True, False), strict=True):
        risks = [risk for risk in one_for_each_cause(findings(trace)) if risk.blocking == blocking and not risk.waiver]
        left_out += len(risks[MOST_OF_A_LEVEL:])
        for risk in risks[:MOST_OF_A_LEVEL]:
            place = {"file": risk.path, "line": risk.line} if risk.path else {}
            yield annotation(level, risk_sentence(risk), **place, title=f"redproof: {risk.kind}")
    if left_out:
        yield annotation("notice", f"{left_out} more risks are in the report.", title="redproof")


def without_commands(text: str) -> str:
    """The text between markers that make the runner ignore workflow commands.

    Without them, a line that a test printed to the job's log could give the runner orders.
    """
    token = os.urandom(16).hex()
    return f"::stop-commands::{token}\n{text}\n::{token}::"
