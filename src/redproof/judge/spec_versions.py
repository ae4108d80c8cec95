"""A spec through its edits: which records still speak for a criterion, and which criteria are gone."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence

from redproof.model.events import SpecCriterion


class SpecVersions:
    """`earlier` holds each recorded version with the number of its event, oldest first."""

    def __init__(self, earlier: Sequence[tuple[int, Sequence[SpecCriterion]]], now: Sequence[SpecCriterion]) -> None:
        self.now = {criterion.id: criterion for criterion in now}
        self._starts = [event for event, _ in earlier]
        self._versions = [{criterion.id: criterion.wording for criterion in criteria} for _, criteria in earlier]
        self._by_wording = {criterion.wording: criterion.id for criterion in now}

    def _wording(self, criterion: str, event: int) -> str | None:
        index = bisect_right(self._starts, event) - 1
        return self._versions[index].get(criterion) if index >= 0 else None

    def was_reworded(self, criterion: SpecCriterion) -> bool:
        return any(version.get(criterion.id, criterion.wording) != criterion.wording for version in self._versions)

    def speaks_for(self, criterion: SpecCriterion, event: int) -> bool:
        """A record made while the criterion said something else is about that."""
        return self._wording(criterion.id, event) in (None, criterion.wording)

    def present_id(self, criterion: str, event: int) -> str | None:
        """What a criterion that was named in that event is called now. Numbers shift when a line is added or cut."""
        wording, heir = self._wording(criterion, event), self.now.get(criterion)
        if wording is None or (heir and heir.wording == wording):
            return heir.id if heir else None
        if wording in self._by_wording:
            return self._by_wording[wording]
        version = self._versions[bisect_right(self._starts, event) - 1]
        return heir.id if heir and heir.wording not in version.values() else None


def removed(before: Sequence[SpecCriterion], now: Sequence[SpecCriterion]) -> Iterator[SpecCriterion]:
    """One that kept its id under new words was edited, unless those words moved up from another."""
    old_wordings, new_wordings = ({criterion.wording for criterion in own} for own in (before, now))
    edited = {criterion.id for criterion in now if criterion.wording not in old_wordings}
    return (criterion for criterion in before if criterion.wording not in new_wordings and criterion.id not in edited)
