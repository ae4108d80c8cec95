"""Which changed statements the tests hold, and the gaps among the others."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from redproof.judge.check.covering_tests import ChangeEvidence
from redproof.judge.check.inputs import Observations, Plan, StatementResult, Survivor
from redproof.model.trace import Gap, Risk, StatementRow
from redproof.model.variant import Statement

_ORDER = ("undone", "mutant", "not_run")
_NOT_TRIED = {"static": "--static runs nothing", "quick": "--quick tries no variants"}


@dataclass
class HeldLines:
    """What is known of each changed statement. The rows are by change id, and the most important gap is first."""

    rows: dict[str, list[StatementRow]] = field(default_factory=dict)
    gaps: list[Gap] = field(default_factory=list)


def judge_lines(plan: Plan, observations: Observations, changes: Sequence[ChangeEvidence]) -> HeldLines:
    """`changes` are those that need a test. A revert needs none, and so has no lines to hold."""
    lines, added = HeldLines(), set()
    for evidence in changes if not plan.reverts else ():
        rows = lines.rows[evidence.change.id] = []
        if evidence.change.edit == "added":
            added.add(evidence.change.id)
        for statement in plan.statements.get(evidence.change.id, ()):
            result = observations.statements.get(statement.key)
            rows.append(_row(statement, result, evidence, plan, observations))
            if result and result.survivor:
                lines.gaps.append(_weak(statement, result.survivor))
            elif rows[-1].status == "not_run":
                lines.gaps.append(_not_run(statement))
    lines.gaps.sort(key=lambda gap: (_ORDER.index(gap.kind), gap.change in added))
    return lines


def _row(
    statement: Statement, result: StatementResult | None, evidence: ChangeEvidence, plan: Plan, seen: Observations
) -> StatementRow:
    row = StatementRow(line=statement.line, end_line=statement.end_line, status="untried")
    if result is None or not result.is_loaded:
        if _never_ran(statement, result, evidence, seen):
            row.status = "not_run"
        else:
            row.reason = _why_not_tried(evidence, plan, seen)
        return row
    row.variants = len(result.caught_by) + bool(result.survivor)
    row.held_by = list(dict.fromkeys(result.caught_by))
    if result.survivor:
        row.status = "weak"
    elif result.obstacle or not result.caught_by:
        row.reason = result.obstacle or "no variant of it could be made"
    elif all(seen.rulings[test].passes_on_new for test in row.held_by if test in seen.rulings):
        row.status = "held"
    else:
        row.reason = "a test that held it no longer passes"
    return row


def _never_ran(
    statement: Statement, result: StatementResult | None, evidence: ChangeEvidence, seen: Observations
) -> bool:
    """Whether the whole suite was seen to run without it."""
    if not seen.suite.is_whole or evidence.lines is None:
        return False
    if statement.on_load:
        return result is not None and evidence.suite_was_traced
    return evidence.lines.isdisjoint(statement.lines)


def _why_not_tried(evidence: ChangeEvidence, plan: Plan, seen: Observations) -> str:
    if plan.depth in _NOT_TRIED:
        return _NOT_TRIED[plan.depth]
    if seen.interrupted:
        return "the check was interrupted"
    if any(ruling.result == "fails_on_new" for ruling in seen.rulings.values()):
        return "no variants are tried while a test fails"
    return evidence.blind_spot or "no passing test was seen to run it"


def _weak(statement: Statement, survivor: Survivor) -> Gap:
    return Gap(
        change=statement.change,
        path=statement.path,
        line=statement.line,
        end_line=statement.end_line,
        kind=survivor.kind,
        patch=survivor.patch,
        message=f"The tests still pass {survivor.description}.",
        hint=survivor.advice or None,
        before=survivor.before,
        after=survivor.after,
    )


def _not_run(statement: Statement) -> Gap:
    return Gap(
        change=statement.change,
        path=statement.path,
        line=statement.line,
        end_line=statement.end_line,
        kind="not_run",
        message="No test runs this line.",
        hint="Add a test that gets here.",
    )


def risks_of_gaps(lines: HeldLines) -> Iterator[Risk]:
    """One `test_gap` for each definition, at its most important gap."""
    by_change: dict[str, list[Gap]] = {}
    for gap in lines.gaps:
        by_change.setdefault(gap.change, []).append(gap)
    for change_id, (first, *others) in by_change.items():
        more = {0: "", 1: " One more line has a gap."}.get(len(others), f" {len(others)} more lines have gaps.")
        yield Risk(
            kind="test_gap",
            subject=change_id,
            path=first.path,
            line=first.line,
            message=first.message + more,
            hint=first.hint,
        )


def notes_on_pragmas(plan: Plan) -> list[str]:
    return [
        f"The change adds `{pragma.text}` at {pragma.path}:{pragma.line}, so no gap is looked for there."
        for pragma in plan.pragmas
    ]
