"""One commit's row in an audit, from its trace."""

from msgspec.structs import asdict, replace

from redproof.judge.audit.environment import suite_cannot_start
from redproof.judge.check.verdict import Grounds, verdict
from redproof.model.audit import AuditedCommit, AuditError
from redproof.model.trace import CheckDepth, RiskKind, Target, Trace


def trace_without_a_check(target: Target, depth: CheckDepth, error: AuditError) -> Trace:
    """The trace of a commit that could not be checked. Only for the first commit is no answer missing."""
    grounds = Grounds(lacks_answers=error.code != "no_parent")
    return Trace(verdict=verdict(grounds), evidence=None, depth=depth, target=target, error=asdict(error))


def audited_commit(row: AuditedCommit, trace: Trace | None) -> AuditedCommit:
    """The row, with what the trace says."""
    if trace is None:
        return row
    label = row.label
    if label is None and trace.verdict == "inconclusive" and suite_cannot_start(trace):
        label = "suite_cannot_start"
    blocked_by = blocking_kinds(trace)
    return replace(
        row, verdict=trace.verdict, seconds=trace.seconds, blocked_by=blocked_by, label=label, held=trace.held
    )


def blocking_kinds(trace: Trace) -> list[RiskKind]:
    """The kinds of risk that make a trace unproven."""
    if trace.verdict != "unproven":
        return []
    return list(dict.fromkeys(risk.kind for risk in trace.risks if risk.blocking))
