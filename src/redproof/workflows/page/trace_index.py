"""Look-up tables for a trace: its rows by id, what each test is linked to, and where each risk is shown."""

from collections import defaultdict
from collections.abc import Callable, Iterator

from redproof.judge.check.covering_tests import ChangeEvidence
from redproof.model.page import PagePart
from redproof.model.test_ids import TestId
from redproof.model.trace import ChangeRow, CriterionTrace, Link, Risk
from redproof.workflows.page.view import View


class TraceIndex:
    """The tables for one view. They are made once, so that a page costs only its own size."""

    def __init__(self, view: View) -> None:
        trace = view.trace
        self.criteria = {criterion.id: criterion for criterion in trace.criteria}
        self.tests = {test.id: test for test in trace.tests}
        self.changes = {change.id: change for change in trace.changes}

        self.criteria_by_test: dict[str, list[str]] = defaultdict(list)
        self.changes_by_test: dict[str, list[str]] = defaultdict(list)
        self.links: dict[str, list[Link]] = {}  # all of each change's
        self.unlisted_links_by_test: dict[str, list[tuple[str, Link]]] = defaultdict(list)  # each with its change's id
        self._tests_by_function_or_file: dict[str, list[str]] = defaultdict(list)
        self._index_tests(view)

        self.risks_by_part: dict[PagePart, list[Risk]] = defaultdict(list)
        self.risk_places: list[PagePart | None] = []  # the first part that each of the trace's risks concerns
        self._index_risks(trace.risks)
        self.risk_kinds_by_id = {
            part.id: sorted({str(risk.kind) for risk in risks}) for part, risks in self.risks_by_part.items()
        }

    def _index_tests(self, view: View) -> None:
        for test in self.tests:
            test_id = TestId.parse(test)
            for group in {test_id.function.id, test_id.path}:
                self._tests_by_function_or_file[group].append(test)
        for criterion in view.trace.criteria:
            for test in criterion.tests:
                self.criteria_by_test[test].append(criterion.id)
        for change in view.trace.changes:
            listed = set(change.tests)
            self.links[change.id] = self._links_to_rows(
                [*change.links, *_unlisted_links(change, view.evidence[change.id])]
            )
            for link in self.links[change.id]:
                self.changes_by_test[link.test].append(change.id)
                if link.test not in listed:
                    self.unlisted_links_by_test[link.test].append((change.id, link))

    def _rows_for(self, test: str) -> list[str]:
        """The ids of a test's rows. The source knows a parametrised test by its function, but each case has a row."""
        return [test] if test in self.tests else self._tests_by_function_or_file.get(test) or [test]

    def _links_to_rows(self, links: list[Link]) -> list[Link]:
        by_row = {row: Link(row, link.method, link.distance) for link in links for row in self._rows_for(link.test)}
        return list(by_row.values())

    def _index_risks(self, risks: list[Risk]) -> None:
        for risk in risks:
            parts = self._parts_concerned_by(risk)
            self.risk_places.append(parts[0] if parts else None)
            for part in parts:
                self.risks_by_part[part].append(risk)

    def _parts_concerned_by(self, risk: Risk) -> list[PagePart]:
        subject = risk.subject or ""
        if risk.kind in ("gate_red", "gate_skipped"):
            gated = self._parts_where(lambda row: any(gate.name == subject for gate in row.gates))
            return [PagePart("gate", subject), *gated]
        if risk.kind == "approval_stale":
            approved = self._parts_where(lambda row: any(approval.subject == subject for approval in row.approvals))
            return [PagePart("approval", subject), *approved]
        if risk.kind == "no_witness":  # it concerns all the changes, and is shown at the first
            return [PagePart("change", next(iter(self.changes)))] if self.changes else []
        if subject in self.criteria and risk.kind != "criterion_removed":
            return [PagePart("criterion", subject)]
        if subject in self.changes:
            return [PagePart("change", subject)]
        if subject in self.tests:
            return [PagePart("test", subject)]
        return [PagePart("test", test) for test in self._tests_by_function_or_file.get(subject, ())]

    def _parts_where(self, matches: Callable[[CriterionTrace | ChangeRow], bool]) -> Iterator[PagePart]:
        yield from (PagePart("criterion", row.id) for row in self.criteria.values() if matches(row))
        yield from (PagePart("change", row.id) for row in self.changes.values() if matches(row))


def _unlisted_links(change: ChangeRow, evidence: ChangeEvidence) -> list[Link]:
    """A change's links to the tests beyond the nearest ones, which are all that its row lists."""
    listed = len(change.links)
    if change.status == "reached" and evidence.reach:
        return [Link(test.id, method, distance) for test, method, distance in evidence.reach.tests[listed:]]
    return [Link(attempts.case.id, "observed", 0) for attempts in evidence.covering_tests[listed:]]
