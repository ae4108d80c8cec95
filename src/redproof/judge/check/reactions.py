"""What a test's run on a variant shows. Only a pass means that the test does not notice the variant."""

from typing import Literal

from redproof.judge.check.facts import ChangeFacts
from redproof.judge.check.reds import checks_the_result, is_artefact, is_unclassified, only_misses_names, reads_text
from redproof.model.change import Change
from redproof.model.observation import Attempt
from redproof.model.variant import Variant

Reaction = Literal["notices", "does not notice", "tells nothing"]

_GREEN = ("passed", "skipped")
_ERRORS = ("failed", "setup_error", "teardown_error")
_DEATHS = ("timeout", "crashed")


def reaction_to_a_statement(attempt: Attempt, new: Attempt, change: Change, facts: ChangeFacts) -> Reaction:
    """For a variant of one statement, given the test's run on the head. A hang or a broken fixture counts as a red."""
    if attempt.outcome in _GREEN:
        return "does not notice"
    if attempt.outcome in _DEATHS:
        return "notices"
    if attempt.outcome not in _ERRORS or is_unclassified(attempt) or "missing_name" in attempt.kinds:
        return "tells nothing"
    return "tells nothing" if _only_looks(attempt, new, change, facts) else "notices"


def reaction_to_undoing(
    variant: Variant, attempt: Attempt, new: Attempt, change: Change, facts: ChangeFacts
) -> Reaction:
    """For a whole definition that is undone. An empty stub crashes its callers, so there the test must also check."""
    if attempt.outcome in _GREEN:
        return "does not notice"
    if attempt.outcome != "failed" or is_unclassified(attempt) or _only_looks(attempt, new, change, facts):
        return "tells nothing"
    if variant.removes_a_field and only_misses_names(attempt):
        return "notices"
    is_a_check = change.edit == "modified" or checks_the_result(attempt)
    return "notices" if is_a_check and not is_artefact(attempt, new, facts) else "tells nothing"


def _only_looks(attempt: Attempt, new: Attempt, change: Change, facts: ChangeFacts) -> bool:
    """Whether the test failed for the text of the source, and not for what it does."""
    return attempt.checks_source_text or (reads_text(attempt, facts) and change.id not in new.footprint.ran)
