"""Following a session's events as they come, and turning them into attempts."""

import json
import signal
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec

from redproof.interfaces.side import Side
from redproof.languages.python.failures.error_messages import missing_names
from redproof.model.observation import Attempt, Case, Failure, Footprint, Outcome
from redproof.model.test_ids import function_of
from redproof.runners.pytest.build_products import is_compiled
from redproof.runners.pytest.outcomes import Report, read_reports

LEAST_SECONDS_TO_COLLECT = 60
LEAST_SECONDS_AFTER_A_HANG = 3
Fact = tuple[str, str, int]


@dataclass(frozen=True)
class Conditions:
    """What is needed to read any session of a run."""

    timeout: float
    plugins: bool
    is_own: Callable[[str], bool]
    needs_compiling: Callable[[str], bool]  # whether a missing module is one that a build makes
    outdated: frozenset[str]
    native_changed: bool
    on_result: Callable[[str], None]
    hung: dict[tuple[str, str], str] = field(default_factory=dict)  # by side and test function, the first such case


class Reading:
    def __init__(self, file: Path, side: Side, number: int, traced: bool, conditions: Conditions) -> None:
        self.file, self.side, self.number, self.traced, self.conditions = file, side, number, traced, conditions
        self.cases: list[Case] | None = None
        self.attempts: dict[str, Attempt] = {}
        self.uncollected: dict[str, Attempt] = {}
        self.aborted: Attempt | None = None
        self.collecting: str | None = None
        self.saw_threads = False
        self.contended = False  # it wanted a port that another session has
        self._offset, self._since = 0, time.monotonic()
        self._waiting = False
        self._running: dict[str, Any] | None = None
        self._facts: set[Fact] = set()
        self._import_facts: set[Fact] = set()
        self._at_import = Footprint(complete=False)

    def is_overdue(self) -> bool:
        self._read()
        return self.contended or (not self._waiting and time.monotonic() - self._since > self._limit)

    @property
    def _limit(self) -> float:
        """A fix for an endless loop comes with a table of cases, and the full wait for each would take minutes."""
        timeout = self.conditions.timeout
        if not self._running:
            return max(timeout, LEAST_SECONDS_TO_COLLECT)
        test = self._running["id"]
        follows_a_hang = self.conditions.hung.get((self.side.name, function_of(test)), test) != test
        return min(timeout, max(timeout / 10, LEAST_SECONDS_AFTER_A_HANG)) if follows_a_hang else timeout

    def finish(self, status: int | None, log: str) -> None:
        """`status` is None if the session was stopped for taking too long."""
        self._read()
        if self._running:
            self._end_unfinished(status, log)
        elif self.cases is None and self.aborted is None:
            self.aborted = self._attempt("timeout" if status is None else "crashed", self._how(status), output=log)
        elif self.aborted:
            self.collecting = None
            self.aborted = msgspec.structs.replace(self.aborted, output=log)

    def _how(self, status: int | None) -> str:
        if status is None:
            return f"no result after {self._limit:g} s" if self._running else "collection did not finish"
        if status < 0 and -status in signal.valid_signals():
            return f"the interpreter died of {signal.strsignal(-status)}"
        return f"the interpreter exited with status {status}"

    def _read(self) -> None:
        with self.file.open("rb") as events:
            events.seek(self._offset)
            complete = events.read().rpartition(b"\n")[0]
        self._offset += len(complete) + bool(complete)
        for line in complete.splitlines():
            event = json.loads(line)
            if event["event"] != "saw":
                self._since, self._waiting = time.monotonic(), event["event"] == "waiting"
            if handle := getattr(self, f"_on_{event['event']}", None):
                handle(event)

    def _on_saw(self, event: dict[str, Any]) -> None:
        self._facts.update(map(tuple, event["facts"]))

    def _on_threads(self, _event: dict[str, Any]) -> None:
        self.saw_threads = True

    def _on_contended(self, _event: dict[str, Any]) -> None:
        self.contended = True

    def _on_collecting(self, event: dict[str, Any]) -> None:
        self.collecting = event["path"]

    def _on_collected(self, event: dict[str, Any]) -> None:
        self.cases = [
            Case(**row | {"defined_at": row["defined_at"] and tuple(row["defined_at"])}) for row in event["cases"]
        ]

    def _on_uncollected(self, event: dict[str, Any]) -> None:
        if event["why"] == "error":
            attempt = self._attempt("collection_error", failures=_failures(event))
        elif event["why"] == "ignored":
            attempt = self._attempt("skipped", "the project's configuration leaves this file out")
        else:
            attempt = self._attempt("skipped", event["message"].removeprefix("Skipped: "))
        self.uncollected[event["path"]] = attempt

    def _on_aborted(self, event: dict[str, Any]) -> None:
        self.aborted = self.aborted or self._attempt("collection_error", event.get("message", ""), _failures(event))

    def _on_start(self, event: dict[str, Any]) -> None:
        if not self.attempts:
            self._import_facts, self._at_import = self._facts, self._footprint(self._facts)
        self._running, self._facts = event, set()

    def _on_result(self, event: dict[str, Any]) -> None:
        reports = msgspec.convert(event["reports"], list[Report])
        outcome, note, failures = read_reports(reports, self.conditions.plugins, self.conditions.is_own)
        self._conclude(
            self._attempt(
                outcome,
                note,
                failures,
                phases=tuple((report.when, report.outcome) for report in reports),
                skipped_parts=sum(report.outcome == "skipped" for report in reports),
                seconds=event["seconds"],
                output=event["output"],
            )
        )

    def _on_ended(self, event: dict[str, Any]) -> None:
        if self._running:
            self._end_unfinished(event["status"], "")

    def _end_unfinished(self, status: int | None, log: str) -> None:
        self._facts.add(("gap", "", 0))
        if status is None and self._running and not self.contended:
            self.conditions.hung.setdefault((self.side.name, function_of(self._running["id"])), self._running["id"])
        outcome: Outcome = "timeout" if status is None else "crashed"
        self._conclude(self._attempt(outcome, self._how(status), seconds=time.monotonic() - self._since, output=log))

    def _conclude(self, attempt: Attempt) -> None:
        assert self._running
        self.attempts[self._running["id"]] = attempt
        if not self._running["alone"]:  # what one test imported stays imported for the next
            self._import_facts |= {fact for fact in self._facts if fact[0] in ("stray", "borrowed") or _is_import(fact)}
        test, self._running = self._running["id"], None
        self.conditions.on_result(test)

    def _attempt(self, outcome: Outcome, note: str = "", failures: tuple[Failure, ...] = (), **more: Any) -> Attempt:
        facts = self._facts | self._import_facts
        missing = [
            lack.name for failure in failures for lack in missing_names(failure) if lack.kind in ("module", "name")
        ]
        if strays := sorted(path for kind, path, _ in facts if kind == "stray"):
            outcome, note = "wrong_import", f"it ran code from outside the snapshot: {strays[0]}"
        elif stale := sorted(path for kind, path, _ in facts if self._is_outdated(kind, path)):
            outcome, note = "needs_build", f"{stale[0]} was built from sources that this change edits"
        elif unbuilt := next(filter(self.conditions.needs_compiling, missing), None):
            outcome, note = "needs_build", f"the module {unbuilt} has not been built"
        footprint = self._footprint(self._facts | set(filter(_is_import, self._import_facts)))
        return Attempt(
            side=self.side.name,
            number=self.number,
            alone=self._running["alone"] if self._running else True,
            outcome=outcome,
            note=note,
            failures=failures,
            footprint=footprint,
            at_import=self._at_import,
            **more,
        )

    def _is_outdated(self, kind: str, path: str) -> bool:
        if kind == "borrowed":
            return self.conditions.native_changed and is_compiled(path)
        return kind == "loaded" and path in self.conditions.outdated

    def _footprint(self, facts: set[Fact]) -> Footprint:
        lines = defaultdict(set)
        for kind, path, line in facts:
            if kind == "line":
                lines[path].add(line)
        ran = {
            span.change
            for path, own in lines.items()
            for span in self.side.spans.get(path, ())
            if not own.isdisjoint(range(span.first, span.last + 1))
        }
        kinds = {kind for kind, _, _ in facts}
        return Footprint(
            ran=frozenset(ran),
            lines={path: frozenset(own) for path, own in lines.items()},
            loaded=frozenset(path for kind, path, _ in facts if kind == "loaded"),
            read_source="read" in kinds,
            complete=self.traced and "gap" not in kinds,
        )


def _is_import(fact: Fact) -> bool:
    return fact[0] == "loaded" and (fact[1].endswith(".py") or is_compiled(fact[1]))


def _failures(event: dict[str, Any]) -> tuple[Failure, ...]:
    return tuple(msgspec.convert(event.get("failures", []), list[Failure]))
