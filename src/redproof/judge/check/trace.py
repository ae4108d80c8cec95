"""The last step of a check: from its plan, its observations and the ledger's records to its trace."""

from collections.abc import Sequence

from msgspec.structs import replace

from redproof.judge.check.advice import limits_of
from redproof.judge.check.changes import change_row
from redproof.judge.check.covering_tests import ChangeEvidence, gather_evidence
from redproof.judge.check.inputs import Observations, Plan
from redproof.judge.check.policy import apply_policy, usable_waivers
from redproof.judge.check.refactor import objections
from redproof.judge.check.risks import has_witness, never_red, no_witness, risks_of_change, risks_of_tests
from redproof.judge.check.rows import rows_of_tests
from redproof.judge.check.silenced_tests import old_test_risk
from redproof.judge.check.verdict import Grounds, verdict
from redproof.judge.criteria.findings import CriteriaFindings, Records, judge_criteria
from redproof.judge.issue.summary_claims import false_claims, with_findings
from redproof.model.trace import ChangeRow, NotJudged, Refactor, Risk, TestRow, Trace, WhyNotJudged

NO_CRITERIA = "There are no criteria to prove. Add them with --spec FILE, or with --run NAME."


def judge(plan: Plan, observations: Observations, records: Records | None = None) -> Trace:
    """The trace of a check. It reads no file and runs nothing, so the same input always gives the same answer."""
    all_evidence = gather_evidence(plan, observations)
    evidence = [each for each in all_evidence if not _is_idle_script(each, plan)]
    tests, changes = rows_of_tests(plan, observations), [change_row(each) for each in evidence]
    claims = [with_findings(row, tests, changes, plan.changed_paths) for row in plan.claims]
    refactor, against_refactor = _try_refactor(plan, observations, tests, evidence)

    risks = _risks_of_rows(plan, observations, tests, changes, evidence)
    if refactor.claimed:
        risks += against_refactor
    elif plan.depth != "static" and evidence:
        risks += _risks_of_no_proof(tests, bool(refactor.holds))
    risks += false_claims(plan.claims)

    criteria = judge_criteria(records, tests, changes, all_evidence) if records else CriteriaFindings(tests=tests)
    waivers, waiver_notes = usable_waivers(plan.waivers, plan.settings)
    policy = replace(plan.settings, fail_on=(*plan.settings.fail_on, *criteria.also_blocking))
    risks = apply_policy(_merged(risks, criteria.risks), policy, waivers)

    grounds = Grounds(
        tests=tests,
        risks=risks,
        needs_proof=bool(evidence),
        refactor_held=bool(refactor.claimed and refactor.holds),
        ran=plan.depth != "static",
        criteria_settled=criteria.are_settled,
        rests_on_reruns=observations.rests_on_reruns,
    )
    return Trace(
        verdict=verdict(grounds),
        evidence=criteria.evidence or ("observed" if observations.tests else None),
        depth=plan.depth,
        sandbox=observations.sandboxed,
        report_only=plan.settings.report_only,
        target=plan.target,
        run=records.run if records else None,
        session=records.session if records else None,
        criteria=criteria.rows,
        tests=criteria.tests,
        changes=changes,
        not_judged=_not_judged(plan, all_evidence),
        risks=risks,
        gates=criteria.gates,
        approvals=criteria.approvals,
        claims=claims,
        refactor=refactor if _is_worth_showing(refactor, tests) else None,
        waivers=waivers,
        related_not_run=observations.related_not_run,
        notes=[*plan.notes, *waiver_notes, *observations.notes, *_notes_on(records)],
        limits=limits_of(observations.sandboxed) if observations.tests else [],
    )


def _is_idle_script(evidence: ChangeEvidence, plan: Plan) -> bool:
    """Whether the change is to a script beside the product that no test runs or refers to."""
    if evidence.change.path not in plan.difference.scripts or evidence.covering_tests:
        return False
    return not evidence.reach or all(link.is_by_name_alone for link in evidence.reach.tests)


def _not_judged(plan: Plan, evidence: Sequence[ChangeEvidence]) -> list[NotJudged]:
    idle = dict.fromkeys(each.change.path for each in evidence if _is_idle_script(each, plan))
    return [*plan.difference.not_judged, *(NotJudged(path, WhyNotJudged.IDLE_SCRIPT) for path in idle)]


def _try_refactor(
    plan: Plan, observations: Observations, tests: Sequence[TestRow], evidence: Sequence[ChangeEvidence]
) -> tuple[Refactor, list[Risk]]:
    """Whether the change would hold as a refactor, claimed or not, and what speaks against that."""
    if not plan.runs_unchanged_tests:
        return Refactor(plan.refactor_claim, holds=None), []
    runnable = [each for each in evidence if each.change.id not in plan.difference.abstract]
    against = list(objections(tests, observations.old_runs, runnable))
    return Refactor(plan.refactor_claim, holds=not against if evidence or against else None), against


def _is_worth_showing(refactor: Refactor, tests: Sequence[TestRow]) -> bool:
    """A refactor is shown if it was claimed, or if claiming it would be the way to a proof."""
    return bool(refactor.claimed or (refactor.holds and not has_witness(tests)))


def _risks_of_rows(
    plan: Plan,
    observations: Observations,
    tests: Sequence[TestRow],
    changes: Sequence[ChangeRow],
    evidence: Sequence[ChangeEvidence],
) -> list[Risk]:
    red_at_base = {run.tried.case.id for run in observations.old_runs if run.fate == "was broken"}
    risks = list(risks_of_tests(tests, plan.untracked, red_at_base))
    risks += filter(None, map(old_test_risk, observations.old_runs))
    for row, facts in zip(changes, evidence, strict=True):
        risks += risks_of_change(row, facts, plan.settings.blast_radius)
    return risks


def _risks_of_no_proof(tests: Sequence[TestRow], refactor_would_hold: bool) -> list[Risk]:
    risks = list(never_red(tests))
    if not has_witness(tests):
        risks.append(no_witness(tests, refactor_would_hold))
    return risks


def _merged(observed: list[Risk], recorded: Sequence[Risk]) -> list[Risk]:
    """Where this check and the records raise the same risk of the same subject, the check's wording stands."""
    known = {(risk.kind, risk.subject) for risk in observed}
    return [*observed, *(risk for risk in recorded if (risk.kind, risk.subject) not in known)]


def _notes_on(records: Records | None) -> list[str]:
    notes = list(records.notes) if records else []
    return notes if records and records.has_spec else [*notes, NO_CRITERIA]
