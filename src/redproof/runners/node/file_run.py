"""One loading of one test file, as its events tell it."""

import time
from dataclasses import dataclass, field

from redproof.runners.node.events import End, Error, Event, Hits, HookFailed, Opened, Spawned, Start, Stringified
from redproof.runners.node.tracing import TouchedCode


@dataclass
class TestRun:
    """One test in a run. Until it has an `end`, it is running."""

    __test__ = False  # test runners take a class called `Test…` for one of theirs

    touched: TouchedCode
    started: float = field(default_factory=time.monotonic)
    seconds: float = 0.0
    end: End | None = None


class FileRun:
    def __init__(self) -> None:
        self.path = ""
        self.chosen: list[int] | None = None  # None until its tests are collected
        self.tests: dict[int, TestRun] = {}
        self.failed_hooks: dict[int, Error] = {}
        self.on_loading = TouchedCode()
        self.has_spawned = False
        self.last_event = time.monotonic()
        # What hooks of whole groups and other processes touch may serve any later test.
        self._lasting = TouchedCode()

    @property
    def running(self) -> list[int]:
        return [position for position, test in self.tests.items() if test.end is None]

    def take(self, event: Event) -> None:
        match event:
            case Start():
                earlier = self.tests.get(event.position)  # Jest starts a test anew to retry it
                self.tests[event.position] = TestRun(self._lasting | (earlier.touched if earlier else TouchedCode()))
                self.last_event = time.monotonic()
            case End() if event.position in self.tests:
                test, self.last_event = self.tests[event.position], time.monotonic()
                test.end, test.seconds = event, self.last_event - test.started
            case HookFailed():
                self.failed_hooks = dict.fromkeys(event.positions, event.error) | self.failed_hooks
            case Hits() | Opened() | Stringified():
                for touched in self._current(is_lasting=isinstance(event, Hits) and event.in_child):
                    touched.add(event)
            case Spawned():
                self.has_spawned = True

    def _current(self, is_lasting: bool = False) -> list[TouchedCode]:
        if self.chosen is None:
            return [self.on_loading]
        running = [self.tests[position].touched for position in self.running]
        return [*running, self._lasting] if (is_lasting and self.has_spawned) or not running else running
