"""The claim that behaviour is unchanged: the base's tests pass on the head, and run every changed line."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from redproof.judge.check.attempts import TestAttempts
from redproof.judge.check.covering_tests import ChangeEvidence, uses
from redproof.judge.check.inputs import Observations, Plan
from redproof.judge.check.old_tests import Fate
from redproof.judge.check.suite import unanswered_tests
from redproof.model.observation import Attempt, SideName
from redproof.model.test_ids import TestId
from redproof.model.trace import Risk

_LOST_A_NAME: tuple[Fate, ...] = ("no longer imports", "removed with its subject", "holds once mended")


class RefactorRuling(NamedTuple):
    """`holds` is None where the claim was not tried, or the tests that it rests on gave no answer."""

    holds: bool | None = None
    objections: Sequence[Risk] = ()
    lacks_answers: bool = False


def judge_refactor(plan: Plan, observations: Observations, changes: Sequence[ChangeEvidence]) -> RefactorRuling:
    """Whether the change holds as a refactor, claimed or not. `changes` are those that need a test."""
    if not plan.runs_unchanged_tests or plan.reverts:
        return RefactorRuling()
    has_witness = any(ruling.result == "witness" for ruling in observations.rulings.values())
    # A commit's subject is a loose claim. Where the change passes without it, only a change of behaviour refutes it.
    is_needed = plan.refactor_claim != "commits" or (bool(changes) and not has_witness)
    broken = list(_broken_tests(observations, ("broken", *_LOST_A_NAME) if is_needed else ("broken",)))
    runnable = [evidence for evidence in changes if evidence.change.id not in plan.difference.abstract]
    unrun = [risk for evidence in runnable if (risk := _risk_if_unrun(evidence, plan, observations))]
    if broken:
        return RefactorRuling(False, [*broken, *unrun])
    if not is_needed or not changes:
        return RefactorRuling()
    if _ran_out_of_time(plan, observations) or _rests_on_unanswered_tests(observations, runnable, unrun):
        return RefactorRuling(lacks_answers=True)
    return RefactorRuling(not unrun, unrun)


def _broken_tests(observations: Observations, fates: Sequence[Fate]) -> Iterator[Risk]:
    broken = {
        test_id: ruling.detail
        for test_id, ruling in observations.rulings.items()
        if ruling.result == "fails_on_new" and observations.tests[test_id].edit == "unchanged"
    }
    for run in observations.old_runs:
        if run.fate in fates:
            broken[run.tried.case.id] = run.tried.on(SideName.OLD_TESTS)[-1].explanation
    for test_id, why in broken.items():
        message = f"This test of the base fails on the new code: {why}"
        hint = "Keep the old behaviour, or drop the refactor claim and prove the new one with a test."
        yield Risk(kind="refactor_unproven", subject=test_id, message=message, hint=hint)


def _ran_out_of_time(plan: Plan, observations: Observations) -> bool:
    """Whether the budget ended before a test that can reach the change had its turn. `--related N` leaves some out."""
    was_cut_short = plan.settings.related == "all" and observations.related_not_run > 0
    return was_cut_short or observations.suite.old_not_run > 0


def _rests_on_unanswered_tests(
    observations: Observations, changes: Sequence[ChangeEvidence], unrun: Sequence[Risk]
) -> bool:
    """Whether tests that gave no answer can reach the change, or may be the ones that run a part of it."""
    suite = observations.suite
    if unrun and (suite.not_run or suite.start_error or not suite.is_collected):
        return True
    linked = {link.test for evidence in changes if evidence.reach for link in evidence.reach.tests}
    linked_files = {test.path for test in linked}
    for test in unanswered_tests(observations):
        is_linked = test.case.selector in linked if test.case.name else test.case.path in linked_files
        ran_a_change = any(attempt.footprint.ran for attempt in test.on(SideName.NEW))
        if test.edit != "added" and (is_linked or ran_a_change):
            return True
    return False


def _risk_if_unrun(evidence: ChangeEvidence, plan: Plan, observations: Observations) -> Risk | None:
    """The objection to a change that the base's tests do not run, or not every line of it."""
    change, hint = evidence.change, "Commit a test of today's behaviour before the refactor."
    attempts = _passes_of_base_tests(evidence, observations)
    if not attempts:
        message = "No test of the base was seen to run it and pass."
        return Risk(kind="refactor_unproven", subject=change.id, message=message, hint=hint)
    footprints = {id(footprint): footprint for run in attempts for footprint in (run.footprint, run.at_import)}
    ran = {line for footprint in footprints.values() for line in footprint.lines.get(change.path, ())}
    statements = plan.statements.get(change.id, ())
    unrun = [statement.line for statement in statements if not statement.on_load and ran.isdisjoint(statement.lines)]
    if not unrun:
        return None
    lines = f"line {unrun[0]}" if len(unrun) == 1 else f"lines {', '.join(map(str, unrun))}"
    message = f"No test of the base was seen to run its changed {lines}."
    return Risk(
        kind="refactor_unproven", subject=change.id, path=change.path, line=unrun[0], message=message, hint=hint
    )


def _passes_of_base_tests(evidence: ChangeEvidence, observations: Observations) -> list[Attempt]:
    """The runs on the head's product in which a test of the base used the change, and passed."""
    passes = [(run.tried, run.tried.on(SideName.OLD_TESTS)[0]) for run in observations.old_runs if run.fate == "holds"]
    for test in evidence.covering_tests:
        if _is_steady(test, observations):
            passes += [(test, attempt) for attempt in test.on(SideName.NEW)]
    linked = _linked_tests(evidence)
    return [attempt for test, attempt in passes if uses(attempt, evidence.change, test.case.selector in linked)]


def _is_steady(test: TestAttempts, observations: Observations) -> bool:
    """Whether an unchanged test passes on the head, and was not seen to do otherwise on the old code."""
    ruling = observations.rulings[test.case.id]
    only_passed = ruling.reason == "out_of_time" and all(attempt.outcome == "passed" for attempt in test.attempts)
    return test.edit == "unchanged" and (ruling.result == "passes_on_both" or only_passed)


def _linked_tests(evidence: ChangeEvidence) -> set[TestId]:
    """The tests that the source links to a change. One that merely imports a module vouches for no value there."""
    change = evidence.change
    needs_a_reader = change.kind == "values" and change.edit == "modified" and bool(change.names)
    links = evidence.reach.tests if evidence.reach else ()
    return {link.test for link in links if not (needs_a_reader and link.only_imports)}
