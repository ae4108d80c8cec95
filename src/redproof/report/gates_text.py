"""A trace's gates and approvals, for a terminal."""

from collections.abc import Sequence

from redproof.model.trace import ApprovalRow, GateRow, Trace
from redproof.report.phrases import noting_if_reported
from redproof.report.terminal import DIM, TerminalPage

_GATE_MARKS = {"failed": ("✗", "red"), "skipped": ("!", "yellow"), "passed": ("✓", "green")}  # in the order shown
_MOST_APPROVALS = 6


def show_gates_and_approvals(page: TerminalPage, trace: Trace) -> None:
    """Add the section that lists them all, with failed gates and stale approvals first."""
    if trace.gates or trace.approvals:
        page.heading("Gates and approvals")
    for gate in sorted(trace.gates, key=lambda gate: list(_GATE_MARKS).index(gate.status)):
        page.item(*_GATE_MARKS[gate.status], gate.name, _gate_remark(gate))
    approvals = sorted(trace.approvals, key=lambda approval: not approval.stale)
    for approval in page.shortened(approvals, _MOST_APPROVALS):
        remark = f"approved by {approval.by} on {approval.at[:10]}"
        if approval.stale:
            page.item("!", "yellow", approval.subject, f"{remark}; stale, as it has changed")
        else:
            page.item("✓", "green", approval.subject, remark)
        page.paragraph(approval.note or "", 8)
    page.note_omitted(approvals, _MOST_APPROVALS, "approvals")


def _gate_remark(gate: GateRow) -> str:
    remark = "skipped" if gate.status == "skipped" else noting_if_reported(gate.status, gate.evidence)
    if gate.subject:
        remark += f" on {gate.subject}"
    if gate.reason:
        remark += f": {gate.reason}"
    if gate.outdated:
        remark += "; the code has changed since"
    return remark


def show_attached_gates_and_approvals(
    page: TerminalPage, gates: Sequence[GateRow], approvals: Sequence[ApprovalRow]
) -> None:
    """Add one line under a criterion or a change, with the gates and approvals that concern it."""
    clauses = [f"gate {gate.name} {gate.status}" for gate in gates]
    clauses += [f"approved by {approval.by}{' (stale)' if approval.stale else ''}" for approval in approvals]
    page.paragraph("; ".join(clauses), 8, DIM)
