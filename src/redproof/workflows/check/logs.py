"""The log of each attempt, for `--output` and the page."""

import re
from collections.abc import Sequence

from redproof.judge.check.inputs import Observations
from redproof.model.observation import Attempt
from redproof.model.test_ids import TestId
from redproof.model.trace import Trace


def log_of(test_id: str, attempt: Attempt) -> str:
    company = "alone" if attempt.alone else "among other tests"
    lines = [test_id, f"{attempt.side} side, attempt {attempt.number + 1}, {company}: {attempt.outcome}"]
    if attempt.note:
        lines.append(attempt.note)
    lines += [f"{when}: {outcome}" for when, outcome in attempt.phases]
    for failure in attempt.failures:
        lines += ["", f"--- Failure in {failure.phase} ---"]
        lines += [f"{frame.path}:{frame.line} in {frame.function}\n    {frame.source}" for frame in failure.frames]
        lines += [f"{failure.type}: {failure.message}", *(f"After {kind}: {text}" for kind, text in failure.causes)]
    return "\n".join([*lines, "", attempt.output]).rstrip() + "\n"


def attach_logs(trace: Trace, observations: Sequence[Observations]) -> dict[str, str]:
    """Give each attempt in the trace the path of its log, and return the logs by path. A silent pass has none."""
    deleted = {run.tried.case.id: run.tried for each in observations for run in each.old_runs}
    tests = {test_id: test for each in observations for test_id, test in each.tests.items()}
    logs: dict[str, str] = {}
    for row in trace.tests:
        if not row.attempts:
            continue
        test = deleted[row.id] if row.edit == "deleted" else tests[row.id]
        test_id = TestId.parse(row.id)
        name = re.sub(r"[^A-Za-z0-9]+", "-", test_id.name + test_id.case)[:60].strip("-")
        for attempt_row, attempt in zip(row.attempts, test.attempts, strict=False):
            if attempt.outcome != "passed" or attempt.output:
                attempt_row.log = f"logs/{len(logs) + 1:04}-{name}-{attempt.side}-{attempt.number + 1}.log"
                logs[attempt_row.log] = log_of(row.id, attempt)
    return logs
