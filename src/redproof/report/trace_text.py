"""A trace for a terminal: the verdict, what blocks, the tests, the changes, then what else deserves a look."""

from collections.abc import Sequence
from itertools import groupby

from redproof.model.test_ids import function_of
from redproof.model.trace import Risk, Trace
from redproof.report.changes_text import show_changes
from redproof.report.claims_text import show_claims
from redproof.report.criteria_text import CRITERION_RISKS, show_criteria, show_recorded_tests
from redproof.report.gates_text import show_gates_and_approvals
from redproof.report.summary import VERDICTS, findings, headline, verdict_word
from redproof.report.terminal import DIM, TerminalPage
from redproof.report.tests_text import show_tests

# The row of a test, change, criterion, gate or approval already shows these, so "Worth a look" does not repeat them.
_SHOWN_IN_THEIR_ROWS = (
    "test_fails",
    "test_inconclusive",
    "test_never_red",
    "change_untested",
    "change_unpinned",
    *CRITERION_RISKS,
    "gate_red",
    "gate_skipped",
    "approval_stale",
    "self_reported",
)
_MOST_RISKS_OF_A_KIND, _MOST_LINES_OF_A_VERSION = 3, 3


def trace_text(trace: Trace, page: TerminalPage) -> str:
    """The report of `redproof check`."""
    _, colour = VERDICTS[trace.verdict]
    page.headline(verdict_word(trace), colour, headline(trace), trace.seconds)
    blocking = [risk for risk in findings(trace) if risk.blocking]
    _show_risks(page, [risk for risk in blocking if risk.kind not in CRITERION_RISKS], "✗", "red")
    show_criteria(page, trace)
    show_tests(page, trace, with_heading=bool(blocking or trace.criteria))
    show_recorded_tests(page, trace)
    show_changes(page, trace)
    show_gates_and_approvals(page, trace)
    show_claims(page, trace.claims)
    if advisory := [risk for risk in trace.risks if _is_worth_a_look(risk)]:
        page.heading("Worth a look")
        _show_risks(page, advisory, "!", "yellow")
    page.footnotes(_closing_notes(trace, page.was_cut))
    return str(page)


def _is_worth_a_look(risk: Risk) -> bool:
    return not risk.blocking and (risk.waiver is not None or risk.kind not in _SHOWN_IN_THEIR_ROWS)


def _show_risks(page: TerminalPage, risks: Sequence[Risk], mark: str, colour: str) -> None:
    for kind, group in groupby(risks, lambda risk: risk.kind):
        of_kind = list(group)
        shown = of_kind if page.verbose else page.shortened(_one_for_each_function(of_kind), _MOST_RISKS_OF_A_KIND)
        for risk in shown:
            _show_risk(page, risk, mark, colour)
        if len(of_kind) > len(shown):
            page.was_cut = True
            page.paragraph(f"… and {len(of_kind) - len(shown)} more {kind}", 4, DIM)
        for hint in dict.fromkeys(risk.hint for risk in shown if risk.hint and not risk.waiver):
            page.hint(hint, 6)


def _one_for_each_function(risks: Sequence[Risk]) -> list[Risk]:
    """The risks, with only the first case of each parametrised test."""
    first_cases = {function_of(risk.subject or ""): risk for risk in reversed(risks)}
    return list(reversed(first_cases.values()))


def _show_risk(page: TerminalPage, risk: Risk, mark: str, colour: str) -> None:
    page.item(mark, colour, f"{risk.kind}  {risk.subject or ''}".strip())
    page.paragraph(risk.message, 8)
    for sign, version, line_colour in (("-", risk.before, "red"), ("+", risk.after, "green")):
        lines = [line for line in (version or "").splitlines() if line.strip()]
        for line in page.shortened(lines, _MOST_LINES_OF_A_VERSION):
            page.code(f"{sign} {line}", 8, line_colour)
        page.note_omitted(lines, _MOST_LINES_OF_A_VERSION, "lines", 10)
    if risk.waiver:
        page.paragraph(f"Waived by {risk.waiver.by} in {risk.waiver.commit[:8]}: {risk.waiver.reason}", 8)


def _closing_notes(trace: Trace, was_cut: bool) -> list[str]:
    notes = []
    if trace.refactor and trace.refactor.claimed and trace.refactor.holds is not None:
        claimant = "--refactor" if trace.refactor.claimed == "flag" else "its commits"
        notes.append(f"Checked as a refactor, as {claimant} said.")
    notes += trace.notes
    used_waivers = {risk.waiver for risk in trace.risks}
    for waiver in trace.waivers:
        if waiver not in used_waivers:
            notes.append(f"The waiver of {waiver.kind} in {waiver.commit[:8]} was not needed.")
    if was_cut:
        notes.append("--verbose lists everything.")
    if trace.limits:
        limit = "Sandboxed, but a hostile test can lie." if trace.sandbox else "Snapshots isolate files, not execution."
        notes.append(f"This covers these runs only. {limit}")
    return notes
