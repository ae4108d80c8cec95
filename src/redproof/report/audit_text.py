"""An audit's summary for a terminal."""

from collections.abc import Sequence
from pathlib import Path

from redproof.model.audit import AuditResult
from redproof.report import audit_words as words
from redproof.report.columns import width_of
from redproof.report.phrases import count
from redproof.report.terminal import TerminalPage
from redproof.report.trace_sarif import RULES

_MOST_ROWS = 6
Row = tuple[str, str]  # a name and its remark


def audit_text(audit: AuditResult, report: Path, page: TerminalPage) -> str:
    summary = audit.summary
    page.headline("AUDIT", "cyan", words.audit_headline(audit), audit.seconds)
    counts = [f"{number} {verdict.replace('_', ' ')}" for verdict, number in summary.verdicts.items() if number]
    page.paragraph(", ".join(counts), 2)
    page.paragraph(words.held_sentence(audit), 2)

    reasons = [(row.kind, f"{count(row.commits, 'commit')}: {RULES[row.kind]}") for row in summary.reasons]
    _section(page, "Why commits were blocked", "✗", "red", reasons)
    _section(page, "No answer", "?", "yellow", _without_an_answer(audit))
    effects = [(effect.setting, words.effect_sentence(effect)) for effect in summary.settings]
    _section(page, "With other settings", "·", None, effects)
    files = [(file.path, f"in {file.untested} of {count(file.commits, 'commit')}") for file in summary.untested_files]
    _section(page, "Where untested changes gather", "!", "yellow", files)
    no_task = [(row.commit[:8], row.why_no_task) for row in audit.commits if row.why_no_task]
    _section(page, "Proven, but no task", "·", None, no_task)
    page.footnotes(_closing_notes(audit, report, page))
    return str(page)


def _without_an_answer(audit: AuditResult) -> list[Row]:
    rows = []
    for row in audit.commits:
        if row.verdict in (None, "inconclusive"):
            cause = " ".join(row.error.message.split()) if row.error else row.subject
            rows.append((row.commit[:8], f"{words.result_of(row)}: {cause}"))
    return rows


def _section(page: TerminalPage, heading: str, mark: str, colour: str | None, rows: Sequence[Row]) -> None:
    if not rows:
        return
    page.heading(heading)
    shown = page.shortened(rows, _MOST_ROWS)
    column = max(width_of(name) for name, _ in shown)
    for name, remark in shown:
        page.item(mark, colour, name, remark, column)
    page.note_omitted(rows, _MOST_ROWS, "of these")


def _closing_notes(audit: AuditResult, report: Path, page: TerminalPage) -> list[str]:
    notes = []
    if audit.summary.no_answer:
        notes.append(words.NO_ANSWER_NOTE)
    if audit.not_reached:
        notes.append(f"Not checked yet: {count(audit.not_reached, 'commit')}.")
    if audit.tasks is not None:
        notes.append(f"Exported {count(audit.tasks, 'task')}.")
    if page.was_cut:
        notes.append("--verbose lists everything.")
    return [*notes, f"Charts and each commit's evidence: {report}"]
