"""What was seen when tests ran. Nothing here is particular to one language or test runner."""

from enum import StrEnum
from typing import Literal

from msgspec import Struct

from redproof.model.test_ids import TestId
from redproof.model.trace import Reason

Outcome = Literal["passed", "failed"] | Reason
"""`failed` is a red in the test itself; every other way of not passing has its reason."""

FailureKind = Literal["assertion", "crash", "missing_name", "unclassified"]
"""What a failure says about the code.

- `assertion`: a check of the test did not hold.
- `crash`: the code raised an error.
- `missing_name`: the test needs something that this side does not have, which says nothing about behaviour.
- `unclassified`: nobody could tell. Such a failure never counts as evidence.
"""

Missing = Literal["added", "added attribute", "removed", "removed but used", "dependency", "test support", "other"]
"""Whose name an error says is missing.

`added` and `removed` are the change's own names. `removed but used` is one that the product itself still asks for.
"""


EXPECTED_TO_FAIL = "it is marked as expected to fail"  # how the note of such a skipped attempt begins


class SideName(StrEnum):
    """A combination of product code and tests. The values appear in the JSON and in the names of logs."""

    NEW = "new"  # the head
    OLD = "old"  # the base's product with the head's tests
    BASE = "base"  # the base
    OLD_TESTS = "legacy"  # the head's product with the base's tests
    OLD_TESTS_RESTORED = "legacy-restored"  # the same, with the removed names put back so that those tests load
    NEW_IN_FILE = "new-in-file"  # the head, with the suite loaded and the test's whole file run
    NEW_IN_SUITE = "new-in-suite"  # the head, with every test before this one run first
    BASE_IN_SUITE = "base-in-suite"  # the base, likewise

    STUBS = "stubs"  # the head with every change undone, and new functions that do nothing
    STUBS_OPAQUE = "stubs-opaque"  # new functions return a value that is good for nothing
    STUBS_IN_TEST = "stubs-in-test"  # new functions work during set-up, and do nothing in the test itself
    STUBS_IN_TEST_OPAQUE = "stubs-in-test-opaque"
    STUBS_ON_IMPORT = "stubs-on-import"  # new functions do nothing even while modules load
    STUBS_VALUES = "stubs-values"  # new constants hold other values
    UNDONE = "undone"  # the head with one definition, or one statement, undone
    MUTANT = "mutant"  # the head with a small fault put in

    BEFORE = "before"  # `prove`: the earlier commit with the selected test's file
    AFTER = "after"  # `prove`: the later commit
    CONTROL = "control"  # `prove`: the earlier commit with all of the later one's tests

    @property
    def is_variant(self) -> bool:
        """Whether its code is written by redproof, and so is in no commit."""
        return self.startswith("stubs") or self in (SideName.UNDONE, SideName.MUTANT)


class Case(Struct, frozen=True):
    """One collected test: the `index`th of the `count` cases of its function."""

    id: str
    path: str
    name: str
    function: str  # the id without its parameters
    index: int = 0
    count: int = 1
    deselected: bool = False  # the project's configuration leaves it out
    runs: bool = True
    by_position: bool = False  # it was collected under another id
    defined_at: tuple[str, int] | None = None

    @classmethod
    def uncollected(cls, test: TestId) -> "Case":
        """A case for a test that the runner did not list, so that it still gets a row."""
        return cls(test.id, test.path, test.name, test.id)

    @property
    def selector(self) -> TestId:
        """What to ask the runner for, to get this case and its siblings."""
        return TestId(self.path, self.name)

    @property
    def parameters(self) -> str:
        return self.id.removeprefix(self.function)


class Frame(Struct, frozen=True):
    """One step of a stack trace. `path` is relative for the repository's own files."""

    path: str
    line: int
    function: str
    source: str

    @property
    def in_repository(self) -> bool:
        return not self.path.startswith(("/", "<"))


class Failure(Struct, frozen=True):
    """An error in a test. The runner reports it, and the language's classifier then sets `kind` and `missing`."""

    phase: str
    type: str
    message: str
    is_assertion: bool = False
    frames: tuple[Frame, ...] = ()  # the outermost first
    causes: tuple[tuple[str, str], ...] = ()  # the type and message of each error that led to this one
    kind: FailureKind = "unclassified"
    missing: Missing | None = None
    subtest: str = ""  # the full name of the subtest that failed, where it has no id of its own

    @property
    def summary(self) -> str:
        first_line = self.message.strip().partition("\n")[0]
        return f"{self.type}: {first_line}" if first_line else self.type


class Footprint(Struct, frozen=True):
    """What a run touched of the change."""

    ran: frozenset[str] = frozenset()  # ids of changed functions
    lines: dict[str, frozenset[int]] = {}
    loaded: frozenset[str] = frozenset()  # changed files that were imported or opened
    test_files: frozenset[str] = frozenset()  # changed samples, scripts and data of the tests that it used
    read_source: bool = False  # a changed source file was read as text
    complete: bool = True  # False where tracing was off or displaced


class Attempt(Struct, frozen=True, kw_only=True):
    """One run of one test. `number` counts from 0."""

    side: SideName
    number: int
    alone: bool
    outcome: Outcome
    note: str = ""
    failures: tuple[Failure, ...] = ()
    phases: tuple[tuple[str, str], ...] = ()
    skipped_parts: int = 0
    passed_parts: int = 0  # of the subtests that have no id of their own
    in_suite: bool = False  # it ran in its place in the whole suite
    by_position: bool = False  # the case that ran had another id, and the same place among its function's
    footprint: Footprint = Footprint(complete=False)
    at_import: Footprint = Footprint(complete=False)  # what ran while the tests were being loaded
    seconds: float = 0.0
    output: str = ""
    lacked_files: frozenset[str] = frozenset()  # ignored files that it asked for, which only the checkout has
    as_reported: tuple[Outcome, str] | None = None  # its outcome and note, where `needs_file` is only a suspicion

    # What the source of a failed test shows. The classifier sets these.
    inspects_code: bool = False  # the failed check asks what the code has, not what it does
    quotes_added_name: bool = False  # the failed line has a new name in a string
    checks_source_text: bool = False  # the failed check rests only on the text of a changed file
    may_only_miss_a_name: bool = False  # unseen, as through a renamed attribute or in a program that it compiles
    goes_on_to_check: bool = False  # the test has a check at or after the point where it crashed

    @property
    def explanation(self) -> str:
        return self.note or (self.failures[0].summary if self.failures else "")

    @property
    def kinds(self) -> set[FailureKind]:
        return {failure.kind for failure in self.failures}

    @property
    def missing(self) -> set[Missing]:
        return {failure.missing for failure in self.failures if failure.missing}
