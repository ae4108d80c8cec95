"""`redproof record`: storing what another runner is said to have seen."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from redproof.interfaces.records import RunnerReport
from redproof.model.errors import RedproofError
from redproof.model.events import TestOutcome, TestsRan
from redproof.model.runs import Receipt
from redproof.model.test_ids import TestId, function_of
from redproof.runners.registry import RUNNERS
from redproof.system.text import read_bytes
from redproof.workflows.runs.compare_report import Claim, ClaimedOutcome, ReportComparison
from redproof.workflows.runs.links import links_from
from redproof.workflows.runs.recorder import LONGEST_MESSAGE, Recorder, open_recorder
from redproof.workflows.runs.resolve_id import EXAMPLE_ID
from redproof.workflows.runs.vague_ids import words_of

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
    content = None if report_file is None else read_bytes(report_file, "--runner-report", _LARGEST_REPORT)
    with open_recorder(repo, run) as recorder:
        report, advice = (None, "") if content is None else _read_report(recorder, content, tests, label)
        comparison = ReportComparison(recorder.resolver, report, label, advice)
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


def _read_report(recorder: Recorder, content: bytes, tests: Sequence[str], label: str) -> tuple[RunnerReport, str]:
    """The report as the tests' runner writes it, and how to make that runner name each test.

    Where the ids do not show the runner, it is the first whose way of reading finds one of them.
    """
    resolved = [recorder.resolver.resolve_reported(test) for test in tests]
    owners = (recorder.index.project_of(TestId.parse(test.id).path).runner for test in resolved if not test.doubt)
    runners = [runner for runner in dict.fromkeys(owners) if runner in RUNNERS] or recorder.index.runners
    names, readings, errors = {words_of(test.id)[-1] for test in resolved}, [], []
    for report_format in (RUNNERS[runner].report_format() for runner in runners):
        try:
            readings.append((report_format.read(content, label), report_format.how_to_name_tests))
        except RedproofError as error:
            errors.append(error)
    if not readings:
        raise errors[0]
    return max(readings, key=lambda reading: any(words_of(line.id)[-1] in names for line in reading[0].lines))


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
