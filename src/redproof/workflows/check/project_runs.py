"""Running the projects of a check, one after another and under one budget."""

import contextlib
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace

import msgspec

from redproof.execute.executor import Executor
from redproof.judge.check.inputs import Observations, Plan, SuiteRun
from redproof.model.errors import NotInstalled
from redproof.model.progress import Progress
from redproof.model.project import NO_PROJECT, PYTHON_PROJECT
from redproof.workflows.check.plan import PlannedProject
from redproof.workflows.check.run import run
from redproof.workflows.check.started_workers import StartedWorkers


def run_projects(
    projects: Sequence[PlannedProject], started: StartedWorkers, progress: Progress, survive_interrupt: bool
) -> Iterator[Observations]:
    """What each project's tests show. Each may use an equal share of the budget that the earlier ones have left."""
    waiting = sum(planned.plan.project != NO_PROJECT for planned in projects)
    is_alone, is_interrupted, seconds_left = waiting == 1, False, projects[0].plan.settings.budget
    for planned in projects:
        if planned.plan.project == NO_PROJECT or is_interrupted:
            yield Observations(interrupted=is_interrupted)
            continue
        share = seconds_left if seconds_left == "none" else seconds_left / waiting
        began = time.monotonic()
        plan = replace(planned.plan, settings=msgspec.structs.replace(planned.plan.settings, budget=share))
        try:
            observations = _run(planned, plan, started, progress, survive_interrupt)
        except NotInstalled as error:
            if is_alone and plan.project.runner == PYTHON_PROJECT.runner:  # its errors are documented, with exit 2
                raise
            suite = SuiteRun(start_error=error.message, start_hint=error.hint)
            observations = Observations(suite=suite)
        yield observations
        waiting, is_interrupted = waiting - 1, observations.interrupted
        if seconds_left != "none" and share != "none":
            seconds_left -= min(share, time.monotonic() - began)


def _run(
    planned: PlannedProject, plan: Plan, started: StartedWorkers, progress: Progress, survive_interrupt: bool
) -> Observations:
    workers, scratch = started.of(planned.trees)
    with contextlib.closing(Executor(planned.trees, workers, started.cache, scratch, progress)) as executor:
        return run(plan, planned.analysis, executor, survive_interrupt)
