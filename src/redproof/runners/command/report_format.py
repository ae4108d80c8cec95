"""JUnit XML from any tool, as a `ReportFormat`."""

from redproof.interfaces.records import ReportLine, RunnerReport
from redproof.languages.files.failures import kind_of
from redproof.model.observation import Outcome
from redproof.runners.command.results import outcome_of, type_and_message
from redproof.runners.junit.parse_xml import JUnitCase, parse_junit


class JUnitFormat:
    root_files: tuple[str, ...] = ()
    how_to_name_tests = "Pass the JUnit XML that the command writes."

    def read(self, content: bytes, label: str) -> RunnerReport:
        return RunnerReport([_line(case) for case in parse_junit(content, label)])

    def standard_id(self, function: str) -> str:
        return function


def _line(case: JUnitCase) -> ReportLine:
    outcome, message = outcome_of(case)
    for result in case.results if outcome == "failed" else ():
        message = ": ".join(type_and_message(result))
    return ReportLine(f"{case.file or case.classname or 'test'}::{case.name}", recorded_as(outcome, message), message)


def recorded_as(outcome: Outcome, report: str) -> Outcome:
    """The outcome for the ledger, in which only a failure of a known kind is a red."""
    if outcome != "failed":
        return outcome
    kind = kind_of(report)
    return "missing_api" if kind == "missing_name" else "unclassified" if kind == "unclassified" else "failed"
