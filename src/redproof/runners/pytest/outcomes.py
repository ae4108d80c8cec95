"""One test's reports, read as one outcome."""

import re
from collections.abc import Callable

import msgspec

from redproof.languages.python.failures.error_messages import missing_names
from redproof.model.observation import Failure, Outcome

_NO_ASYNC_PLUGIN = re.compile("async def function|requested an async fixture")


class Report(msgspec.Struct):
    when: str
    outcome: str
    xfail: bool
    failures: list[Failure]


def read_reports(
    reports: list[Report], plugins: bool, is_own: Callable[[str], bool]
) -> tuple[Outcome, str, tuple[Failure, ...]]:
    """The outcome, a note on it, and the failures. `is_own` tells the project's modules from its dependencies."""
    bad = [report for report in reports if report.outcome not in ("passed", "skipped")]
    failures = tuple(failure for report in bad for failure in report.failures)
    skips = [report for report in reports if report.outcome == "skipped"]
    said = [failure for report in bad + skips for failure in report.failures]
    phases = {failure.phase for failure in failures}
    runs = [index for index, report in enumerate(reports) if report.when == "setup"]
    calls = [report for report in reports if report.when == "call"]

    if any(_NO_ASYNC_PLUGIN.search(failure.message) and not failure.frames for failure in said):
        return "needs_plugin", "it is async, and no plugin ran it", ()
    if not plugins and any(failure.type == "FixtureLookupError" for failure in failures):
        return "needs_plugin", "a fixture that it uses was not found", failures
    if any(_is_timeout(failure) for failure in failures):
        return "timeout", "", failures
    if len(runs) > 1 and bad and all(report.outcome == "passed" for report in reports[runs[-1] :]):
        return "unstable", "it failed, then passed when a plugin ran it again", failures
    if "setup" in phases or phases == {"teardown"}:
        return "setup_error" if "setup" in phases else "teardown_error", "", failures
    failures = tuple(failure for failure in failures if failure.phase == "call")  # a red often upsets the clean-up too
    if bad and (not failures or failures[0].message.startswith("Unexpected success")):
        return "skipped", "it is marked as expected to fail, and passed", ()
    if any(_is_environmental(failure, is_own) for failure in failures):
        return "collection_error", "", failures
    if bad:
        return "failed", "", failures
    if not calls or calls[-1].outcome == "skipped":
        why = "it is marked as expected to fail" if any(report.xfail for report in skips) else ""
        return "skipped", why or "".join(failure.message for failure in said[:1]), ()
    return "passed", "", ()


def _is_timeout(failure: Failure) -> bool:
    by_plugin = bool(failure.frames) and failure.frames[-1].path.endswith("pytest_timeout.py")
    return by_plugin or failure.type == "DeadlineExceeded"


def _is_environmental(failure: Failure, is_own: Callable[[str], bool]) -> bool:
    """An import inside the test met a missing dependency, or a file that does not compile."""
    if failure.type in ("SyntaxError", "IndentationError", "TabError"):
        return bool(re.search(r"\.py, line \d+\)$", failure.message))
    # An ImportError that the product raises in its place, with advice to install something, says the same.
    lacks = missing_names(failure) if failure.type in ("ImportError", "ModuleNotFoundError") else ()
    return any(not is_own(lack.name if lack.kind == "module" else lack.owner) for lack in lacks)
