"""A spec through its edits: which records still speak for a criterion, and which criteria are gone."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence

from redproof.model.events import SpecCriterion


class _Version:
    def __init__(self, criteria: Sequence[SpecCriterion]) -> None:
        self.by_id = {criterion.id: criterion for criterion in criteria}
        self.by_wording = {criterion.wording: criterion for criterion in criteria}
        self.by_test = {test: criterion for criterion in criteria for test in criterion.tests}


class SpecVersions:
    """The versions that a spec has had. `earlier` holds each with the number of its event, oldest first."""

    def __init__(self, earlier: Sequence[tuple[int, Sequence[SpecCriterion]]], now: Sequence[SpecCriterion]) -> None:
        self._now = _Version(now)
        self._starts = [event for event, _ in earlier]
        self._versions = [_Version(()), *(_Version(criteria) for _, criteria in earlier)]

    def _at(self, event: int) -> _Version:
        return self._versions[bisect_right(self._starts, event)]

    def since_rewording(self, criterion: SpecCriterion, follows_text: bool) -> Callable[[int], bool] | None:
        """A filter for the events recorded under the criterion's present words. None if it was never reworded.

        A link that `follows_text` moves with its criterion when numbers shift. A test that cites a number does not.
        """
        others = {version for version in self._versions if self._had_other_words(version, criterion, follows_text)}
        return (lambda event: self._at(event) not in others) if others else None

    def _had_other_words(self, version: _Version, criterion: SpecCriterion, follows_text: bool) -> bool:
        moved = version.by_wording.get(criterion.wording)
        if moved and follows_text and set(moved.tests) <= set(criterion.tests):
            return False
        if old := version.by_id.get(criterion.id):
            return old.wording != criterion.wording
        # Under a new number and in new words, only the tests on its line show which criterion it was.
        before = (version.by_test[test] for test in criterion.tests if test in version.by_test)
        return any(old.wording not in self._now.by_wording for old in before)

    def present_id(self, criterion: str, event: int) -> str | None:
        """What a criterion that was named in that event is called now. Numbers shift when a line is added or cut."""
        version = self._at(event)
        old, same_number = version.by_id.get(criterion), self._now.by_id.get(criterion)
        if old is None or (same_number and same_number.wording == old.wording):
            return same_number.id if same_number else None
        if moved := self._now.by_wording.get(old.wording):
            return moved.id
        return same_number.id if same_number and same_number.wording not in version.by_wording else None

    def present_subject(self, subject: str, event: int) -> str | None:
        """Like `present_id`, for the subject of a gate, which can also be a path."""
        return self.present_id(subject, event) if subject in self._at(event).by_id else subject


def removed(before: Sequence[SpecCriterion], now: Sequence[SpecCriterion]) -> Iterator[SpecCriterion]:
    """The criteria that are gone. New words under an old id are an edit, unless they moved there from another id."""
    old_wordings, new_wordings = ({criterion.wording for criterion in criteria} for criteria in (before, now))
    edited = {criterion.id for criterion in now if criterion.wording not in old_wordings}
    return (criterion for criterion in before if criterion.wording not in new_wordings and criterion.id not in edited)
