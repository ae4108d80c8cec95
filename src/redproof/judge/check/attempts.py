"""What has been seen of one test. A rule that wants more says so by raising `Pending`."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from redproof.model.change import Difference
from redproof.model.observation import Attempt, Case
from redproof.model.trace import Edit, WhyNotJudged

NEW, OLD, BASE, LEGACY = "new", "old", "base", "legacy"
NEW_IN_FILE = "new-in-file"  # the new side, with the suite imported and the test's whole file run


class NeededRun(NamedTuple):
    side: str
    number: int
    alone: bool


class Pending(Exception):
    def __init__(self, needs: list[NeededRun]) -> None:
        self.needs = needs


@dataclass
class TestAttempts:
    __test__ = False

    case: Case
    edit: Edit
    attempts: list[Attempt] = field(default_factory=list)

    def find(self, need: NeededRun) -> Attempt | None:
        """The latest attempt that fits, so that a run alone takes the place of an earlier one among others."""
        fitting = (seen for seen in reversed(self.attempts) if (seen.side, seen.number) == need[:2])
        return next((seen for seen in fitting if seen.alone or not need.alone), None)

    def require(self, needs: Iterable[NeededRun]) -> list[Attempt]:
        found = {need: self.find(need) for need in needs}
        if missing := [need for need, attempt in found.items() if attempt is None]:
            raise Pending(missing)
        return [attempt for attempt in found.values() if attempt]

    def first(self, side: str) -> Attempt:
        return self.require([NeededRun(side, 0, False)])[0]

    def alone(self, side: str) -> Attempt:
        return self.require([NeededRun(side, 0, True)])[0]

    def repeated(self, repeat: int, *sides: str) -> list[Attempt]:
        return self.require(NeededRun(side, number, True) for number in range(repeat) for side in sides)

    def on(self, side: str) -> list[Attempt]:
        return [attempt for attempt in self.attempts if attempt.side == side]


@dataclass(frozen=True)
class ChangeFacts:
    """What the rules know of the change.

    `hazards` are pairs of changed functions that do not fit together on a stubbed side.
    """

    difference: Difference
    repeat: int = 3
    product_changed: bool = True
    hazards: tuple[tuple[str, str], ...] = ()
    built: bool = False  # what a build makes of the changed files is not traced

    @cached_property
    def added_functions(self) -> frozenset[str]:
        return frozenset(c.id for c in self.difference.changes if c.kind == "function" and c.edit == "added")

    @cached_property
    def product_files(self) -> frozenset[str]:
        return frozenset(change.path for change in (*self.difference.changes, *self.difference.rewired))

    @cached_property
    def data_files(self) -> frozenset[str]:
        """Changed files whose use cannot be followed line by line."""
        submodules = (item.id for item in self.difference.not_judged if item.why == WhyNotJudged.SUBMODULE)
        return frozenset({change.path for change in self.difference.changes if change.kind == "file"}.union(submodules))

    @cached_property
    def prose_files(self) -> frozenset[str]:
        return frozenset(item.id for item in self.difference.not_judged if item.why.is_prose)

    @cached_property
    def changed_on_import(self) -> frozenset[str]:
        judged = {change.path for change in self.difference.changes if change.at_import}
        return frozenset(judged | {change.path for change in self.difference.rewired})

    @cached_property
    def has_values(self) -> bool:
        return any(change.kind == "values" for change in self.difference.changes)

    @cached_property
    def has_unjudged_effects(self) -> bool:
        """Whether something that is not judged, and that no undoing touches, can turn a test red."""
        return any(item.why in (WhyNotJudged.VERSION, WhyNotJudged.IGNORED) for item in self.difference.not_judged)
