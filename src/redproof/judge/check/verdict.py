"""The verdict. No other code sets one."""

from collections.abc import Sequence
from dataclasses import dataclass

from redproof.judge.check.risks import changed, has_witness
from redproof.model.trace import Risk, RiskKind, TestRow, Verdict


@dataclass(frozen=True, kw_only=True)
class Grounds:
    """What a verdict is drawn from."""

    tests: Sequence[TestRow] = ()
    risks: Sequence[Risk] = ()  # with the blocking ones marked
    needs_proof: bool = True  # some change needs a test
    refactor_held: bool = False  # a refactor was claimed, and nothing speaks against it
    ran: bool = True  # the tests of a whole check ran; not so with `--static`, or when the page re-ran only a few
    criteria_settled: bool = False  # there are criteria, and each is proven or kept
    rests_on_reruns: bool = False  # the page re-ran some tests alone, and they did better than in the check
    lacks_answers: bool = False  # what was not seen could overturn any verdict but `unproven`


def verdict(grounds: Grounds) -> Verdict:
    """The first verdict that fits."""
    blocking = {risk.kind for risk in grounds.risks if risk.blocking}
    if blocking - {"no_witness"}:
        return "unproven"
    if grounds.lacks_answers:
        return "inconclusive"
    kinds = {risk.kind for risk in grounds.risks}
    if "change_reverted" in kinds:
        return "unchecked"
    was_seen_to_hold = has_witness(grounds.tests) or grounds.refactor_held
    # Where tests ran, criteria alone prove nothing. Where none did, the records of the criteria are all there is.
    if was_seen_to_hold if grounds.ran else grounds.criteria_settled:
        return "unchecked" if grounds.rests_on_reruns else "proven"
    if was_seen_to_hold:  # but only a few tests ran, so others may fail
        return "unchecked"
    return _without_a_proof(grounds, kinds, blocks=bool(blocking))


def _without_a_proof(grounds: Grounds, kinds: set[RiskKind], blocks: bool) -> Verdict:
    """`blocks` says that `no_witness` was raised, and neither allowed nor waived."""
    if not grounds.needs_proof:
        return "unchecked" if "not_checkable" in kinds else "nothing_to_prove"
    if not blocks:
        return "unchecked"
    return "inconclusive" if any(test.result == "inconclusive" for test in changed(grounds.tests)) else "unproven"


def worst(verdicts: Sequence[Verdict]) -> Verdict:
    """The verdict of a change, given those of its projects."""
    return min(verdicts, key=("unproven", "inconclusive", "unchecked", "proven", "nothing_to_prove").index)
