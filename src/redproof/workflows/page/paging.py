"""Cutting a view into pages. The indexes are made once, so a page costs only its own size."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from msgspec.structs import asdict

from redproof.judge.check.changes import ChangeEvidence
from redproof.model.errors import RedproofError
from redproof.model.page import Context, Paging, Part, PartDetail, ProofPage, TestBrief
from redproof.model.test_ids import function_of
from redproof.model.trace import ChangeRow, Link, Risk, TestRow
from redproof.workflows.check.rows import log_of
from redproof.workflows.page.view import View

PAGED = ("criteria", "tests", "changes", "not_judged", "risks", "gates", "approvals", "claims")


def _links_beyond_the_listed(change: ChangeRow, support: ChangeEvidence) -> list[Link]:
    listed = len(change.links)
    if change.status == "reached" and support.reach:
        return [Link(test.id, method, distance) for test, method, distance in support.reach.tests[listed:]]
    return [Link(seen.case.id, "observed", 0) for seen in support.runners[listed:]]


def _standing(test: TestRow) -> str:
    """What its record says counts where no check ran it."""
    return f"recorded_{test.tdd}" if test.result == "not_run" and test.tdd else test.result


class Pages:
    def __init__(self, view: View, headline: str, sample: bool = False) -> None:
        self.view, self.headline, self.sample = view, headline, sample
        trace = view.trace
        self.criteria = {row.id: row for row in trace.criteria}
        self.tests = {row.id: row for row in trace.tests}
        self.changes = {row.id: row for row in trace.changes}
        self.cases: dict[str, list[str]] = defaultdict(list)  # by function, and by file
        for test in self.tests:
            for key in {function_of(test), test.partition("::")[0]}:
                self.cases[key].append(test)
        self.far_links: dict[str, list[tuple[str, Link]]] = defaultdict(list)  # by test
        self.changes_of: dict[str, list[str]] = defaultdict(list)
        for change in trace.changes:
            far = _links_beyond_the_listed(change, view.supports[change.id])
            for link in far:
                self.far_links[link.test].append((change.id, link))
            for test in (*change.tests, *(link.test for link in far)):
                self.changes_of[test].append(change.id)
        self.criteria_of: dict[str, list[str]] = defaultdict(list)
        for criterion in trace.criteria:
            for test in criterion.tests:
                self.criteria_of[test].append(criterion.id)
        self.risks: dict[Part, list[Risk]] = defaultdict(list)
        self.places: list[Part | None] = []
        for risk in trace.risks:
            parts = list(self._parts_of(risk))
            self.places.append(parts[0] if parts else None)
            for part in parts:
                self.risks[part].append(risk)
        self.marks = {part.id: sorted({str(risk.kind) for risk in risks}) for part, risks in self.risks.items()}
        self.all: dict[str, list[Any]] = {name: getattr(trace, name) for name in PAGED}
        self.risky = self.all | {name: [row for row in self.all[name] if row.id in self.marks] for name in PAGED[:3]}
        self.statuses = {
            "criteria": dict[str, int](Counter(row.status for row in trace.criteria)),
            "tests": dict(Counter(map(_standing, trace.tests))),
            "changes": dict[str, int](Counter(row.status for row in trace.changes)),
            "gates": dict[str, int](Counter(row.status for row in trace.gates)),
            "risks": dict(Counter("blocking" if risk.blocking else "advisory" for risk in trace.risks)),
        }

    def _parts_of(self, risk: Risk) -> Iterator[Part]:
        subject = risk.subject or ""
        if risk.kind in ("gate_red", "gate_skipped"):
            yield Part("gate", subject)
            yield from self._parts_signed("gates", "name", subject)
        elif risk.kind == "approval_stale":
            yield Part("approval", subject)
            yield from self._parts_signed("approvals", "subject", subject)
        elif risk.kind == "no_witness":
            yield from (Part("change", change) for change in list(self.changes)[:1])
        elif subject in self.criteria and risk.kind != "criterion_removed":
            yield Part("criterion", subject)
        elif subject in self.changes:
            yield Part("change", subject)
        else:
            yield from (
                Part("test", test) for test in ([subject] if subject in self.tests else self.cases.get(subject, ()))
            )

    def _parts_signed(self, rows: str, field: str, name: str) -> Iterator[Part]:
        def is_signed(row: object) -> bool:
            return any(getattr(own, field) == name for own in getattr(row, rows))

        yield from (Part("criterion", row.id) for row in self.criteria.values() if is_signed(row))
        yield from (Part("change", row.id) for row in self.changes.values() if is_signed(row))

    def page(self, number: int, size: int, risks_only: bool = False) -> ProofPage:
        lists, cut = self.risky if risks_only else self.all, slice((number - 1) * size, number * size)
        rows = {name: own[cut] for name, own in lists.items()}
        context = self._context(rows, 0 if risks_only else size)
        shown = (
            *context.criteria,
            *rows["criteria"],
            *rows["tests"],
            *rows["changes"],
            *context.tests,
            *context.changes,
        )
        fields: dict[str, Any] = {**asdict(self.view.trace), **rows}
        return ProofPage(
            **fields,
            page=Paging(number, size, max(1, *(-(-len(own) // size) for own in lists.values()))),
            totals={name: len(own) for name, own in self.all.items()},
            listed={name: len(own) for name, own in lists.items()},
            statuses=self.statuses,
            headline=self.headline,
            observed=self.view.observed,
            places=self.places[cut],
            marks={row.id: self.marks[row.id] for row in shown if row.id in self.marks},
            context=context,
            repository=self.view.repository,
            sample=self.sample,
        )

    def _context(self, rows: dict[str, list[Any]], most_borrowed: int) -> Context:
        def borrowed(name: str, by_test: dict[str, list[str]]) -> list[str]:
            """The tests outlast the other lists, and would then seem to be linked to nothing."""
            linked = () if rows[name] else (own for row in rows["tests"] for own in by_test.get(row.id, ()))
            return list(dict.fromkeys(linked))[:most_borrowed]

        criteria = [self.criteria[own] for own in borrowed("criteria", self.criteria_of)]
        tests = dict.fromkeys(test for row in (*rows["criteria"], *criteria, *rows["changes"]) for test in row.tests)
        changes = dict.fromkeys(change for row in rows["criteria"] or criteria for change in row.changes)
        changes |= dict.fromkeys(borrowed("changes", self.changes_of))
        own = {row.id for row in (*rows["tests"], *rows["changes"])}
        links = defaultdict(list)
        for test in tests | dict.fromkeys(row.id for row in rows["tests"]):
            for change, link in self.far_links.get(test, ()):
                if change in own or change in changes:
                    links[change].append(link)
        return Context(
            criteria,
            [self._brief(test) for test in tests if test not in own],
            [self.changes[change] for change in changes if change not in own and change in self.changes],
            dict(links),
        )

    def _brief(self, test: str) -> TestBrief:
        row = self.tests.get(test)
        return TestBrief(test, row.result, row.tdd, row.evidence, row.location) if row else TestBrief(test)

    def logs(self, test: str) -> list[str]:
        seen = self.view.tests.get(test)
        return [log_of(test, attempt) for attempt in seen.attempts] if seen else []

    def raised(self, test: str) -> str | None:
        row, seen = self.tests.get(test), self.view.tests.get(test)
        failures = (failure for attempt in seen.attempts for failure in attempt.failures) if seen else ()
        meant = (own for own in failures if row and row.failure and own.summary == row.failure.message)
        return next((f"{own.type}: {own.message}".strip() for own in meant), None)

    def detail(self, part: Part) -> PartDetail:
        """A change's diff is added by whoever shows it."""
        risks, trace = self.risks.get(part, []), self.view.trace
        gates = [row for row in trace.gates if part == Part("gate", row.name)]
        approvals = [row for row in trace.approvals if part == Part("approval", row.subject)]
        if gates or approvals:
            return PartDetail(gates=gates, approvals=approvals, risks=risks)
        if part.kind == "criterion" and part.id in self.criteria:
            return PartDetail(criterion=self.criteria[part.id], risks=risks)
        if part.kind == "change" and part.id in self.changes:
            criteria = [row.id for row in self.criteria.values() if part.id in row.changes]
            return PartDetail(change=self.changes[part.id], criteria=criteria, risks=risks)
        changes = self.changes_of.get(part.id, [])
        if part.kind == "test" and (part.id in self.tests or changes):
            return PartDetail(
                test=self.tests.get(part.id) or TestRow(id=part.id, edit="unchanged", result="not_run"),
                logs=self.logs(part.id),
                raised=self.raised(part.id),
                criteria=self.criteria_of.get(part.id, []),
                changes=changes,
                risks=risks,
            )
        raise RedproofError("unknown_part", f"this trace has no {part.kind} {part.id!r}", "Choose one in the flow.")
