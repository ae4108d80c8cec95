"""Undoing each change alone, to find a test that notices."""

from collections.abc import Generator, Iterator, Mapping
from itertools import islice

from redproof.interfaces.runner import Job, JobResult
from redproof.interfaces.side import Side
from redproof.judge.check.attempts import NEW, ChangeFacts, TestAttempts
from redproof.judge.check.changes import ChangeEvidence, depends_on_it_alone, notices
from redproof.judge.check.witness import Ruling
from redproof.languages.python.variants.revert_function import StubStyle
from redproof.workflows.check.attempts import Trial

Search = Generator[Job, JobResult, None]
SEARCHES_AT_ONCE = 32  # each holds a side in memory
FIRST_WAVE = 5
LEAST_TESTS = 10
SECONDS_FOR_UNCHANGED = 1.0  # for each change, as they took on the new side
MOST_WAVES = 4


class Pinning:
    def __init__(self, trial: Trial, rulings: Mapping[str, Ruling], context: ChangeFacts) -> None:
        self.trial, self.rulings, self.context = trial, rulings, context
        self.siblings = trial.siblings
        self.witnesses = [trial.tests[test_id] for test_id, ruling in rulings.items() if ruling.result == "witness"]

    def run(self, supports: list[ChangeEvidence]) -> None:
        """Each search yields the jobs that it needs, so that many can share the workers."""
        searches = map(self._search, supports)
        while batch := list(islice(searches, SEARCHES_AT_ONCE)):
            waiting = {search: job for search in batch if (job := next(search, None))}
            while waiting:
                results = self.trial.lab.run("undoing each change", list(waiting.values()))
                sent = ((search, _resume(search, observed)) for search, observed in zip(waiting, results, strict=True))
                waiting = {search: job for search, job in sent if job}

    def _search(self, support: ChangeEvidence) -> Search:
        change = support.change
        tests = [seen for seen in support.runners if self.rulings[seen.case.id].result in ("witness", "passes_on_both")]
        if change.at_import:  # a witness may use a value by a path that neither tracing nor the source shows
            tests = list({seen.case.id: seen for seen in (*self.witnesses, *tests)}.values())
        settled = {seen.case.id for seen in tests if depends_on_it_alone(seen, change, self.context)}
        for seen in tests:
            if seen.case.id in settled and self.rulings[seen.case.id].against == "base":
                self._pin(support, seen)
                return
        rest = [seen for seen in tests if seen.case.id not in settled or self.rulings[seen.case.id].against]
        support.survived = len(rest) < len(tests)
        likeliest = self._within_budget(rest)
        support.not_rerun, rest = len(rest) - len(likeliest), likeliest
        for side in self._sides(support, rest):
            yield from self._try(support, side, rest)
            if support.pinned_by:
                return
        support.survived &= support.obstacle is None

    def _within_budget(self, tests: list[TestAttempts]) -> list[TestAttempts]:
        """An unchanged test that is green on both sides seldom notices one part undone, so these get limited time."""
        chosen: list[TestAttempts] = []
        spent = 0.0
        for seen in sorted(tests, key=lambda seen: seen.edit == "unchanged" and seen.case.index > 0):
            is_likely = seen.edit != "unchanged" or self.rulings[seen.case.id].result == "witness"
            spent += 0 if is_likely else seen.on(NEW)[0].seconds
            if is_likely or spent <= SECONDS_FOR_UNCHANGED or len(chosen) < LEAST_TESTS:
                chosen.append(seen)
        return chosen

    def _sides(self, support: ChangeEvidence, tests: list[TestAttempts]) -> Iterator[Side]:
        change, fillings = support.change, [StubStyle()]
        if change.kind == "values":
            fillings.append(StubStyle(values=True))
        elif change.id in self.context.added_functions:
            fillings.append(StubStyle(opaque=True))
            fillings += [StubStyle(on_import=True)] * any(change.id in seen.on(NEW)[0].at_import.ran for seen in tests)
        tried: list[Side] = []
        for filling in fillings if tests else ():
            side = self.trial.sides.without(change, filling)
            if side and not any(map(side.same_files, tried)):
                tried.append(side)
                yield side
        if tests and not tried:
            support.obstacle = "it only adds names, so there is nothing to undo"

    def _try(self, support: ChangeEvidence, side: Side, tests: list[TestAttempts]) -> Search:
        likely = tests[:FIRST_WAVE]
        for wave in range(MOST_WAVES):
            chosen = likely if wave == 0 and likely else tests
            observed = yield Job(
                side, cases=[seen.case for seen in chosen], siblings=self.siblings, alone_up_to=0, stop_at_red=True
            )
            answered = set()
            for seen in chosen:
                attempt = observed.attempts.get(seen.case.id) or observed.why_uncollected(seen.case.path)
                if attempt is None:
                    continue
                answered.add(seen.case.id)
                if notices(
                    self.trial.reds.annotated(attempt, seen.case), seen.on(NEW)[0], support.change, self.context
                ):
                    if self.rulings[seen.case.id].result == "witness" or (yield from self._is_steady(side, seen)):
                        self._pin(support, seen)
                        return
                elif attempt.outcome in ("passed", "skipped") or (attempt.outcome == "failed" and not attempt.lacks):
                    support.survived = True
                else:
                    support.obstacle = f"undoing it alone tells nothing ({attempt.explanation or attempt.outcome})"
            tests = [seen for seen in tests if seen.case.id not in answered]
            if not tests or not answered:
                return
        support.obstacle = support.obstacle or "undoing it alone breaks the code around it"

    def _is_steady(self, side: Side, seen: TestAttempts) -> Generator[Job, JobResult, bool]:
        """A test that is no witness has been green only once, so its red must come again, alone."""
        observed = yield Job(side, 1, cases=[seen.case], siblings=self.siblings)
        if [attempt.outcome for attempt in observed.attempts.values()] != ["failed"]:
            return False
        observed = yield Job(self.trial.sides.new, 1, cases=[seen.case], siblings=self.siblings)
        return [attempt.outcome for attempt in observed.attempts.values()] == ["passed"]

    def _pin(self, support: ChangeEvidence, seen: TestAttempts) -> None:
        support.pinned_by = seen.case.id
        support.runners = [seen, *(other for other in support.runners if other is not seen)]


def _resume(search: Search, observed: JobResult) -> Job | None:
    try:
        return search.send(observed)
    except StopIteration:
        return None
