"""Commits whose suite cannot start in the audit's environment.

`check` may block those, as it takes the environment to be the change's own. An audit without `--setup` has today's,
so there such a failure says nothing of the commit.
"""

from collections.abc import Mapping

from msgspec.structs import replace

from redproof.judge.check.attempts import TestAttempts
from redproof.judge.check.suite import COULD_NOT_START
from redproof.judge.check.verdict import Grounds, verdict
from redproof.model.observation import Attempt, SideName
from redproof.model.trace import Risk, Trace

_DID_NOT_START = ("collection_error", "setup_error", "needs_plugin", "needs_build")
# These rest on tests that did run.
_OBSERVED_RISKS = ("test_fails", "test_silenced")
_HINT = "Install what this commit needs, or let --setup do that for each commit."


def suite_cannot_start(trace: Trace) -> bool:
    """Whether a runner gave up, or no test got as far as its first line on the commit's own code."""
    if any(risk.kind == "suite_incomplete" and COULD_NOT_START in risk.message for risk in trace.risks):
        return True
    outcomes = {run.outcome for test in trace.tests for run in test.attempts if run.side == SideName.NEW}
    none_ran = trace.suite is None or not trace.suite.ran
    return none_ran and bool(outcomes) and outcomes.issubset(_DID_NOT_START)


def excusing_the_environment(trace: Trace, tests: Mapping[str, TestAttempts]) -> Trace:
    """The trace, made inconclusive if it is unproven only because its tests could not start."""
    if trace.verdict != "unproven" or sum(project.verdict == "unproven" for project in trace.projects) > 1:
        return trace
    failing = (risk.subject for risk in trace.risks if risk.kind == "test_fails" and risk.subject)
    causes = {test: cause for test in failing if test in tests and (cause := _lacked_dependency(tests[test]))}
    risks = [risk for risk in trace.risks if not (risk.kind == "test_fails" and risk.subject in causes)]
    blocking = {risk.kind for risk in risks if risk.blocking}

    if causes:
        is_excused = blocking.isdisjoint(_OBSERVED_RISKS)
        message = f"{COULD_NOT_START}: {causes[min(causes)].explanation}"
        risks.insert(0, Risk(kind="suite_incomplete", message=message, hint=_HINT))
    else:  # `--strict` blocks on any incomplete suite
        is_excused = blocking - {"no_witness"} == {"suite_incomplete"} and suite_cannot_start(trace)
    if not is_excused:
        return trace
    no_answer = verdict(Grounds(lacks_answers=True))
    projects = [replace(row, verdict=no_answer) if row.verdict == "unproven" else row for row in trace.projects]
    return replace(trace, verdict=no_answer, projects=projects, risks=risks)


def _lacked_dependency(test: TestAttempts) -> Attempt | None:
    for attempt in test.on(SideName.NEW):
        if attempt.outcome in _DID_NOT_START and "dependency" in attempt.missing:
            return attempt
    return None
