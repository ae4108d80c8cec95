"""Parsing JUnit XML. What its names and messages mean is up to the runner that wrote it."""

from typing import Literal, NamedTuple
from xml.etree import ElementTree

from redproof.model.errors import RedproofError

JUnitKind = Literal["failure", "error", "skipped", "flaky"]

_KINDS: dict[str, JUnitKind] = {
    "failure": "failure",
    "error": "error",
    "skipped": "skipped",
    "flakyFailure": "flaky",
    "flakyError": "flaky",
}


class JUnitResult(NamedTuple):
    """A `<failure>`, `<error>` or `<skipped>` element, or one for a failed try of a test that then passed."""

    kind: JUnitKind
    message: str
    type: str = ""
    text: str = ""


class JUnitCase(NamedTuple):
    """A `<testcase>` element. One that passed has no results."""

    classname: str
    name: str
    results: list[JUnitResult]
    file: str = ""  # its own, or that of its suite
    seconds: float = 0.0
    output: str = ""


class _NoDeclarations(ElementTree.TreeBuilder):
    """Refuses a document type. Entities are declared there, so this refuses their expansion."""

    def doctype(self, *_details: object) -> None:
        raise ElementTree.ParseError("it declares a document type, which could define entities")


def parse_junit(document: bytes | str, label: str) -> list[JUnitCase]:
    """The test cases of a document. Bytes are read in the encoding that they declare. `label` names it in errors."""
    try:
        root = ElementTree.fromstring(document, ElementTree.XMLParser(target=_NoDeclarations()))
    except (ElementTree.ParseError, LookupError, ValueError) as error:  # the last two: an unsupported encoding
        hint = "Pass the file as the runner wrote it. Nothing was recorded."
        raise RedproofError("bad_report", f"{label} is not JUnit XML: {error}", hint) from None
    cases, waiting = [], [(root, "")]
    while waiting:
        element, file = waiting.pop()
        file = element.get("file", file)
        if element.tag == "testcase":
            cases.append(_case_of(element, file))
        waiting += [(child, file) for child in reversed(element)]
    return cases


def _case_of(element: ElementTree.Element, file: str) -> JUnitCase:
    results = [
        JUnitResult(_KINDS[child.tag], child.get("message", ""), child.get("type", ""), child.text or "")
        for child in element
        if child.tag in _KINDS
    ]
    if not results and element.get("status") in ("notrun", "disabled", "skipped"):  # as GoogleTest and CTest say it
        results.append(JUnitResult("skipped", ""))
    output = "\n".join(child.text or "" for child in element if child.tag in ("system-out", "system-err"))
    time = element.get("time", "")
    seconds = float(time) if time.isascii() and time.replace(".", "", 1).isdigit() else 0.0
    return JUnitCase(element.get("classname", ""), element.get("name", ""), results, file, seconds, output)
