"""What the tests of one project showed, before criteria, claims and the policy have their say."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from redproof.judge.check.changes import change_row, uncheckable_row
from redproof.judge.check.covering_tests import ChangeEvidence, gather_evidence
from redproof.judge.check.exemptions import SortedChanges, risks_of_exemptions, sort_changes
from redproof.judge.check.gaps import judge_lines, notes_on_pragmas, risks_of_gaps
from redproof.judge.check.inputs import Observations, Plan
from redproof.judge.check.refactor import RefactorRuling, judge_refactor
from redproof.judge.check.risks import (
    has_witness,
    never_red,
    no_witness,
    removed_but_used,
    risks_of_change,
    risks_of_tests,
)
from redproof.judge.check.rows import rows_of_tests
from redproof.judge.check.silenced_tests import old_test_risk
from redproof.judge.check.suite import could_not_run, has_unexplained_failure, risks_of_suite
from redproof.judge.check.verdict import Grounds
from redproof.model.trace import ChangeRow, Gap, NotJudged, Refactor, Risk, TestRow


@dataclass(frozen=True, kw_only=True)
class Findings:
    """One project's part of a trace. No risk is marked as blocking yet, and `grounds` has none."""

    plan: Plan
    observations: Observations
    evidence: Sequence[ChangeEvidence]
    need_a_test: frozenset[str]  # ids of changes
    tests: list[TestRow]
    changes: list[ChangeRow]
    gaps: list[Gap]
    not_judged: list[NotJudged]
    risks: list[Risk]
    refactor: Refactor | None
    notes: list[str]
    grounds: Grounds


def examine(plan: Plan, observations: Observations) -> Findings:
    all_evidence = gather_evidence(plan, observations)
    sorted_changes = sort_changes(plan, observations, all_evidence)
    evidence = sorted_changes.need_a_test
    tests = rows_of_tests(plan, observations)
    lines = judge_lines(plan, observations, evidence)
    changes = [change_row(facts, lines.rows.get(facts.change.id, ())) for facts in evidence]
    changes += map(uncheckable_row, sorted_changes.uncheckable)
    refactor = judge_refactor(plan, observations, evidence)
    risks = [
        *_risks_of_tests(plan, observations, tests),
        *_risks_of_changes(plan, changes, evidence),
        *risks_of_gaps(lines),
        *_risks_of_no_proof(plan, observations, tests, evidence, refactor),
        *map(removed_but_used, plan.difference.dangling),
        *risks_of_suite(plan, observations),
        *risks_of_exemptions(plan, sorted_changes),
    ]
    grounds = Grounds(
        tests=tests,
        needs_proof=bool(evidence),
        refactor_held=bool(plan.refactor_claim and refactor.holds),
        lacks_answers=_lacks_answers(plan, observations, sorted_changes, refactor),
        ran=plan.depth != "static",
        rests_on_reruns=observations.rests_on_reruns,
    )
    return Findings(
        plan=plan,
        observations=observations,
        evidence=all_evidence,
        need_a_test=frozenset(facts.change.id for facts in evidence),
        tests=tests,
        changes=changes,
        gaps=lines.gaps,
        not_judged=sorted_changes.not_judged,
        risks=risks,
        refactor=_refactor_row(plan, refactor, tests),
        notes=[*_notes_on_unparsed(plan), *notes_on_pragmas(plan)],
        grounds=grounds,
    )


def _risks_of_tests(plan: Plan, observations: Observations, tests: Sequence[TestRow]) -> list[Risk]:
    red_at_base = {run.tried.case.id for run in observations.old_runs if run.fate == "was broken"}
    risks = list(risks_of_tests(tests, plan.untracked, red_at_base))
    if not plan.reverts:  # the tests of a reverted commit leave with it
        risks += filter(None, map(old_test_risk, observations.old_runs))
    return risks


def _risks_of_changes(plan: Plan, rows: Sequence[ChangeRow], evidence: Sequence[ChangeEvidence]) -> Iterator[Risk]:
    for row, facts in zip(rows, evidence if not plan.reverts else (), strict=False):
        yield from risks_of_change(row, facts, plan.settings.blast_radius)


def _risks_of_no_proof(
    plan: Plan,
    observations: Observations,
    tests: Sequence[TestRow],
    evidence: Sequence[ChangeEvidence],
    refactor: RefactorRuling,
) -> list[Risk]:
    """What speaks against the refactor claim or, without one, that no test catches the change."""
    if plan.refactor_claim:
        return list(refactor.objections)
    if plan.depth == "static" or plan.reverts or not evidence:
        return []
    risks = list(never_red(tests))
    if not has_witness(tests) and not observations.interrupted and not could_not_run(observations):
        risks.append(no_witness(tests, bool(refactor.holds), refactor_was_tried=plan.runs_unchanged_tests))
    return risks


def _lacks_answers(plan: Plan, observations: Observations, changes: SortedChanges, refactor: RefactorRuling) -> bool:
    if observations.interrupted or has_unexplained_failure(observations):
        return True
    if plan.refactor_claim and refactor.lacks_answers:
        return True
    touches_code = plan.tests_changed or changes.need_a_test or any(item.why.is_code for item in changes.not_judged)
    return bool(touches_code) and could_not_run(observations)


def _refactor_row(plan: Plan, refactor: RefactorRuling, tests: Sequence[TestRow]) -> Refactor | None:
    """A refactor is shown if it was claimed, or if claiming it would be the way to a proof."""
    if plan.refactor_claim or (refactor.holds and not has_witness(tests)):
        return Refactor(plan.refactor_claim, refactor.holds, plan.refactor_source)
    return None


def _notes_on_unparsed(plan: Plan) -> list[str]:
    return [
        f"{path} does not parse ({why}), so it counts as one change." for path, why in plan.difference.unparsed.items()
    ]
