"""Reading another runner's report: pytest's or unittest's text, or JUnit XML."""

import re
from collections.abc import Iterator
from xml.etree import ElementTree

from redproof.languages.python.failures.error_messages import missing_names_in
from redproof.model.errors import RedproofError
from redproof.model.observation import Outcome
from redproof.runners.pytest.parse_output import Reported, RunnerReport, read_printed

_OF_A_FILE: dict[str | None, Outcome] = {"collection failure": "collection_error", "collection skipped": "skipped"}


def read_report(text: str, label: str) -> RunnerReport:
    is_xml = re.match(r"\s*<(\?xml|!|testsuite)", text)
    report = RunnerReport(list(_from_junit(text, label))) if is_xml else read_printed(text)
    lines = [own._replace(outcome=_failure(own.message)) if own.outcome == "failed" else own for own in report.lines]
    return report._replace(lines=lines)


def _failure(message: str) -> Outcome:
    """Not all that a runner calls a failure is a red."""
    error, _, rest = message.partition(": ")
    if message.startswith(("[XPASS(strict)]", "Failed: Unexpected success")):
        return "skipped"
    is_missing = error in ("ImportError", "ModuleNotFoundError", "NameError")
    return (
        "missing_api"
        if is_missing or (error != "UnboundLocalError" and any(missing_names_in(error, rest)))
        else "failed"
    )


class _NoDeclarations(ElementTree.TreeBuilder):
    """Entities are declared in a document type, so refusing that refuses their expansion."""

    def doctype(self, *_details: object) -> None:
        raise ElementTree.ParseError("it declares a document type, which could define entities")


def _from_junit(text: str, label: str) -> Iterator[Reported]:
    from junitparser import Error, Failure, Skipped, TestCase

    try:
        root = ElementTree.fromstring(text.strip(), ElementTree.XMLParser(target=_NoDeclarations()))
    except ElementTree.ParseError as error:
        hint = "Pass the file as the runner wrote it. Nothing was recorded."
        raise RedproofError("bad_report", f"{label} is not JUnit XML: {error}", hint) from None
    outcomes: dict[type, Outcome] = {Failure: "failed", Error: "setup_error", Skipped: "skipped"}
    for case in map(TestCase.fromelem, root.iter("testcase")):
        name = ".".join(filter(None, (case.classname, case.name)))
        if not case.classname and case.result and case.result[0].message in _OF_A_FILE:
            yield Reported(name.replace(".", "/") + ".py", _OF_A_FILE[case.result[0].message])
        elif case.result:
            yield from (Reported(name, outcomes[type(result)], result.message or "") for result in case.result)
        else:
            yield Reported(name, "passed")
