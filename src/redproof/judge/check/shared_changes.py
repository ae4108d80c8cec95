"""Changes that several projects check: a workspace package's, or a program's that tests in another language start.

Each such change stays its owner's, and is credited with what the tests of the other projects showed of it.
"""

from collections.abc import Sequence
from dataclasses import replace

import msgspec

from redproof.judge.check.findings import Findings
from redproof.judge.check.gaps import HeldLines, risks_of_gaps
from redproof.judge.check.inputs import Plan
from redproof.judge.check.risks import has_witness, no_witness
from redproof.model.change import ChangeId
from redproof.model.observation import SideName
from redproof.model.project import Project
from redproof.model.trace import ChangeRow, Gap, Risk, StatementRow, TestRow

_BEST_FIRST = ("pinned", "exercised", "reached", "unknown", "unreached")
_ONLY_IF_ALL_AGREE = ("change_untested", "change_unpinned", "refactor_unproven")
_MISSED_THE_CODE = ("needs_build", "wrong_import")  # such a test of another project may be the witness
_ELSEWHERE = "tests of another project use its file, where its lines cannot be traced"


def with_shared_changes_settled(projects: Sequence[Findings]) -> list[Findings]:
    """Each project's findings on its own changes only, with the evidence of every project that checked them."""
    settled = []
    for own in projects:
        users = [other for other in projects if own.plan.project in other.plan.borrowed.values()]
        settled.append(_settled(own, users) if users or own.plan.borrowed else own)
    return settled


def _settled(own: Findings, users: Sequence[Findings]) -> Findings:
    changes, gaps = [], []
    for row in own.changes:
        if _is_its_own(own, row.id):
            joined, its_gaps = _joined(row, own, users)
            changes.append(joined)
            gaps += its_gaps
    witnesses = [test for checker in (own, *users) for test in _witnesses_for(own.plan.project, checker)]
    tests = [*(test for test in own.tests if test.result != "witness"), *witnesses]
    tests += [test for user in users for test in user.tests if test.reason in _MISSED_THE_CODE]
    needs_proof = any(_is_its_own(own, change) for change in own.need_a_test)
    gaps.sort(key=lambda gap: ("undone", "mutant", "not_run").index(gap.kind))
    risks = [risk for risk in own.risks if risk.kind not in ("no_witness", "test_gap") and _stands(risk, own, users)]
    risks += risks_of_gaps(HeldLines(gaps=gaps))

    was_due = any(risk.kind == "no_witness" for risk in own.risks) or (has_witness(own.tests) and not own.plan.reverts)
    if needs_proof and was_due and not witnesses and not own.plan.refactor_claim:
        risks.append(no_witness(tests, refactor_would_hold=False, refactor_was_tried=own.plan.runs_unchanged_tests))
    refactor = own.refactor
    if refactor and refactor.claimed and refactor.holds is not None:
        holds = not any(risk.kind == "refactor_unproven" for risk in risks)
        refactor = msgspec.structs.replace(refactor, holds=holds if needs_proof or not holds else None)
    elif refactor and not refactor.claimed and (witnesses or not needs_proof):
        refactor = None
    held = bool(refactor and refactor.claimed and refactor.holds)
    return replace(
        own,
        changes=changes,
        gaps=gaps,
        not_judged=[item for item in own.not_judged if _is_its_own(own, item.id)],
        risks=risks,
        refactor=refactor,
        grounds=replace(own.grounds, tests=tests, needs_proof=needs_proof, refactor_held=held),
    )


def _is_its_own(findings: Findings, change: str) -> bool:
    return ChangeId.parse(change).path not in findings.plan.borrowed


def _witnesses_for(owner: Project, checker: Findings) -> list[TestRow]:
    """The witnesses of `checker` that are red for a change of `owner`.

    The old side lacks every project's changes. So a witness counts if it was seen to run a change of the owner or to
    pin one, or if it used no changed file of any other project.
    """
    plan, counted = checker.plan, set()
    owners_by_test: dict[str, set[Project]] = {}
    for evidence in checker.evidence:
        change = evidence.change
        its_owner = plan.borrowed.get(change.path, plan.project)
        is_foreign_code = change.path in plan.foreign_code
        for test in evidence.covering_tests:
            was_opened = any(change.path in attempt.footprint.loaded for attempt in test.on(SideName.NEW))
            is_only_read = is_foreign_code and was_opened  # code in another language is run by another process
            owners_by_test.setdefault(test.case.id, set()).add(its_owner)
            if is_only_read:
                owners_by_test[test.case.id].add(plan.project)
            elif its_owner == owner and (change.kind != "file" or evidence.undone.pinned_by == test.case.id):
                counted.add(test.case.id)
    is_only_choice = (owner == plan.project and not plan.borrowed) or _only_a_build_differs(owner, plan)
    return [
        test
        for test in checker.tests
        if test.result == "witness" and (is_only_choice or test.id in counted or owners_by_test.get(test.id) == {owner})
    ]


def _only_a_build_differs(owner: Project, plan: Plan) -> bool:
    """Built code is not traced. But where all that changed is one project's, a red can have no other cause."""
    difference = plan.difference
    paths = {change.path for change in (*difference.changes, *difference.removed, *difference.rewired)}
    owners = {plan.borrowed.get(path, plan.project) for path in paths}
    return bool(plan.settings.build) and owners == {owner} and paths.isdisjoint(plan.foreign_code)


def _rows_elsewhere(change: str, users: Sequence[Findings]) -> list[tuple[ChangeRow, Findings]]:
    """The rows that other projects have for a change or, where they took it whole, for a file that their tests used."""
    path = ChangeId.parse(change).path
    return [
        (row, user) for user in users for row in user.changes if row.id == change or (row.id == path and row.tests_run)
    ]


def _joined(row: ChangeRow, own: Findings, users: Sequence[Findings]) -> tuple[ChangeRow, list[Gap]]:
    """The change's row and its gaps, given all projects that checked it."""
    own_gaps = [gap for gap in own.gaps if gap.change == row.id]
    others = _rows_elsewhere(row.id, users)
    if not others:
        return row, own_gaps
    rows = [row, *(other if other.id == row.id else _as_part_of_a_file(other) for other, _ in others)]
    best = min(rows, key=lambda each: _BEST_FIRST.index(each.status))
    gaps_by_row = [own_gaps, *([gap for gap in user.gaps if gap.change == row.id] for _, user in others)]
    statements, gaps = [], []
    for statement in row.statements:
        gap = _common_gap([next((gap for gap in each if gap.line == statement.line), None) for each in gaps_by_row])
        versions = [version for each in rows for version in each.statements if version.line == statement.line]
        statements.append(_joined_statement(versions, gap))
        gaps += [gap] if gap else []
    having_run = [each for each in rows if each.tests_run] or [best]
    joined = msgspec.structs.replace(
        row,
        status=best.status,
        reason=best.reason,
        pinned_by=best.pinned_by,
        tests=[test for each in having_run for test in each.tests],
        links=[link for each in having_run for link in each.links],
        tests_run=sum(each.tests_run for each in rows),
        tests_not_run=sum(each.tests_not_run for each in rows),
        unrun_lines=[line for line in row.unrun_lines if all(line in each.unrun_lines for each in rows)],
        statements=statements,
    )
    return joined, gaps


def _as_part_of_a_file(row: ChangeRow) -> ChangeRow:
    return msgspec.structs.replace(row, status="unknown", reason=_ELSEWHERE, pinned_by=None)


def _common_gap(gaps: Sequence[Gap | None]) -> Gap | None:
    """The gap that holds for every project's suite: each either does not run the line, or passes with this patch."""
    found = [gap for gap in gaps if gap]
    patched = [gap for gap in found if gap.patch]
    if len(found) < len(gaps) or len({gap.patch for gap in patched}) > 1:
        return None
    return (patched or found)[0]


def _joined_statement(versions: Sequence[StatementRow], gap: Gap | None) -> StatementRow:
    wanted = "held" if gap is None else "weak" if gap.patch else "not_run"
    if fitting := [version for version in versions if version.status == wanted]:
        return fitting[0]
    reason = next((version.reason for version in versions if version.reason), "its projects' tests disagree on it")
    return msgspec.structs.replace(versions[0], status="untried", reason=reason)


def _stands(risk: Risk, own: Findings, users: Sequence[Findings]) -> bool:
    """Whether a risk is the project's to raise, and the other projects' tests do not answer it."""
    if not risk.subject:
        return True
    if not _is_its_own(own, risk.subject):
        return False
    others = _rows_elsewhere(risk.subject, users)
    if risk.kind == "not_checkable":
        return not any(row.tests_run and row.id in user.need_a_test for row, user in others)
    if risk.kind in _ONLY_IF_ALL_AGREE:
        kinds = ("refactor_unproven",) if risk.kind == "refactor_unproven" else (risk.kind, "change_untested")
        return all(any(it.subject == risk.subject and it.kind in kinds for it in user.risks) for _, user in others)
    return True
