"""The reports that Vitest and Jest write or print, and the ways in which they spell a test's id."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import msgspec
from msgspec import Struct

from redproof.interfaces.records import ReportLine, RunnerReport
from redproof.languages.javascript.classify import names_something_missing
from redproof.languages.javascript.find_tests import numbered
from redproof.model.errors import RedproofError
from redproof.model.observation import Outcome
from redproof.model.test_ids import TestId
from redproof.runners.junit.parse_xml import parse_junit
from redproof.runners.node.failures import is_timeout, without_colours
from redproof.system.text import text_of

_FILE = r"\S.*?\.[cm]?[jt]sx?"
_SEPARATOR = re.compile(" [>›] ")
_WITH_ITS_FILE = re.compile(rf"(?:\|[^|]+\| +)?(?P<path>{_FILE}) [>›] (?P<titles>.+)")
_FILE_HEADING = re.compile(rf" ?(?:PASS|FAIL) +(?:\S+ +(?=\S+/))?(?P<path>{_FILE})(?: \(.*\))?")
_TEST_LINE = re.compile(r"(?P<indent> +)(?P<mark>[✓√✕×↓○✎□]) (?:skipped |todo )?(?P<text>.+?)(?: \(?\d+ ?m?s\)?)?")
_TOTALS = re.compile(r"^\s*Tests:? +(\d+ .*)$", re.M)
_OUTCOME_OF_MARK: dict[str, Outcome] = {"✓": "passed", "√": "passed", "✕": "failed", "×": "failed"}


class _JsonTest(Struct, rename="camel"):
    title: str
    status: str
    ancestor_titles: list[str] = []
    failure_messages: list[str] | None = None


class _JsonFile(Struct, rename="camel"):
    name: str
    status: str = ""
    message: str | None = None
    assertion_results: list[_JsonTest] = []


class _JsonReport(Struct, rename="camel"):
    test_results: list[_JsonFile]


class ReportedTest(NamedTuple):
    """A test, or with no `name` a file that did not load. `error` is its first error's text, with the stack."""

    path: str
    name: str
    outcome: Outcome
    error: str = ""


def read_json(content: bytes | str) -> list[ReportedTest]:
    """The tests in the JSON format that both runners write. Raises `msgspec.MsgspecError` for anything else."""
    tests = []
    for file in msgspec.json.decode(content, type=_JsonReport).test_results:
        if not file.assertion_results and file.status == "failed":
            lines = without_colours(file.message or "").replace("● Test suite failed to run", "").strip()
            tests.append(ReportedTest(file.name, "", "collection_error", lines))
        names = numbered(
            "::".join([*filter(None, test.ancestor_titles), test.title]) for test in file.assertion_results
        )
        for name, test in zip(names, file.assertion_results, strict=True):
            error = without_colours("".join((test.failure_messages or [])[:1]))
            tests.append(ReportedTest(file.name, name, _outcome_of(test.status, error), error))
    return tests


def _outcome_of(status: str, error: str) -> Outcome:
    """Not all that a runner calls a failure is a red."""
    if status != "failed":
        return "passed" if status == "passed" else "skipped"
    if is_timeout(error.removeprefix("Error: ")):
        return "timeout"
    return "missing_api" if names_something_missing(error.partition("\n")[0]) else "failed"


class NodeReportFormat:
    root_files: tuple[str, ...] = ("package.json",)

    def __init__(self, how_to_name_tests: str) -> None:
        self.how_to_name_tests = how_to_name_tests

    def read(self, content: bytes, label: str) -> RunnerReport:
        text = without_colours(text_of(content, label, most=len(content)))
        if re.match(r"\s*<(\?xml|!|testsuite)", text):
            return _as_report(_with_numbers(_read_junit(text.strip(), label)))
        if start := re.search(r'^\{\s*"(num\w+|testResults|success)"', text, re.M):  # npm prints the script first
            try:
                return _as_report(read_json(text[start.start() : text.rindex("}") + 1]))
            except (msgspec.MsgspecError, ValueError) as error:
                hint = "Pass the file as the runner wrote it. Nothing was recorded."
                raise RedproofError("bad_report", f"{label} is no report of Vitest or Jest: {error}", hint) from None
        totals = frozenset(re.findall(r"\d+ (\w+)", " ".join(_TOTALS.findall(text))))
        return _as_report(_with_numbers(_read_printed(text)))._replace(totals=totals or None)

    def standard_id(self, function: str) -> str:
        match = None if "::" in function else _WITH_ITS_FILE.fullmatch(function)
        return TestId(match["path"], _SEPARATOR.sub("::", match["titles"])).id if match else function


def _as_report(tests: Iterable[ReportedTest]) -> RunnerReport:
    ids = ((TestId(test.path, test.name).id if test.path else test.name, test) for test in tests)
    return RunnerReport([ReportLine(test_id, test.outcome, test.error) for test_id, test in ids])


def _with_numbers(tests: Iterable[ReportedTest]) -> Iterator[ReportedTest]:
    by_file = defaultdict(list)
    for test in tests:
        by_file[test.path].append(test)
    for in_file in by_file.values():
        names = numbered(test.name for test in in_file)
        yield from (test._replace(name=name) for test, name in zip(in_file, names, strict=True))


def _read_junit(document: str, label: str) -> Iterator[ReportedTest]:
    """Vitest gives the file as the class. Where a reporter does not, a test has only its name."""
    for case in parse_junit(document, label):
        path = case.classname if re.fullmatch(_FILE, case.classname) else ""
        error = case.results[0].message if case.results else ""
        status = {"skipped": "skipped"}.get(case.results[0].kind, "failed") if case.results else "passed"
        if case.name == path:
            yield ReportedTest(path, "", "collection_error", error)
        else:
            yield ReportedTest(path, _SEPARATOR.sub("::", case.name.strip()), _outcome_of(status, error), error)


def _read_printed(text: str) -> Iterator[ReportedTest]:
    """Vitest prints each test with its file. Jest prints a file, and then its tests indented under their groups."""
    path, groups = "", dict[int, str]()
    for line in map(str.rstrip, text.splitlines()):
        if heading := _FILE_HEADING.fullmatch(line):
            path, groups = heading["path"], {}
        elif test := _TEST_LINE.fullmatch(line):
            outcome = _OUTCOME_OF_MARK.get(test["mark"], "skipped")
            if whole := _WITH_ITS_FILE.fullmatch(test["text"]):
                yield ReportedTest(whole["path"], _SEPARATOR.sub("::", whole["titles"]), outcome)
            elif path:
                titles = [title for indent, title in groups.items() if indent < len(test["indent"])]
                yield ReportedTest(path, "::".join([*titles, test["text"]]), outcome)
        elif not line.startswith("  "):
            path = ""
        else:
            depth = len(line) - len(line.lstrip())
            groups = {indent: title for indent, title in groups.items() if indent < depth} | {depth: line.strip()}
