"""An assessment as headed lists, which the text and Markdown formats both show."""

from collections.abc import Iterator
from typing import NamedTuple

from redproof.model.issue import Assessment, CriterionRow, FileRow
from redproof.report.phrases import truncated

_LONGEST_TEXT = 600


class OutlineRow(NamedTuple):
    """One entry of a list. `subject` and `remark` may hold other people's text; `label` is always redproof's."""

    subject: str
    label: str = ""
    remark: str = ""


class OutlineSection(NamedTuple):
    """A heading and its list."""

    heading: str
    rows: list[OutlineRow]
    are_code: bool = False  # whether the subjects are paths or commands


def outline(report: Assessment) -> Iterator[OutlineSection]:
    places = {source.id: source.where for source in report.sources}
    audit = report.claim_gate_audit
    if report.warnings:
        yield OutlineSection("Warnings", [OutlineRow(warning) for warning in report.warnings])
    if report.criteria:
        yield OutlineSection("Criteria", [_criterion(criterion) for criterion in report.criteria])
    if report.questions:
        yield OutlineSection("Questions to ask", [OutlineRow(question) for question in report.questions])
    yield OutlineSection(
        "Likely files" if report.files else "Likely files: none found", _files(report.files), are_code=True
    )
    yield OutlineSection(f"Tests: {report.test_status}", _files(report.tests), are_code=True)
    commands = [OutlineRow(row.command, remark=f"from {places[row.source_id]}") for row in report.setup.commands]
    yield OutlineSection(f"Set-up: {report.setup.label}", commands, are_code=True)
    rejected = [OutlineRow(_cut(row.value), row.kind.replace("_", " "), row.reason) for row in audit.rejected]
    yield OutlineSection(f"Claim Gate: {len(rejected)} rejected", rejected, are_code=True)


def scan_summary(report: Assessment) -> str:
    """The sentence that says how much of the repository was read."""
    scan = report.scan
    return f"Scanned {scan.origin}: {scan.files_listed:,} files listed, {scan.files_read:,} read."


def _criterion(criterion: CriterionRow) -> OutlineRow:
    notes = {
        "EXPLICIT": f"quoted by the draft as “{_cut(criterion.quote or '')}”" if criterion.origin == "draft" else "",
        "INFERRED": "read from prose; nobody has confirmed it",
        "AI-PROPOSED": "from the draft; no quote supports it",
    }
    source = f", {criterion.source_id}" if criterion.quote else ""
    return OutlineRow(f"{criterion.id}: {_cut(criterion.text)}", criterion.label + source, notes[criterion.label])


def _files(rows: list[FileRow]) -> list[OutlineRow]:
    return [OutlineRow(row.path, row.label + (f", {row.source_id}" if row.source_id else ""), row.why) for row in rows]


def _cut(text: str) -> str:
    return truncated(text, _LONGEST_TEXT)
