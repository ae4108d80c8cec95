"""The trace of a query from the source, the ledger and stored observations. Nothing of the project is run."""

import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from redproof.judge.check.attempts import Pending
from redproof.judge.check.inputs import Observations, Plan
from redproof.judge.check.trace import judge
from redproof.model.page import ObservationState
from redproof.model.progress import Progress
from redproof.model.test_ids import function_of
from redproof.model.trace import CheckDepth, Trace
from redproof.workflows.check.plan import PlannedCheck, plan_check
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

        stored = load_results(planned, Path(site.python) if site.python else None)
        failed_since = set(_failed_since(planned, stored))
        try:
            observations = replay(planned.plan, stored, failed_since)
        except Pending:
            stored = StoredResults(ObservationState("outdated", stored.observed.at, why=_TOO_FEW_ATTEMPTS), [])
            observations = Observations()

        progress.stage("judging", None)
        has_lost_a_green = bool(failed_since - observations.tests.keys())
        trace = _judged(planned, stored, observations, has_lost_a_green)
        if trace.verdict == "proven" and _is_owed_to_reruns(trace, planned, stored, observations):
            trace = _judged(planned, stored, replace(observations, rests_on_reruns=True), has_lost_a_green)
            stored.observed.why = None if trace.depth == "static" else _DISAGREES

        locate_risks(trace, subject.trees, planned.criteria.spec if planned.criteria else None)
        trace.seconds = round(time.monotonic() - started, 2)
        stored.observed.judged_with = judging_options(request, planned).as_typed()
        if stored.observed.why:
            trace.notes.insert(0, stored.observed.why)
        return View.of(trace, planned, observations, stored.observed)


def _failed_since(planned: PlannedCheck, stored: StoredResults) -> Iterator[str]:
    """The tests that `redproof test` saw fail after their stored attempts."""
    if planned.records is None:
        return
    for test_id, at in stored.times().items():
        if recorded := planned.records.tests.get(function_of(test_id)):
            rows = [record.row for record in recorded.cases.get(test_id, ()) if record.row.evidence == "observed"]
            if rows and rows[-1].outcome == "failed" and rows[-1].at > at:
                yield test_id


def _judged(planned: PlannedCheck, stored: StoredResults, observations: Observations, has_lost_a_green: bool) -> Trace:
    """The trace at the depth that the stored checks add up to."""
    plan, records, latest = planned.plan, planned.records, stored.latest_whole
    if latest and latest.refactor == "flag":
        plan = replace(plan, refactor_claim="flag")
    plan = replace(plan, depth="static" if has_lost_a_green else _depth(plan, stored))
    if records:  # where the stored checks left some linked tests out, those are judged by their records
        asked_for = stored.asked_for
        ran_all = plan.depth != "static" and all(test.is_among(asked_for) for test in plan.wanted_tests)
        records = replace(records, were_run=ran_all)
    return judge(plan, observations, records)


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


def _is_owed_to_reruns(trace: Trace, planned: PlannedCheck, stored: StoredResults, observations: Observations) -> bool:
    """Whether the verdict holds only because some tests ran, or ran again, without the others.

    They may have met another environment than the check did, or have passed only for being alone.
    """
    is_partial = trace.depth == "static"
    whole_checks = [] if is_partial else [check for check in stored.checks if check.depth != SOME_TESTS]
    if whole_checks == stored.checks:
        return False
    without_reruns = replace(stored, checks=whole_checks)
    before = replay(planned.plan, without_reruns)
    if not is_partial and _results(before).items() <= _results(observations).items():
        return False
    return _judged(planned, without_reruns, before, has_lost_a_green=False).verdict != "proven"


def _results(observations: Observations) -> dict[str, str]:
    return {test_id: ruling.result for test_id, ruling in observations.rulings.items()}
