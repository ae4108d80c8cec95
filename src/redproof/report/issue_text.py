"""An assessment for a terminal."""

from redproof.model.issue import Assessment
from redproof.report.issue_outline import Line, outline, scanned
from redproof.report.plain import printable
from redproof.report.terminal import DIM, Page

_COLOURS = {"ACTIONABLE": "green", "CLARIFY FIRST": "red", "EVIDENCE-LIMITED": "yellow"}


def issue_as_text(report: Assessment, page: Page) -> str:
    page.lines.append(f"{page.paint(report.verdict, _COLOURS[report.verdict], bold=True)}  {printable(report.reason)}")
    for text in filter(None, (report.title, report.url)):
        page.paragraph(text, 2)
    for part in outline(report):
        page.heading(part.heading)
        for line in part.lines:
            _show(page, line, part.are_code)
    page.lines.append("")
    page.paragraph(scanned(report), 0, DIM)
    return str(page)


def _show(page: Page, line: Line, is_code: bool) -> None:
    if is_code:  # never wrapped, so that it can be copied
        page.item("·", DIM, line.subject, line.label)
        page.paragraph(line.remark, 8, DIM)
    else:
        page.paragraph(line.subject, 2, bullet="· ")
        page.paragraph(": ".join(filter(None, (line.label, line.remark))), 8, DIM)
