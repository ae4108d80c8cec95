"""What a language says of one change: what differs, which tests it touches, and how to take it back."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, Protocol

from redproof.git.tree import Tree
from redproof.interfaces.side import Span
from redproof.model.change import Change, ChangedTests, Difference, OldTest, Reach
from redproof.model.observation import Attempt, Case, Failure, SideName
from redproof.model.proof import Marker
from redproof.model.test_ids import TestId
from redproof.model.trace import Edit
from redproof.model.variant import Pragma, Statement, Variant


class Graft(NamedTuple):
    """How to give one tree's product the tests of another."""

    copied: list[str]  # paths that are taken whole from the tree with the tests, or removed if it lacks them
    rewritten: dict[str, bytes]  # files that hold both product and tests, put together anew


class SuiteAnalysis(Protocol):
    """What a change does to the tests, and which tests lead to it, judged from the source."""

    @property
    def changed(self) -> ChangedTests:
        """The head's tests that the change adds or edits, itself or through their fixtures, helpers or data."""

    @property
    def old_tests(self) -> Sequence[OldTest]:
        """The base's tests that the change edits or takes away, but for those that only share edited set-up."""

    @property
    def support_paths(self) -> Sequence[str]:
        """The changed files that can alter what a test does: test-side files, and the runner's configuration."""

    @property
    def loose_files(self) -> Sequence[str]:
        """The changed test-side files whose users only a run can show: samples, scripts, snapshots and other data."""

    @property
    def harness_changed(self) -> bool:
        """Whether unchanged tests may now run with other helpers, fixtures or options."""

    @property
    def collection_may_differ(self) -> bool:
        """Whether the runner's hooks or options changed, so that it may leave out tests which it used to collect."""

    def tests_in(self, path: str, at_base: bool = False) -> Collection[TestId]:
        """The test functions of a file."""

    def edit_of(self, test: TestId) -> Edit:
        """Whether a changed test was added or modified."""

    def passed_over(self, changed: Iterable[TestId], collected: Iterable[Case]) -> Iterator[TestId]:
        """Those of the changed tests that the source defines and the runner did not collect."""

    def reach(self, changes: Sequence[Change]) -> dict[str, Reach]:
        """The tests that can reach each change, by the change's id."""

    def side_effects(self) -> list[Change]:
        """The edits that need no witness and modify no test, and can still break one."""

    def with_weakening(self, test: OldTest, failures: Sequence[Failure]) -> OldTest:
        """The old test, with how its successor weakens the check at which it fails on the head."""

    def taken_over(
        self, test: OldTest, case_id: str, failures: Sequence[Failure], candidates: Iterable[TestId]
    ) -> OldTest | None:
        """The old test with the first candidate that checks what it checked as its successor, if there is one."""

    def marker(self, case: Case, text: str) -> Marker:
        """The assertions of a test whose message holds `text`."""


class Variants(Protocol):
    """The versions of the code that tests run on, besides the base and the head."""

    @property
    def hazards(self) -> tuple[tuple[str, str], ...]:
        """Pairs of changed functions that do not fit together on stubs. A red that ran both shows nothing."""

    def graft_tests(self, product: Tree, tests: Tree) -> Graft:
        """How to run the tests of one tree on the product of the other."""

    def spans(self, product: Tree, rewritten: Mapping[str, bytes]) -> dict[str, list[Span]]:
        """The lines of the changed functions in a tree, or in the `rewritten` version of a file that has one."""

    def stubs(self, side: SideName) -> Variant:
        """The head with every change undone and its new names kept, in the way that `side` names."""

    def undone(self, change: Change, runs_on_import: bool) -> Iterator[Variant]:
        """The head with one change undone, in each way that is worth trying."""

    def statements(self, change: Change) -> Sequence[Statement]:
        """The statements of a change that a test could notice, each on lines of its own. None for a whole file.

        Headers of definitions, imports, logging, typing and what a pragma exempts are left out.
        """

    def variants_of(self, statement: Statement) -> Iterable[Variant]:
        """The statement undone, and then its mutants, the most telling first. None clearly means the same as it."""

    def added_pragmas(self, change: Change) -> Sequence[Pragma]:
        """The pragmas that the change itself adds to a definition."""

    def restored(self) -> tuple[Variant, list[str]]:
        """What the base's tests need to load on the head: the removed names, and the paths of the head's helpers."""


class Analysis(Protocol):
    """A language's reading of one pair of trees. Each part is worked out when it is first asked for."""

    @property
    def product_paths(self) -> Sequence[str]:
        """The changed files that are not on the test side."""

    @property
    def difference(self) -> Difference: ...

    @property
    def suite(self) -> SuiteAnalysis: ...

    @property
    def variants(self) -> Variants: ...

    def read(self, path: str) -> None:
        """Read a changed file ahead of its use, so that the caller can show progress."""

    def classify(self, attempt: Attempt, case: Case) -> Attempt:
        """The attempt with a kind for each failure. A failure that is left `unclassified` proves nothing."""
