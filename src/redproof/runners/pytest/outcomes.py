"""One test's reports, read as one outcome."""

import re
from collections.abc import Callable

import msgspec

from redproof.languages.python.failures.error_messages import missing_names
from redproof.model.observation import EXPECTED_TO_FAIL, Failure, Outcome

_NO_ASYNC_PLUGIN = re.compile("async def function|requested an async fixture")


class Report(msgspec.Struct):
    """What pytest said of one phase of a test. Each subtest and each rerun adds reports of its own."""

    when: str  # setup, call or teardown
    outcome: str  # passed, failed, skipped, or a plugin's own word, such as rerun
    xfail: bool  # it is marked as expected to fail, and did not pass
    failures: list[Failure]


_Conclusion = tuple[Outcome, str, tuple[Failure, ...]]


def read_reports(
    reports: list[Report], plugins: bool, is_own: Callable[[str], bool]
) -> tuple[Outcome, str, tuple[Failure, ...]]:
    """The outcome, a note on it, and the failures.

    `plugins` says whether the project's plugins were loaded. `is_own` tells its modules from its dependencies.
    """
    reds = [report for report in reports if report.outcome not in ("passed", "skipped")]
    skips = [report for report in reports if report.outcome == "skipped"]
    if any(map(_asks_for_an_async_plugin, _failures_in(reds + skips))):
        return "needs_plugin", "it is async, and no plugin ran it", ()
    if reds:
        failures = _failures_in(reds)
        return _read_obstacle(reports, failures, plugins) or _read_failed_call(failures, is_own)
    calls = [report for report in reports if report.when == "call"]
    if not calls or calls[-1].outcome == "skipped":
        return "skipped", _why_skipped(skips), ()
    return "passed", "", ()


def _read_obstacle(reports: list[Report], failures: tuple[Failure, ...], plugins: bool) -> _Conclusion | None:
    """The conclusion for a red that does not come from the test's own body, or does not last."""
    if not plugins and any(failure.type == "FixtureLookupError" for failure in failures):
        return "needs_plugin", "a fixture that it uses was not found", failures
    if any(map(_is_timeout, failures)):
        return "timeout", "", failures
    if _passed_on_a_rerun(reports):
        return "unstable", "it failed, then passed when a plugin ran it again", failures
    phases = {failure.phase for failure in failures}
    if "setup" in phases:
        return "setup_error", "", failures
    if phases == {"teardown"}:
        return "teardown_error", "", failures
    return None


def _read_failed_call(failures: tuple[Failure, ...], is_own: Callable[[str], bool]) -> _Conclusion:
    in_call = tuple(failure for failure in failures if failure.phase == "call")  # a red often upsets the clean-up too
    if not in_call or in_call[0].message.startswith("Unexpected success"):  # a strict xfail, or unittest's
        return "skipped", f"{EXPECTED_TO_FAIL}, and passed", ()
    if any(_could_not_import(failure, is_own) for failure in in_call):
        return "collection_error", "", in_call
    return "failed", "", in_call


def _why_skipped(skips: list[Report]) -> str:
    if any(report.xfail for report in skips):
        return EXPECTED_TO_FAIL
    reasons = _failures_in(skips)  # a skip is raised as an exception
    return reasons[0].message if reasons else ""


def _failures_in(reports: list[Report]) -> tuple[Failure, ...]:
    return tuple(failure for report in reports for failure in report.failures)


def _asks_for_an_async_plugin(failure: Failure) -> bool:
    """Whether it is pytest's own complaint, which has no frames, and not a test's error in the same words."""
    return bool(_NO_ASYNC_PLUGIN.search(failure.message)) and not failure.frames


def _passed_on_a_rerun(reports: list[Report]) -> bool:
    starts = [index for index, report in enumerate(reports) if report.when == "setup"]
    return len(starts) > 1 and all(report.outcome == "passed" for report in reports[starts[-1] :])


def _is_timeout(failure: Failure) -> bool:
    """Whether pytest-timeout or Hypothesis stopped the test for being slow."""
    by_plugin = bool(failure.frames) and failure.frames[-1].path.endswith("pytest_timeout.py")
    return by_plugin or failure.type == "DeadlineExceeded"


def _could_not_import(failure: Failure, is_own: Callable[[str], bool]) -> bool:
    """Whether an import inside the test met a missing dependency, or a file that does not compile."""
    if failure.type in ("SyntaxError", "IndentationError", "TabError"):
        return bool(re.search(r"\.py, line \d+\)$", failure.message))
    if failure.type not in ("ImportError", "ModuleNotFoundError"):
        return False
    # The causes count too: the product may raise an ImportError of its own, with advice to install something.
    modules = [missing.name if missing.kind == "module" else missing.owner for missing in missing_names(failure)]
    return not all(map(is_own, modules))
