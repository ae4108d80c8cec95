"""The last step of a check: from its plans, its observations and the ledger's records to its trace."""

import dataclasses
from collections import Counter
from collections.abc import Iterator, Sequence

from msgspec.structs import astuple, replace

from redproof.judge.check.advice import limits_of
from redproof.judge.check.findings import Findings, examine
from redproof.judge.check.inputs import Observations, Plan
from redproof.judge.check.policy import apply_policy, usable_waivers
from redproof.judge.check.risks import (
    has_witness,
)
from redproof.judge.check.shared_changes import with_shared_changes_settled
from redproof.judge.check.suite import suite_counts
from redproof.judge.check.verdict import verdict, worst
from redproof.judge.criteria.findings import CriteriaFindings, Records, judge_criteria
from redproof.judge.issue.summary_claims import false_claims, with_findings
from redproof.model.change import ChangeId
from redproof.model.project import NO_PROJECT
from redproof.model.trace import (
    ChangeRow,
    CheckDepth,
    Held,
    ProjectRow,
    Refactor,
    Risk,
    SuiteCounts,
    Trace,
    Verdict,
)

NO_CRITERIA = "There are no criteria to prove. Add them with --spec FILE, or with --run NAME."
_SHALLOWEST_FIRST: tuple[CheckDepth, ...] = ("static", "quick", "full")


def judge(plan: Plan, observations: Observations, records: Records | None = None) -> Trace:
    """The trace of a check of one project."""
    return judge_projects([(plan, observations)], records)


def judge_projects(checks: Sequence[tuple[Plan, Observations]], records: Records | None = None) -> Trace:
    """The trace of a check. It reads no file and runs nothing, so the same input always gives the same answer.

    Each project is examined by itself. Criteria, claims, waivers and the policy then apply once, across all of them.
    """
    projects = with_shared_changes_settled([examine(plan, observations) for plan, observations in checks])
    if sum(each.plan.project != NO_PROJECT for each in projects) > 1:
        projects = list(map(_with_its_name_on_risks, projects))
    plan = projects[0].plan  # for what every project's plan has in common
    tests = [test for each in projects for test in each.tests]
    changes = [change for each in projects for change in each.changes]
    evidence = [facts for each in projects for facts in each.evidence]
    changed_paths = {path for each in projects for path in each.plan.changed_paths}

    criteria = judge_criteria(records, tests, changes, evidence) if records else CriteriaFindings(tests=tests)
    waivers, waiver_notes = usable_waivers(plan.waivers, plan.settings)
    policy = replace(plan.settings, fail_on=(*plan.settings.fail_on, *criteria.also_blocking))
    observed = [*(risk for each in projects for risk in each.risks), *false_claims(plan.claims)]
    risks = apply_policy(_merged(observed, criteria.risks), policy, waivers)
    verdicts = [_verdict_of(each, projects, risks, criteria) for each in projects]

    seen = [each.observations for each in projects]
    having_run = [each for each in seen if each.tests or each.suite.collected > each.suite.not_run]
    sandboxed = all(each.sandboxed for each in having_run) and any(each.sandboxed for each in seen)
    notes = [*plan.notes, *(note for each in projects for note in each.notes), *waiver_notes]
    notes += [*(note for each in seen for note in each.notes), *_notes_on(records)]
    return Trace(
        verdict=worst(verdicts),
        evidence=criteria.evidence or ("observed" if having_run else None),
        depth=min((each.plan.depth for each in projects), key=_SHALLOWEST_FIRST.index),
        sandbox=sandboxed,
        report_only=plan.settings.report_only,
        target=plan.target,
        run=records.run if records else None,
        session=records.session if records else None,
        projects=list(_project_rows(projects, verdicts)),
        criteria=criteria.rows,
        tests=criteria.tests,
        changes=changes,
        held=_held(changes),
        gaps=[gap for each in projects for gap in each.gaps],
        not_judged=[item for each in projects for item in each.not_judged],
        risks=risks,
        gates=criteria.gates,
        approvals=criteria.approvals,
        claims=[with_findings(row, tests, changes, changed_paths) for row in plan.claims],
        refactor=_refactor_of(projects),
        waivers=waivers,
        suite=_summed([counts for each in seen if (counts := suite_counts(each))]),
        interrupted=any(each.interrupted for each in seen),
        related_not_run=sum(each.related_not_run for each in seen),
        notes=list(dict.fromkeys(notes)),
        limits=limits_of(sandboxed) if having_run else [],
    )


def _with_its_name_on_risks(findings: Findings) -> Findings:
    """A risk of a whole project says which one, and goes on that project's first change."""

    def named(risk: Risk) -> Risk:
        if risk.subject or risk.kind == "change_reverted":
            return risk
        risk = replace(risk, message=f"{findings.plan.label}: {risk.message}")
        for first in findings.changes[:1]:
            risk.path, risk.line = ChangeId.parse(first.id).path, first.line or 1
        return risk

    return dataclasses.replace(findings, risks=list(map(named, findings.risks)))


def _verdict_of(
    own: Findings, projects: Sequence[Findings], risks: Sequence[Risk], criteria: CriteriaFindings
) -> Verdict:
    """A project answers for its own risks, and for those of the whole change, such as an unproven criterion."""

    def key(risk: Risk) -> tuple[str, str | None, str]:
        return risk.kind, risk.subject, risk.message

    of_others = {key(risk) for each in projects for risk in each.risks} - set(map(key, own.risks))
    its_risks = [risk for risk in risks if key(risk) not in of_others]
    if any(each.grounds.needs_proof or has_witness(each.grounds.tests) for each in projects if each is not own):
        # As within one project, a file that nothing can test decides the verdict only where nothing else does.
        its_risks = [risk for risk in its_risks if risk.blocking or risk.kind != "not_checkable"]
    return verdict(dataclasses.replace(own.grounds, risks=its_risks, criteria_settled=criteria.are_settled))


def _project_rows(projects: Sequence[Findings], verdicts: Sequence[Verdict]) -> Iterator[ProjectRow]:
    """A project with no changed file of its own has a row only if its tests speak against the change."""
    for findings, its_verdict in zip(projects, verdicts, strict=True):
        plan, project = findings.plan, findings.plan.project
        is_touched = len(plan.changed_paths) > len(plan.borrowed)
        if project != NO_PROJECT and (is_touched or its_verdict in ("unproven", "inconclusive")):
            yield ProjectRow(plan.place or ".", project.language, project.runner, its_verdict)


def _refactor_of(projects: Sequence[Findings]) -> Refactor | None:
    """The claim fails if it does in any project, and holds only if it does in each that needs it."""
    rows = [each.refactor for each in projects if each.refactor]
    if not rows:
        return None
    if refuted := [row for row in rows if row.holds is False]:
        return refuted[0]
    in_need = [each for each in projects if each.grounds.needs_proof and not has_witness(each.grounds.tests)]
    if all(each.refactor and each.refactor.holds for each in in_need):
        return max(rows, key=lambda row: bool(row.holds))
    return replace(rows[0], holds=None) if rows[0].claimed else None


def _held(changes: Sequence[ChangeRow]) -> Held:
    statuses = Counter(statement.status for change in changes for statement in change.statements)
    return Held(statuses["held"], statuses.total(), statuses["untried"])


def _summed(counts: Sequence[SuiteCounts]) -> SuiteCounts | None:
    return SuiteCounts(*map(sum, zip(*map(astuple, counts), strict=True))) if counts else None


def _merged(observed: list[Risk], recorded: Sequence[Risk]) -> list[Risk]:
    """Where this check and the records raise the same risk of the same subject, the check's wording stands."""
    known = {(risk.kind, risk.subject) for risk in observed}
    return [*observed, *(risk for risk in recorded if (risk.kind, risk.subject) not in known)]


def _notes_on(records: Records | None) -> list[str]:
    notes = list(records.notes) if records else []
    return notes if records and records.has_spec else [*notes, NO_CRITERIA]
