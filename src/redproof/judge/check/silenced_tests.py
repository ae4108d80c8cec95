"""When a base test fails on the head: did the change state a new expectation, or only keep the test quiet?"""

from redproof.judge.check.attempts import TestAttempts
from redproof.judge.check.old_tests import OldTestRun
from redproof.judge.check.witness import Ruling
from redproof.model.change import Weakening
from redproof.model.observation import SideName
from redproof.model.trace import Risk, RiskKind

_REVIEW = "Check that the new behaviour is the intended one."
_WEAKENED: dict[Weakening, str] = {
    "stripped": "stripped of checks",
    "bypassed": "edited to go round the check that fails",
    "replaced": "loosened until it passes on the old and the new code",
    "retuned": "edited until it passes on the old and the new code",
}


def old_test_risk(run: OldTestRun) -> Risk | None:
    """`test_silenced` or `expectation_changed`, if the fate of a base test calls for either."""
    if run.fate == "no longer imports":
        return _risk_of_a_file_that_does_not_load(run)
    if run.fate == "now skips":
        return None if any(map(_ran_on_the_head, _counterparts(run))) else _risk_of_a_new_skip(run)
    results = {ruling.result for _, ruling in run.successors}
    tried_to_fix = run.fate == "was broken" and bool(run.changed_code_run)
    # What took the place of a removed feature can be a new expectation, but there is nothing left to silence.
    is_replaced = run.fate == "removed with its subject" and not run.last.missing and "witness" in results
    if run.fate != "broken" and not tried_to_fix and not is_replaced:
        return None
    if not is_replaced and (how := how_silenced(run)):
        return _risk("test_silenced", run, how, "Fix the code, or rewrite the test to expect the new behaviour.")
    if tried_to_fix or results <= {"fails_on_new"}:
        return None
    return _risk("expectation_changed", run, "rewritten", _REVIEW)


def _risk(kind: RiskKind, run: OldTestRun, how: str, hint: str) -> Risk:
    message = f"It was {how}, and its old version fails on the new code: {run.last.explanation or run.last.outcome}"
    before, after = run.test.before or None, run.test.after or None
    return Risk(kind=kind, subject=run.tried.case.id, message=message, hint=hint, before=before, after=after)


def _risk_of_a_new_skip(run: OldTestRun) -> Risk:
    message = f"It passed on the base, and the new code makes it skip: {run.last.explanation or 'no reason is given'}"
    hint = "Fix the code, or install what it now needs."
    return Risk(kind="test_silenced", subject=run.tried.case.id, message=message, hint=hint)


def _risk_of_a_file_that_does_not_load(run: OldTestRun) -> Risk:
    path, message = run.tried.case.path, f"Its old version no longer imports on the new code: {run.last.explanation}"
    if run.test.successor is None and not run.test.file_remains:
        hint = "Fix the code, or bring the tests back."
        return Risk(kind="test_silenced", subject=path, message=f"It was deleted. {message}", hint=hint)
    return Risk(kind="expectation_changed", subject=path, message=message, hint=_REVIEW)


def how_silenced(run: OldTestRun) -> str | None:
    """What the change did to keep the test from failing. None if it changed what the test expects."""
    if run.test.successor is None:
        return "deleted"
    if how := how_switched_off(run):
        return how
    rulings = [ruling for _, ruling in run.successors]
    # Where an error is no longer expected, to take that check out is to expect the new behaviour.
    if run.test.weakening == "stripped" and not any(ruling.red == "crash" for ruling in rulings):
        return _WEAKENED["stripped"]
    if any(ruling.result in ("witness", "fails_on_new") for ruling in rulings):
        return None
    if all(test.case.count < run.tried.case.count for test, _ in run.successors):
        return "dropped from its parameters"
    if _lost_subtests(run):
        return "stripped of subtests"
    if run.test.weakening == "bypassed":
        return _WEAKENED["bypassed"]
    return _how_made_blind(run) if _counterparts_pass_on_both(run) else None


def how_switched_off(run: OldTestRun) -> str | None:
    """How a test that is still there was kept from running."""
    if run.test.successor is None:
        return None
    if not run.successors:
        return "left out of the suite"
    if all(test.case.deselected for test in _counterparts(run)):
        return "deselected"
    if not any(map(_ran_on_the_head, _counterparts(run))):
        return "skipped or marked xfail"
    return None


def runs_the_same_code(run: OldTestRun, successor: TestAttempts) -> bool:
    """Whether a test of the head runs the changed code that the old one ran. True also where tracing cannot tell."""
    # The restored side is not traced, so there the base has to tell.
    on_base = {change for attempt in run.tried.on(SideName.BASE) for change in attempt.footprint.ran}
    ran = run.changed_code_run or on_base
    footprints = [attempt.footprint for attempt in successor.on(SideName.NEW) if attempt.footprint.complete]
    return not ran or not footprints or any(footprint.ran & ran for footprint in footprints)


def _lost_subtests(run: OldTestRun) -> bool:
    """Whether the old version fails in a subtest, and fewer subtests pass now than did on the base."""
    before = max((attempt.passed_parts for attempt in run.tried.on(SideName.BASE)), default=0)
    now = [attempt.passed_parts for test in _counterparts(run) for attempt in test.on(SideName.NEW)]
    return any(failure.subtest for failure in run.last.failures) and max(now, default=before) < before


def _counterparts(run: OldTestRun) -> list[TestAttempts]:
    """The successor's case with the same parameters, or else all of its cases."""
    cases = [test for test, _ in run.successors]
    return [test for test in cases if test.case.parameters == run.tried.case.parameters] or cases


def _ran_on_the_head(test: TestAttempts) -> bool:
    return any(attempt.outcome not in ("skipped", "not_found") for attempt in test.on(SideName.NEW)[:1])


def _counterparts_pass_on_both(run: OldTestRun) -> bool:
    counterparts = _counterparts(run)
    answered = (ruling for test, ruling in run.successors if test in counterparts and ruling.reason != "skipped")
    return all(ruling == Ruling("passes_on_both") for ruling in answered)


def _how_made_blind(run: OldTestRun) -> str | None:
    """For a new version that passes on both sides. That is fair if only its set-up or its inputs were adapted."""
    weakening = run.test.weakening
    if "assertion" not in run.last.kinds:
        # The product now refuses its input, and another input may well need another expected value.
        return _WEAKENED[weakening] if weakening == "replaced" else None
    if run.fate == "was broken" and weakening == "retuned":
        return None  # a wrong expected value was put right
    if weakening:
        return _WEAKENED[weakening]
    if not any(runs_the_same_code(run, test) for test in _counterparts(run)):
        return "edited to keep clear of the changed code"
    return None
