"""What the events of one process mean for each of its tests."""

from typing import NamedTuple

from redproof.model.observation import Case, Failure, Outcome
from redproof.runners.go.events import GoTestRecord
from redproof.runners.go.failures import GoFailureReader


class Result(NamedTuple):
    outcome: Outcome
    note: str = ""
    failures: tuple[Failure, ...] = ()


def result_of(record: GoTestRecord, case: Case, reader: GoFailureReader, log: str = "") -> Result:
    """For a test that reported its end. `log` is given if the process died right after, as it does of a panic."""
    endings = set(record.subtests.values())
    if record.has_a_twin:
        return Result("shared_state", "another test of its package has the same name, and ran at the same time")
    if record.ending == "skip":
        return Result("skipped", reader.skip_reason(record))
    if record.ending == "pass":
        return Result("skipped", "all of its subtests were skipped") if endings == {"skip"} else Result("passed")
    failures = reader.failed_checks(record, case)
    failed = [name for name, ending in record.subtests.items() if ending == "fail"]
    if panic := reader.panic(log, "call", subtest="".join(failed[-1:])):
        return Result("failed", failures=(*failures, panic))
    if "unexpected call to os.Exit(0)" in log:
        return Result("crashed", "it called os.Exit(0)")
    return Result("failed", failures=tuple(failures or [reader.silent_failure(record, case)]))


def result_of_death(reader: GoFailureReader, log: str, status: int | None) -> Result:
    """For the test that was running when the process ended. A panic in a goroutine of its own ends it so."""
    if panic := reader.panic(log, "call"):
        return Result("failed", failures=(panic,))
    return Result("crashed", exit_note(log, status))


def exit_note(log: str, status: int | None) -> str:
    lines = log.strip().splitlines()
    fatal = [line for line in lines if line.startswith(("fatal error:", "panic:"))]
    how = f"was killed by signal {status - 128}" if status and status > 128 else f"exited with status {status}"
    return ": ".join([f"the test program {how}", *(fatal[:1] or lines[-1:])])[:500]
