"""What became of the tests of a run, as attempts."""

from collections.abc import Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from redproof.interfaces.runner import Job
from redproof.model.observation import EXPECTED_TO_FAIL, Attempt, Failure, Outcome
from redproof.runners.node.events import End, Error
from redproof.runners.node.failures import FailureReader, outcome_of
from redproof.runners.node.file_run import FileRun
from redproof.runners.node.origins import ModuleOrigins
from redproof.runners.node.tracing import ProbeTracer, TouchedCode


@dataclass(frozen=True)
class AttemptMaker:
    job: Job
    tracer: ProbeTracer
    origins: ModuleOrigins
    reader: FailureReader

    def plain(self, outcome: Outcome, note: str = "", failures: Sequence[Failure] = ()) -> Attempt:
        job = self.job
        return Attempt(
            side=job.side.name, number=job.number, alone=True, outcome=outcome, note=note, failures=tuple(failures)
        )

    def of_error(self, error: Error, phase: str | None = None) -> Attempt:
        failure = self.reader.read(error, phase)
        attempt = self.plain(outcome_of(failure), failures=[failure])
        objection = self.origins.objection_to_failure(failure)
        return replace(attempt, outcome=objection.outcome, note=objection.note) if objection else attempt

    def of_test(self, run: FileRun, position: int) -> Attempt | None:
        """The attempt of a chosen test. None if the run ended before it had one."""
        test, hook_error = run.tests.get(position), run.failed_hooks.get(position)
        end = test.end if test else None
        if end is None or end.state == "skipped":
            if hook_error and end is None:
                return self.placed(self.of_error(hook_error, "setup"), run, position)
            return self.placed(self.plain("skipped", "it skips itself"), run, position) if end else None
        attempt = self._as_ended(end)
        if hook_error and attempt.outcome == "passed":
            attempt = self.of_error(hook_error, "teardown")
        return self.placed(attempt, run, position)

    def _as_ended(self, end: End) -> Attempt:
        if end.state == "failed" and end.errors:
            attempt = self.of_error(end.errors[0])
            failures = dict.fromkeys(self.reader.read(error) for error in end.errors)  # a retry repeats them
            return replace(attempt, failures=tuple(failures))
        if end.state == "failed":
            return self.plain("failed")
        if end.must_fail:
            return self.plain("skipped", EXPECTED_TO_FAIL)
        return self.plain("unstable", "it passed only when it was retried") if end.retries else self.plain("passed")

    def placed(self, attempt: Attempt, run: FileRun, position: int | None = None) -> Attempt:
        """The attempt with what its test touched, unless that shows that it did not meet its side's code."""
        test = None if position is None else run.tests.get(position)
        touched = test.touched if test else TouchedCode()
        loaded = touched.loaded | run.on_loading.loaded
        is_complete = not self.origins.used_a_build(loaded)
        attempt = replace(
            attempt,
            alone=self.job.suite is None and len(run.chosen or ()) <= 1,
            in_suite=self.job.suite is not None and position is not None,
            phases=(("call", attempt.outcome),) if position is not None else (),
            footprint=self.tracer.footprint(touched, is_complete and self.tracer.footprint(run.on_loading).complete),
            at_import=self.tracer.footprint(run.on_loading, is_complete),
            seconds=test.seconds if test else 0.0,
        )
        objection = self.origins.objection(loaded, self.tracer.sources_in(touched | run.on_loading))
        if objection and attempt.outcome != "skipped":
            return replace(attempt, outcome=objection.outcome, note=objection.note)
        return attempt
