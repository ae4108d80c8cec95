"""What the ledger's records add to a check: the status of each criterion, rows for recorded tests, and risks."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from redproof.judge.check.covering_tests import ChangeEvidence
from redproof.judge.check.risks import untracked_test
from redproof.judge.criteria import risks as run_risks
from redproof.judge.criteria.history import RecordedTest, Standing, standing_of
from redproof.judge.criteria.spec_versions import SpecVersions
from redproof.judge.criteria.status import (
    Weight,
    after_rewording,
    status_of,
    weigh_observation,
    weigh_record,
    weigh_unanswered_red,
)
from redproof.model.change import ChangeId
from redproof.model.events import SpecCriterion
from redproof.model.test_ids import TestId, function_of
from redproof.model.trace import (
    ApprovalRow,
    ChangeRow,
    CriterionTrace,
    Edit,
    Evidence,
    GateRow,
    Risk,
    RiskKind,
    TestRow,
)
from redproof.project.paths import is_within

WHOLE_TREE = "."


@dataclass(frozen=True, kw_only=True)
class Records:
    """What a spec, a run or a session knows: criteria, their tests, and what was recorded of those tests."""

    run: str | None
    session: str | None
    has_spec: bool
    criteria: Sequence[SpecCriterion]
    removed_criteria: Sequence[SpecCriterion]
    versions: SpecVersions
    links: Mapping[str, Mapping[str, bool]]  # criterion -> test -> whether the link follows its text, not its number
    mistaken_links: Collection[tuple[str, str]]  # criterion and test, where a recorded link names no test
    tests: Mapping[str, RecordedTest]
    edits: Mapping[str, Edit]  # of each recorded test
    gates: list[GateRow]
    approvals: list[ApprovalRow]
    untracked: Collection[str]
    notes: Sequence[str]
    has_unanswered_red: Callable[[RecordedTest, Callable[[str], bool]], bool]  # see `Histories`
    changed_since: Callable[[int], Sequence[str]]  # the product files edited since a recorded state of the code
    is_base: Callable[[int], bool]  # whether a recorded state of the code is the base's
    runner: str  # the name of the test runner, for messages
    were_run: bool  # the check ran the linked tests; otherwise only their records speak for them


@dataclass(frozen=True, kw_only=True)
class CriteriaFindings:
    """The parts of a trace that come from the records. `tests` holds the check's own rows too."""

    tests: list[TestRow]
    rows: list[CriterionTrace] = field(default_factory=list)
    gates: list[GateRow] = field(default_factory=list)
    approvals: list[ApprovalRow] = field(default_factory=list)
    risks: Sequence[Risk] = ()
    also_blocking: Sequence[RiskKind] = ()

    @property
    def are_settled(self) -> bool:
        return bool(self.rows) and all(row.status in run_risks.SETTLED for row in self.rows)

    @property
    def evidence(self) -> Evidence | None:
        """The weakest evidence that any criterion rests on."""
        kinds = {row.evidence for row in self.rows}
        if "reported" in kinds:
            return "reported"
        return "observed" if "observed" in kinds else None


def judge_criteria(
    records: Records, tests: Sequence[TestRow], changes: Sequence[ChangeRow], evidence: Sequence[ChangeEvidence]
) -> CriteriaFindings:
    """Weigh each criterion. The rows in `tests` gain their histories, and those in `changes` their gates."""
    judge = _CriteriaJudge(records, tests, evidence)
    criteria = judge.criteria()
    _attach_gates_and_approvals(records, criteria, changes)
    return CriteriaFindings(
        tests=judge.all_rows,
        rows=criteria,
        gates=records.gates,
        approvals=records.approvals,
        risks=list(judge.risks(criteria)),
        also_blocking=() if records.were_run else run_risks.BLOCKING_WHEN_STATIC,
    )


class _CriteriaJudge:
    """Joins the check's rows with the records. Its dictionaries are keyed by the ids of test functions."""

    def __init__(self, records: Records, rows: Sequence[TestRow], evidence: Sequence[ChangeEvidence]) -> None:
        self.records, self.were_run, self.tests = records, records.were_run, records.tests
        self.standings = {function: standing_of(test) for function, test in self.tests.items()}
        self.all_rows = list(rows)
        self.rows: dict[str, dict[str, TestRow]] = defaultdict(dict)
        for row in rows:
            self.rows[function_of(row.id)][row.id] = row
        self.changes_of: dict[str, dict[str, None]] = defaultdict(dict)
        for facts in evidence:
            reaching = (link.test.id for link in facts.reach.tests) if facts.reach and not self.were_run else ()
            for function in (*(test.case.function for test in facts.covering_tests), *reaching):
                self.changes_of[function][facts.change.id] = None
        self.relied_on: dict[str, Standing] = {}  # the tests whose records a criterion rests on
        for test in self.tests.values():
            self._add_rows(test)

    def criteria(self) -> list[CriterionTrace]:
        return [self._criterion(criterion) for criterion in self.records.criteria]

    def observed_rows(self, function: str) -> list[TestRow]:
        """The rows that this check's own runs made."""
        return [row for row in self.rows.get(function, {}).values() if row.attempts and row.edit != "deleted"]

    def _add_rows(self, test: RecordedTest) -> None:
        """Give each recorded case a row, and each of the test's rows its history."""
        rows = self.rows[test.id]
        cases = list(test.cases)
        if not cases and not rows:
            cases = [test.id]
        if cases and test.id not in cases and test.id in rows and not rows[test.id].attempts:
            self.all_rows.remove(rows.pop(test.id))  # it stood in for cases that were not known
        for case in cases:
            if case not in rows:
                rows[case] = TestRow(id=case, edit=self.records.edits[test.id], result="not_run")
                self.all_rows.append(rows[case])
        # A test that this check saw run is there, whatever the source suggests.
        is_located = test.location == "located" or (test.location == "unlocated" and self._was_run(test.id))
        for row in rows.values():
            row.location = "located" if is_located else test.location
            _add_history(row, test, self.standings[test.id])

    def _was_run(self, function: str) -> bool:
        attempts = (attempt for row in self.observed_rows(function) for attempt in row.attempts)
        return any(attempt.outcome in ("passed", "failed") for attempt in attempts)

    def _criterion(self, criterion: SpecCriterion) -> CriterionTrace:
        links = list(self.records.links[criterion.id])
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
        """What a linked test says of a criterion. `link` is the id of a test function, or of one case."""
        test = self.tests[function_of(link)]
        if self.records.has_unanswered_red(test, self._was_run):
            return weigh_unanswered_red(test)
        cases = self.observed_rows(test.id)
        if (criterion.id, test.id) in self.records.mistaken_links and not cases:
            return Weight("idle", test.why)
        standing, follows_text = self.standings[test.id], self.records.links[criterion.id][link]
        if since_rewording := self.records.versions.since_rewording(criterion, follows_text):
            standing = after_rewording(standing, standing_of(test, since_rewording))
        if self.were_run or cases:  # the page can hold runs of only some tests
            linked = [row for row in cases if link in (test.id, row.id)]
            return weigh_observation(cases, linked, test, standing, self.records.runner)
        return self._weigh_by_record(criterion, link, test, standing)

    def _weigh_by_record(self, criterion: SpecCriterion, link: str, test: RecordedTest, standing: Standing) -> Weight:
        names_unrecorded_case = link != test.id and link not in test.cases
        if names_unrecorded_case and test.location == "located" and standing.tdd != "red":
            return Weight("unknown", f"no run of {link.removeprefix(test.id)} is recorded")
        weight = weigh_record(test, standing)
        if weight.kind == "proves" or (criterion.keep and weight.passing):
            rewritten = standing.rewritten and not criterion.keep
            earlier = self.relied_on.get(test.id)
            self.relied_on[test.id] = standing._replace(rewritten=rewritten or bool(earlier and earlier.rewritten))
        return weight

    def risks(self, criteria: Sequence[CriterionTrace]) -> Iterator[Risk]:
        records = self.records
        yield from run_risks.risks_of_criteria(criteria, records.removed_criteria, self.were_run)
        yield from run_risks.risks_of_gates(records.gates)
        yield from run_risks.risks_of_approvals(records.approvals)
        need_a_red = (criterion for criterion in records.criteria if not criterion.keep)
        linked = {function_of(link) for criterion in need_a_red for link in records.links[criterion.id]}
        for function, test in self.tests.items():
            if test.location == "located":
                yield from self._risks_of(test, function in linked)

    def _risks_of(self, test: RecordedTest, is_linked: bool) -> Iterator[Risk]:
        standing = self.relied_on.get(test.id) or self.standings[test.id]
        if (path := TestId.parse(test.id).path) in self.records.untracked:
            yield untracked_test(path)
        if standing.tdd == "proven" or test.id in self.relied_on:
            changed = sorted({path for code in standing.greens for path in self.records.changed_since(code)})
            yield from run_risks.risks_of_proof(test.id, standing, changed, bool(self.observed_rows(test.id)))
        if self.observed_rows(test.id):
            return
        if standing.tdd == "red":
            yield from run_risks.risk_of_red(test, self.records.edits[test.id] != "unchanged", self.records.is_base)
            return
        yield from run_risks.risk_of_error(test, lambda code: not self.records.changed_since(code))
        if standing.tdd == "never_red" and (is_linked or self.records.edits[test.id] == "added"):
            yield Risk(kind="test_never_red", subject=test.id, message=f"It never went red: {standing.detail}.")


def _add_history(row: TestRow, test: RecordedTest, standing: Standing) -> None:
    row.history = [record.row for record in test.cases.get(row.id, ())]
    row.recorded_as = next((past.recorded_as for past in reversed(row.history) if past.recorded_as), None)
    row.tdd = standing.tdd if test.location == "located" else None
    if not row.attempts:
        row.detail = test.why or standing.detail
        row.evidence = standing.evidence or (row.history[-1].evidence if row.history else None)


def _attach_gates_and_approvals(records: Records, rows: Sequence[CriterionTrace], changes: Sequence[ChangeRow]) -> None:
    """Add each gate and approval to the criterion, or to the changes under the path, that it is about."""
    criteria = {criterion.id: criterion for criterion in rows}

    def parts(subject: str | None) -> list[CriterionTrace | ChangeRow]:
        if subject is None:
            return []
        if subject in criteria:
            return [criteria[subject]]
        folder = "" if subject == WHOLE_TREE else subject
        return [change for change in changes if is_within(ChangeId.parse(change.id).path, folder)]

    for gate in records.gates:
        for part in parts(gate.subject):
            part.gates.append(gate)
    for approval in records.approvals:
        for part in parts(approval.subject) if approval.kind != "spec" else ():
            part.approvals.append(approval)
