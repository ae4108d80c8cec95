"""Parsing JUnit XML. What its names and messages mean is up to the runner that wrote it."""

from typing import Literal, NamedTuple
from xml.etree import ElementTree

from redproof.model.errors import RedproofError

JUnitKind = Literal["failure", "error", "skipped"]


class JUnitResult(NamedTuple):
    """A `<failure>`, `<error>` or `<skipped>` element."""

    kind: JUnitKind
    message: str


class JUnitCase(NamedTuple):
    """A `<testcase>` element. One that passed has no results."""

    classname: str
    name: str
    results: list[JUnitResult]


class _NoDeclarations(ElementTree.TreeBuilder):
    """Refuses a document type. Entities are declared there, so this refuses their expansion."""

    def doctype(self, *_details: object) -> None:
        raise ElementTree.ParseError("it declares a document type, which could define entities")


def parse_junit(document: bytes | str, label: str) -> list[JUnitCase]:
    """The test cases of a document. Bytes are read in the encoding that they declare. `label` names it in errors."""
    from junitparser import Error, Failure, Skipped, TestCase

    try:
        root = ElementTree.fromstring(document, ElementTree.XMLParser(target=_NoDeclarations()))
    except (ElementTree.ParseError, LookupError, ValueError) as error:  # the last two: an unsupported encoding
        hint = "Pass the file as the runner wrote it. Nothing was recorded."
        raise RedproofError("bad_report", f"{label} is not JUnit XML: {error}", hint) from None
    kinds: dict[type, JUnitKind] = {Failure: "failure", Error: "error", Skipped: "skipped"}
    cases = []
    for case in map(TestCase.fromelem, root.iter("testcase")):
        results = [JUnitResult(kinds[type(result)], result.message or "") for result in case.result]
        cases.append(JUnitCase(case.classname or "", case.name or "", results))
    return cases
