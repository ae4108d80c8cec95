"""What a test program reports: the events that `go test -json` is made from, and what they add up to for each test."""

import re
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

MOST_OUTPUT = 100_000
_FRAME = b"\x16"  # with `-test.v=test2json`, the testing package puts this in front of each of its own lines
_EVENT = re.compile(r"(?:=== (RUN|PAUSE|CONT|NAME|MARK)|\s*--- (PASS|FAIL|SKIP):) *(\S*)(?: \(([\d.]+)s\))?")
_MARKUP = re.compile(r"[\x0e\x0f]")  # around the text of an error
ENDINGS = ("pass", "fail", "skip")


class Event(NamedTuple):
    """`action` is one of test2json's, or `mark` for tracing. Output without a `test` belongs to the latest one."""

    action: str
    test: str = ""
    text: str = ""
    seconds: float = 0.0


def events_in(line: bytes) -> Iterator[Event]:
    """The events in one line of a test program's output. What a test prints is only ever `output`."""
    printed, *framed = (part.decode(errors="replace") for part in line.split(_FRAME))
    if printed or not framed:
        yield Event("output", text=printed + "\n" * (not framed))
    for text in framed:
        if match := _EVENT.match(text):
            yield Event((match[1] or match[2]).lower(), match[3], seconds=float(match[4] or 0))
        elif text in ("PASS", "FAIL"):
            yield Event("end")
        else:
            yield Event("output", text=text + "\n")


@dataclass(eq=False)
class GoTestRecord:
    """What was reported of one top-level test and its subtests."""

    name: str
    started: float = field(default_factory=time.monotonic)
    ending: str | None = None
    seconds: float = 0.0
    is_paused: bool = False
    has_a_twin: bool = False  # a test of the same name ran at the same time
    subtests: dict[str, str | None] = field(default_factory=dict)  # how each ended
    output: dict[str, list[str]] = field(default_factory=dict)  # by the full name of the test or subtest
    marks: set[int] = field(default_factory=set)
    _size: int = 0

    def add_output(self, name: str, text: str) -> None:
        """Past a limit, only what looks like a message of the test is kept."""
        self._size += len(text)
        if self._size < MOST_OUTPUT or (self._size < 100 * MOST_OUTPUT and "_test.go:" in text[-500:]):
            self.output.setdefault(name, []).append(_MARKUP.sub("", text[-MOST_OUTPUT:]))

    def text(self, name: str | None = None) -> str:
        names = list(self.output) if name is None else [name]
        return "".join(text for each in names for text in self.output.get(each, ()))


class GoEvents:
    """Follows the events of one process."""

    def __init__(self) -> None:
        self.tests: list[GoTestRecord] = []  # in the order in which they started
        self.marks_on_loading: set[int] = set()
        self.printed = GoTestRecord("")  # what belongs to no test
        self.has_ended = False  # all tests have run
        self.last_to_report: GoTestRecord | None = None
        self._open: dict[str, GoTestRecord] = {}
        self._latest: dict[str, GoTestRecord] = {}
        self._speaker = ""

    @property
    def running(self) -> list[GoTestRecord]:
        return [record for record in self._open.values() if not record.is_paused]

    def add(self, event: Event) -> GoTestRecord | None:
        """Take in an event. Returns the top-level test that it starts, resumes or ends, if it does."""
        if event.action == "mark":
            self._add_mark(event.test)
        elif event.action == "output":
            name = event.test or self._speaker
            self._latest.get(name.partition("/")[0], self.printed).add_output(name, event.text)
        elif event.action == "end":
            self.has_ended, self._speaker = True, ""
        else:
            self._speaker = event.test
            return self._add_step(event)
        return None

    def _add_mark(self, number: str) -> None:
        """Tests that run in parallel cannot be told apart, so each gets what any of them reached."""
        if number.isdecimal():
            for marks in [record.marks for record in self._open.values()] if self.tests else [self.marks_on_loading]:
                marks.add(int(number))

    def _add_step(self, event: Event) -> GoTestRecord | None:
        name, is_subtest = event.test.partition("/")[0], "/" in event.test
        if event.action == "run" and not is_subtest:
            twin = self._open.get(name)
            self.tests.append(GoTestRecord(name, has_a_twin=twin is not None))
            self._open[name] = self._latest[name] = self.tests[-1]
            if twin:
                twin.has_a_twin, twin.ending = True, "skip"
        record = self._open.get(name)
        if record is None or event.action == "name":
            return None
        self.last_to_report = record
        if is_subtest:
            record.subtests[event.test] = event.action if event.action in ENDINGS else None
            return None
        record.is_paused = event.action == "pause"
        if event.action in ENDINGS:
            record.ending, record.seconds = event.action, max(event.seconds, time.monotonic() - record.started)
            del self._open[name]
        elif event.action == "cont":
            record.started = time.monotonic()
        return record
