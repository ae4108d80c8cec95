"""What a change does to tests that cannot be parsed, as a `SuiteAnalysis`. Only a run shows which tests exist."""

from collections.abc import Collection, Iterable, Sequence
from difflib import SequenceMatcher
from functools import cached_property

from msgspec.structs import replace

from redproof.interfaces.defaults import SuiteDefaults
from redproof.languages.files.layout import FileLayout
from redproof.model.change import Change, ChangedTests, OldTest, Reach
from redproof.model.observation import Failure
from redproof.model.test_ids import TestId
from redproof.model.trace import Edit

_ALIKE_ENOUGH = 0.6  # for an added test to count as the rewrite of a deleted one


class FileSuite(SuiteDefaults):
    def __init__(self, layout: FileLayout) -> None:
        self._layout, self._base, self._head = layout, layout.trees.base, layout.trees.head

    @cached_property
    def changed(self) -> ChangedTests:
        return ChangedTests([TestId(path) for path in self._layout.test_paths if path in self._head], [], [])

    @cached_property
    def old_tests(self) -> list[OldTest]:
        """The edited and deleted files, each standing for all of its tests."""
        return [
            OldTest(TestId(path), TestId(path) if path in self._head else None, file_remains=path in self._head)
            for path in self._layout.test_paths
            if path in self._base
        ]

    @property
    def support_paths(self) -> Sequence[str]:
        return [*self._layout.test_paths, *self._layout.harness_paths]

    @property
    def harness_changed(self) -> bool:
        return bool(self._layout.harness_paths)

    @property
    def collection_may_differ(self) -> bool:
        return bool(self.support_paths)

    def tests_in(self, path: str, at_base: bool = False) -> Collection[TestId]:
        return ()

    def edit_of(self, test: TestId) -> Edit:
        """By the test's own lines where they can be found, and else by its file."""
        if test.path not in self._base:
            return "added"
        before, after = self._texts(test)
        if after is None:
            return "modified" if test.path in self._layout.test_paths else "unchanged"
        return "added" if before is None else "unchanged" if before == after else "modified"

    def _texts(self, test: TestId) -> tuple[str | None, str | None]:
        before, after = (self._layout.test_text(tree, test.path, test.name) for tree in (self._base, self._head))
        return before.text if before else None, after.text if after else None

    def reach(self, changes: Sequence[Change]) -> dict[str, Reach]:
        return {change.id: Reach(doubt="a command does not show which tests use a file") for change in changes}

    def with_weakening(self, test: OldTest, failures: Sequence[Failure]) -> OldTest:
        """How a check was edited is not known, so any edit that makes it pass on both sides counts as a weakening."""
        before, after = self._texts(test.selector)
        is_gone = before is not None and after is None
        successor = None if is_gone else test.successor
        return replace(test, successor=successor, before=before or "", after=after or "", weakening="retuned")

    def taken_over(
        self, test: OldTest, case_id: str, failures: Sequence[Failure], candidates: Iterable[TestId]
    ) -> OldTest | None:
        for candidate in candidates if test.before and test.successor is None else ():
            before, after = self._texts(candidate)
            if before is None and after and _is_a_rewrite(test.before, after):
                return replace(test, successor=candidate, after=after)
        return None


def _is_a_rewrite(before: str, after: str) -> bool:
    """Whether the two are alike and use the same numbers, as one test under two titles would."""
    numbers = [[word for word in _words(text) if word.isdigit()] for text in (before, after)]
    has_same_input = not numbers[0] or numbers[0][:-1] == numbers[1][:-1] != [] or numbers[0] == numbers[1]
    return has_same_input and SequenceMatcher(None, _words(before), _words(after)).ratio() >= _ALIKE_ENOUGH


def _words(text: str) -> list[str]:
    return "".join(letter if letter.isalnum() else " " for letter in text).split()
