"""From the ledger's events to the history of each test, and whether the head still holds that test."""

import functools
from collections import defaultdict
from collections.abc import Callable, Iterable

from redproof.git.tree import Tree
from redproof.interfaces.records import TestIndex, WhyUnlocated
from redproof.judge.criteria.history import GREEN, RED, CheckedResult, RecordedOutcome, RecordedTest, reds_and_greens
from redproof.languages.registry import language_of
from redproof.model.events import Checked, Code, Entry, TestOutcome, TestsRan, Uncollected
from redproof.model.test_ids import TestId, function_of
from redproof.model.trace import HistoryRow
from redproof.project.paths import is_within
from redproof.workflows.runs.resolve_id import IdResolver, ResolvedId
from redproof.workflows.runs.vague_ids import could_hold, could_mean, words_of, words_of_group


class Histories:
    """The recorded tests, by the id of each function. An outcome's `code` is an index into `codes`."""

    def __init__(self, entries: Iterable[Entry], resolver: IdResolver, index: TestIndex, base: Tree) -> None:
        self.resolver, self.index, self.head = resolver, index, resolver.tree
        self.tests: dict[str, RecordedTest] = {}
        self.codes: list[Code] = []
        self._code_numbers: dict[object, int] = {}
        self._doubtful_ids: dict[str, ResolvedId] = {}
        self._tests_by_path: dict[str, list[RecordedTest]] = defaultdict(list)
        self._located_by_name: dict[str, list[RecordedTest]] = defaultdict(list)
        self._vague_reds: dict[str, dict[str, int]] = defaultdict(dict)  # an id's last word -> the id -> its event
        self._resolved_again = functools.cache(self._resolve_again)
        for entry in entries:
            if isinstance(entry.event, TestsRan):
                self._add_run(entry, entry.event)
            elif isinstance(entry.event, Checked) and entry.event.base == base.oid:
                self._add_check(entry, entry.event)
        for test in self.tests.values():
            self._locate(test)

    def add_linked(self, link: ResolvedId) -> None:
        """Include a linked test, even if nothing is recorded of it."""
        function = function_of(link.id)
        if function not in self.tests:
            if link.doubt:
                self._doubtful_ids[function] = link
            self._locate(self._new_test(function))

    def is_implicit(self, test: RecordedTest) -> bool:
        """Whether its file has the test without defining it."""
        test_id = TestId.parse(test.id)
        return test_id.path in self.head and self.index.is_implicit(test_id.path, test_id.name)

    def has_unanswered_red(self, test: RecordedTest, is_observed: Callable[[str], bool]) -> bool:
        """Whether a test that is not located is red, could be real, and nothing that it could mean has run since."""
        if test.location == "located" or is_observed(test.id) or (red := test.last_red()) is None:
            return False
        if test.id not in self._doubtful_ids:
            return test.location == "unlocated" and self.is_implicit(test)
        namesakes = self._located_by_name.get(words_of(test.id)[-1], ())
        meant = (other for other in namesakes if could_mean(test.id, other.id))
        return not any(is_observed(other.id) or _has_run_since(other, red) for other in meant)

    def _new_test(self, function: str) -> RecordedTest:
        self.tests[function] = RecordedTest(function)
        if (language := language_of(TestId.parse(function).path)) and language.conventions.test_set_up_file:
            self.tests[function].set_up_file = language.conventions.test_set_up_file
        return self.tests[function]

    def _number_of(self, code: Code) -> int:
        number = self._code_numbers.setdefault((code.commit, *code.files.items()), len(self.codes))
        if number == len(self.codes):
            self.codes.append(code)
        return number

    def _resolve_again(self, test: str) -> ResolvedId:
        """Resolve an id whose file was not there when it was recorded."""
        return ResolvedId(test) if TestId.parse(test).path in self.head else self.resolver.resolve_reported(test)

    def _add_check(self, entry: Entry, checked: Checked) -> None:
        code = self._number_of(checked.code)
        for finding in checked.findings:
            if test := self.tests.get(finding.test):
                test.checked_results.append(CheckedResult(entry.seq, finding.result, finding.stamp, code))

    def _add_run(self, entry: Entry, ran: TestsRan) -> None:
        code = self._number_of(ran.code)
        for outcome in ran.outcomes:
            resolved = ResolvedId(outcome.test, outcome.doubt)
            if not outcome.doubt and not outcome.stamp and ran.evidence == "reported":
                resolved = self._resolved_again(outcome.test)
            row = _history_row(entry, ran, outcome, counts=not resolved.doubt)
            self._add_outcome(resolved, RecordedOutcome(row, outcome.stamp, code))
        for uncollected in ran.uncollected:
            self._add_uncollected(uncollected, entry, code)

    def _add_outcome(self, resolved: ResolvedId, record: RecordedOutcome) -> None:
        function, row = function_of(resolved.id), record.row
        if function not in self.tests:
            self._tests_by_path[TestId.parse(function).path].append(self._new_test(function))
        test = self.tests[function]
        # An error or a skip of the whole function is one of each of its cases.
        applies_to_all_cases = resolved.id == function and row.counts and row.outcome not in (RED, GREEN)
        for case in list(test.cases) if applies_to_all_cases and test.cases else [resolved.id]:
            test.cases.setdefault(case, []).append(record)
        if resolved.doubt:
            self._doubtful_ids[function] = resolved
        if row.outcome == RED and row.evidence == "reported" and self._is_vague(resolved, record):
            self._vague_reds[words_of_group(function)[-1]][function] = row.event

    def _is_vague(self, resolved: ResolvedId, record: RecordedOutcome) -> bool:
        """Whether the id could mean tests that are recorded under other ids: it lacks their file, or holds many."""
        if resolved.doubt:
            return True
        test = TestId.parse(resolved.id)
        if test.path not in self.head:
            return not record.stamp
        return not test.name or self.index.is_class(test.path, test.name)

    def _add_uncollected(self, uncollected: Uncollected, entry: Entry, code: int) -> None:
        """Give the outcome of a file or folder to each of its recorded tests, so that none of them stays green."""
        row = HistoryRow(
            event=entry.seq, at=entry.at, outcome=uncollected.outcome, evidence="observed", message=uncollected.message
        )
        for test in self._tests_within(uncollected.path):
            for records in test.cases.values():
                if records[-1].row.event != entry.seq and any(record.row.counts for record in records):
                    records.append(RecordedOutcome(row, None, code))

    def _tests_within(self, place: str) -> list[RecordedTest]:
        if place in self._tests_by_path:
            return self._tests_by_path[place]
        return [test for path, tests in self._tests_by_path.items() if is_within(path, place) for test in tests]

    def _locate(self, test: RecordedTest) -> None:
        """Fill in what the head says of the test."""
        if reason := self._why_unlocated(test):
            test.location, test.why = reason
            return
        test_id = TestId.parse(test.id)
        test.stamp = self.index.stamp(test_id.path, test_id.name)
        self._located_by_name[words_of(test_id.name)[-1]].append(test)
        if self._vague_reds:
            reds = (red for word in words_of(test.id) for red in self._vague_reds.get(word, {}).items())
            test.vague_red = max(((event, vague) for vague, event in reds if could_hold(vague, test.id)), default=None)

    def _why_unlocated(self, test: RecordedTest) -> WhyUnlocated | None:
        records = [record for record in test.outcomes() if record.row.counts]
        if not records and (doubtful := self._doubtful_ids.get(test.id)):
            candidates_now = self.resolver.resolve_reported(test.id).candidates
            return doubtful._replace(candidates=candidates_now).why_unlocated(self.index)
        observed_stamps = {record.stamp for record in records if record.row.evidence == "observed" and record.stamp}
        return self.index.why_unlocated(test.id, observed_stamps)


def _has_run_since(test: RecordedTest, event: int) -> bool:
    return any(run.row.counts and run.row.event > event for run in reds_and_greens(test.outcomes()))


def _history_row(entry: Entry, ran: TestsRan, outcome: TestOutcome, counts: bool) -> HistoryRow:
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
