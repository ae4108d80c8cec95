"""What redproof needs from a test runner: what to run, what came of it, and the protocols in between.

Runner.start() -> Workers        processes that know no change yet, so they can start early
Workers.sessions() -> Sessions   the same, set up for the two trees of one change
Sessions.run(job) -> SessionResult
"""

import time
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, runtime_checkable

from redproof.git.repository import Repository
from redproof.interfaces.side import Side
from redproof.model.diagnosis import Diagnosis
from redproof.model.observation import Attempt, Case
from redproof.model.project import Project
from redproof.model.settings import Settings
from redproof.model.test_ids import TestId
from redproof.project.tree_pair import TreePair
from redproof.storage.cache import Cache

if TYPE_CHECKING:  # a plain check need not pay for this import
    from redproof.interfaces.records import ForegroundResult, ForegroundRun, ReportFormat

ALWAYS_ALONE = 10**9


class Cancelled(Exception):
    """Raised in a session that was running when its workers were cancelled."""


@dataclass(frozen=True)
class Job:
    """Tests to run on a side as one attempt: a whole `suite`, or exactly these `cases`, or those of `selectors`."""

    side: Side
    number: int = 0
    selectors: Sequence[TestId] = ()
    cases: Sequence[Case] | None = None
    siblings: Mapping[str, list[str]] = field(default_factory=dict)  # every id of each case's function, in order
    forced: bool = True  # run them also if the project deselects them
    alone_up_to: int = ALWAYS_ALONE  # more tests than this run together, in one process
    exclusive: bool = False  # no other test runs meanwhile, and no other test file is imported
    stop_at_red: bool = False
    collect_only: bool = False
    with_neighbours: bool = False  # nearby test files are imported too, as they are in a run of all tests
    deadline: float | None = None  # by `time.monotonic`; no test starts after it
    timeout: float | None = None  # seconds for each test, in place of the setting; only variants have one
    cpu_limit: float | None = None  # the same in processor time, for a runner that can measure that

    suite: str | None = None  # one of `Sessions.suites`: whatever the runner collects there, in its own order
    leave_out: Collection[str] = ()  # the files and cases of the suite that are not to run
    nearest: Sequence[str] = ()  # files to begin with, for a runner whose files cannot affect each other
    until: Collection[str] = ()  # the suite stops once these cases have run
    on_pass: Callable[[Case, Attempt], None] | None = None  # told of each green while the suite is still running

    @property
    def is_overdue(self) -> bool:
        return self.deadline is not None and time.monotonic() >= self.deadline

    @property
    def wanted(self) -> list[TestId]:
        """The files, classes and functions that the runner has to collect."""
        if self.cases is None:
            return list(dict.fromkeys(self.selectors))
        return list(dict.fromkeys(case.selector for case in self.cases))


@dataclass
class SessionResult:
    """What one process of the runner showed. It may have ended before all of its job's tests had run."""

    cases: list[Case] | None = None  # None if it ended before it had collected them
    attempts: dict[str, Attempt] = field(default_factory=dict)
    uncollected: dict[str, Attempt] = field(default_factory=dict)  # by file or folder
    aborted: Attempt | None = None  # why the runner itself gave up
    collecting: str | None = None  # the file that it was loading when it died or hung
    met_port_conflict: bool = False  # it wanted a port that another session has, so its results are void
    cut_short: bool = False  # the deadline ended it
    unlisted: set[str] = field(default_factory=set)  # see `JobResult`
    failed_as_a_whole: bool = False  # see `JobResult`
    read_on_loading: dict[str, frozenset[str]] = field(default_factory=dict)  # see `JobResult`


@dataclass
class JobResult:
    """What a job showed, over all of its sessions.

    `uncollected` holds what became of files, or folders, whose tests could not be collected.
    """

    cases: dict[str, Case] = field(default_factory=dict)
    attempts: dict[str, Attempt] = field(default_factory=dict)
    uncollected: dict[str, Attempt] = field(default_factory=dict)
    aborted: Attempt | None = None  # why a suite could not start
    cut_short: bool = False  # the deadline came before every test had run
    unlisted: set[str] = field(default_factory=set)  # the test files that it came before, so their tests are unknown
    failed_as_a_whole: bool = False  # no test of the suite failed, yet the runner says that the run did
    # The changed test data that each test file read while it was loaded. "" holds what was read before any file.
    read_on_loading: dict[str, frozenset[str]] = field(default_factory=dict)

    def add(self, other: "JobResult") -> None:
        self.cases |= other.cases
        self.attempts |= other.attempts
        self.uncollected |= other.uncollected
        self.read_on_loading |= other.read_on_loading
        self.aborted = self.aborted or other.aborted
        self.cut_short |= other.cut_short
        self.unlisted |= other.unlisted
        self.failed_as_a_whole |= other.failed_as_a_whole

    def why_uncollected(self, path: str) -> Attempt | None:
        """What kept the file, or a folder above it, from being collected."""
        while path and path not in self.uncollected:
            path = path.rpartition("/")[0]
        return self.uncollected.get(path)


class Sessions(Protocol):
    """Runs the tests of one change, a process at a time. Several threads call it at once."""

    notes: dict[str, None]
    """What the report should say about how the tests ran."""

    def suites(self, side: Side) -> list[str]:
        """The folders in which the project would start its runner, those with changed files first."""

    def group(self, side: Side, path: str) -> Hashable:
        """A key for a test file. Only files with equal keys may share a session."""

    def run(self, job: Job, root: Path) -> SessionResult:
        """Run a job in the folder `root`, which holds the files of its side."""

    def build(self, command: str, root: Path, private: Path) -> str | None:
        """Run the project's build command in `root`. Returns why it failed, or None."""


class LoadedTests(Protocol):
    """A process that has loaded a job's cases, and runs some of them, from a fresh start, whenever it is asked."""

    @property
    def is_usable(self) -> bool:
        """False once it has ended, as it does when a test leaves files behind."""

    def run(self, job: Job, files: Mapping[str, bytes]) -> SessionResult | None:
        """Run the job's cases in their order, with other content for these files. None if it cannot put that in place.

        Only the bodies of functions can differ, since what ran on loading does not run again.
        """

    def close(self) -> None: ...


@runtime_checkable
class KeepsTestsLoaded(Protocol):
    """What `Sessions` can offer besides, so that a variant does not cost a new start of the runner."""

    def load(self, job: Job, root: Path) -> LoadedTests | None:
        """Start loading the job's cases in `root`. None if this project's tests cannot be kept loaded."""


class Workers(Protocol):
    """The started processes of a runner."""

    @property
    def program(self) -> Path:
        """The interpreter or tool that runs the tests. Stored results apply only to the same one."""

    def versions(self) -> dict[str, str]:
        """The version of the runner and of what it runs on, by their names."""

    def ignored_files(self, trees: TreePair) -> list[str]:
        """The files that git ignores and that every snapshot needs, such as build products."""

    def sessions(self, trees: TreePair, on_result: Callable[[str], None]) -> Sessions:
        """`on_result` is called with a test's id whenever one has run."""

    def cancel(self) -> None:
        """End the running sessions, each of which raises `Cancelled`."""

    def close(self) -> None:
        """End every process."""


class Runner(Protocol):
    """A test runner. It holds no state."""

    name: str

    def find_program(self, root: Path, named: str | None) -> Path:
        """The interpreter or tool that would run the tests of the repository at `root`."""

    def find_untracked_program(self, repository: Repository, named: str | None) -> Path:
        """Like `find_program`, but it is an error if git tracks the program, so that a change could replace it."""

    def start(
        self, repository: Repository, settings: Settings, cache: Cache, scratch: Path, project: Project
    ) -> Workers:
        """Start the runner's processes, without waiting for them. `scratch` is a folder that they may write to.

        This, and any later call, may raise `NotInstalled`, which makes the project inconclusive.
        """

    def run_in_foreground(self, run: "ForegroundRun") -> "ForegroundResult":
        """Run the user's own session in the working tree, and wait for it."""

    def report_format(self) -> "ReportFormat":
        """How to read the runner's reports and ids."""

    def diagnose(self, diagnosis: Diagnosis, trees: TreePair, cache: Cache, scratch: Path, named_by: str) -> None:
        """Add to `doctor`'s answer how the head's tests would run. `named_by` says who chose the program."""


def ids_by_function(cases: Iterable[Case]) -> dict[str, list[str]]:
    ids = defaultdict(list)
    for case in cases:
        ids[case.function].append(case.id)
    return dict(ids)
