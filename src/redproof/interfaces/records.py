"""What runs and sessions need from a language and a runner, to record outcomes and to tell whether they still apply.

Language.index_tests() -> TestIndex                 which tests a tree holds, and their stamps
Language.product_files() -> ProductFiles            which product files changed, and their digests
Runner.run_in_foreground() -> ForegroundResult      `redproof test`
Runner.report_format() -> ReportFormat              `redproof record`
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Protocol

from redproof.git.tree import Tree
from redproof.model.events import Stamp, Uncollected
from redproof.model.observation import Failure, Outcome
from redproof.model.test_ids import TestId
from redproof.model.trace import Location
from redproof.project.tree_pair import TreePair


class WhyUnlocated(NamedTuple):
    """Why an id names no single test of a tree."""

    location: Location
    why: str


class TestIndex(Protocol):
    """The tests of a head, as its source shows them. A `name` is that of a `TestId`, such as `TestCart::test_total`."""

    def tests_in(self, path: str) -> list[str]:
        """The names of the tests that a file of the head itself defines."""

    def tests_under(self, holder: str) -> list[str]:
        """The ids of the tests in the file or class that an id names. Empty for any other id."""

    def is_class(self, path: str, name: str) -> bool:
        """Whether a file of the head has a class of that name."""

    def is_implicit(self, path: str, name: str) -> bool:
        """Whether a file of the head has the test without defining it, for example by inheritance."""

    def why_unlocated(self, function: str, observed_stamps: Collection[Stamp | None] = ()) -> WhyUnlocated | None:
        """None if the head holds the test. `observed_stamps` are those that it had when redproof saw it run."""

    def selector(self, function: str) -> TestId:
        """What a check must collect to run the test."""

    def stamp(self, path: str, name: str) -> Stamp | None:
        """The test's present stamp. None if the head has no such file, or it cannot be parsed."""

    def read_ahead(self, path: str) -> None:
        """Do now the slow part of stamping a file's tests."""

    def citing(self, criteria: Collection[str]) -> Iterator[tuple[str, str]]:
        """Each of these criteria that a test cites, with the id of that test."""


class ProductFiles(Protocol):
    """The files of two trees that are not on the test side."""

    @property
    def changed_paths(self) -> list[str]:
        """Those whose bytes differ."""

    def is_in_package(self, path: str) -> bool:
        """Whether the file lies in one of the project's packages."""

    def digest(self, tree: Tree, path: str) -> str:
        """A digest of the file's code, or "" if the tree lacks the file. The ledger stores it, so it cannot change."""


@dataclass(frozen=True, kw_only=True)
class ForegroundRun:
    """A run of tests as the user would start it: in the working tree, on the terminal, with the user's arguments."""

    trees: TreePair  # its head is the working tree
    folder: Path
    arguments: Sequence[str]
    program: str | None  # the interpreter or tool, if the user named one
    scratch: Path
    keep_stdout_free: bool
    on_start: Callable[[], object]  # called once while the tests run, for work that need not wait for them
    on_file: Callable[[str], object]  # called with the absolute path of each test file that the run reaches


@dataclass(frozen=True)
class FinishedTest:
    """A test that a foreground run reached. `name` includes its parameters."""

    path: str
    name: str
    outcome: Outcome
    note: str = ""
    failures: tuple[Failure, ...] = ()


@dataclass
class ForegroundResult:
    """What a foreground run showed. Paths are absolute, except for the keys of `other_copies`."""

    exit_code: int
    tests: list[FinishedTest] = field(default_factory=list)
    uncollected: list[Uncollected] = field(default_factory=list)
    refused: list[tuple[str, str]] = field(default_factory=list)  # path and name of each test on a refused command line
    other_copies: dict[str, str] = field(default_factory=dict)  # a path of the tree -> the file that ran in its place
    other_copies_hint: str = ""  # how to make the runner use the working tree's files


class ReportLine(NamedTuple):
    """What a report says of one test, or of a file whose tests did not run. A mere listing has no outcome."""

    id: str
    outcome: Outcome | None
    message: str = ""


class RunnerReport(NamedTuple):
    """What a runner printed or wrote. `totals` holds what its summary counts, such as "passed", if it has one."""

    lines: list[ReportLine]
    totals: frozenset[str] | None = None


class ReportFormat(Protocol):
    """How a runner reports on tests, and how it spells their ids."""

    root_files: tuple[str, ...]
    """The files that mark a folder as one where the runner's paths can start."""

    how_to_name_tests: str
    """A sentence on the options that make a report name each test."""

    def read(self, content: bytes, label: str) -> RunnerReport:
        """Parse a report. `label` names it in errors."""

    def standard_id(self, function: str) -> str:
        """The id of a test function as a path with `::` or as a dotted name, whichever way the runner printed it."""
