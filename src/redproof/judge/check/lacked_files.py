"""Was a missing file really why a test did not pass?

A runner says `needs_file` also where a test merely asked for a file that its snapshot lacks, as a project does that
looks for an optional `.env`. If the same test passes on another side without that file, the file is not the cause.
"""

import dataclasses

from msgspec.structs import replace

from redproof.judge.check.attempts import TestAttempts
from redproof.model.observation import Attempt, SideName


def without_false_leads(test: TestAttempts, side: SideName, *references: SideName) -> TestAttempts:
    """The test with the outcomes that its runner reported, wherever a missing file is ruled out as the cause.

    For a failure on `side`, it asks for a run on each of the `references` in turn, until one of them passes.
    """
    if not any(attempt.as_reported for attempt in test.attempts):
        return test
    for reference in references:
        if _is_in_doubt(test, side) and test.require_first(reference).outcome == "passed" and _is_in_doubt(test, side):
            test.require_alone(reference)  # among others, an earlier test may have done the asking
    return dataclasses.replace(test, attempts=[_cleared(attempt, test) for attempt in test.attempts])


def _is_in_doubt(test: TestAttempts, side: SideName) -> bool:
    reports = (_cleared(attempt, test).as_reported for attempt in test.on(side))
    return any(report and report[0] != "skipped" for report in reports)


def _cleared(attempt: Attempt, test: TestAttempts) -> Attempt:
    greens = (other for other in test.attempts if other.outcome == "passed")
    if attempt.as_reported and any(attempt.lacked_files <= green.lacked_files for green in greens):
        outcome, note = attempt.as_reported
        return replace(attempt, outcome=outcome, note=note, as_reported=None)
    return attempt
