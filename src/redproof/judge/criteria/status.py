"""Whether a criterion's tests prove it."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from redproof.judge.criteria.history import RecordedTest, Standing
from redproof.model.events import SpecCriterion
from redproof.model.trace import CriterionStatus, Evidence, TestRow

# The test could not run on the old code. That says nothing against a red that was recorded on the way.
_NO_ANSWER_ON_OLD_CODE = ("missing_api", "collection_error", "setup_error", "teardown_error", "timeout", "crashed")
_SAME_CODE = "no product code changed between its red and its green, so the test may be flaky"


class Weight(NamedTuple):
    """What one test says of a criterion. An `idle` one says nothing, and stands in no other's way."""

    kind: Literal["proves", "never_red", "failing", "blocked", "unknown", "idle"]
    detail: str | None = None
    evidence: Evidence | None = None
    passing: bool = False


def weigh_record(test: RecordedTest, standing: Standing) -> Weight:
    """What a test says of a criterion by its recorded history alone."""
    if test.location != "located":
        if test.location in ("unparsed", "ambiguous", "ignored") and standing.tdd == "red":
            return Weight("failing", f"its latest run is red, and {test.why}", standing.evidence)
        return Weight("idle" if test.location in ("bare", "deleted") else "unknown", test.why)
    detail, evidence, passing = standing.detail, standing.evidence, standing.passing
    if standing.tdd == "proven":
        may_be_flaky = standing.same_code and evidence == "observed" and not standing.rewritten
        return Weight("proves", _SAME_CODE if may_be_flaky else None, evidence, passing)
    if standing.tdd == "red":
        return Weight("failing", detail, evidence)
    if standing.tdd in ("never_red", "blocked"):
        return Weight(standing.tdd, detail, evidence, passing)
    return Weight("unknown", detail or "no run of it is recorded", evidence)


def weigh_unanswered_red(test: RecordedTest) -> Weight:
    """The weight of a red test that is not located. It can prove nothing, but it can still be failing."""
    return Weight("blocked", f"{test.id} was last recorded red; {test.why}", "reported")


def after_rewording(whole: Standing, since: Standing) -> Standing:
    """A test's standing for a reworded criterion, from its `whole` history and the part `since` the rewording.

    The criterion needs a red and a green of its own, from a test whose whole history is sound.
    """
    if whole.tdd in ("red", "blocked", "stale", None):
        return whole
    if since.tdd is None:
        return Standing(None, "the criterion was reworded after this test's last run")
    if since.tdd == "never_red" and whole.tdd == "proven":
        return since._replace(detail="it has not been red since the criterion was reworded")
    return since if whole.tdd == "proven" else whole


def weigh_observation(
    cases: Sequence[TestRow], linked: Sequence[TestRow], test: RecordedTest, standing: Standing, runner: str
) -> Weight:
    """What a test that this check ran says of a criterion.

    `cases` are the rows of all its cases, and `linked` those that the link names. `runner` is the runner's name.
    """
    if failing := next((row for row in cases if row.result in ("fails_on_new", "already_failing")), None):
        return Weight("failing", f"it fails on the new code: {failing.detail}", "observed")
    if any(row.result == "witness" for row in linked):
        return Weight("proves", None, "observed", all(map(_is_green, linked)))
    if linked:
        return _weigh_without_witness(linked, test, standing)
    if test.why:
        return weigh_record(test, standing)
    return Weight("unknown", f"{runner} did not collect it", "observed")


def _weigh_without_witness(linked: Sequence[TestRow], test: RecordedTest, standing: Standing) -> Weight:
    """The weight of a test that this check did not see go from red to green. Its record may still show that."""
    passing = all(map(_is_green, linked))
    record_holds = passing and test.location == "located" and standing.tdd == "proven" and not standing.rewritten
    if any(row.result == "passes_on_both" for row in linked):
        if record_holds and standing.evidence == "observed" and not standing.same_code:
            return Weight("proves", None, "observed", passing)
        return Weight("never_red", "it passes without the change too", "observed", passing)
    if record_holds and all(row.reason in _NO_ANSWER_ON_OLD_CODE for row in linked):
        return Weight("proves", None, standing.evidence, passing)
    return Weight("unknown", f"it gave no answer ({linked[0].reason})", "observed", passing)


def _is_green(row: TestRow) -> bool:
    outcomes = {attempt.outcome for attempt in row.attempts if attempt.side == "new"}
    return outcomes == {"passed"} and row.reason != "wrong_import"


def status_of(criterion: SpecCriterion, weights: Sequence[Weight]) -> tuple[CriterionStatus, Weight]:
    """The status, and the weight that decides it."""
    if not weights:
        return "untested", Weight("idle")
    first_of_kind: dict[str, Weight] = {}
    for weight in sorted(weights, key=lambda weight: weight.evidence != "observed"):
        first_of_kind.setdefault(weight.kind, weight)
    if "failing" in first_of_kind:
        return "failing", first_of_kind["failing"]
    if "blocked" in first_of_kind:
        return "unknown", first_of_kind["blocked"]
    if criterion.keep:
        relevant = [weight for weight in weights if weight.kind != "idle"] or weights
        if doubtful := next((weight for weight in relevant if not weight.passing), None):
            return "unknown", doubtful
        return "kept", max(relevant, key=lambda weight: weight.evidence == "reported")._replace(detail=None)
    if "proves" in first_of_kind:
        return "proven", first_of_kind["proves"]
    if "never_red" in first_of_kind:
        return "never_red", first_of_kind["never_red"]
    return "unknown", first_of_kind.get("unknown", weights[0])
