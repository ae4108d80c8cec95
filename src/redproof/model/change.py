"""What differs between the base and the head."""

from typing import Literal, NamedTuple

from msgspec import Struct

from redproof.model.test_ids import TestId
from redproof.model.trace import NotJudged, WhyNotJudged

MODULE = "<module>"
Weakening = Literal["stripped", "bypassed", "replaced", "retuned"]
"""A check was taken out, runs less often, gave way to another kind of check, or compares with another value."""


class ChangeId(NamedTuple):
    """The parts of a change's id, `path::Qualified.name`. A whole file has no name."""

    path: str
    name: str = ""

    @classmethod
    def parse(cls, text: str) -> "ChangeId":
        path, _, name = text.partition("::")
        return cls(path, name)


class Change(Struct, frozen=True, kw_only=True):
    """A changed function, a class's or module's own statements (`values`), or a whole file."""

    path: str
    name: str = ""
    kind: Literal["function", "values", "file"]
    edit: Literal["added", "modified"]
    line: int | None = None
    statements: tuple[tuple[int, int], ...] = ()  # the first and last line of each changed statement of a function
    names: tuple[str, ...] = ()  # what the changed `values` statements define or alter
    at_import: bool = False  # some of it takes effect on import: values, defaults, decorators
    is_source: bool = True  # False for a data file, whose use cannot be followed line by line

    @property
    def id(self) -> str:
        return f"{self.path}::{self.name}" if self.name else self.path


class Difference(Struct):
    """What a change does to the product."""

    changes: list[Change] = []  # each needs a test
    not_judged: list[NotJudged] = []
    removed: list[Change] = []
    rewired: list[Change] = []  # not judged, and yet they may act on import or break an importer
    scripts: set[str] = set()  # changed files beside the product, which are judged only if a test reaches them
    abstract: set[str] = set()  # ids of changes that only declare an interface, so that no test can run them
    dangling: list[str] = []  # ids of removed files and names that the head still uses
    routine: dict[str, WhyNotJudged] = {}  # ids of changes that are traced like any other, and need no witness
    uncheckable: set[str] = set()  # changed files that no runner here can test, such as a style sheet
    unparsed: dict[str, str] = {}  # changed source files that do not parse, each with the parser's complaint
    is_opaque: bool = False  # the files are not parsed: there are no stubs, and nothing shows which tests use them
    adds_names: bool = False  # the head has a module, name or parameter that the base lacks

    @property
    def may_alter_behaviour(self) -> bool:
        return bool(self.changes or self.removed or self.rewired)


class ReachingTest(NamedTuple):
    """A test from which the source leads to a change, in `distance` steps. `method` is the least certain of them."""

    test: TestId
    method: str
    distance: int

    @property
    def only_imports(self) -> bool:
        """Whether the test merely imports the changed module."""
        return self.method == "on import"

    @property
    def is_by_name_alone(self) -> bool:
        """Whether the link rests on nothing but an equal name."""
        return self.method == "name"


class Reach(Struct):
    """The tests that can reach one change, nearest first.

    `doubt` says why the source may hide some; an empty list then does not mean that there are none.
    """

    tests: list[ReachingTest] = []
    callers: list[str] = []
    doubt: str | None = None
    complete: bool = True


class ChangedTests(NamedTuple):
    """The tests that a change adds or modifies, by how directly it does so. No test is in two of the lists."""

    edited: list[TestId]  # their own text is new or different
    dependent: list[TestId]  # a fixture, helper, table or data file that they name has changed
    shared: list[TestId]  # set-up that very many tests share has changed; these are treated like unchanged tests


class OldTest(Struct, frozen=True):
    """A test of the base that the change edited or took away. `successor` is its counterpart at the head."""

    selector: TestId
    successor: TestId | None
    before: str = ""
    after: str = ""
    weakening: Weakening | None = None  # of the check that it fails at on the head, once that is known
    file_remains: bool = True
