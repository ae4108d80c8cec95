"""The status of each changed definition: how firmly the tests hold it."""

from collections.abc import Sequence

from redproof.judge.check.covering_tests import ChangeEvidence
from redproof.model.change import Reach
from redproof.model.trace import ChangeRow, Link, StatementRow, Status

MOST_TESTS_LISTED = 100


def change_row(evidence: ChangeEvidence, statements: Sequence[StatementRow] = ()) -> ChangeRow:
    change, reach = evidence.change, evidence.reach
    status, reason = _status(evidence)
    if status == "reached" and reach:
        links = [Link(test.id, method, distance) for test, method, distance in reach.tests[:MOST_TESTS_LISTED]]
    else:
        links = [Link(test.case.id, "observed", 0) for test in evidence.covering_tests[:MOST_TESTS_LISTED]]
    return ChangeRow(
        id=change.id,
        edit=change.edit,
        line=change.line,
        status=status,
        reason=reason,
        pinned_by=evidence.undone.pinned_by,
        tests=[link.test for link in links],
        links=links,
        tests_run=len(evidence.covering_tests),
        tests_not_run=evidence.not_run,
        unrun_lines=_unrun_lines(evidence),
        statements=list(statements),
        callers=reach.callers if reach else [],
    )


def uncheckable_row(evidence: ChangeEvidence) -> ChangeRow:
    change = evidence.change
    return ChangeRow(id=change.id, edit=change.edit, status="unknown", reason="no test runner here can test it")


def _status(evidence: ChangeEvidence) -> tuple[Status, str | None]:
    """The status, and the reason for it where one is due."""
    undone, reach = evidence.undone, evidence.reach
    if undone.pinned_by:
        return "pinned", None
    if evidence.covering_tests:
        left_out = f"{undone.not_rerun} of them were not run again" if undone.not_rerun else None
        return "exercised", undone.obstacle or left_out
    if reach is None:
        return "unknown", "no changed test ran it, and --quick runs no others"
    if evidence.not_run:
        return "reached", None
    return _status_without_tests(evidence, reach)


def _status_without_tests(evidence: ChangeEvidence, reach: Reach) -> tuple[Status, str | None]:
    """For a change that no test ran, and that no unrun test is known to reach."""
    is_observed = evidence.suite_was_traced and evidence.change.kind == "function"
    if not is_observed and reach.doubt and (not reach.tests or not reach.complete or evidence.change.kind == "file"):
        return "unknown", reach.doubt
    if evidence.blind_spot:
        return "unknown", evidence.blind_spot
    return "unreached", "the tests that refer to it did not run it" if reach.tests else None


def _unrun_lines(evidence: ChangeEvidence) -> list[int]:
    """The first line of each changed statement that no test ran."""
    if evidence.lines is None:
        return []
    return [first for first, last in evidence.change.statements if evidence.lines.isdisjoint(range(first, last + 1))]
