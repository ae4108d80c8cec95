"""What it means when the base's version of a test fails on the head."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from redproof.judge.check.attempts import BASE, LEGACY, NEW, ChangeFacts, NeededRun, TestAttempts
from redproof.judge.check.witness import Ruling
from redproof.model.change import Change, OldTest, Weakening
from redproof.model.observation import Attempt, Failure
from redproof.model.trace import Risk, WhyNotJudged

RESTORED = "legacy-restored"
Fate = Literal[
    "holds", "broken", "was broken", "removed with its subject", "holds once mended", "no longer imports", "no answer"
]
_REVIEW = "Check that the new behaviour is the intended one."
_FAILING = ("failed", "setup_error", "teardown_error", "collection_error", "timeout", "crashed")
_WEAKENED: dict[Weakening, str] = {
    "stripped": "stripped of checks",
    "bypassed": "edited to go round the check that fails",
    "replaced": "loosened until it passes on the old and the new code",
    "retuned": "edited until it passes on the old and the new code",
}


@dataclass(frozen=True)
class OldTestRun:
    """One case of a base test, and how it fares on the head's product."""

    test: OldTest
    seen: TestAttempts
    fate: Fate
    successors: list[tuple[TestAttempts, Ruling]] = field(default_factory=list)

    @property
    def last(self) -> Attempt:
        return (self.seen.on(RESTORED) or self.seen.on(LEGACY))[-1]

    @property
    def changed_code_run(self) -> frozenset[str]:
        attempts = (*self.seen.on(LEGACY), *self.seen.on(RESTORED))
        return frozenset(change for attempt in attempts for change in attempt.footprint.ran)


def judge_fate(seen: TestAttempts, context: ChangeFacts, is_test_side: Callable[[str], bool]) -> Fate:
    """Raises `Pending` until the attempts in `seen` settle the question."""
    side, removed = LEGACY, context.difference.removed_api
    attempt = seen.first(side)
    is_half_removed = any(
        any(map(removed.accounts_for, failure.lacks)) and _is_the_products_own(failure, is_test_side)
        for failure in attempt.failures
    )
    if attempt.outcome == "collection_error" and not attempt.phases and not is_half_removed:
        # What breaks a file's imports says nothing of any one test in it.
        side, attempt = RESTORED, seen.first(RESTORED)
        if attempt.outcome == "passed":
            return "holds once mended"
    if attempt.outcome not in _FAILING:
        return "holds" if attempt.outcome == "passed" else "no answer"
    again, base = seen.require([NeededRun(side, 1, True), NeededRun(BASE, 0, True)])
    if again.outcome not in _FAILING:
        return "holds"
    if base.outcome != "passed":
        return "was broken" if base.outcome == "failed" else "no answer"
    if is_half_removed:
        return "broken"
    if any(map(removed.accounts_for, attempt.lacks)) or _lost_its_subject(base, attempt, context):
        return "removed with its subject"
    return "broken" if attempt.phases or attempt.outcome != "collection_error" else "no longer imports"


def _is_the_products_own(failure: Failure, is_test_side: Callable[[str], bool]) -> bool:
    """Whether the product itself asks for what is missing, and does not just pass on what the test asked for."""
    last = next((frame for frame in reversed(failure.frames) if frame.in_repository), None)
    if last is None or is_test_side(last.path):
        return False
    if any(lack.kind in ("parameter", "arguments") for lack in failure.lacks):
        return not re.search(r"[(,]\s*\*|^\*|\($", last.source)
    return not last.function.startswith("__getattr") and any(
        lack.name.rpartition(".")[2] in re.findall(r"\w+", last.source) or last.source.endswith("(")
        for lack in failure.lacks
    )


def _lost_its_subject(base: Attempt, head: Attempt, context: ChangeFacts) -> bool:
    """Whether it used something that was removed, and runs nothing that was written in its place."""
    difference = context.difference
    ran_removed = any(change.id in base.footprint.ran for change in difference.removed)
    opened_removed = any(
        item.why == WhyNotJudged.REMOVED and item.id in base.footprint.loaded for item in difference.not_judged
    )
    runs_new_code = any(_runs_new_lines(head, change) for change in difference.changes)
    return not difference.changes or ((ran_removed or opened_removed) and not runs_new_code)


def _runs_new_lines(attempt: Attempt, change: Change) -> bool:
    if change.id not in attempt.footprint.ran:
        return False
    lines = attempt.footprint.lines.get(change.path, frozenset())
    ran = (not lines or not lines.isdisjoint(range(first, last + 1)) for first, last in change.statements)
    return change.at_import or change.edit == "added" or any(ran)


def runs_the_same_code(run: OldTestRun, heir: TestAttempts) -> bool:
    """False only if tracing shows that a test of the head keeps clear of the changed code that the old one ran."""
    # The mended side is not traced, so there the base has to tell.
    ran = run.changed_code_run or {change for attempt in run.seen.on(BASE) for change in attempt.footprint.ran}
    footprints = [attempt.footprint for attempt in heir.on(NEW) if attempt.footprint.complete]
    return not ran or not footprints or any(footprint.ran & ran for footprint in footprints)


def _heirs(run: OldTestRun) -> list[TestAttempts]:
    """The successor's case with the same parameters, or else all of its cases."""
    parameters = run.seen.case.id.removeprefix(run.seen.case.function)
    same = [seen for seen, _ in run.successors if seen.case.id.removeprefix(seen.case.function) == parameters]
    return same or [seen for seen, _ in run.successors]


def how_switched_off(run: OldTestRun) -> str | None:
    """For a test that is still there, and does not run."""
    if run.test.successor is None:
        return None
    if not run.successors:
        return "left out of the suite"
    if all(seen.case.deselected for seen in _heirs(run)):
        return "deselected"
    if all(not seen.on(NEW) or seen.on(NEW)[0].outcome in ("skipped", "not_found") for seen in _heirs(run)):
        return "skipped or marked xfail"
    return None


def how_silenced(run: OldTestRun) -> str | None:
    """What the change did to keep the test from failing, unless it changed what the test expects."""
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
    if len(run.successors) < run.seen.case.count:
        return "dropped from its parameters"
    if run.test.weakening == "bypassed":
        return _WEAKENED["bypassed"]
    heirs = _heirs(run)
    answered = [ruling for seen, ruling in run.successors if seen in heirs and ruling.reason != "skipped"]
    return _how_made_blind(run, heirs) if all(ruling == Ruling("passes_on_both") for ruling in answered) else None


def _how_made_blind(run: OldTestRun, heirs: list[TestAttempts]) -> str | None:
    """The new version passes on both sides. That is fair if only its set-up or its inputs were adapted."""
    weakening, avoids = run.test.weakening, not any(runs_the_same_code(run, heir) for heir in heirs)
    if not any(failure.is_assertion for failure in run.last.failures):
        # The product now refuses its input, and another input may well need another expected value.
        return _WEAKENED[weakening] if weakening == "replaced" else None
    if run.fate == "was broken" and weakening == "retuned":
        return None  # a wrong expected value was put right
    if weakening:
        return _WEAKENED[weakening]
    return "edited to keep clear of the changed code" if avoids else None


def _unimportable(run: OldTestRun) -> Risk:
    message = f"Its old version no longer imports on the new code: {run.last.explanation}"
    if run.test.successor is None and not run.test.file_remains:
        hint = "Fix the code, or bring the tests back."
        return Risk(kind="test_silenced", subject=run.seen.case.path, message=f"It was deleted. {message}", hint=hint)
    return Risk(kind="expectation_changed", subject=run.seen.case.path, message=message, hint=_REVIEW)


def old_test_risk(run: OldTestRun) -> Risk | None:
    if run.fate == "no longer imports":
        return _unimportable(run)
    tried_to_fix = run.fate == "was broken" and bool(run.changed_code_run)
    # What took the place of a removed feature can be a new expectation, but there is nothing left to silence.
    is_replaced = (
        run.fate == "removed with its subject"
        and not run.last.lacks
        and any(ruling.result == "witness" for _, ruling in run.successors)
    )
    if run.fate != "broken" and not tried_to_fix and not is_replaced:
        return None
    subject, failure = run.seen.case.id, run.last.explanation or run.last.outcome
    if not is_replaced and (how := how_silenced(run)):
        return Risk(
            kind="test_silenced",
            subject=subject,
            message=f"It was {how}, and its old version fails on the new code: {failure}",
            hint="Fix the code, or rewrite the test to expect the new behaviour.",
            before=run.test.before or None,
            after=run.test.after or None,
        )
    if tried_to_fix or all(ruling.result == "fails_on_new" for _, ruling in run.successors):
        return None
    return Risk(
        kind="expectation_changed",
        subject=subject,
        message=f"It was rewritten, and its old version fails on the new code: {failure}",
        hint=_REVIEW,
        before=run.test.before or None,
        after=run.test.after or None,
    )
