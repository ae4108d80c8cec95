"""What every command on the ledger starts from: the ledger, a run, and the working tree as it is."""

import contextlib
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

from redproof.git.history import resolve
from redproof.git.object_store import holds
from redproof.git.repository import Repository
from redproof.git.tree import Tree, working_tree
from redproof.ledger.store import Ledger
from redproof.model.errors import RedproofError
from redproof.model.events import Code, Entry, Event, Linked, RunFinished, RunStarted, SpecRead, TestsRan
from redproof.model.runs import Receipt
from redproof.model.settings import Settings
from redproof.model.test_ids import function_of
from redproof.project.settings import closest, read_settings, rooted_at
from redproof.project.tree_pair import TreePair
from redproof.system import signals
from redproof.workflows.projects.records import RepositoryTests
from redproof.workflows.projects.split import Split
from redproof.workflows.runs.product_state import ProductState
from redproof.workflows.runs.resolve_id import IdResolver
from redproof.workflows.runs.specs import reread
from redproof.workflows.toolchain import use_project_toolchain
from redproof.workflows.workspace import Workspace, working_in

# A run's base outlives amended commits, so code is stamped against it, unless that would mean reading this many files.
_MOST_FILES_TO_STAMP = 200
LONGEST_MESSAGE = 300  # characters of a failure's message that are stored


def open_ledger(repository: Repository, cleanup: contextlib.ExitStack) -> Ledger:
    worktree = "" if repository.git_dir == repository.common_dir else repository.git_dir.name
    return cleanup.enter_context(contextlib.closing(Ledger(repository.common_dir, worktree)))


def named_run(ledger: Ledger, name: str) -> Entry:
    """The event that started the run of that name."""
    starts = {str(entry.run): entry for entry in ledger.of_kind(RunStarted)}
    if name not in starts:
        start_one = "Start one with `redproof run start NAME --spec SOURCE`."
        hint = closest(name, tuple(starts)[-10:], "latest runs") if starts else start_one
        raise RedproofError("unknown_run", f"there is no run named {name!r}", hint)
    return starts[name]


def current_run(ledger: Ledger) -> Entry | None:
    """The run last started in this worktree or, where none ever was, in any; unless it is finished."""
    starts = ledger.of_kind(RunStarted)
    starts = [entry for entry in starts if entry.worktree == ledger.worktree] or starts
    return starts[-1] if starts and not ledger.of_kind(RunFinished, starts[-1].run) else None


def base_of(start: Entry) -> str:
    assert isinstance(start.event, RunStarted)
    return start.event.base


def stored_spec(ledger: Ledger, run: str | None) -> SpecRead:
    (entry,) = ledger.of_kind(SpecRead, run, only_last=True)
    assert isinstance(entry.event, SpecRead)
    return entry.event


class Recorder:
    """Writes events for the working tree as it was when the recorder was made.

    Without a run, events are stored all the same, for a session to show.
    """

    def __init__(self, workspace: Workspace, run: str | None) -> None:
        self.repository, self.cache, self.scratch, cleanup = workspace
        self.ledger = open_ledger(self.repository, cleanup)
        self.start = current_run(self.ledger) if run is None else named_run(self.ledger, run)
        self.run = self.start.run if self.start else None
        if run is not None and self.ledger.of_kind(RunFinished, run):
            raise RedproofError("run_finished", f"--run {run} is finished", "Start a new run for new records.")
        self.head, self.untracked = working_tree(self.repository, resolve(self.repository, "HEAD"))
        self._stored = stored_spec(self.ledger, self.run) if self.start else None
        self.spec = reread(self._stored, self.head) if self._stored else None

    @cached_property
    def folder(self) -> str:
        """The current folder as a path in the repository; the root, from anywhere else."""
        here, root = Path.cwd(), self.repository.root
        return here.relative_to(root).as_posix() if root in here.parents else ""

    @cached_property
    def _base(self) -> Tree:
        """The run's base. Without a run, or if that commit is gone, the last commit."""
        if self.start and holds(self.repository, base_of(self.start)):
            return Tree.of_commit(self.repository, base_of(self.start))
        return Tree.of_commit(self.repository, self.head.commit)

    @cached_property
    def settings(self) -> Settings:
        try:
            return read_settings(self._base)
        except RedproofError:  # `check` says what is wrong with them; a record must not be lost over it
            return Settings()

    @cached_property
    def trees(self) -> TreePair:
        """The working tree on both sides, since recording compares nothing."""
        return TreePair(self.head, self.head, self.settings)

    @cached_property
    def split(self) -> Split:
        return Split(self.trees, self.cache)

    @cached_property
    def index(self) -> RepositoryTests:
        return RepositoryTests(self.split, self.cache, is_on_disk=True)

    @cached_property
    def resolver(self) -> IdResolver:
        return IdResolver(self.head, self.untracked, self.folder, self.index.runners, self.index.is_named_by_its_class)

    @cached_property
    def code(self) -> Code:
        """The present state of the product."""
        is_near = len(self._base.differences(self.head)) <= _MOST_FILES_TO_STAMP
        product = ProductState(
            self.head, self.untracked, self.settings, self.cache, self.spec.path if self.spec else None
        )
        return product.state(self._base if is_near else Tree.of_commit(self.repository, self.head.commit))

    def store(self, events: Sequence[Event], warnings: Sequence[str] = ()) -> Receipt:
        """Append events. An edit of the spec goes in first, so that they follow the wording they were made under."""
        edit = [self.spec] if self.spec and self.spec != self._stored else []
        self.ledger.append(self.run, [*edit, *events], require=signals.last_chance_to_stop)
        return Receipt(run=self.run, events=[*edit, *events], warnings=[*warnings, *self._link_warnings(events)])

    def _link_warnings(self, events: Sequence[Event]) -> Iterator[str]:
        """A warning for each link that names no test. A typo in `--ac` would otherwise show only in the next check."""
        outcomes = (outcome for event in events if isinstance(event, TestsRan) for outcome in event.outcomes)
        ran = {function_of(outcome.test) for outcome in outcomes}
        for test in dict.fromkeys(function_of(event.test) for event in events if isinstance(event, Linked)):
            if test not in ran and not self.index.tests_under(test):
                if reason := self.resolver.resolve_link(test).why_unlocated(self.index):
                    yield f"--ac names {test}, which proves nothing as it stands ({reason.why})."


@contextlib.contextmanager
def open_recorder(repo: Path, run: str | None) -> Iterator[Recorder]:
    with working_in(repo) as workspace:
        recorder = Recorder(workspace, run)
        use_project_toolchain(recorder.repository.root, rooted_at(recorder.settings, recorder.repository.root))
        yield recorder
