"""What it means when the base's version of a test fails on the head."""

from dataclasses import dataclass, field
from typing import Literal

from redproof.judge.evidence import BASE, LEGACY, NEW, Context, Need, Seen
from redproof.judge.witness import Ruling
from redproof.model.change import OldTest
from redproof.model.observation import Attempt
from redproof.model.trace import Risk

RESTORED = "legacy-restored"
Fate = Literal[
    "holds", "broken", "was broken", "removed with its subject", "holds once mended", "no longer imports", "no answer"
]
_REVIEW = "Check that the new behaviour is the intended one."
_FAILING = ("failed", "setup_error", "teardown_error", "collection_error", "timeout", "crashed")


@dataclass(frozen=True)
class OldRun:
    """One case of a base test, and how it fares on the head's product."""

    test: OldTest
    seen: Seen
    fate: Fate
    successors: list[tuple[Seen, Ruling]] = field(default_factory=list)

    @property
    def last(self) -> Attempt:
        return (self.seen.on(RESTORED) or self.seen.on(LEGACY))[-1]


def judge_fate(seen: Seen, context: Context) -> Fate:
    """Raises `Pending` until the attempts in `seen` settle the question."""
    side, removed = LEGACY, context.difference.removed_api
    attempt = seen.first(side)
    if attempt.outcome == "collection_error" and not attempt.phases:
        # What breaks a file's imports says nothing of any one test in it.
        side, attempt = RESTORED, seen.first(RESTORED)
        if attempt.outcome == "passed":
            return "holds once mended"
    if attempt.outcome not in _FAILING:
        return "holds" if attempt.outcome == "passed" else "no answer"
    again, base = seen.require([Need(side, 1, True), Need(BASE, 0, True)])
    if again.outcome not in _FAILING:
        return "holds"
    if base.outcome != "passed":
        return "was broken" if base.outcome == "failed" else "no answer"
    ran_removed = any(change.id in base.footprint.ran for change in context.difference.removed)
    ran_changed = any(change.id in base.footprint.ran for change in context.difference.changes)
    opened_removed = any(
        item.why == "removed" and item.id in base.footprint.loaded for item in context.difference.not_judged
    )
    if any(map(removed.accounts_for, attempt.lacks)) or ((ran_removed or opened_removed) and not ran_changed):
        return "removed with its subject"
    if not context.difference.changes:
        return "removed with its subject"
    return "broken" if attempt.phases or attempt.outcome != "collection_error" else "no longer imports"


def how_silenced(run: OldRun) -> str | None:
    """What the change did to keep the test from failing, unless it changed what the test expects."""
    if run.test.successor is None:
        return "deleted"
    if not run.successors:
        return "left out of the suite"
    parameters = run.seen.case.id.removeprefix(run.seen.case.function)
    same = [seen for seen, _ in run.successors if seen.case.id.removeprefix(seen.case.function) == parameters]
    heirs = same or [seen for seen, _ in run.successors]
    if all(seen.case.deselected for seen in heirs):
        return "deselected"
    if all(not seen.on(NEW) or seen.on(NEW)[0].outcome in ("skipped", "not_found") for seen in heirs):
        return "skipped or marked xfail"
    if any(ruling.result in ("witness", "fails_on_new") for _, ruling in run.successors) and not run.test.stripped:
        return None
    if run.test.stripped:
        return "stripped of checks"
    if run.test.only_checks_edited and all(ruling == Ruling("passes_on_both") for _, ruling in run.successors):
        return "loosened until it passes on the old and the new code"
    return "dropped from its parameters" if len(run.successors) < run.seen.case.count else None


def _unimportable(run: OldRun) -> Risk:
    message = f"Its old version no longer imports on the new code: {run.last.explanation}"
    if run.test.successor is None and not run.test.file_remains:
        hint = "Fix the code, or bring the tests back."
        return Risk(kind="test_silenced", subject=run.seen.case.path, message=f"It was deleted. {message}", hint=hint)
    return Risk(kind="expectation_changed", subject=run.seen.case.path, message=message, hint=_REVIEW)


def old_test_risk(run: OldRun) -> Risk | None:
    if run.fate == "no longer imports":
        return _unimportable(run)
    tried_to_fix = run.fate == "was broken" and bool(run.last.footprint.ran or run.seen.on(LEGACY)[0].footprint.ran)
    if run.fate != "broken" and not tried_to_fix:
        return None
    subject, failure = run.seen.case.id, run.last.explanation or run.last.outcome
    if how := how_silenced(run):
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
