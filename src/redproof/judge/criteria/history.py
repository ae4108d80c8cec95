"""What a test's recorded outcomes amount to."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from redproof.model.events import Stamp
from redproof.model.trace import Evidence, HistoryRow, Location, Result, Tdd

RED, GREEN = "failed", "passed"
_WORST_FIRST: tuple[Tdd | None, ...] = ("red", "blocked", "never_red", None, "stale", "proven")


class Mark(NamedTuple):
    """An outcome, and what it was an outcome of. Marks with the same `code` ran on the same product."""

    row: HistoryRow
    stamp: Stamp | None
    code: int


class Sighting(NamedTuple):
    """What an earlier `check` saw of a test."""

    event: int
    result: Result
    stamp: Stamp | None
    code: int


@dataclass
class RecordedTest:
    """A test function, with the marks of each of its ids. `stamp` is the one that it has now."""

    id: str
    cases: dict[str, list[Mark]] = field(default_factory=dict)
    location: Location = "located"
    why: str | None = None
    stamp: Stamp | None = None
    vague_red: tuple[int, str] | None = None  # the latest red under a name that could be this test's
    sightings: list[Sighting] = field(default_factory=list)

    def runs(self) -> Iterator[Mark]:
        """The reds and greens of all its cases."""
        return (mark for marks in self.cases.values() for mark in marks if mark.row.outcome in (RED, GREEN))

    def last_red(self) -> int | None:
        """The event since which a case has been red, whether or not its id lets that count."""
        ends = (
            next((mark.row for mark in reversed(marks) if mark.row.outcome in (RED, GREEN)), None)
            for marks in self.cases.values()
        )
        return max((row.event for row in ends if row and row.outcome == RED), default=None)


class Standing(NamedTuple):
    """A test is `passing` if it is green, and has not been edited since. `greens` holds the code of those greens."""

    tdd: Tdd | None
    detail: str | None = None
    evidence: Evidence | None = None
    passing: bool = False
    greens: frozenset[int] = frozenset()
    rewritten: bool = False
    same_code: bool = False  # the product did not change between red and green


def standing_of(test: RecordedTest, counts: Callable[[int], bool] = lambda _event: True) -> Standing:
    """`counts` says which events to heed. A function stands as its worst case does."""
    cases = {
        case: own
        for case, marks in test.cases.items()
        if (own := [mark for mark in marks if mark.row.counts and counts(mark.row.event)])
    }
    if len(cases) > 1 and not any(mark.row.outcome in (RED, GREEN) for mark in cases.get(test.id, ())):
        cases.pop(test.id, None)  # only an error that struck before its cases were known
    if not cases:
        return Standing(None)
    each = {case: _of_case(marks, test) for case, marks in cases.items()}
    case, worst = min(each.items(), key=lambda item: _WORST_FIRST.index(item[1].tdd))
    is_odd_one = worst.detail and any(other.tdd != worst.tdd for other in each.values())
    return Standing(
        worst.tdd,
        f"{case.removeprefix(test.id)}: {worst.detail}" if is_odd_one and case != test.id else worst.detail,
        "reported" if any(other.evidence == "reported" for other in each.values()) else "observed",
        all(other.passing for other in each.values()),
        frozenset().union(*(other.greens for other in each.values())),
        any(other.rewritten for other in each.values()),
        any(other.same_code for other in each.values()),
    )


def _of_case(marks: Sequence[Mark], test: RecordedTest) -> Standing:
    runs = [mark for mark in marks if mark.row.outcome in (RED, GREEN)]
    latest = marks[-1].row
    if not runs:
        return Standing(None, f"it has been neither red nor green, only {latest.outcome}", latest.evidence)
    last = runs[-1]
    if last.row.outcome == RED:
        return Standing("red", "its latest run is red", last.row.evidence)
    seen = _observations(runs, test.sightings)
    if seen.get((last.stamp, last.code)) == RED and last.row.evidence == "reported":
        return Standing("red", "it was reported green, but seen red on the same code", "observed")
    evidence = "observed" if seen.get((last.stamp, last.code)) == GREEN else last.row.evidence
    if test.vague_red and test.vague_red[0] > last.row.event:
        return Standing("blocked", f"a later red under {test.vague_red[1]} could be this test", "reported")
    outdated = _why_outdated(last, latest, test.stamp)
    green = Standing("never_red", outdated, evidence, not outdated, frozenset([last.code]))
    if runs[0].row.outcome == GREEN:
        return green._replace(detail=outdated or "its first recorded run was green")
    reds = [mark for mark in runs if mark.row.outcome == RED and not _is_refuted(mark, seen, test.sightings)]
    if not reds:
        return green._replace(detail="it was reported red, but seen to pass without the change", evidence="observed")
    if outdated:
        return green._replace(tdd="stale")
    own = [mark for mark in reds if mark.stamp and last.stamp and mark.stamp.body == last.stamp.body]
    was_seen_red = any(mark.row.evidence == "observed" for mark in own or reds)
    evidence = evidence if was_seen_red else "reported"
    same_code = all(mark.code == last.code for mark in own or reds)
    # Where the product stayed as it was, it took an edit of the test's helpers to turn it green.
    by_helpers = same_code and was_seen_red and all(mark.stamp != last.stamp for mark in own)
    return green._replace(tdd="proven", evidence=evidence, rewritten=not own or by_helpers, same_code=same_code)


def _why_outdated(green: Mark, latest: HistoryRow, stamp: Stamp | None) -> str | None:
    if latest.outcome != GREEN:
        return f"its latest run gave no answer ({latest.outcome})"
    if green.stamp is None:
        return "its file was missing or broken when it was recorded green"
    if green.stamp == stamp:
        return None
    what = "its helpers, marks or a conftest.py" if stamp and stamp.body == green.stamp.body else "it"
    return f"{what} changed after its green"


def _observations(runs: Sequence[Mark], sightings: Sequence[Sighting]) -> dict[tuple[Stamp | None, int], str]:
    """The latest outcome that redproof itself saw, for each state of test and product."""
    seen: list[tuple[int, Stamp | None, int, str]] = [
        (mark.row.event, mark.stamp, mark.code, mark.row.outcome) for mark in runs if mark.row.evidence == "observed"
    ]
    seen += [(own.event, own.stamp, own.code, RED) for own in sightings if own.result == "fails_on_new"]
    return {(stamp, code): outcome for _, stamp, code, outcome in sorted(seen, key=lambda item: item[0])}


def _is_refuted(red: Mark, seen: dict[tuple[Stamp | None, int], str], sightings: Sequence[Sighting]) -> bool:
    if red.row.evidence == "observed":
        return False
    return seen.get((red.stamp, red.code)) == GREEN or any(
        own.result == "passes_on_both" and (own.event > red.row.event or own.stamp == red.stamp) for own in sightings
    )
