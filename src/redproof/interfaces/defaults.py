"""Base classes with the answers of a language or runner that has nothing to say. Override what yours can tell."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from redproof.git.repository import Repository
from redproof.git.tree import Tree
from redproof.interfaces.definitions import Definition, Presence
from redproof.interfaces.language import Toolchain
from redproof.interfaces.side import Span
from redproof.model.change import Change, OldTest, Reach
from redproof.model.diagnosis import Diagnosis
from redproof.model.errors import RedproofError
from redproof.model.observation import Case, Failure
from redproof.model.project import Project
from redproof.model.proof import Marker
from redproof.model.test_ids import TestId
from redproof.model.variant import Pragma, Statement, Variant
from redproof.project.tree_pair import TreePair
from redproof.storage.cache import Cache

if TYPE_CHECKING:
    from redproof.interfaces.records import ForegroundResult, ForegroundRun, ReportFormat


class LanguageDefaults:
    """For a `Language`, which must add `suffixes`, `conventions`, `analyse`, `index_tests` and `product_files`."""

    def find_projects(self, tree: Tree, manifests: Sequence[str]) -> list[Project]:
        return []

    def dependencies(self, tree: Tree, project: Project, others: Sequence[Project]) -> list[Project]:
        return []

    def use_toolchain(self, find: Callable[[], Toolchain | None]) -> None:
        pass

    def definitions(self, source: bytes | str) -> list[Definition] | None:
        return []

    def presence_of(self, name: str, source: bytes) -> Presence:
        return "unparsed"

    def diagnose(self, diagnosis: Diagnosis, trees: TreePair) -> None:
        pass


class SuiteDefaults:
    """For a `SuiteAnalysis`, which must add `changed`, `old_tests`, `support_paths`, `tests_in` and `edit_of`."""

    @property
    def loose_files(self) -> Sequence[str]:
        return ()

    @property
    def harness_changed(self) -> bool:
        return False

    @property
    def collection_may_differ(self) -> bool:
        return False

    def passed_over(self, changed: Iterable[TestId], collected: Iterable[Case]) -> Iterator[TestId]:
        functions = {case.selector for case in collected}
        return (test for test in changed if test.name and not any(map(test.covers, functions)))

    def reach(self, changes: Sequence[Change]) -> dict[str, Reach]:
        return {change.id: Reach(doubt="its users cannot be read from the source") for change in changes}

    def side_effects(self) -> list[Change]:
        return []

    def with_weakening(self, test: OldTest, failures: Sequence[Failure]) -> OldTest:
        return test

    def taken_over(
        self, test: OldTest, case_id: str, failures: Sequence[Failure], candidates: Iterable[TestId]
    ) -> OldTest | None:
        return None

    def marker(self, case: Case, text: str) -> Marker:
        raise RedproofError("unsupported", "`redproof prove` does not support this runner", "Use `redproof check`.")


class VariantDefaults:
    """For `Variants`, which must add `graft_tests` and `stubs`."""

    @property
    def hazards(self) -> tuple[tuple[str, str], ...]:
        return ()

    def spans(self, product: Tree, rewritten: Mapping[str, bytes]) -> dict[str, list[Span]]:
        return {}

    def undone(self, change: Change, runs_on_import: bool) -> Iterator[Variant]:
        yield Variant(from_base=(change.path,))

    def statements(self, change: Change) -> Sequence[Statement]:
        return ()

    def variants_of(self, statement: Statement) -> Iterable[Variant]:
        return ()

    def added_pragmas(self, change: Change) -> Sequence[Pragma]:
        return ()

    def restored(self) -> tuple[Variant, list[str]]:
        return Variant(), []


class RunnerDefaults:
    """For a `Runner`, which must add `name` and `start`."""

    name: str

    def find_program(self, root: Path, named: str | None) -> Path:
        raise self._unsupported("naming an interpreter")

    def find_untracked_program(self, repository: Repository, named: str | None) -> Path:
        raise self._unsupported("naming an interpreter")

    def run_in_foreground(self, run: "ForegroundRun") -> "ForegroundResult":
        raise self._unsupported("`redproof test`")

    def report_format(self) -> "ReportFormat":
        raise self._unsupported("reading a report")

    def diagnose(self, diagnosis: Diagnosis, trees: TreePair, cache: Cache, scratch: Path, named_by: str) -> None:
        pass

    def _unsupported(self, what: str) -> RedproofError:
        return RedproofError("unsupported", f"{what} is not supported for {self.name}", "Use `redproof check`.")
