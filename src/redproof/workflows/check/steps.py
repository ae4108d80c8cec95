"""The three steps of a check, in order: plan, run, judge."""

from collections.abc import Sequence
from dataclasses import dataclass

from redproof.judge.check.attempts import TestAttempts
from redproof.judge.check.inputs import Observations
from redproof.judge.check.trace import judge_projects
from redproof.judge.check.ways_out import without_ways_out
from redproof.model.progress import Progress
from redproof.model.trace import Trace
from redproof.workflows.check.logs import attach_logs
from redproof.workflows.check.plan import PlannedCheck, plan_check
from redproof.workflows.check.project_runs import run_projects
from redproof.workflows.check.request import CheckRequest
from redproof.workflows.check.risk_lines import locate_risks
from redproof.workflows.check.started_workers import StartedWorkers
from redproof.workflows.check.store_results import RunOptions, run_options, store
from redproof.workflows.check.subject import Subject
from redproof.workflows.workspace import Workspace


@dataclass(frozen=True)
class FinishedCheck:
    """A check's trace, with what it was made from."""

    trace: Trace
    planned: PlannedCheck
    observations: Sequence[Observations]  # one for each planned project
    logs: dict[str, str]  # by their paths in the output folder
    is_stored: bool
    options: RunOptions | None = None  # None where no test ran

    @property
    def tests(self) -> dict[str, TestAttempts]:
        """The attempts of every project's tests."""
        return {test_id: test for each in self.observations for test_id, test in each.tests.items()}


def carry_out(
    request: CheckRequest, subject: Subject, workspace: Workspace, workers: StartedWorkers | None, progress: Progress
) -> FinishedCheck:
    """Without `workers`, no test runs."""
    planned = plan_check(request, subject, workspace.cache, progress)
    observations, is_stored, options = [Observations() for _ in planned.projects], False, None
    if workers:
        observations = list(run_projects(planned.projects, workers, progress, request.survive_interrupt))
        options = run_options(request, planned, workers.interpreter)
        if request.store_results and not any(each.interrupted for each in observations):
            is_stored = store(planned.with_plans(observations), subject.trees, options)
    trace = judge_projects(planned.with_plans(observations), planned.records)
    if request.session:  # this is the check that the Stop hook tells an agent to run
        trace.risks = list(map(without_ways_out, trace.risks))

    if planned.criteria:
        from redproof.workflows.runs.check_criteria import remember

        remember(planned.criteria, trace)
    locate_risks(trace, subject.trees, planned.criteria.spec if planned.criteria else None)
    logs = attach_logs(trace, observations) if request.keep_logs else {}
    return FinishedCheck(trace, planned, observations, logs, is_stored, options)
