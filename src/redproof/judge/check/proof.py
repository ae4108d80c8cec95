"""`prove`'s strict rule: one test, red at one declared assertion before, and green after."""

from collections.abc import Sequence
from typing import NamedTuple

from redproof.judge.check.advice import NEXT_STEP
from redproof.model.observation import Attempt
from redproof.model.proof import Marker, ProofReason, ProofResult


class ProofRuling(NamedTuple):
    """The answer of `prove`, with its reason and the next thing to do."""

    result: ProofResult
    reason: ProofReason | None
    detail: str
    hint: str | None = None


def at_marker(attempt: Attempt, marker: Marker) -> bool:
    """Whether every failure was raised by a marked assertion itself, not by something that it called."""
    return attempt.outcome == "failed" and all(
        failure.is_assertion
        and marker.text in failure.message
        and any(
            frame.path == marker.path and first <= frame.line <= last
            for frame in failure.frames[-1:]
            for first, last in marker.spans
        )
        for failure in attempt.failures
    )


def _state(attempt: Attempt, marker: Marker) -> str:
    """The attempt's outcome, or "marked" for a red at the marked assertion."""
    return "marked" if at_marker(attempt, marker) else attempt.outcome


def _obstacle(attempt: Attempt) -> ProofRuling:
    where = f"On the {attempt.side} side"
    if attempt.outcome == "failed" or attempt.outcome == "passed":
        hint = "Make the marked assertion the first thing that the bug breaks."
        return ProofRuling(
            "inconclusive", "unrelated_failure", f"{where} it failed elsewhere: {attempt.explanation}", hint
        )
    detail = f"{where} it gave no answer" + (f": {attempt.explanation}" if attempt.explanation else ".")
    return ProofRuling("inconclusive", attempt.outcome, detail, NEXT_STEP[attempt.outcome])


def judge_proof(before: Sequence[Attempt], after: Sequence[Attempt], marker: Marker) -> ProofRuling:
    """Supported only if every attempt before fails at the marked assertion, and every attempt after passes."""
    old, new = ({_state(attempt, marker) for attempt in side} for side in (before, after))
    if not marker.spans and new & {"passed", "failed"}:
        detail = "No assertion in the test function has the marker in its message."
        hint = f'Write `assert …, "{marker.text}"` in the test function; a helper, a fixture or a print does not count.'
        return ProofRuling("inconclusive", "marker_missing", detail, hint)
    if len(old) > 1 or len(new) > 1:
        detail = f"The attempts disagree ({_outcomes(before)}; {_outcomes(after)})."
        return ProofRuling("inconclusive", "unstable", detail, NEXT_STEP["unstable"])
    if not new <= {"passed", "marked"}:
        return _obstacle(after[0])
    if new == {"marked"} and old <= {"marked", "passed", "failed"}:
        detail = "The marked assertion still fails after the change."
        return ProofRuling("not_supported", "new_fails", detail, "Fix the code or the test.")
    if old == {"passed"}:
        hint = "Make the test show the bug: it has to fail without the change."
        return ProofRuling("not_supported", "old_passes", "The test passes before the change too.", hint)
    if old == {"marked"}:
        detail = "The marked assertion fails before the change, and the test passes after it."
        return ProofRuling("supported", None, detail)
    if "added" in before[0].missing:
        detail = f"The test needs a name that the change adds: {before[0].explanation}"
        return ProofRuling("inconclusive", "missing_api", detail, "`redproof check` can prove new code, against stubs.")
    return _obstacle(before[0])


def _outcomes(attempts: Sequence[Attempt]) -> str:
    return f"{attempts[0].side}: {', '.join(attempt.outcome for attempt in attempts)}"


def judge_control(ruling: ProofRuling, controls: Sequence[Attempt], marker: Marker) -> ProofRuling:
    """The ruling, if its red stays on the old code with every test-side file of the new. Otherwise `confounded`."""
    if all(at_marker(attempt, marker) for attempt in controls):
        return ruling
    passes = all(attempt.outcome == "passed" for attempt in controls)
    what = "the test passes on the old code" if passes else "the old code no longer fails at the marked assertion"
    hint = "Commit those files' changes before the fix, or make the test independent of them."
    return ProofRuling(
        "inconclusive", "confounded", f"With the other changed test-side files laid over it, {what}.", hint
    )
