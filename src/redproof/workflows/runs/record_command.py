"""`redproof record`: storing what another runner is said to have seen."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from redproof.interfaces.records import RunnerReport
from redproof.model.errors import RedproofError
from redproof.model.events import TestOutcome, TestsRan
from redproof.model.runs import Receipt
from redproof.model.test_ids import TestId, function_of
from redproof.runners.registry import DEFAULT_RUNNER
from redproof.system.text import read_bytes
from redproof.workflows.runs.compare_report import Claim, ClaimedOutcome, ReportComparison
from redproof.workflows.runs.links import links_from
from redproof.workflows.runs.recorder import LONGEST_MESSAGE, Recorder, open_recorder
from redproof.workflows.runs.resolve_id import EXAMPLE_ID

_LARGEST_REPORT = 128 << 20


def record(
    repo: Path,
    run: str | None,
    claim: Claim,
    tests: Sequence[str],
    links: Sequence[str] = (),
    command: str | None = None,
    report_file: str | None = None,
) -> Receipt:
    """Store that these tests passed or failed, unless the runner's report says otherwise."""
    if not all(test.strip() for test in tests):
        raise RedproofError("usage", "--test is empty", f"Give a test's id, such as {EXAMPLE_ID}.")
    label = f"--runner-report {report_file}"
    report = None if report_file is None else _read_report(report_file, label)
    with open_recorder(repo, run) as recorder:
        comparison = ReportComparison(recorder.resolver, report, label)
        by_id = {}
        for given in dict.fromkeys(map(str.strip, tests)):
            for claimed in comparison.outcomes_for(given, claim):
                by_id[claimed.resolved.id, claimed.resolved.doubt] = claimed
        claims = list(by_id.values())
        outcomes = tuple(_outcome(recorder, claimed) for claimed in claims)
        ran = TestsRan(evidence="reported", code=recorder.code, outcomes=outcomes, command=command)
        warnings = [*comparison.warnings, *_warnings(recorder, claims)]
        linked = links_from(links, recorder.spec, recorder.resolver, _completed_ids(recorder, claims))
        return recorder.store([*linked, ran], warnings)


def _read_report(file: str, label: str) -> RunnerReport:
    return DEFAULT_RUNNER.report_format().read(read_bytes(file, "--runner-report", _LARGEST_REPORT), label)


def _completed_ids(recorder: Recorder, claims: Sequence[ClaimedOutcome]) -> dict[str, str]:
    """The full id that the report gave for each bare name."""
    full_ids = {claimed.given: function_of(claimed.resolved.id) for claimed in claims if not claimed.resolved.doubt}
    resolve = recorder.resolver.resolve_reported
    return {given: full_id for given, full_id in full_ids.items() if resolve(given).doubt == "bare"}


def _outcome(recorder: Recorder, claimed: ClaimedOutcome) -> TestOutcome:
    test_id, doubt, _ = claimed.resolved
    test = TestId.parse(test_id)
    return TestOutcome(
        test=test_id,
        outcome=claimed.outcome,
        given=None if claimed.given in (test_id, function_of(test_id)) else claimed.given,
        doubt=doubt,
        stamp=None if doubt else recorder.index.stamp(test.path, test.name),
        message=claimed.message.partition("\n")[0][:LONGEST_MESSAGE] or None,
    )


def _warnings(recorder: Recorder, claims: Sequence[ClaimedOutcome]) -> Iterator[str]:
    for claimed in claims:
        if reason := claimed.resolved.why_unlocated(recorder.index):
            yield f"{claimed.resolved.id} proves nothing as it stands ({reason.why})."
