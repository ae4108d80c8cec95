"""The rules for pinning. A change is pinned by a test that turns red when only that change is undone."""

from collections.abc import Mapping, Sequence
from typing import Literal

from redproof.judge.check.attempts import TestAttempts
from redproof.judge.check.facts import ChangeFacts
from redproof.judge.check.reds import checks_the_result, is_artefact, is_unclassified, reads_text
from redproof.judge.check.witness import Ruling
from redproof.model.change import Change
from redproof.model.observation import Attempt, SideName

# For each change, unchanged tests are run until their times on the head add up to this, but at least this many.
SECONDS_FOR_UNCHANGED, LEAST_TESTS = 1.0, 10

Reaction = Literal["notices", "does not notice", "tells nothing"]


def reaction(undone: Attempt, new: Attempt, change: Change, facts: ChangeFacts) -> Reaction:
    """What a test's run with one change undone shows, given its run on the head."""
    if undone.outcome in ("passed", "skipped"):
        return "does not notice"
    if undone.outcome != "failed" or is_unclassified(undone):
        return "tells nothing"
    only_looks = undone.checks_source_text or (reads_text(undone, facts) and change.id not in new.footprint.ran)
    is_a_check = change.edit == "modified" or checks_the_result(undone)
    if is_a_check and not only_looks and not is_artefact(undone, new, facts):
        return "notices"
    # A red that does not count. If it names something as missing, the undoing may have broken the code.
    return "tells nothing" if undone.missing else "does not notice"


def depends_on_it_alone(test: TestAttempts, change: Change, facts: ChangeFacts) -> bool:
    """Whether the old side is, for this test, the head with only this change undone. Then it need not run again."""
    on_new, on_old = test.on(SideName.NEW), test.on(SideName.OLD)
    if not on_new or not on_old or change.edit == "added" or on_old[0].outcome not in ("passed", "failed"):
        return False
    if facts.has_unjudged_effects and on_old[0].outcome == "failed":
        return False
    difference = facts.difference
    if len(difference.changes) == 1 and not difference.removed and not difference.rewired:
        return True
    return _touches_only(on_new[0], change, facts) and _touches_only(on_old[0], change, facts)


def _touches_only(attempt: Attempt, change: Change, facts: ChangeFacts) -> bool:
    if facts.has_whole_files or change.kind != "function" or not attempt.footprint.complete:
        return False
    ran = attempt.footprint.ran | attempt.at_import.ran
    return ran == {change.id} and not attempt.footprint.loaded & facts.changed_on_import


def worth_running(tests: Sequence[TestAttempts], rulings: Mapping[str, Ruling]) -> list[TestAttempts]:
    """The tests to run with a change undone.

    An unchanged test that is green on both sides seldom notices one part undone, so these get limited time.
    """
    chosen: list[TestAttempts] = []
    seconds = 0.0
    first_cases_first = sorted(tests, key=lambda test: test.edit == "unchanged" and test.case.index > 0)
    for test in first_cases_first:
        is_likely = test.edit != "unchanged" or rulings[test.case.id].result == "witness"
        if not is_likely:
            seconds += test.on(SideName.NEW)[0].seconds
        if is_likely or seconds <= SECONDS_FOR_UNCHANGED or len(chosen) < LEAST_TESTS:
            chosen.append(test)
    return chosen
