"""Bringing a dossier into a trace: the rows of recorded tests, the criteria, their risks, and the verdict."""

import functools
from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from redproof.judge.check.changes import ChangeEvidence
from redproof.judge.check.risks import apply_policy, untracked_test
from redproof.judge.criteria import risks as run_risks
from redproof.judge.criteria.history import RecordedTest, Standing, standing_of
from redproof.judge.criteria.status import (
    Weight,
    after_rewording,
    status_of,
    weigh_observation,
    weigh_record,
    weigh_unanswered_red,
)
from redproof.model.events import SpecCriterion
from redproof.model.test_ids import TestId, function_of
from redproof.model.trace import ChangeRow, CriterionTrace, Edit, Risk, TestRow, Trace
from redproof.project.paths import is_within
from redproof.workflows.check.selection import Selection, is_among
from redproof.workflows.runs.criteria_evidence import CriteriaEvidence
from redproof.workflows.runs.gates_and_approvals import WHOLE_TREE, approval_rows, gate_rows


class Completion:
    def __init__(
        self, trace: Trace, dossier: CriteriaEvidence, selection: Selection, supports: Sequence[ChangeEvidence]
    ) -> None:
        self.trace, self.dossier, self.selection = trace, dossier, selection
        self.ran, self.tests = trace.depth != "static", dossier.histories.tests
        self.standings = {function: standing_of(test) for function, test in self.tests.items()}
        self.rows: dict[str, dict[str, TestRow]] = defaultdict(dict)
        for row in trace.tests:
            self.rows[function_of(row.id)][row.id] = row
        self.changes_of: dict[str, dict[str, None]] = defaultdict(dict)
        for support in supports:
            reaching = (test.id for test, _, _ in support.reach.tests) if support.reach and not self.ran else ()
            for function in (*(seen.case.function for seen in support.runners), *reaching):
                self.changes_of[function][support.change.id] = None
        self.relied_on: dict[str, Standing] = {}  # the tests whose records a criterion rests on
        codes = dossier.histories.codes
        self.changed_since = functools.cache(lambda code: dossier.product.changed_since(codes[code]))
        self.is_base = functools.cache(lambda code: not dossier.old_product.changed_since(codes[code]))

    def finish(self) -> None:
        trace, dossier = self.trace, self.dossier
        for test in self.tests.values():
            self._add_rows(test)
        trace.criteria = [self._criterion(criterion) for criterion in dossier.criteria]
        trace.gates = gate_rows(dossier.scope.entries, dossier.product, dossier.versions)
        trace.approvals = approval_rows(dossier.scope.entries, dossier.spec_of, dossier.trees.head)
        _show_on_their_parts(trace)
        known = {(risk.kind, risk.subject) for risk in trace.risks}
        added = {(risk.kind, risk.subject, risk.message): risk for risk in self._risks()}
        risks = [*trace.risks, *(risk for key, risk in added.items() if key[:2] not in known)]
        settings = dossier.trees.settings
        if not self.ran:
            settings = replace(settings, fail_on=(*settings.fail_on, *run_risks.BLOCKING_WHEN_STATIC))
        trace.risks = apply_policy(risks, settings, trace.waivers)
        trace.verdict = run_risks.verdict_with_criteria(trace.verdict, trace.criteria, trace.risks, self.ran)
        evidence = {criterion.evidence for criterion in trace.criteria}
        trace.evidence = (
            "reported" if "reported" in evidence else "observed" if "observed" in evidence else trace.evidence
        )
        trace.notes += dossier.notes

    def observed(self, function: str) -> list[TestRow]:
        """The rows that this check's own runs made."""
        return [row for row in self.rows.get(function, {}).values() if row.attempts and row.edit != "deleted"]

    def _edit_of(self, test: RecordedTest) -> Edit:
        path, _, name = test.id.partition("::")
        if test.location == "deleted":
            return "deleted"
        selector = TestId(path, name)
        is_changed = test.location == "located" and is_among(selector, self.selection.changed)
        return self.selection.edit_of(selector) if is_changed else "unchanged"

    def _add_rows(self, test: RecordedTest) -> None:
        rows, standing = self.rows[test.id], self.standings[test.id]
        for case in test.cases or ([] if rows else [test.id]):
            if case not in rows:
                rows[case] = TestRow(id=case, edit=self._edit_of(test), result="not_run")
                self.trace.tests.append(rows[case])
        # What this check saw pytest run is there, whatever the source suggests.
        is_located = test.location == "located" or (test.location == "unlocated" and self._was_run(test.id))
        for row in rows.values():
            row.history = [mark.row for mark in test.cases.get(row.id, ())]
            row.recorded_as = next((own.recorded_as for own in reversed(row.history) if own.recorded_as), None)
            row.location = "located" if is_located else test.location
            row.tdd = standing.tdd if test.location == "located" else None
            if not row.attempts:
                row.detail = test.why or standing.detail
                row.evidence = standing.evidence or (row.history[-1].evidence if row.history else None)

    def _was_run(self, function: str) -> bool:
        attempts = (attempt for row in self.observed(function) for attempt in row.attempts)
        return any(attempt.outcome in ("passed", "failed") for attempt in attempts)

    def _criterion(self, criterion: SpecCriterion) -> CriterionTrace:
        links = list(self.dossier.links[criterion.id])
        status, decisive = status_of(criterion, [self._weigh(criterion, link) for link in links])
        functions = list(dict.fromkeys(map(function_of, links)))
        return CriterionTrace(
            id=criterion.id,
            text=criterion.text,
            status=status,
            evidence=decisive.evidence,
            detail=decisive.detail,
            tests=[test for function in functions for test in self.rows[function]],
            changes=list({change: None for function in functions for change in self.changes_of.get(function, ())}),
        )

    def _weigh(self, criterion: SpecCriterion, link: str) -> Weight:
        test, versions = self.tests[function_of(link)], self.dossier.versions
        standing = self.standings[test.id]
        if self.dossier.histories.has_unanswered_red(test, self._was_run):
            return weigh_unanswered_red(test)
        if self._is_a_slip(criterion, test):
            return Weight("idle", test.why)
        if speaks := versions.since_rewording(criterion, self.dossier.links[criterion.id][link]):
            standing = after_rewording(standing, standing_of(test, speaks))
        if self.ran or self.observed(test.id):  # the page can hold runs of only some tests
            cases = self.observed(test.id)
            return weigh_observation(cases, [row for row in cases if link in (test.id, row.id)], test, standing)
        if link != test.id and link not in test.cases and test.location == "located" and standing.tdd != "red":
            return Weight("unknown", f"no run of {link.removeprefix(test.id)} is recorded")
        weight = weigh_record(test, standing)
        if weight.kind == "proves" or (criterion.keep and weight.passing):
            rewritten = standing.rewritten and not criterion.keep
            earlier = self.relied_on.get(test.id)
            self.relied_on[test.id] = standing._replace(rewritten=rewritten or bool(earlier and earlier.rewritten))
        return weight

    def _is_a_slip(self, criterion: SpecCriterion, test: RecordedTest) -> bool:
        """A recorded link cannot be taken back, so one to a test that never was must not stand in the way for good."""
        if test.location != "unlocated" or self.observed(test.id) or self.dossier.histories.is_implicit(test):
            return False
        named = (function_of(self.dossier.spelling.of_link(own).id) for own in criterion.tests)
        return bool(self.dossier.run) and test.id not in named

    def _risks(self) -> Iterator[Risk]:
        dossier, trace = self.dossier, self.trace
        yield from run_risks.risks_of_criteria(trace.criteria, dossier.removed, self.ran)
        yield from run_risks.risks_of_gates(trace.gates)
        yield from run_risks.risks_of_approvals(trace.approvals)
        linked = {function_of(link) for own in dossier.criteria if not own.keep for link in dossier.links[own.id]}
        for function, test in self.tests.items():
            if test.location == "located":
                yield from self._risks_of(test, function in linked)

    def _risks_of(self, test: RecordedTest, is_linked: bool) -> Iterator[Risk]:
        standing = self.relied_on.get(test.id) or self.standings[test.id]
        if (path := test.id.partition("::")[0]) in self.dossier.scope.comparison.untracked:
            yield untracked_test(path)
        if standing.tdd == "proven" or test.id in self.relied_on:
            changed = sorted({path for code in standing.greens for path in self.changed_since(code)})
            yield from run_risks.risks_of_proof(test.id, standing, changed, bool(self.observed(test.id)))
        if self.observed(test.id):
            return
        if standing.tdd == "red":
            yield from run_risks.risk_of_red(test, self._edit_of(test) != "unchanged", self.is_base)
            return
        yield from run_risks.risk_of_error(test, lambda code: not self.changed_since(code))
        if standing.tdd == "never_red" and (is_linked or self._edit_of(test) == "added"):
            yield Risk(kind="test_never_red", subject=test.id, message=f"It never went red: {standing.detail}.")


def _show_on_their_parts(trace: Trace) -> None:
    criteria = {criterion.id: criterion for criterion in trace.criteria}

    def parts(subject: str | None) -> list[CriterionTrace | ChangeRow]:
        if subject is None or subject in criteria:
            return [criteria[subject]] if subject else []
        folder = "" if subject == WHOLE_TREE else subject
        return [change for change in trace.changes if is_within(change.id.partition("::")[0], folder)]

    for gate in trace.gates:
        for part in parts(gate.subject):
            part.gates.append(gate)
    for approval in trace.approvals:
        for part in parts(approval.subject) if approval.kind != "spec" else ():
            part.approvals.append(approval)
