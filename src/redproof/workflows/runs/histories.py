"""From events to the history of each test, placed in the judged tree."""

import functools
from collections import defaultdict
from collections.abc import Callable, Iterable

from redproof.judge.criteria.history import GREEN, RED, Mark, RecordedTest, Sighting
from redproof.languages.python.stamps.locator import Locator, problem_of_spelling
from redproof.model.events import Checked, Code, Entry, TestOutcome, TestsRan, Uncollected
from redproof.model.test_ids import could_mean, function_of, words_of
from redproof.model.trace import HistoryRow
from redproof.project.paths import is_within
from redproof.workflows.runs.resolve_id import Spelled, Spelling


class Histories:
    """`tests` is by the id of each function. A mark's `code` is an index into `codes`."""

    def __init__(self, entries: Iterable[Entry], spelling: Spelling, locator: Locator) -> None:
        self.spelling, self.locator = spelling, locator
        self.tests: dict[str, RecordedTest] = {}
        self.codes: list[Code] = []
        self._indexes: dict[object, int] = {}
        self._doubts: dict[str, Spelled] = {}
        self._in_file: dict[str, list[RecordedTest]] = defaultdict(list)
        self._located: dict[str, list[RecordedTest]] = defaultdict(list)  # by the function's name
        self._vague_reds: dict[str, dict[str, int]] = defaultdict(dict)  # by the id's last word, then by the id
        self._spelled = functools.cache(self._spell_again)
        for entry in entries:
            if isinstance(entry.event, TestsRan):
                self._add_run(entry, entry.event)
            elif isinstance(entry.event, Checked) and entry.event.base == locator.base.oid:
                code = self._index_of(entry.event.code)
                for finding in entry.event.findings:
                    if test := self.tests.get(finding.test):
                        test.sightings.append(Sighting(entry.seq, finding.result, finding.stamp, code))
        for test in self.tests.values():
            self._place(test)

    def of_link(self, spelled: Spelled) -> RecordedTest:
        """A linked test is placed too, if nothing is recorded of it."""
        function = function_of(spelled.id)
        if function not in self.tests:
            self.tests[function] = RecordedTest(function)
            if spelled.doubt:
                self._doubts[function] = spelled
            self._place(self.tests[function])
        return self.tests[function]

    def is_implicit(self, test: RecordedTest) -> bool:
        path, _, name = test.id.partition("::")
        return path in self.spelling.tree and self.locator.is_implicit(path, name)

    def has_unanswered_red(self, test: RecordedTest, is_observed: Callable[[str], bool]) -> bool:
        """Of a test that is not located: it is red, could be real, and nothing that it could mean has run since."""
        if test.location == "located" or is_observed(test.id) or (red := test.last_red()) is None:
            return False
        if test.id not in self._doubts:
            return test.location == "unlocated" and self.is_implicit(test)
        return not any(
            is_observed(other.id) or any(mark.row.counts and mark.row.event > red for mark in other.runs())
            for other in self._located.get(words_of(test.id)[-1], ())
            if could_mean(test.id, other.id)
        )

    def _index_of(self, code: Code) -> int:
        index = self._indexes.setdefault((code.commit, *code.files.items()), len(self.codes))
        if index == len(self.codes):
            self.codes.append(code)
        return index

    def _spell_again(self, test: str) -> Spelled:
        """For an id whose file was not there when it was recorded."""
        return Spelled(test) if test.partition("::")[0] in self.spelling.tree else self.spelling.of_report(test)

    def _add_run(self, entry: Entry, ran: TestsRan) -> None:
        code = self._index_of(ran.code)
        for outcome in ran.outcomes:
            spelled = Spelled(outcome.test, outcome.doubt)
            if not outcome.doubt and not outcome.stamp and ran.evidence == "reported":
                spelled = self._spelled(outcome.test)
            self._add(spelled, Mark(_row(entry, ran, outcome, counts=not spelled.doubt), outcome.stamp, code))
        for uncollected in ran.uncollected:
            self._strike(uncollected, entry, code)

    def _add(self, spelled: Spelled, mark: Mark) -> None:
        function = function_of(spelled.id)
        path = function.partition("::")[0]
        if function not in self.tests:
            self.tests[function] = RecordedTest(function)
            self._in_file[path].append(self.tests[function])
        test = self.tests[function]
        # An outcome of the whole function that is no green is one of each of its cases.
        of_all = spelled.id == function and mark.row.counts and mark.row.outcome not in (RED, GREEN)
        for case in (of_all and list(test.cases)) or [spelled.id]:
            test.cases.setdefault(case, []).append(mark)
        if spelled.doubt:
            self._doubts[function] = spelled
        if mark.row.outcome == RED and mark.row.evidence == "reported" and self._is_vague(spelled, mark):
            self._vague_reds[_words(function)[-1]][function] = mark.row.event

    def _is_vague(self, spelled: Spelled, mark: Mark) -> bool:
        """Whether the id could mean tests that are recorded under others: it lacks their file, or holds many."""
        path, _, name = function_of(spelled.id).partition("::")
        if spelled.doubt or path not in self.spelling.tree:
            return bool(spelled.doubt) or not mark.stamp
        return not name or name in self.locator.files.facts(path).classes

    def _strike(self, uncollected: Uncollected, entry: Entry, code: int) -> None:
        """A file that cannot be collected leaves none of its tests green."""
        row = HistoryRow(
            event=entry.seq, at=entry.at, outcome=uncollected.outcome, evidence="observed", message=uncollected.message
        )
        is_file = uncollected.path in self._in_file
        for path in (
            [uncollected.path] if is_file else [own for own in self._in_file if is_within(own, uncollected.path)]
        ):
            for marks in (marks for test in self._in_file[path] for marks in test.cases.values()):
                if marks[-1].row.event != entry.seq and any(mark.row.counts for mark in marks):
                    marks.append(Mark(row, None, code))

    def _place(self, test: RecordedTest) -> None:
        marks = [mark for own in test.cases.values() for mark in own if mark.row.counts]
        if not marks and (doubt := self._doubts.get(test.id)):
            now = self.spelling.of_report(test.id)
            test.location, test.why = problem_of_spelling(doubt._replace(candidates=now.candidates))
            return
        seen_with = {mark.stamp for mark in marks if mark.row.evidence == "observed" and mark.stamp}
        if problem := self.locator.problem(test.id, seen_with):
            test.location, test.why = problem
            return
        path, _, name = test.id.partition("::")
        test.stamp = self.locator.files.stamp(path, name)
        self._located[words_of(name)[-1]].append(test)
        if self._vague_reds:
            reds = (red for word in words_of(test.id) for red in self._vague_reds.get(word, {}).items())
            test.vague_red = max(((event, vague) for vague, event in reds if _could_hold(vague, test.id)), default=None)


def _words(test: str) -> list[str]:
    return words_of(test.removesuffix(".py"))


def _could_hold(vague: str, full: str) -> bool:
    """Whether it could mean the test, or a class, file or folder around it. A lone `test_x` is a function."""
    if vague.isidentifier() and vague[0].islower():
        return could_mean(vague, full)
    some, words = "::".join(_words(vague)), words_of(full)
    return any(could_mean(some, "::".join(words[: end + 1])) for end in range(len(words)))


def _row(entry: Entry, ran: TestsRan, outcome: TestOutcome, counts: bool) -> HistoryRow:
    return HistoryRow(
        event=entry.seq,
        at=entry.at,
        outcome=outcome.outcome,
        evidence=ran.evidence,
        counts=counts,
        recorded_as=outcome.given,
        command=ran.command,
        message=outcome.message,
        failure=outcome.failure,
    )
