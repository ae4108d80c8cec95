"""Reading a report that a user hands in: the text that pytest or unittest printed, or pytest's JUnit XML."""

import contextlib
import re
from collections.abc import Iterator

from redproof.interfaces.records import ReportLine, RunnerReport
from redproof.languages.python.failures.recorded_reds import message_is_only_a_missing_name
from redproof.model.errors import RedproofError
from redproof.model.observation import Outcome
from redproof.runners.junit.parse_xml import JUnitCase, JUnitKind, parse_junit
from redproof.runners.pytest.parse_output import read_printed
from redproof.system.text import text_of

_XML_START = r"\s*<(\?xml|!|testsuite)"
_OUTCOME_OF_KIND: dict[JUnitKind, Outcome] = {"failure": "failed", "error": "setup_error", "skipped": "skipped"}
_OUTCOME_OF_FILE: dict[str, Outcome] = {"collection failure": "collection_error", "collection skipped": "skipped"}
_UNEXPECTED_PASS = ("[XPASS(strict)]", "Failed: Unexpected success")


def read_report(content: bytes, label: str) -> RunnerReport:
    """What a report in either form says of each test. `label` names it in errors."""
    report = _parse(content, label)
    return report._replace(lines=[_reclassified(line) for line in report.lines])


def _parse(content: bytes, label: str) -> RunnerReport:
    if re.match(_XML_START.encode(), content):
        # A shell or an editor may have saved it in another encoding than it declares. Then it is read as text below.
        with contextlib.suppress(RedproofError):
            return _from_junit(content.strip(), label)
    text = text_of(content, label, most=len(content))
    return _from_junit(text.strip(), label) if re.match(_XML_START, text) else read_printed(text)


def _from_junit(document: bytes | str, label: str) -> RunnerReport:
    return RunnerReport([line for case in parse_junit(document, label) for line in _lines_of(case)])


def _lines_of(case: JUnitCase) -> Iterator[ReportLine]:
    name = ".".join(filter(None, (case.classname, case.name)))
    if not case.results:
        yield ReportLine(name, "passed")
    elif not case.classname and case.results[0].message in _OUTCOME_OF_FILE:  # the name is a module's
        yield ReportLine(name.replace(".", "/") + ".py", _OUTCOME_OF_FILE[case.results[0].message])
    else:
        yield from (ReportLine(name, _OUTCOME_OF_KIND[result.kind], result.message) for result in case.results)


def _reclassified(line: ReportLine) -> ReportLine:
    """The line with redproof's outcome: not all that pytest calls a failure is a red."""
    if line.outcome != "failed":
        return line
    if line.message.startswith(_UNEXPECTED_PASS):
        return line._replace(outcome="skipped")
    if message_is_only_a_missing_name(line.message):
        return line._replace(outcome="missing_api")
    return line
