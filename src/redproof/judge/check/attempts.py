"""The attempts at one test. A rule that needs one which has not been made yet says so by raising `Pending`.

The workflow then makes the attempt, and calls the rule again from the top. So the order in which a rule asks decides
which processes start, and a rule asks for no more than it needs.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from redproof.model.observation import Attempt, Case, SideName
from redproof.model.trace import Edit


class NeededRun(NamedTuple):
    """An attempt that a rule asks for. Unless it must be `alone`, one among other tests will do."""

    side: SideName
    number: int
    alone: bool


class Pending(Exception):
    """A rule cannot answer until these attempts have been made."""

    def __init__(self, needs: list[NeededRun]) -> None:
        self.needs = needs


@dataclass
class TestAttempts:
    """One test case, and every run of it so far."""

    __test__ = False  # test runners take a class called `Test…` for one of theirs

    case: Case
    edit: Edit
    attempts: list[Attempt] = field(default_factory=list)
    indirect: bool = False  # it changed only through something that it uses
    out_of_time: bool = False  # the budget ended before the rules had the attempts that they asked for

    @property
    def is_edited(self) -> bool:
        """Whether the change's author wrote or edited this very test, and so answers for it even if it was red."""
        return self.edit != "unchanged" and not self.indirect

    def on(self, side: SideName) -> list[Attempt]:
        """The attempts that have been made on a side. Unlike the methods below, this asks for none."""
        return [attempt for attempt in self.attempts if attempt.side == side]

    def require(self, needs: Iterable[NeededRun]) -> list[Attempt]:
        """An attempt for each need. Raises `Pending` if any is missing."""
        attempts = {need: self._latest(need) for need in needs}
        if missing := [need for need, attempt in attempts.items() if attempt is None]:
            raise Pending(missing)
        return [attempt for attempt in attempts.values() if attempt]

    def require_first(self, side: SideName) -> Attempt:
        """The first attempt on a side, alone or among other tests."""
        return self.require([NeededRun(side, 0, alone=False)])[0]

    def require_alone(self, side: SideName) -> Attempt:
        """The first attempt on a side in a process of its own."""
        return self.require([NeededRun(side, 0, alone=True)])[0]

    def require_repeats(self, repeat: int, *sides: SideName) -> list[Attempt]:
        """`repeat` attempts alone on each side."""
        return self.require(NeededRun(side, number, alone=True) for number in range(repeat) for side in sides)

    def _latest(self, need: NeededRun) -> Attempt | None:
        """The latest attempt that fits, so that a run alone takes the place of an earlier one among others."""
        for attempt in reversed(self.attempts):
            if (attempt.side, attempt.number) == (need.side, need.number) and (attempt.alone or not need.alone):
                return attempt
        return None
