"""Attempts and rulings as the test rows of a trace."""

from collections.abc import Iterator

from redproof.judge.check.advice import next_step
from redproof.judge.check.attempts import TestAttempts
from redproof.judge.check.inputs import Observations, Plan
from redproof.judge.check.old_tests import Fate
from redproof.judge.check.witness import Ruling
from redproof.model.observation import Attempt
from redproof.model.trace import AttemptRow, Place, Result, TestRow

_OF_DELETED: dict[Fate, tuple[Result, str]] = {
    "holds": ("not_run", "its old version still passes on the new code"),
    "broken": ("fails_on_new", "its old version fails on the new code"),
    "was broken": ("already_failing", "it failed on the base too"),
    "removed with its subject": ("not_run", "what it tested was removed"),
    "holds once mended": ("not_run", "its old version passes once the removed names are put back"),
    "no longer imports": ("not_run", "its old file no longer imports"),
    "now skips": ("not_run", "its old version is skipped on the new code"),
    "no answer": ("not_run", "its old version gave no answer"),
}


def rows_of_tests(plan: Plan, observations: Observations) -> list[TestRow]:
    """A row for each test that ran, each changed test that did not, and each deleted test."""
    rows = [_row(test, observations.rulings[test_id]) for test_id, test in observations.tests.items()]
    if plan.depth == "static":
        rows += _unrun_rows(plan, observations)
    return [*rows, *_deleted_rows(plan, observations)]


def place_of(attempt: Attempt | None, test_path: str) -> Place | None:
    """The last line of the test's own file on the way to the failure, or else the last in the repository."""
    if attempt is None or not attempt.failures:
        return None
    failure = attempt.failures[0]
    frames = [frame for frame in failure.frames if frame.path == test_path]
    frames = frames or [frame for frame in failure.frames if frame.in_repository]
    return Place(frames[-1].path, frames[-1].line, frames[-1].source, failure.summary) if frames else None


def _row(test: TestAttempts, ruling: Ruling) -> TestRow:
    return TestRow(
        id=test.case.id,
        edit=test.edit,
        result=ruling.result,
        red=ruling.red,
        against=ruling.against,
        reason=ruling.reason,
        detail=ruling.detail,
        hint=next_step(ruling.reason, ruling.detail) if ruling.reason and ruling.result == "inconclusive" else None,
        failure=place_of(ruling.decisive, test.case.path),
        evidence=None if ruling.result == "not_run" else "observed",
        attempts=_attempt_rows(test),
    )


def _unrun_rows(plan: Plan, observations: Observations) -> Iterator[TestRow]:
    ran = {name for test in observations.tests.values() for name in (test.case.function, test.case.selector.id)}
    for function, edit in plan.changed_functions.items():
        if function.id not in ran:
            yield TestRow(id=function.id, edit=edit, result="not_run")


def _deleted_rows(plan: Plan, observations: Observations) -> Iterator[TestRow]:
    for run in observations.old_runs:
        if run.test.successor is None:
            result, detail = _OF_DELETED[run.fate]
            yield TestRow(
                id=run.tried.case.id,
                edit="deleted",
                result=result,
                detail=detail,
                location="deleted",
                evidence="observed",
                attempts=_attempt_rows(run.tried),
            )
    tried = {run.test.selector for run in observations.old_runs}
    for test in plan.old_tests:
        if test.successor is None and test.selector not in tried:
            yield TestRow(id=test.selector.id, edit="deleted", result="not_run", location="deleted")


def _attempt_rows(test: TestAttempts) -> list[AttemptRow]:
    return [
        AttemptRow(attempt.side.value, attempt.number + 1, attempt.alone, attempt.outcome, round(attempt.seconds, 4))
        for attempt in test.attempts
    ]
