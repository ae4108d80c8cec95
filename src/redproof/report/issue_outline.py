"""An assessment as headed lists, which the text and Markdown formats both show."""

from collections.abc import Iterator
from typing import NamedTuple

from redproof.model.issue import Assessment, CriterionRow, FileRow

_LONGEST_TEXT = 600


class Line(NamedTuple):
    """`subject` and `remark` may hold other people's text. `label` is always redproof's."""

    subject: str
    label: str = ""
    remark: str = ""


class Part(NamedTuple):
    heading: str
    lines: list[Line]
    are_code: bool = False  # whether the subjects are paths or commands


def outline(report: Assessment) -> Iterator[Part]:
    places = {source.id: source.where for source in report.sources}
    audit = report.claim_gate_audit
    if report.warnings:
        yield Part("Warnings", [Line(warning) for warning in report.warnings])
    if report.criteria:
        yield Part("Criteria", [_criterion(criterion) for criterion in report.criteria])
    if report.questions:
        yield Part("Questions to ask", [Line(question) for question in report.questions])
    yield Part("Likely files" if report.files else "Likely files: none found", _files(report.files), True)
    yield Part(f"Tests: {report.test_status}", _files(report.tests), True)
    commands = [Line(row.command, remark=f"from {places[row.source_id]}") for row in report.setup.commands]
    yield Part(f"Set-up: {report.setup.label}", commands, True)
    rejected = [Line(_cut(row.value), row.kind.replace("_", " "), row.reason) for row in audit.rejected]
    yield Part(f"Claim Gate: {len(rejected)} rejected", rejected, True)


def scanned(report: Assessment) -> str:
    scan = report.scan
    return f"Scanned {scan.origin}: {scan.files_listed:,} files listed, {scan.files_read:,} read."


def _criterion(criterion: CriterionRow) -> Line:
    notes = {
        "EXPLICIT": f"quoted by the draft as “{_cut(criterion.quote or '')}”" if criterion.origin == "draft" else "",
        "INFERRED": "read from prose; nobody has confirmed it",
        "AI-PROPOSED": "from the draft; no quote supports it",
    }
    source = f", {criterion.source_id}" if criterion.quote else ""
    return Line(f"{criterion.id}: {_cut(criterion.text)}", criterion.label + source, notes[criterion.label])


def _files(rows: list[FileRow]) -> list[Line]:
    return [Line(row.path, row.label + (f", {row.source_id}" if row.source_id else ""), row.why) for row in rows]


def _cut(text: str) -> str:
    return text if len(text) <= _LONGEST_TEXT else text[:_LONGEST_TEXT] + "…"
