"""Cutting a view into pages, and giving one of its parts in full."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

from msgspec.structs import asdict

from redproof.judge.check.changes import MOST_TESTS_LISTED
from redproof.model.errors import RedproofError
from redproof.model.page import LinkedRows, PagePart, Paging, PartDetail, ProofPage, TestBrief
from redproof.model.trace import Link, TestRow, Trace
from redproof.workflows.check.logs import log_of
from redproof.workflows.page.trace_index import TraceIndex
from redproof.workflows.page.view import View

_FILTERED = ("criteria", "tests", "changes")  # the lists that `only=risks` shortens
_PAGED = (*_FILTERED, "not_judged", "risks", "gaps", "gates", "approvals", "claims")
_RowLists = dict[str, list[Any]]  # by their names in `_PAGED`


class Wording(NamedTuple):
    """What the page says in the terminal's words. These are fields of `ProofPage`."""

    verdict_word: str
    headline: str
    untried: str | None


class Pages:
    """A view as the server's answers. All lists are cut alike: page 2 has the second hundred rows of each."""

    def __init__(self, view: View, wording: Wording, sample: bool = False) -> None:
        self.view, self.wording, self.sample = view, wording, sample
        self._index = TraceIndex(view)
        self._statuses = _count_statuses(view.trace)
        self._all_rows: _RowLists = {name: getattr(view.trace, name) for name in _PAGED}
        self._risky_rows = self._all_rows | {
            name: [row for row in self._all_rows[name] if row.id in self._index.risk_kinds_by_id] for name in _FILTERED
        }

    def whole(self) -> ProofPage:
        """Everything as one page, for the single file."""
        return self.page(1, max(1, *map(len, self._all_rows.values())), most_links=None)

    def page(
        self, number: int, size: int, risks_only: bool = False, most_links: int | None = MOST_TESTS_LISTED
    ) -> ProofPage:
        """One page, counted from 1, with up to `size` rows of each list and `most_links` tests of each change."""
        lists = self._risky_rows if risks_only else self._all_rows
        window = slice((number - 1) * size, number * size)
        page_rows = {name: rows[window] for name, rows in lists.items()}
        linked = self._linked_rows(page_rows, 0 if risks_only else size, most_links)
        longest_list = max(map(len, lists.values()))
        fields: dict[str, Any] = {**asdict(self.view.trace), **page_rows, **self.wording._asdict()}
        return ProofPage(
            **fields,
            page=Paging(number, size, max(1, math.ceil(longest_list / size))),
            totals={name: len(rows) for name, rows in self._all_rows.items()},
            listed={name: len(rows) for name, rows in lists.items()},
            statuses=self._statuses,
            observed=self.view.observed,
            places=self._index.risk_places[window],
            marks=self._risk_kinds(page_rows, linked),
            context=linked,
            repository=self.view.repository,
            sample=self.sample,
        )

    def _risk_kinds(self, page_rows: _RowLists, linked: LinkedRows) -> dict[str, list[str]]:
        kinds = self._index.risk_kinds_by_id
        lists = (linked.criteria, *(page_rows[name] for name in _FILTERED), linked.tests, linked.changes)
        return {row.id: kinds[row.id] for rows in lists for row in rows if row.id in kinds}

    def _linked_rows(self, page_rows: _RowLists, most_borrowed: int, most_links: int | None) -> LinkedRows:
        """The rows that this page's rows link to, and that are on another page or filtered out.

        There are more tests than changes, so a late page has only tests, which would seem to run nothing. Such a page
        borrows up to `most_borrowed` of their changes.
        """
        index = self._index
        page_tests = [test.id for test in page_rows["tests"]]
        page_criteria = {criterion.id for criterion in page_rows["criteria"]}
        criterion_ids = _looked_up(page_tests, index.criteria_by_test)
        other_criteria = [index.criteria[criterion] for criterion in criterion_ids if criterion not in page_criteria]
        borrowed_changes = [] if page_rows["changes"] else _looked_up(page_tests, index.changes_by_test)[:most_borrowed]
        criteria = [*page_rows["criteria"], *other_criteria]
        of_changes = ([link.test for link in index.links[change.id][:most_links]] for change in page_rows["changes"])
        tests = _distinct([*(criterion.tests for criterion in criteria), *of_changes])
        changes = _distinct([*(criterion.changes for criterion in criteria), borrowed_changes])
        on_page = {*page_tests, *(change.id for change in page_rows["changes"])}
        return LinkedRows(
            other_criteria,
            [self._test_brief(test) for test in tests if test not in on_page],
            [index.changes[change] for change in changes if change not in on_page and change in index.changes],
            self._unlisted_links(_distinct([tests, page_tests]), {*on_page, *changes}),
        )

    def _unlisted_links(self, tests: Iterable[str], changes: Collection[str]) -> dict[str, list[Link]]:
        """The links between these tests and changes that the changes' rows do not list, by change."""
        links = defaultdict(list)
        for test in tests:
            for change, link in self._index.unlisted_links_by_test.get(test, ()):
                if change in changes:
                    links[change].append(link)
        return dict(links)

    def _test_brief(self, test: str) -> TestBrief:
        row = self._index.tests.get(test)
        return (
            TestBrief(test, row.result, row.tdd, row.evidence, row.location) if row else TestBrief(test, listed=False)
        )

    def risk_numbers(self) -> dict[str, dict[str, list[int]]]:
        """The positions in the trace of each part's risks, by the part's kind and id."""
        positions = {id(risk): position for position, risk in enumerate(self.view.trace.risks)}
        numbers: dict[str, dict[str, list[int]]] = defaultdict(dict)
        for part, risks in self._index.risks_by_part.items():
            numbers[part.kind][part.id] = [positions[id(risk)] for risk in risks]
        return dict(numbers)

    def logs(self, test: str) -> list[str]:
        """The log of each of a test's attempts."""
        test_attempts = self.view.tests.get(test)
        return [log_of(test, attempt) for attempt in test_attempts.attempts] if test_attempts else []

    def raised(self, test: str) -> str | None:
        """The whole message of the failure that a test's row sums up."""
        row, test_attempts = self._index.tests.get(test), self.view.tests.get(test)
        if not (row and row.failure and test_attempts):
            return None
        for attempt in test_attempts.attempts:
            for failure in attempt.failures:
                if failure.summary == row.failure.message:
                    return f"{failure.type}: {failure.message}".strip()
        return None

    def detail(self, part: PagePart) -> PartDetail:
        """One part in full, except for a change's diff, which the caller adds."""
        index = self._index
        risks = index.risks_by_part.get(part, [])
        match part.kind:
            case "gate" if gates := [gate for gate in self.view.trace.gates if gate.name == part.id]:
                return PartDetail(gates=gates, risks=risks)
            case "approval" if approvals := [row for row in self.view.trace.approvals if row.subject == part.id]:
                return PartDetail(approvals=approvals, risks=risks)
            case "criterion" if part.id in index.criteria:
                return PartDetail(criterion=index.criteria[part.id], risks=risks)
            case "change" if part.id in index.changes:
                criteria = [criterion.id for criterion in index.criteria.values() if part.id in criterion.changes]
                links, gaps = index.links[part.id], [gap for gap in self.view.trace.gaps if gap.change == part.id]
                return PartDetail(change=index.changes[part.id], links=links, gaps=gaps, criteria=criteria, risks=risks)
            case "test" if part.id in index.tests or part.id in index.changes_by_test:
                return PartDetail(
                    test=index.tests.get(part.id) or TestRow(id=part.id, edit="unchanged", result="not_run"),
                    logs=self.logs(part.id),
                    raised=self.raised(part.id),
                    criteria=index.criteria_by_test.get(part.id, []),
                    changes=index.changes_by_test.get(part.id, []),
                    risks=risks,
                )
        raise RedproofError("unknown_part", f"this trace has no {part.kind} {part.id!r}", "Choose one in the flow.")


def _distinct(id_lists: Iterable[Iterable[str]]) -> list[str]:
    """The ids in all the lists, each once, in order."""
    return list(dict.fromkeys(row_id for ids in id_lists for row_id in ids))


def _looked_up(tests: Iterable[str], ids_by_test: dict[str, list[str]]) -> list[str]:
    return _distinct(ids_by_test.get(test, ()) for test in tests)


def _count_statuses(trace: Trace) -> dict[str, dict[str, int]]:
    """For each list, and for the changed statements, how many of its rows have each status."""
    return {
        "criteria": dict[str, int](Counter(criterion.status for criterion in trace.criteria)),
        "tests": dict(Counter(map(_test_status, trace.tests))),
        "changes": dict[str, int](Counter(change.status for change in trace.changes)),
        "lines": dict[str, int](Counter(line.status for change in trace.changes for line in change.statements)),
        "gaps": dict[str, int](Counter(gap.kind for gap in trace.gaps)),
        "gates": dict[str, int](Counter(gate.status for gate in trace.gates)),
        "risks": dict(Counter("blocking" if risk.blocking else "advisory" for risk in trace.risks)),
    }


def _test_status(test: TestRow) -> str:
    """A test's result or, if no check ran it, what its record says."""
    return f"recorded_{test.tdd}" if test.result == "not_run" and test.tdd else test.result
