"""Reading what `go test` printed, with `-json` or without."""

import re
from collections import defaultdict
from collections.abc import Iterator

import msgspec

from redproof.interfaces.records import ReportLine, RunnerReport
from redproof.model.observation import Outcome
from redproof.runners.go.events import ENDINGS, Event
from redproof.system.text import text_of

_OUTCOMES: dict[str, Outcome] = {"pass": "passed", "fail": "failed", "skip": "skipped"}
_PRINTED_ENDING = re.compile(r"^--- (PASS|FAIL|SKIP): (\w+) \(", re.MULTILINE)
_PRINTED_MESSAGE = re.compile(r"^\s+\S+\.go:\d+: (.*)", re.MULTILINE)
_SUBTEST = re.compile(r"((?:.*::)?(?:Test|Fuzz|Example)\w*)/.*")


class JsonEvent(msgspec.Struct, rename="pascal"):
    """One line of `go test -json`."""

    action: str
    package: str = ""
    test: str = ""
    output: str = ""
    elapsed: float = 0.0
    import_path: str = ""  # in place of `package`, on what the compiler printed

    @property
    def event(self) -> Event:
        return Event(self.action, self.test, self.output, self.elapsed)


def json_event(line: bytes | str) -> JsonEvent | None:
    try:
        return msgspec.json.decode(line, type=JsonEvent)
    except (msgspec.MsgspecError, UnicodeError):
        return None


class GoReportFormat:
    root_files: tuple[str, ...] = ("go.mod",)
    how_to_name_tests = "Use `go test -json` or `go test -v`."

    def read(self, content: bytes, label: str) -> RunnerReport:
        """Go names a test without its file, so the ids are bare names."""
        text = text_of(content, label, most=len(content))
        events = list(filter(None, map(json_event, text.splitlines())))
        lines = list(_from_events(events) if events else _from_text(text))
        was_not_built = re.search(r"\[(build|setup) failed\]", text)
        return RunnerReport(lines, totals=frozenset() if was_not_built and not lines else None)

    def standard_id(self, function: str) -> str:
        """A subtest stands for its top-level test."""
        match = _SUBTEST.fullmatch(function)
        return match[1] if match else function


def _from_events(events: list[JsonEvent]) -> Iterator[ReportLine]:
    printed: dict[tuple[str, str], list[str]] = defaultdict(list)
    for event in events:
        key = (event.package, event.test.partition("/")[0])
        printed[key].append(event.output)
        if event.action in ENDINGS and event.test and "/" not in event.test:
            message = _first_message("".join(printed[key])) if event.action != "pass" else ""
            yield ReportLine(event.test, _OUTCOMES[event.action], message)


def _from_text(text: str) -> Iterator[ReportLine]:
    for ending, name in _PRINTED_ENDING.findall(text):
        yield ReportLine(name, _OUTCOMES[ending.lower()])


def _first_message(output: str) -> str:
    match = _PRINTED_MESSAGE.search(output)
    return match[1] if match else ""
