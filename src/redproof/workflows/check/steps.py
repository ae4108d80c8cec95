"""The three steps of a check, in order: plan, run, judge."""

import contextlib
from dataclasses import dataclass

from redproof.execute.executor import Executor
from redproof.interfaces.runner import Workers
from redproof.judge.check.inputs import Observations
from redproof.judge.check.trace import judge
from redproof.judge.check.ways_out import without_ways_out
from redproof.model.progress import Progress
from redproof.model.trace import Trace
from redproof.workflows.check.logs import attach_logs
from redproof.workflows.check.plan import PlannedCheck, plan_check
from redproof.workflows.check.request import CheckRequest
from redproof.workflows.check.risk_lines import locate_risks
from redproof.workflows.check.run import run
from redproof.workflows.check.store_results import RunOptions, run_options, store
from redproof.workflows.check.subject import Subject
from redproof.workflows.workspace import Workspace


@dataclass(frozen=True)
class FinishedCheck:
    """A check's trace, with what it was made from."""

    trace: Trace
    planned: PlannedCheck
    observations: Observations
    logs: dict[str, str]  # by their paths in the output folder
    is_stored: bool
    options: RunOptions | None = None  # None where no test ran


def carry_out(
    request: CheckRequest, subject: Subject, workspace: Workspace, workers: Workers | None, progress: Progress
) -> FinishedCheck:
    """Without `workers`, no test runs."""
    planned = plan_check(request, subject, workspace.cache, progress)
    observations, is_stored, options = Observations(), False, None
    if workers:
        executor = Executor(subject.trees, workers, workspace.cache, workspace.scratch, progress)
        with contextlib.closing(executor):
            observations = run(planned.plan, planned.analysis, executor, request.survive_interrupt)
        options = run_options(request, planned, workers.program)
        if request.store_results and not observations.interrupted:
            is_stored = store(planned.plan, observations, subject.trees, options)
    trace = judge(planned.plan, observations, planned.records)
    if request.session:  # this is the check that the Stop hook tells an agent to run
        trace.risks = list(map(without_ways_out, trace.risks))

    if planned.criteria:
        from redproof.workflows.runs.check_criteria import remember

        remember(planned.criteria, trace)
    locate_risks(trace, subject.trees, planned.criteria.spec if planned.criteria else None)
    logs = attach_logs(trace, observations) if request.keep_logs else {}
    return FinishedCheck(trace, planned, observations, logs, is_stored, options)
