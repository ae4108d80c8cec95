"""The changes that need no witness after all, now that it is known which tests ran them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from redproof.judge.check.covering_tests import ChangeEvidence
from redproof.judge.check.inputs import Observations, Plan
from redproof.model.trace import NotJudged, Risk, WhyNotJudged


@dataclass
class SortedChanges:
    """Each change is in one of the three lists."""

    need_a_test: list[ChangeEvidence] = field(default_factory=list)
    uncheckable: list[ChangeEvidence] = field(default_factory=list)  # no runner here can test them
    not_judged: list[NotJudged] = field(default_factory=list)


def sort_changes(plan: Plan, observations: Observations, changes: Sequence[ChangeEvidence]) -> SortedChanges:
    difference, result = plan.difference, SortedChanges()
    exempt = dict.fromkeys(difference.not_judged)
    for evidence in changes:
        change = evidence.change
        if change.id in difference.routine:
            exempt[NotJudged(change.id, difference.routine[change.id])] = None
        elif change.path in difference.scripts and _is_idle(evidence):
            exempt[NotJudged(change.path, WhyNotJudged.IDLE_SCRIPT)] = None
        elif change.path in difference.uncheckable and not _has_a_witness(evidence, observations):
            result.uncheckable.append(evidence)
        else:
            result.need_a_test.append(evidence)
    result.not_judged = list(exempt)
    return result


def risks_of_exemptions(plan: Plan, changes: SortedChanges) -> Iterator[Risk]:
    for evidence in changes.uncheckable:
        message = "No test runner here can test this file."
        yield Risk(kind="not_checkable", subject=evidence.change.id, message=message, hint="Review it by eye.")
    if plan.reverts:
        message = f"It exactly undoes the commit {plan.reverts[:8]}, so it needs no witness."
        yield Risk(kind="change_reverted", message=message, hint="Check that what that commit fixed may come back.")


def _is_idle(evidence: ChangeEvidence) -> bool:
    """Whether no test runs it or refers to it."""
    if evidence.covering_tests:
        return False
    return not evidence.reach or all(link.is_by_name_alone for link in evidence.reach.tests)


def _has_a_witness(evidence: ChangeEvidence, observations: Observations) -> bool:
    return any(observations.rulings[test.case.id].result == "witness" for test in evidence.covering_tests)
