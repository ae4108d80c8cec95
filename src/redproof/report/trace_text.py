"""A trace for a terminal: the verdict, what blocks, the tests, the changes, then what else deserves a look."""

from collections.abc import Sequence
from itertools import groupby

from redproof.judge.check.trace import NO_CRITERIA
from redproof.model.test_ids import function_of
from redproof.model.trace import Risk, Trace
from redproof.report.causes import RiskGroup, risks_by_cause
from redproof.report.changes_text import show_changes
from redproof.report.claims_text import show_claims
from redproof.report.columns import width_of
from redproof.report.criteria_text import CRITERION_RISKS, show_criteria, show_recorded_tests
from redproof.report.gaps_text import show_gaps, untried_sentence
from redproof.report.gates_text import show_gates_and_approvals
from redproof.report.phrases import truncated
from redproof.report.summary import (
    findings,
    headline,
    refactor_claimant,
    report_only_note,
    verdict_colour,
    verdict_word,
)
from redproof.report.terminal import DIM, TerminalPage
from redproof.report.tests_text import show_tests

# The row of a test, change, criterion, gate or approval already shows these, so "Worth a look" does not repeat them.
_SHOWN_IN_THEIR_ROWS = (
    "test_fails",
    "test_inconclusive",
    "test_never_red",
    "change_untested",
    "change_unpinned",
    "test_gap",
    *CRITERION_RISKS,
    "gate_red",
    "gate_skipped",
    "approval_stale",
    "self_reported",
)
_PROJECT_MARKS = {
    "proven": ("✓", "green"),
    "unproven": ("✗", "red"),
    "inconclusive": ("?", "yellow"),
    "unchecked": ("!", "yellow"),
    "nothing_to_prove": ("·", DIM),
}
_MOST_RISKS_OF_A_KIND, _MOST_LINES_OF_A_VERSION = 3, 3
_MOST_LINES_OF_AN_ERROR, _LONGEST_LINE_OF_AN_ERROR = 12, 1500


def trace_text(trace: Trace, page: TerminalPage) -> str:
    """The report of `redproof check`."""
    page.headline(verdict_word(trace), verdict_colour(trace), headline(trace), trace.seconds)
    if note := report_only_note(trace):
        page.paragraph(note, 2, "cyan", "· ")
    _show_projects(page, trace)
    causes = [risk for risk in trace.risks if _explains_no_answer(risk, trace)]
    _show_risks(page, causes, "?", "yellow")
    blocking = [risk for risk in findings(trace) if risk.blocking and not _explains_no_answer(risk, trace)]
    _show_risks(page, [risk for risk in blocking if risk.kind not in (*CRITERION_RISKS, "test_gap")], "✗", "red")
    show_criteria(page, trace)
    show_tests(page, trace, with_heading=bool(causes or blocking or trace.criteria))
    show_recorded_tests(page, trace)
    show_gaps(page, trace)
    show_changes(page, trace)
    show_gates_and_approvals(page, trace)
    show_claims(page, trace.claims)
    if advisory := [risk for risk in trace.risks if _is_worth_a_look(risk, trace)]:
        page.heading("Worth a look")
        _show_risks(page, advisory, "!", "yellow")
    page.footnotes(_closing_notes(trace, page))
    return str(page)


def _show_projects(page: TerminalPage, trace: Trace) -> None:
    """One line for each project, where there are several."""
    if len(trace.projects) < 2:
        return
    column = max(width_of(project.label) for project in trace.projects)
    for project in trace.projects:
        page.item(*_PROJECT_MARKS[project.verdict], project.label, project.verdict.replace("_", " "), column)


def _explains_no_answer(risk: Risk, trace: Trace) -> bool:
    return trace.verdict == "inconclusive" and risk.kind == "suite_incomplete"


def _is_worth_a_look(risk: Risk, trace: Trace) -> bool:
    if _explains_no_answer(risk, trace):
        return False
    return not risk.blocking and (risk.waiver is not None or risk.kind not in _SHOWN_IN_THEIR_ROWS)


def _show_risks(page: TerminalPage, risks: Sequence[Risk], mark: str, colour: str) -> None:
    for kind, group in groupby(risks, lambda risk: risk.kind):
        of_kind = list(group)
        shown = [RiskGroup(risk, 1) for risk in of_kind] if page.verbose else _first_causes(page, of_kind)
        for risk, _ in shown:
            _show_risk(page, risk, mark, colour)
        page.was_cut |= len(of_kind) > len(shown)
        if omitted := len(of_kind) - sum(size for _, size in shown):
            page.paragraph(f"… and {omitted} more {kind}", 4, DIM)
        for hint in dict.fromkeys(risk.hint for risk, _ in shown if risk.hint and not risk.waiver):
            page.hint(hint, 6)


def _first_causes(page: TerminalPage, risks: Sequence[Risk]) -> Sequence[RiskGroup]:
    """The first few causes of these risks, with only the first case of each parametrised test."""
    first_cases: dict[str, RiskGroup] = {}
    for group in risks_by_cause(risks):
        first_cases.setdefault(function_of(group.risk.subject or "") or group.risk.message, group)
    return page.shortened(list(first_cases.values()), _MOST_RISKS_OF_A_KIND)


def _show_runners_error(page: TerminalPage, message: str) -> None:
    """Add a message with its own line breaks. A long one loses its middle, as the cause often comes last."""
    lines = [line for line in message.splitlines() if line.strip()]
    if not page.verbose:
        lines = [truncated(line, _LONGEST_LINE_OF_AN_ERROR) for line in lines]
        if len(lines) > _MOST_LINES_OF_AN_ERROR:
            page.was_cut = True
            lines = [*lines[: _MOST_LINES_OF_AN_ERROR // 2], "…", *lines[-_MOST_LINES_OF_AN_ERROR // 2 :]]
    for line in lines:
        page.paragraph(line, 8, in_full=True)


def _show_risk(page: TerminalPage, risk: Risk, mark: str, colour: str) -> None:
    page.item(mark, colour, f"{risk.kind}  {risk.subject or ''}".strip())
    if risk.kind == "suite_incomplete":
        _show_runners_error(page, risk.message)
    else:
        page.paragraph(risk.message, 8)
    for sign, version, line_colour in (("-", risk.before, "red"), ("+", risk.after, "green")):
        lines = [line for line in (version or "").splitlines() if line.strip()]
        for line in page.shortened(lines, _MOST_LINES_OF_A_VERSION):
            page.code(f"{sign} {line}", 8, line_colour)
        page.note_omitted(lines, _MOST_LINES_OF_A_VERSION, "lines", 10)
    if risk.waiver:
        page.paragraph(f"Waived by {risk.waiver.by} in {risk.waiver.commit[:8]}: {risk.waiver.reason}", 8)


def _closing_notes(trace: Trace, page: TerminalPage) -> list[str]:
    notes = []
    if trace.depth == "full" and (untried := untried_sentence(trace)):
        notes.append(untried)
    if trace.refactor and (claimant := refactor_claimant(trace)):
        if trace.refactor.holds is not None:
            notes.append(f"Checked as a refactor, as {claimant} said.")
        elif trace.refactor.source:
            notes.append(f"A refactor was claimed by {claimant}.")
    notes += [note for note in trace.notes if page.verbose or note != NO_CRITERIA]
    used_waivers = {risk.waiver for risk in trace.risks}
    for waiver in trace.waivers:
        if waiver not in used_waivers:
            notes.append(f"The waiver of {waiver.kind} in {waiver.commit[:8]} was not needed.")
    if page.was_cut:
        notes.append("--verbose lists everything.")
    if trace.limits:
        limit = "Sandboxed, but a hostile test can lie." if trace.sandbox else "Snapshots isolate files, not execution."
        notes.append(f"This covers these runs only. {limit}")
    return notes
