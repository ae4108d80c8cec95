"""An assessment for a terminal."""

from redproof.model.issue import Assessment
from redproof.report.issue_outline import OutlineRow, outline, scan_summary
from redproof.report.plain import printable
from redproof.report.terminal import DIM, TerminalPage

_COLOURS = {"ACTIONABLE": "green", "CLARIFY FIRST": "red", "EVIDENCE-LIMITED": "yellow"}


def issue_as_text(report: Assessment, page: TerminalPage) -> str:
    page.lines.append(f"{page.paint(report.verdict, _COLOURS[report.verdict], bold=True)}  {printable(report.reason)}")
    for text in filter(None, (report.title, report.url)):
        page.paragraph(text, 2)
    for section in outline(report):
        page.heading(section.heading)
        for row in section.rows:
            _show_row(page, row, section.are_code)
    page.lines.append("")
    page.paragraph(scan_summary(report), 0, DIM)
    return str(page)


def _show_row(page: TerminalPage, row: OutlineRow, is_code: bool) -> None:
    if is_code:  # never wrapped, so that it can be copied
        page.item("·", DIM, row.subject, row.label)
        page.paragraph(row.remark, 8, DIM)
    else:
        page.paragraph(row.subject, 2, bullet="· ")
        page.paragraph(": ".join(filter(None, (row.label, row.remark))), 8, DIM)
