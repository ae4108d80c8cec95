"""Putting a check's facts before the judge, and its answers into a trace."""

from collections.abc import Iterator, Sequence
from typing import Literal

from redproof.judge.check import risks as rules
from redproof.judge.check.advice import LIMITS, LIMITS_IN_A_SANDBOX
from redproof.judge.check.changes import ChangeEvidence, change_row
from redproof.judge.check.old_tests import old_test_risk
from redproof.judge.check.refactor import objections
from redproof.judge.issue.summary_claims import false_claims, with_findings
from redproof.languages.python.changes.abstract import is_abstract
from redproof.model.claims import ClaimRow
from redproof.model.trace import NotJudged, Refactor, TestRow, Trace, Waiver, WhyNotJudged
from redproof.workflows.check.revisions import Revisions
from redproof.workflows.check.rows import Rows
from redproof.workflows.check.run import Observations
from redproof.workflows.check.selection import Selection


def assemble_trace(
    comparison: Revisions,
    selection: Selection,
    seen: Observations,
    rows: Rows,
    depth: Literal["static", "quick", "full"],
    claim: Literal["flag", "commits"] | None,
    waivers: Sequence[Waiver],
    named: Sequence[ClaimRow] = (),
) -> Trace:
    settings, ran = selection.trees.settings, depth != "static"
    tests = [rows.of_test(test, seen.rulings[test_id]) for test_id, test in seen.tests.items()]
    tests += [*(() if ran else _unrun_rows(selection)), *rows.of_deleted(selection.old_tests, seen.old_runs)]
    supports = [support for support in seen.supports if not _is_idle_script(support, selection)]
    idle = dict.fromkeys(support.change.path for support in seen.supports if _is_idle_script(support, selection))
    changes = [change_row(support) for support in supports]

    red_at_base = {run.seen.case.id for run in seen.old_runs if run.fate == "was broken"}
    risks = list(rules.risks_of_tests(tests, comparison.untracked, red_at_base))
    risks += filter(None, map(old_test_risk, seen.old_runs))
    for row, support in zip(changes, supports, strict=True):
        risks += rules.risks_of_change(row, support, settings.blast_radius)
    runnable = [support for support in supports if not is_abstract(selection.trees, support.change)]
    against = list(objections(tests, seen.old_runs, runnable)) if ran and selection.searches else []
    holds = not against if ran and selection.searches and (supports or against) else None
    if claim:
        risks += against
    elif ran and supports:
        risks += rules.never_red(tests)
        risks += [] if rules.has_witness(tests) else [rules.no_witness(tests, bool(holds))]
    risks += false_claims(named)
    accepted, notes = rules.usable_waivers(waivers, settings)
    risks = rules.apply_policy(risks, settings, accepted)
    return Trace(
        verdict=rules.verdict(tests, risks, needs_proof=bool(supports), refactor_held=bool(claim and holds)),
        evidence="observed" if seen.tests else None,
        depth=depth,
        sandbox=settings.sandbox and ran,
        target=comparison.target,
        tests=tests,
        changes=changes,
        not_judged=[
            *selection.difference.not_judged,
            *(NotJudged(path, WhyNotJudged.IDLE_SCRIPT) for path in idle),
        ],
        risks=risks,
        claims=[with_findings(row, tests, changes, selection.trees.changed_paths) for row in named],
        refactor=Refactor(claim, holds) if claim or (holds and not rules.has_witness(tests)) else None,
        waivers=accepted,
        related_not_run=seen.related_not_run,
        notes=[*notes, *seen.notes],
        limits=(LIMITS_IN_A_SANDBOX if settings.sandbox else LIMITS) if seen.tests else [],
    )


def _unrun_rows(selection: Selection) -> Iterator[TestRow]:
    for test in selection.suite.spelled_out(selection.changed):
        yield TestRow(id=test.id, edit=selection.edit_of(test), result="not_run")


def _is_idle_script(support: ChangeEvidence, selection: Selection) -> bool:
    reached = support.runners or (support.reach and any(method != "name" for _, method, _ in support.reach.tests))
    return support.change.path in selection.scripts and not reached
