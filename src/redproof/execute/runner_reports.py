"""Reading another runner's report: pytest's or unittest's text, or JUnit XML."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from xml.etree import ElementTree

from redproof.model.errors import RedproofError
from redproof.model.observation import Outcome

_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_OUTCOMES: dict[str, Outcome] = {
    "PASSED": "passed",
    "XPASS": "passed",
    "FAILED": "failed",
    "SUBFAILED": "failed",
    "ERROR": "setup_error",
    "SKIPPED": "skipped",
    "XFAIL": "skipped",
    "ok": "passed",
    "FAIL": "failed",
    "skipped": "skipped",
    "expected failure": "skipped",
}
_WORD = r"(?P<word>PASSED|XPASS|FAILED|SUBFAILED|ERROR|SKIPPED|XFAIL)"
_ID = r"(?P<id>[^\s:][^:]{0,400}?\.\w+::[^\s\[]+(?:\[.*?\])?)"
_FORMS = [
    re.compile(pattern)
    for pattern in (
        rf"(?:\[gw\d+\] (?:\[ *\d+%\] )?)?{_WORD}(?:[\[(].*?[\])])? {_ID}(?: - (?P<message>.*))?",  # -rA, xdist
        rf"{_ID}(?: <- \S+)? {_WORD}(?:[ (\[].*)?",  # -v
        r"(?P<word>ERROR) (?P<id>[^:]+?\.py)(?: - (?P<message>.*))?",  # a file that could not be collected
        r"(?P<id>\w+ \([\w.]+\)) \.\.\. (?P<word>ok|FAIL|ERROR|skipped|expected failure)\b.*",  # unittest -v
        _ID,  # --collect-only -q
    )
]
_CAPTURED = re.compile(r"-+ Captured .* -+")
_MISSING_NAME = re.compile(
    r"ImportError|ModuleNotFound|NameError|AttributeError: (module|type object) |TypeError: .* unexpected keyword"
)


class Reported(NamedTuple):
    """`outcome` is None for a test that is only listed."""

    id: str
    outcome: Outcome | None
    message: str = ""


def read_report(text: str, label: str) -> list[Reported]:
    is_xml = re.match(r"\s*<(\?xml|!|testsuite)", text)
    return [
        found._replace(outcome="missing_api")
        if found.outcome == "failed" and _MISSING_NAME.match(found.message)
        else found
        for found in (_from_junit(text, label) if is_xml else _from_text(text))
    ]


def _from_text(text: str) -> Iterator[Reported]:
    is_printed_by_a_test = False
    for raw in _COLOUR.sub("", text).split("\n"):
        line = raw.strip()
        if line.startswith(("===", "---")):
            is_printed_by_a_test = bool(_CAPTURED.fullmatch(line))
        elif not is_printed_by_a_test and ("::" in line or ".py" in line or " ... " in line):
            if match := next(filter(None, (form.fullmatch(line) for form in _FORMS)), None):
                parts = match.groupdict()
                outcome: Outcome | None = (
                    "collection_error" if line.startswith("ERROR") and "::" not in parts["id"] else None
                )
                yield Reported(parts["id"], outcome or _OUTCOMES.get(parts.get("word", "")), parts.get("message") or "")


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
        if not case.classname and any(result.message == "collection failure" for result in case.result):
            yield Reported(name.replace(".", "/") + ".py", "collection_error")
        elif case.result:
            yield from (Reported(name, outcomes[type(result)], result.message or "") for result in case.result)
        else:
            yield Reported(name, "passed")
