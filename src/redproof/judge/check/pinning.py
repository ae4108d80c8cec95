"""The rules for pinning. A change is pinned by a test that turns red when only that change is undone."""

from redproof.judge.check.attempts import TestAttempts
from redproof.judge.check.facts import ChangeFacts
from redproof.model.change import Change
from redproof.model.observation import Attempt, SideName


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
