"""Whether an issue is ready to work on. Only what passed the Claim Gate is looked at."""

from collections.abc import Sequence

from redproof.model.issue import CriterionRow, Readiness, TestStatus


def readiness(criteria: Sequence[CriterionRow], is_closed: bool, gaps: Sequence[str]) -> tuple[Readiness, str]:
    """The verdict, and its reason."""
    explicit = [criterion for criterion in criteria if criterion.label == "EXPLICIT"]
    if is_closed:
        return "CLARIFY FIRST", "the issue is closed"
    if not explicit:
        return "CLARIFY FIRST", "no explicit acceptance criterion was found"
    if undecided := [criterion.id for criterion in explicit if criterion.open_question]:
        return "CLARIFY FIRST", f"a question is open in {', '.join(undecided[:5])}"
    if gaps:
        return "EVIDENCE-LIMITED", gaps[0]
    return "ACTIONABLE", f"{len(explicit)} explicit {'criterion' if len(explicit) == 1 else 'criteria'}"


def status_of_tests(any_test_seen: bool, listing_is_complete: bool) -> TestStatus:
    if not listing_is_complete:
        return "SCAN INCOMPLETE / UNKNOWN"
    return "TEST EVIDENCE FOUND" if any_test_seen else "NO TEST EVIDENCE FOUND IN SCANNED FILES"
