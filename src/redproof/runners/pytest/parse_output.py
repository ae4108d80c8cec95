"""Reading the text that pytest or unittest printed."""

import re
from collections import defaultdict

from redproof.interfaces.records import ReportLine, RunnerReport
from redproof.model.observation import Outcome
from redproof.model.test_ids import TestId

# Colours, and what GitHub Actions and `docker compose` put before each line.
_DECORATION = re.compile(
    r"\x1b\[[0-9;]*[A-Za-z]|^(?:[^\t\n]*\t){0,2}\d{4}-\d\d-\d\dT[\d:.]+Z |^[\w.-]+-\d+ +\| ", re.MULTILINE
)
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
_WORD = r"(?P<word>PASSED|XPASS|FAILED|SUBFAILED|ERROR|SKIPPED|XFAIL|RERUN|SUB[A-Z]+)"
_ID = r"(?P<id>[^\s:][^:]{0,400}?\.\w+::[^\s\[]+(?:\[.*?\])?)"
_UNITTEST_WORD = r"(?P<word>ok|FAIL|ERROR|skipped|expected failure)(?: '.*)?"
_UNITTEST_ID = r"(?P<name>\w+) \((?P<id>[\w.]+?)(?:\.(?P=name))?\)(?: [(\[].*?[)\]])*"
_TEST_LINES = [
    re.compile(pattern)
    for pattern in (
        rf"(?:\[gw\d+\] (?:\[ *\d+%\] )?)?{_WORD}(?:[\[(].*?[\])])? {_ID}(?: - (?P<message>.*))?",  # -rA, xdist
        rf"{_ID}(?: <- \S+)? {_WORD}(?:[ (\[].*)?",  # -v
        r"(?P<word>ERROR) (?P<file>[^:]+?\.py)(?: - (?P<message>.*))?",  # a file that could not be collected
        rf"{_UNITTEST_ID}(?: \.\.\. {_UNITTEST_WORD}| \.\.\..*)?",  # unittest -v
        rf"(?P<word>FAIL|ERROR): {_UNITTEST_ID}",
        _ID,  # --collect-only -q
        rf"(?=\S+::){_ID} .*",  # -v -s, where the test printed something
    )
]
# After a test's output or docstring, its outcome comes on a line without its id.
_OUTCOME_ONLY_LINES = [
    re.compile(rf"{_WORD}(?: \(.*\))?(?: +\[ *\d+%\])?"),
    re.compile(rf"(?:.* \.\.\. )?{_UNITTEST_WORD}"),
]
_TALLY = r"(?P<tally>(?:\d+ [a-z ]+,? )+|no tests ran )in [\d.]+s(?: \(.*\))?"
_LAST_LINE = re.compile(rf"(?:=+ )?{_TALLY}(?: =+)?")
_SECTION = re.compile(
    r"=+ (test session starts|short test summary info|FAILURES|ERRORS|X?PASSES|XFAILURES|slowest|warnings summary)"
    r".*? =+"
)
_SECTIONS_WITH_OUTCOMES = ("test session starts", "short test summary info")
_EXCEPTION = re.compile(r"E +((?:[\w.]*(?:Error|Exception|Failed)\b|assert ).*)|(\[XPASS\(strict\)\].*)")


def read_printed(text: str) -> RunnerReport:
    """What the printed output says of each test, and what its last line counts."""
    reader = _OutputReader()
    for line in _DECORATION.sub("", text.replace("\xa0", " ")).split("\n"):
        reader.read(line.strip())
    return RunnerReport([reader.with_full_message(line) for line in reader.lines], reader.totals)


class _OutputReader:
    """Reads line by line, and tracks the section: tracebacks, timings and captured output hold ids too."""

    def __init__(self) -> None:
        self.lines: list[ReportLine] = []
        self.totals: frozenset[str] | None = None
        self._section = _SECTIONS_WITH_OUTCOMES[0]
        self._awaits_outcome = False
        self._raised: dict[str, list[str]] = defaultdict(list)  # the last exception under each heading of FAILURES
        self._heading: str | None = None

    def read(self, line: str) -> None:
        if section := _SECTION.fullmatch(line):
            self._section, self._awaits_outcome, self._heading = section[1], False, None
        elif len(line) < 300 and (end := _LAST_LINE.fullmatch(line)):
            self._section, self._awaits_outcome = _SECTIONS_WITH_OUTCOMES[0], False
            words = re.findall(r"\d+ (?:subtests )?(\w+)", end["tally"])
            if "collected" not in line:
                self.totals = frozenset(words).union(self.totals or ())
        elif self._section in _SECTIONS_WITH_OUTCOMES:
            self._read_outcome(line)
        elif self._section == "FAILURES":
            self._read_traceback(line)

    def _read_outcome(self, line: str) -> None:
        could_hold_an_id = "::" in line or ".py" in line or " (" in line
        if could_hold_an_id and (match := _first_match(_TEST_LINES, line)):
            parts = match.groupdict()
            test = parts.get("file") or ".".join(filter(None, (parts["id"], parts.get("name"))))
            outcome = "collection_error" if "file" in parts else _OUTCOMES.get(parts.get("word") or "")
            self.lines.append(ReportLine(test, outcome, parts.get("message") or ""))
            self._awaits_outcome = outcome is None
        elif self._awaits_outcome and (match := _first_match(_OUTCOME_ONLY_LINES, line)):
            self.lines[-1] = self.lines[-1]._replace(outcome=_OUTCOMES.get(match["word"]))

    def _read_traceback(self, line: str) -> None:
        if heading := re.fullmatch(r"_+ (\w.*?) _+", line):
            if heading[1].strip("_ "):  # else it is the rule between two frames
                self._heading = heading[1]
                self._raised[heading[1]].append("")
        elif line.startswith("-") and " Captured " in line:
            self._heading = None
        elif self._heading and (raised := _EXCEPTION.fullmatch(line)):
            self._raised[self._heading][-1] = raised[1] or raised[2]

    def with_full_message(self, line: ReportLine) -> ReportLine:
        """The line with the message from its traceback, as the summary cuts it to the terminal's width."""
        if line.outcome != "failed" or (line.message and not line.message.endswith("...")):
            return line
        test, start = TestId.parse(line.id), line.message.removesuffix("...")
        heading = ".".join(test.names) + test.case
        messages = {message for message in self._raised.get(heading, ()) if message.startswith(start)}
        return line._replace(message=messages.pop()) if len(messages) == 1 else line


def _first_match(patterns: list[re.Pattern[str]], line: str) -> re.Match[str] | None:
    return next(filter(None, (pattern.fullmatch(line) for pattern in patterns)), None)
