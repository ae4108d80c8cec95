"""How the base's version of an edited or deleted test fares on the head's product."""

from dataclasses import dataclass, field
from typing import Literal

from redproof.judge.check.attempts import NeededRun, TestAttempts
from redproof.judge.check.facts import ChangeFacts
from redproof.judge.check.lacked_files import without_false_leads
from redproof.judge.check.witness import Ruling
from redproof.model.change import Change, OldTest
from redproof.model.observation import EXPECTED_TO_FAIL, Attempt, SideName
from redproof.model.trace import WhyNotJudged

Fate = Literal[
    "holds",  # it passes on the head's product
    "broken",  # it passed on the base, and fails now
    "was broken",  # it failed on the base too
    "removed with its subject",  # it fails only because what it tested is gone
    "holds once mended",  # it passes once the removed names that its file imports are put back
    "no longer imports",
    "now skips",  # it passed on the base, and the head's product makes it skip
    "no answer",
]

_FAILING = ("failed", "setup_error", "teardown_error", "collection_error", "timeout", "crashed")


@dataclass(frozen=True)
class OldTestRun:
    """One case of a base test, its fate, and the head's cases that took its place."""

    test: OldTest
    tried: TestAttempts
    fate: Fate
    successors: list[tuple[TestAttempts, Ruling]] = field(default_factory=list)

    @property
    def last(self) -> Attempt:
        """Its latest attempt on the head's product."""
        return (self.tried.on(SideName.OLD_TESTS_RESTORED) or self.tried.on(SideName.OLD_TESTS))[-1]

    @property
    def changed_code_run(self) -> frozenset[str]:
        """The ids of the head's changed functions that it ran."""
        attempts = (*self.tried.on(SideName.OLD_TESTS), *self.tried.on(SideName.OLD_TESTS_RESTORED))
        return frozenset(change for attempt in attempts for change in attempt.footprint.ran)


def judge_fate(test: TestAttempts, facts: ChangeFacts) -> Fate:
    """The fate of a base test. Raises `Pending` until its attempts settle the question."""
    test = without_false_leads(test, SideName.OLD_TESTS, SideName.BASE)
    attempt = test.require_first(SideName.OLD_TESTS)
    is_half_removed = "removed but used" in attempt.missing
    if _file_does_not_load(attempt) and not is_half_removed:
        # What breaks a file's imports says nothing of any one test in it.
        attempt = test.require_first(SideName.OLD_TESTS_RESTORED)
        if attempt.outcome == "passed":
            return "holds once mended"
    if attempt.outcome == "skipped" and not attempt.note.startswith(EXPECTED_TO_FAIL):
        return _fate_of_a_skip(test, attempt, facts)
    if attempt.outcome not in _FAILING:
        return "holds" if attempt.outcome == "passed" else "no answer"
    again, base = test.require([NeededRun(attempt.side, 1, alone=True), NeededRun(SideName.BASE, 0, alone=True)])
    if again.outcome not in _FAILING:
        return "holds"
    if base.outcome != "passed":
        return "was broken" if base.outcome == "failed" else "no answer"
    if is_half_removed:
        return "broken"
    if attempt.missing & {"removed", "removed but used"} or _lost_its_subject(base, attempt, facts):
        return "removed with its subject"
    return "no longer imports" if _file_does_not_load(attempt) else "broken"


def _fate_of_a_skip(test: TestAttempts, skip: Attempt, facts: ChangeFacts) -> Fate:
    if test.require_first(SideName.BASE).outcome != "passed":
        return "no answer"
    again, base = test.require([NeededRun(skip.side, 1, alone=True), NeededRun(SideName.BASE, 1, alone=True)])
    if (again.outcome, base.outcome) != ("skipped", "passed"):
        return "no answer"
    return "removed with its subject" if _used_removed_code(test.on(SideName.BASE)[0], facts) else "now skips"


def _file_does_not_load(attempt: Attempt) -> bool:
    return attempt.outcome == "collection_error" and not attempt.phases


def _lost_its_subject(base: Attempt, head: Attempt, facts: ChangeFacts) -> bool:
    """Whether it used something that was removed, and runs nothing that was written in its place."""
    changes = facts.difference.changes
    runs_new_code = any(_runs_new_lines(head, change) for change in changes)
    return not changes or (_used_removed_code(base, facts) and not runs_new_code)


def _used_removed_code(base: Attempt, facts: ChangeFacts) -> bool:
    difference = facts.difference
    removed_files = {item.id for item in difference.not_judged if item.why == WhyNotJudged.REMOVED}
    ran_removed = any(change.id in base.footprint.ran for change in difference.removed)
    return ran_removed or bool(removed_files & (base.footprint.loaded | base.at_import.loaded))


def _runs_new_lines(attempt: Attempt, change: Change) -> bool:
    if change.id not in attempt.footprint.ran:
        return False
    if change.at_import or change.edit == "added":
        return True
    lines = attempt.footprint.lines.get(change.path, frozenset())
    return any(not lines or not lines.isdisjoint(range(first, last + 1)) for first, last in change.statements)
