"""The risks that criteria, records, gates and approvals add to a check."""

from collections.abc import Callable, Iterator, Sequence

from redproof.judge.criteria.history import GREEN, RED, RecordedOutcome, RecordedTest, Standing, reds_and_greens
from redproof.model.events import SpecCriterion
from redproof.model.trace import ApprovalRow, CriterionTrace, GateRow, Risk, RiskKind

BLOCKING_WHEN_STATIC: tuple[RiskKind, ...] = ("rewritten_since_red", "code_changed_since_green")
SETTLED = ("proven", "kept")
_ERRORS = ("collection_error", "setup_error", "teardown_error", "missing_api", "crashed", "timeout")
_HINTS = {
    "failing": "Fix the code or the test, and run it again.",
    "never_red": "Add a test that fails without the change; if none is meant to, mark the criterion (keep).",
    "unknown": "Run its tests: `redproof test`, or this check without --static.",
}


def risks_of_criteria(
    criteria: Sequence[CriterionTrace], removed: Sequence[SpecCriterion], were_run: bool
) -> Iterator[Risk]:
    """The risks of criteria that are untested, unproven, only reported or removed. `were_run`: the check ran tests."""
    for criterion in criteria:
        if criterion.status == "untested":
            hint = "Link a test with --ac CRITERION=TEST_ID, or cite the criterion's id in a comment above it."
            yield Risk(kind="criterion_untested", subject=criterion.id, message="No test is linked to it.", hint=hint)
        elif criterion.status not in SETTLED:
            gave_no_answer = were_run and criterion.status == "unknown"
            hint = "Link a test that gives an answer." if gave_no_answer else _HINTS[criterion.status]
            message = f"No test proves it: {criterion.detail}."
            yield Risk(kind="criterion_unproven", subject=criterion.id, message=message, hint=hint)
        elif criterion.evidence == "reported":
            message, hint = "It rests on runs that redproof did not see.", "Check without --static to observe them."
            yield Risk(kind="self_reported", subject=criterion.id, message=message, hint=None if were_run else hint)
    for old in removed:
        message, hint = f"The spec no longer asks for this: {old.text}", "Check that it was dropped on purpose."
        yield Risk(kind="criterion_removed", subject=old.id, message=message, hint=hint)


def risks_of_proof(test: str, standing: Standing, changed: Sequence[str], were_run: bool) -> Iterator[Risk]:
    """The risks of a test whose record is relied on. `changed` holds the product files edited after its green."""
    if standing.rewritten:
        message = "The test or its helpers were edited between its red and its green: that red is not this version's."
        hint = (
            "Go by its result in this check." if were_run else "Check without --static, which runs it on the old code."
        )
        yield Risk(kind="rewritten_since_red", subject=test, message=message, hint=hint)
    if changed:
        files = ", ".join(changed[:3])
        if len(changed) > 3:
            files += f" and {len(changed) - 3} more"
        message, hint = f"{files} changed after its green.", "Run it again with `redproof test`."
        yield Risk(kind="code_changed_since_green", subject=test, message=message, hint=hint)


def risk_of_red(test: RecordedTest, is_changed: bool, is_base: Callable[[int], bool]) -> Iterator[Risk]:
    """The risk of a test whose latest run is red. It has none if it is unchanged and was red on the base's code too."""
    cases = map(reds_and_greens, test.cases.values())
    red_cases = [runs for runs in cases if runs and runs[-1].row.outcome == RED]
    message, hint = "Its latest recorded run is red.", _HINTS["failing"]
    if is_changed or any(run.row.outcome == GREEN for runs in red_cases for run in runs):
        yield Risk(kind="test_fails", subject=test.id, message=message, hint=hint)
    elif not _all_ran_on_base(red_cases, is_base):
        hint += " If it failed before the change too, check without --static."
        yield Risk(kind="test_fails", subject=test.id, message=message, hint=hint)


def _all_ran_on_base(cases: Sequence[Sequence[RecordedOutcome]], is_base: Callable[[int], bool]) -> bool:
    return bool(cases) and all(any(is_base(run.code) for run in runs) for runs in cases)


def risk_of_error(test: RecordedTest, is_present: Callable[[int], bool]) -> Iterator[Risk]:
    """The risk of a test that was green, and cannot even run since the product changed."""
    for records in test.cases.values():
        green, latest = next((record for record in reversed(records) if record.row.outcome == GREEN), None), records[-1]
        if green and latest.row.outcome in _ERRORS and is_present(latest.code) and not is_present(green.code):
            message = f"It was green, and ends in an error on the present code ({latest.row.outcome})."
            yield Risk(kind="test_fails", subject=test.id, message=message, hint=_HINTS["failing"])
            return


def risks_of_gates(gates: Sequence[GateRow]) -> Iterator[Risk]:
    for gate in gates:
        if gate.status == "failed":
            message = f"It failed: {gate.reason}" if gate.reason else "It was reported as failed."
            yield Risk(kind="gate_red", subject=gate.name, message=message, hint="Fix it, and run the gate again.")
        elif gate.status == "skipped":
            yield Risk(kind="gate_skipped", subject=gate.name, message=f"It was skipped: {gate.reason}")


def risks_of_approvals(approvals: Sequence[ApprovalRow]) -> Iterator[Risk]:
    for approval in approvals:
        if approval.stale:
            message, hint = f"It changed after {approval.by} approved it.", "Review it, and approve it again."
            yield Risk(kind="approval_stale", subject=approval.subject, message=message, hint=hint)
