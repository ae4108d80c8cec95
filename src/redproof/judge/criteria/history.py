"""What a test's recorded outcomes amount to."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from redproof.model.events import Stamp
from redproof.model.trace import Evidence, HistoryRow, Location, Result, Tdd

RED, GREEN = "failed", "passed"
_WORST_FIRST: tuple[Tdd | None, ...] = ("red", "blocked", "never_red", None, "stale", "proven")
_OutcomeByVersions = dict[tuple[Stamp | None, int], str]  # by the test's stamp and the product's `code`


class RecordedOutcome(NamedTuple):
    """An outcome from the ledger, with the versions of the test (`stamp`) and of the product (`code`) that it had.

    `code` is a number: outcomes with the same one ran on the same product.
    """

    row: HistoryRow
    stamp: Stamp | None
    code: int


class CheckedResult(NamedTuple):
    """The result that an earlier `check` gave a test."""

    event: int
    result: Result
    stamp: Stamp | None
    code: int


@dataclass
class RecordedTest:
    """A test function, with the recorded outcomes of each of its cases, oldest first."""

    id: str
    cases: dict[str, list[RecordedOutcome]] = field(default_factory=dict)
    location: Location = "located"
    why: str | None = None  # why it is not located
    stamp: Stamp | None = None  # the one that it has now
    vague_red: tuple[int, str] | None = None  # the event and id of the latest red under an id that could mean this test
    checked_results: list[CheckedResult] = field(default_factory=list)
    set_up_file: str = "set-up file"  # what its language calls a file of shared test set-up, for messages

    def outcomes(self) -> Iterator[RecordedOutcome]:
        """The outcomes of all its cases."""
        return (record for records in self.cases.values() for record in records)

    def last_red(self) -> int | None:
        """The event of the latest red that no green followed, even if its id is too vague to count."""
        latest = (run for records in self.cases.values() for run in reds_and_greens(records)[-1:])
        return max((run.row.event for run in latest if run.row.outcome == RED), default=None)


class Standing(NamedTuple):
    """What the record of a test amounts to."""

    tdd: Tdd | None
    detail: str | None = None
    evidence: Evidence | None = None
    passing: bool = False  # it is green, and has not been edited since
    greens: frozenset[int] = frozenset()  # the `code` of each case's latest green
    rewritten: bool = False  # the test changed between red and green
    same_code: bool = False  # the product did not change between red and green


def reds_and_greens(records: Iterable[RecordedOutcome]) -> list[RecordedOutcome]:
    """The outcomes that are answers, as a skip or an error is not."""
    return [record for record in records if record.row.outcome in (RED, GREEN)]


def standing_of(test: RecordedTest, counts: Callable[[int], bool] = lambda _event: True) -> Standing:
    """The standing of a test function, which is that of its worst case. `counts` says which events to heed."""
    by_case = {case: _standing_of_case(records, test) for case, records in _cases_that_count(test, counts).items()}
    if not by_case:
        return Standing(None)
    case, worst = min(by_case.items(), key=lambda item: _WORST_FIRST.index(item[1].tdd))
    combined = _combined(worst, by_case.values())
    if worst.detail and case != test.id and any(other.tdd != worst.tdd for other in by_case.values()):
        return combined._replace(detail=f"{case.removeprefix(test.id)}: {worst.detail}")
    return combined


def _cases_that_count(test: RecordedTest, counts: Callable[[int], bool]) -> dict[str, list[RecordedOutcome]]:
    cases = {}
    for case, records in test.cases.items():
        if heeded := [record for record in records if record.row.counts and counts(record.row.event)]:
            cases[case] = heeded
    if len(cases) > 1 and not reds_and_greens(cases.get(test.id, ())):
        cases.pop(test.id, None)  # it only holds errors from before the function's cases were known
    return cases


def _combined(worst: Standing, cases: Collection[Standing]) -> Standing:
    return Standing(
        worst.tdd,
        worst.detail,
        evidence="reported" if any(case.evidence == "reported" for case in cases) else "observed",
        passing=all(case.passing for case in cases),
        greens=frozenset().union(*(case.greens for case in cases)),
        rewritten=any(case.rewritten for case in cases),
        same_code=any(case.same_code for case in cases),
    )


def _standing_of_case(records: Sequence[RecordedOutcome], test: RecordedTest) -> Standing:
    runs, latest = reds_and_greens(records), records[-1].row
    if not runs:
        return Standing(None, f"it has been neither red nor green, only {latest.outcome}", latest.evidence)
    last = runs[-1]
    if last.row.outcome == RED:
        return Standing("red", "its latest run is red", last.row.evidence)
    observed = _observed_outcomes(runs, test.checked_results)
    observed_on_same_code = observed.get((last.stamp, last.code))
    if observed_on_same_code == RED and last.row.evidence == "reported":
        return Standing("red", "it was reported green, but seen red on the same code", "observed")
    if test.vague_red and test.vague_red[0] > last.row.event:
        return Standing("blocked", f"a later red under {test.vague_red[1]} could be this test", "reported")
    evidence = "observed" if observed_on_same_code == GREEN else last.row.evidence
    outdated = _why_outdated(last, latest, test)
    green = Standing("never_red", outdated, evidence, passing=not outdated, greens=frozenset([last.code]))
    return _with_earlier_reds(green, runs, observed, test)


def _with_earlier_reds(
    green: Standing, runs: Sequence[RecordedOutcome], observed: _OutcomeByVersions, test: RecordedTest
) -> Standing:
    """The standing of a case whose last run is green, given the runs before it."""
    if runs[0].row.outcome == GREEN:
        return green._replace(detail=green.detail or "its first recorded run was green")
    reds = [run for run in runs if run.row.outcome == RED and not _is_refuted(run, observed, test.checked_results)]
    if not reds:
        return green._replace(detail="it was reported red, but seen to pass without the change", evidence="observed")
    if not green.passing:
        return green._replace(tdd="stale")
    return _proven(green, reds, runs[-1])


def _proven(green: Standing, reds: Sequence[RecordedOutcome], last: RecordedOutcome) -> Standing:
    """The standing of a case that went from red to green. Reds of the test as it is now count before others."""
    reds_of_this_body = [red for red in reds if _have_same_body(red.stamp, last.stamp)]
    best_reds = reds_of_this_body or reds
    was_seen_red = any(red.row.evidence == "observed" for red in best_reds)
    same_code = all(red.code == last.code for red in best_reds)
    # Where the product stayed as it was, it took an edit of the test's helpers to turn it green.
    green_by_helpers = same_code and was_seen_red and all(red.stamp != last.stamp for red in reds_of_this_body)
    return green._replace(
        tdd="proven",
        evidence=green.evidence if was_seen_red else "reported",
        rewritten=not reds_of_this_body or green_by_helpers,
        same_code=same_code,
    )


def _have_same_body(stamp: Stamp | None, other: Stamp | None) -> bool:
    return stamp is not None and other is not None and stamp.body == other.body


def _why_outdated(green: RecordedOutcome, latest: HistoryRow, test: RecordedTest) -> str | None:
    """Why a green no longer speaks for the test, or None if it does."""
    if latest.outcome != GREEN:
        return f"its latest run gave no answer ({latest.outcome})"
    if green.stamp is None:
        return "its file was missing or broken when it was recorded green"
    if green.stamp == test.stamp:
        return None
    if _have_same_body(green.stamp, test.stamp):
        return f"its helpers, marks or a {test.set_up_file} changed after its green"
    return "it changed after its green"


def _observed_outcomes(runs: Sequence[RecordedOutcome], checked: Sequence[CheckedResult]) -> _OutcomeByVersions:
    """The latest outcome that redproof itself saw, for each version of the test and of the product."""
    observed: list[tuple[int, Stamp | None, int, str]] = [
        (run.row.event, run.stamp, run.code, run.row.outcome) for run in runs if run.row.evidence == "observed"
    ]
    observed += [(check.event, check.stamp, check.code, RED) for check in checked if check.result == "fails_on_new"]
    return {(stamp, code): outcome for _, stamp, code, outcome in sorted(observed, key=lambda item: item[0])}


def _is_refuted(red: RecordedOutcome, observed: _OutcomeByVersions, checked: Sequence[CheckedResult]) -> bool:
    """Whether a red was only reported, and redproof saw the test pass on the same code or without the change."""
    if red.row.evidence == "observed":
        return False
    if observed.get((red.stamp, red.code)) == GREEN:
        return True
    passes = (check for check in checked if check.result == "passes_on_both")
    return any(check.event > red.row.event or check.stamp == red.stamp for check in passes)
