"""What was seen when tests ran. Nothing here is particular to one test runner."""

from typing import Literal

from msgspec import Struct

from redproof.model.test_ids import TestId
from redproof.model.trace import Reason

Outcome = Literal["passed", "failed"] | Reason
"""`failed` is a red in the test itself; every other way of not passing has its reason."""


class Case(Struct, frozen=True):
    """One collected test: the `index`th of the `count` cases of its function."""

    id: str
    path: str
    name: str
    function: str
    index: int = 0
    count: int = 1
    deselected: bool = False
    runs: bool = True
    by_position: bool = False  # it was collected under another id
    defined_at: tuple[str, int] | None = None

    @property
    def selector(self) -> TestId:
        return TestId(self.path, self.name)


class Frame(Struct, frozen=True):
    """`path` is relative for the repository's own files."""

    path: str
    line: int
    function: str
    source: str

    @property
    def in_repository(self) -> bool:
        return not self.path.startswith(("/", "<"))


class MissingName(Struct, frozen=True):
    """Something that an exception says does not exist. `arguments`: a call does not fit the signature of `owner`."""

    kind: Literal["module", "name", "attribute", "parameter", "arguments"]
    name: str
    owner: str = ""


class Failure(Struct, frozen=True):
    phase: str
    type: str
    message: str
    is_assertion: bool = False
    frames: tuple[Frame, ...] = ()
    causes: tuple[tuple[str, str], ...] = ()
    lacks: tuple[MissingName, ...] = ()

    @property
    def summary(self) -> str:
        first_line = self.message.strip().partition("\n")[0]
        return f"{self.type}: {first_line}" if first_line else self.type


class Footprint(Struct, frozen=True):
    """What a run touched of the change."""

    ran: frozenset[str] = frozenset()  # ids of changed functions
    lines: dict[str, frozenset[int]] = {}
    loaded: frozenset[str] = frozenset()  # changed files that were imported or opened
    read_source: bool = False
    complete: bool = True  # False where tracing was off or displaced


class Attempt(Struct, frozen=True, kw_only=True):
    """One run of one test. `number` counts from 0."""

    side: str
    number: int
    alone: bool
    outcome: Outcome
    note: str = ""
    failures: tuple[Failure, ...] = ()
    phases: tuple[tuple[str, str], ...] = ()
    skipped_parts: int = 0
    by_position: bool = False  # the case that ran had another id, and the same place among its function's
    footprint: Footprint = Footprint(complete=False)
    at_import: Footprint = Footprint(complete=False)
    inspects: bool = False  # the check that failed asks what the code has, as `hasattr` does
    checks_text: bool = False  # the check that failed rests only on the text of a changed file
    names_new_attribute: bool = False  # the test reads or sets one that the change introduces
    goes_on_to_check: bool = False  # the test has a check at or after the point where it failed
    seconds: float = 0.0
    output: str = ""

    @property
    def explanation(self) -> str:
        return self.note or (self.failures[0].summary if self.failures else "")

    @property
    def lacks(self) -> list[MissingName]:
        return [lack for failure in self.failures for lack in failure.lacks]
