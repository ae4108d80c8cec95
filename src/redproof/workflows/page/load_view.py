"""The trace of a query from the source, the ledger and stored observations. Nothing of the project is run."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import msgspec

from redproof.judge.check.attempts import Pending
from redproof.judge.check.inputs import Observations, Plan
from redproof.judge.check.trace import judge_projects
from redproof.model.page import CheckPass, ObservationState
from redproof.model.progress import Progress
from redproof.model.project import NO_PROJECT
from redproof.model.test_ids import function_of
from redproof.model.trace import CheckDepth, Trace
from redproof.workflows.check.plan import PlannedCheck, PlannedProject, plan_check
from redproof.workflows.check.risk_lines import locate_risks
from redproof.workflows.check.store_results import SOME_TESTS, judging_options
from redproof.workflows.check.subject import find_subject
from redproof.workflows.page.last_options import judged_like_the_last_check
from redproof.workflows.page.load_results import StoredResults, load_results
from redproof.workflows.page.query import Query, Site
from redproof.workflows.page.replay import replay
from redproof.workflows.page.view import View
from redproof.workflows.workspace import working_in

_DISAGREES = "A re-run went better than the last check did, so the rest of that check may be out of date too."
_TOO_FEW_ATTEMPTS = "The last check made too few attempts for today's rules."


class _Replayed(NamedTuple):
    """One project's stored checks, and the observations that are made of them."""

    plan: Plan
    stored: StoredResults
    seen: Observations
    has_lost_a_green: bool


def look(site: Site, query: Query, progress: Progress) -> View:
    """What the page shows for a query. It plans and judges as a check does, with stored attempts in between."""
    started = time.monotonic()
    with working_in(Path(site.repo)) as workspace:
        progress.stage("reading the records", None)
        request = query.request(workspace.repository, site)
        subject = find_subject(request, workspace)
        if (as_checked := judged_like_the_last_check(request, subject.revisions)) != request:
            request, subject = as_checked, find_subject(as_checked, workspace)
        planned = plan_check(request, subject, workspace.cache, progress)

        program = Path(site.python) if site.python else None
        projects = [_replayed(project, planned, program) for project in planned.projects]
        observed = _joined_state(projects)

        progress.stage("judging", None)
        trace = _judged(planned, projects)
        if trace.verdict == "proven" and _is_owed_to_reruns(trace, planned, projects):
            trace = _judged(
                planned, [each._replace(seen=replace(each.seen, rests_on_reruns=True)) for each in projects]
            )
            observed.why = None if trace.depth == "static" else _DISAGREES

        locate_risks(trace, subject.trees, planned.criteria.spec if planned.criteria else None)
        trace.seconds = round(time.monotonic() - started, 2)
        observed.judged_with = judging_options(request, planned).as_typed()
        if observed.why:
            trace.notes.insert(0, observed.why)
        return View.of(trace, planned, [each.seen for each in projects], observed)


def _replayed(project: PlannedProject, planned: PlannedCheck, program: Path | None) -> _Replayed:
    stored = load_results(project, program)
    failed_since = set(_failed_since(planned, stored))
    try:
        seen = replay(project.plan, stored, failed_since)
    except Pending:
        stored = StoredResults(ObservationState("outdated", stored.observed.at, why=_TOO_FEW_ATTEMPTS), [])
        seen = Observations()
    return _Replayed(project.plan, stored, seen, has_lost_a_green=bool(failed_since - seen.tests.keys()))


def _joined_state(projects: Sequence[_Replayed]) -> ObservationState:
    """How the page describes the stored checks. Those of several projects that ran together count as one."""
    states = [each.stored.observed for each in projects]
    current = [state for state in states if state.passes]
    if len(states) == 1 or not current:
        return max(states, key=lambda state: state.at or "")
    passes: dict[str, CheckPass] = {}
    for shown in sorted((shown for state in current for shown in state.passes), key=lambda shown: shown.at):
        earlier = passes[shown.at].tests if shown.at in passes else 0
        passes[shown.at] = msgspec.structs.replace(shown, tests=earlier + shown.tests)
    why = next((state.why for state in states if state.why), None)
    return msgspec.structs.replace(current[0], at=max(passes), passes=list(passes.values()), why=why)


def _failed_since(planned: PlannedCheck, stored: StoredResults) -> Iterator[str]:
    """The tests that `redproof test` saw fail after their stored attempts."""
    if planned.records is None:
        return
    for test_id, at in stored.times().items():
        if recorded := planned.records.tests.get(function_of(test_id)):
            rows = [record.row for record in recorded.cases.get(test_id, ()) if record.row.evidence == "observed"]
            if rows and rows[-1].outcome == "failed" and rows[-1].at > at:
                yield test_id


def _judged(planned: PlannedCheck, projects: Sequence[_Replayed]) -> Trace:
    """The trace at the depth that the stored checks add up to."""
    plans, records = [_at_its_depth(each) for each in projects], planned.records
    # A project with nothing of its own to run has no say in the depth.
    depths = {plan.depth for plan in plans if plan.changed_paths and plan.project != NO_PROJECT} or {plans[0].depth}
    depth = min(depths, key=("static", "quick", "full").index)
    if records:  # where the stored checks left some linked tests out, those are judged by their records
        asked_for = {test for each in projects for test in each.stored.asked_for}
        ran_all = depth != "static" and all(test.is_among(asked_for) for plan in plans for test in plan.wanted_tests)
        records = replace(records, were_run=ran_all)
    plans = [plan if plan.depth in depths and depth != "static" else replace(plan, depth=depth) for plan in plans]
    return judge_projects([(plan, each.seen) for plan, each in zip(plans, projects, strict=True)], records)


def _at_its_depth(project: _Replayed) -> Plan:
    plan, latest = project.plan, project.stored.latest_whole
    if latest and latest.refactor == "flag":
        plan = replace(plan, refactor_claim="flag")
    return replace(plan, depth="static" if project.has_lost_a_green else _depth(plan, project.stored))


def _depth(plan: Plan, stored: StoredResults) -> CheckDepth:
    if not _add_up_to_a_check(plan, stored):
        return "static"
    return "full" if stored.observed.depth == "full" else "quick"


def _add_up_to_a_check(plan: Plan, stored: StoredResults) -> bool:
    if plan.refactor_claim:  # that takes the unchanged tests, which only these have run
        return any(check.depth == "full" or (check.depth == "quick" and check.refactor) for check in stored.checks)
    if stored.latest_whole:
        return True
    # Re-runs make a quick check if they cover all the changed tests, and no old test awaits its turn.
    asked_for = stored.asked_for
    covers_all = all(test.is_among(asked_for) for test in plan.changed_functions)
    return bool(plan.changed_functions) and covers_all and not plan.old_tests


def _is_owed_to_reruns(trace: Trace, planned: PlannedCheck, projects: Sequence[_Replayed]) -> bool:
    """Whether the verdict holds only because some tests ran, or ran again, without the others.

    They may have met another environment than the check did, or have passed only for being alone.
    """
    is_partial = trace.depth == "static"
    before = [_without_reruns(each, is_partial) for each in projects]
    if all(old.stored.checks == new.stored.checks for old, new in zip(before, projects, strict=True)):
        return False
    if not is_partial and _results(before).items() <= _results(projects).items():
        return False
    return _judged(planned, before).verdict != "proven"


def _without_reruns(project: _Replayed, is_partial: bool) -> _Replayed:
    checks = [] if is_partial else [check for check in project.stored.checks if check.depth != SOME_TESTS]
    stored = replace(project.stored, checks=checks)
    seen = project.seen if checks == project.stored.checks else replay(project.plan, stored)
    return _Replayed(project.plan, stored, seen, has_lost_a_green=False)


def _results(projects: Sequence[_Replayed]) -> dict[str, str]:
    return {test_id: ruling.result for each in projects for test_id, ruling in each.seen.rulings.items()}
