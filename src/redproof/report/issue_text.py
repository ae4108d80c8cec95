"""An assessment for the terminal."""

import click

from redproof.model.issue import Assessment
from redproof.report.issue_outline import outline, scanned
from redproof.report.plain import printable

_COLOURS = {"ACTIONABLE": "green", "CLARIFY FIRST": "red", "EVIDENCE-LIMITED": "yellow"}


def issue_as_text(report: Assessment) -> str:
    lines = [click.style(report.verdict, fg=_COLOURS[report.verdict], bold=True) + printable(f": {report.reason}")]
    lines += [f"  {printable(text)}" for text in (report.title, report.url) if text]
    for part in outline(report):
        lines += ["", click.style(part.heading, bold=True)]
        for line in part.lines:
            lines.append(
                f"  {printable(line.subject)}" + (click.style(f"  [{line.label}]", dim=True) if line.label else "")
            )
            lines += [click.style(f"      {printable(line.remark)}", dim=True)] if line.remark else []
    return "\n".join([*lines, "", printable(scanned(report))])
