"""Attempts and rulings as the rows of a report, with their logs."""

import re
from collections.abc import Iterator, Sequence

from redproof.judge.check.advice import NEXT_STEP
from redproof.judge.check.attempts import TestAttempts
from redproof.judge.check.old_tests import Fate, OldTestRun
from redproof.judge.check.witness import Ruling
from redproof.model.change import OldTest
from redproof.model.observation import Attempt
from redproof.model.trace import AttemptRow, Place, Result, TestRow

_OF_DELETED: dict[Fate, tuple[Result, str]] = {
    "holds": ("not_run", "its old version still passes on the new code"),
    "broken": ("fails_on_new", "its old version fails on the new code"),
    "was broken": ("already_failing", "it failed on the base too"),
    "removed with its subject": ("not_run", "what it tested was removed"),
    "holds once mended": ("not_run", "its old version passes once the removed names are put back"),
    "no longer imports": ("not_run", "its old file no longer imports"),
    "no answer": ("not_run", "its old version gave no answer"),
}


def place_of(attempt: Attempt | None, test_path: str) -> Place | None:
    """The last line of the test's own file on the way to the failure."""
    if attempt is None or not attempt.failures:
        return None
    failure = attempt.failures[0]
    own = [frame for frame in failure.frames if frame.path == test_path]
    frames = own or [frame for frame in failure.frames if frame.in_repository]
    return Place(frames[-1].path, frames[-1].line, frames[-1].source, failure.summary) if frames else None


def log_of(test_id: str, attempt: Attempt) -> str:
    company = "alone" if attempt.alone else "among other tests"
    lines = [test_id, f"{attempt.side} side, attempt {attempt.number + 1}, {company}: {attempt.outcome}"]
    lines += [attempt.note] * bool(attempt.note) + [f"{when}: {outcome}" for when, outcome in attempt.phases]
    for failure in attempt.failures:
        lines += ["", f"--- Failure in {failure.phase} ---"]
        lines += [f"{frame.path}:{frame.line} in {frame.function}\n    {frame.source}" for frame in failure.frames]
        lines += [f"{failure.type}: {failure.message}", *(f"After {kind}: {text}" for kind, text in failure.causes)]
    return "\n".join([*lines, "", attempt.output]).rstrip() + "\n"


class Rows:
    """`logs` maps each path in the output folder to its text. It stays empty unless `keep_logs`."""

    def __init__(self, keep_logs: bool) -> None:
        self.keep_logs = keep_logs
        self.logs: dict[str, str] = {}

    def of_test(self, seen: TestAttempts, ruling: Ruling) -> TestRow:
        return TestRow(
            id=seen.case.id,
            edit=seen.edit,
            result=ruling.result,
            red=ruling.red,
            against=ruling.against,
            reason=ruling.reason,
            detail=ruling.detail,
            hint=NEXT_STEP[ruling.reason] if ruling.reason and ruling.result == "inconclusive" else None,
            failure=place_of(ruling.decisive, seen.case.path),
            evidence=None if ruling.result == "not_run" else "observed",
            attempts=self._attempts(seen),
        )

    def of_deleted(self, old_tests: Sequence[OldTest], runs: Sequence[OldTestRun]) -> Iterator[TestRow]:
        tried = {run.test.selector for run in runs}
        for run in runs:
            if run.test.successor is None:
                result, detail = _OF_DELETED[run.fate]
                row = TestRow(id=run.seen.case.id, edit="deleted", result=result, detail=detail, location="deleted")
                row.evidence, row.attempts = "observed", self._attempts(run.seen)
                yield row
        for test in old_tests:
            if test.successor is None and test.selector not in tried:
                yield TestRow(id=test.selector.id, edit="deleted", result="not_run", location="deleted")

    def _attempts(self, seen: TestAttempts) -> list[AttemptRow]:
        return [
            AttemptRow(
                attempt.side,
                attempt.number + 1,
                attempt.alone,
                attempt.outcome,
                round(attempt.seconds, 4),
                self._log(seen, attempt),
            )
            for attempt in seen.attempts
        ]

    def _log(self, seen: TestAttempts, attempt: Attempt) -> str | None:
        if not self.keep_logs or (attempt.outcome == "passed" and not attempt.output):
            return None
        name = re.sub(r"[^A-Za-z0-9]+", "-", seen.case.id.partition("::")[2])[:60].strip("-")
        path = f"logs/{len(self.logs) + 1:04}-{name}-{attempt.side}-{attempt.number + 1}.log"
        self.logs[path] = log_of(seen.case.id, attempt)
        return path
