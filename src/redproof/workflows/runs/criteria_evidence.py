"""The facts that a spec, a run or a session adds to a check: criteria, their tests, and those tests' records."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from redproof.judge.criteria.spec_versions import SpecVersions, removed
from redproof.languages.python.stamps.files import TestFiles
from redproof.languages.python.stamps.locator import Locator
from redproof.languages.python.trees import PythonTrees
from redproof.ledger.store import Ledger
from redproof.model.errors import RedproofError
from redproof.model.events import Linked, SpecCriterion, SpecRead
from redproof.model.test_ids import TestId, function_of
from redproof.project.tree_pair import TreePair
from redproof.storage.cache import Cache
from redproof.workflows.runs.histories import Histories
from redproof.workflows.runs.links import links_from
from redproof.workflows.runs.product_state import Product
from redproof.workflows.runs.recorder import stored_spec
from redproof.workflows.runs.resolve_id import Spelled, Spelling
from redproof.workflows.runs.scope import Scope
from redproof.workflows.runs.specs import is_gone, read_spec, require_criteria, reread


@dataclass
class CriteriaEvidence:
    """`links` holds, for each criterion, the ids of its tests (functions, or single cases of them).

    With each id goes whether that link follows the criterion's text, and not its number.
    """

    scope: Scope
    ledger: Ledger
    trees: TreePair
    cache: Cache
    source: str | None = None
    typed_links: Sequence[str] = ()

    def __post_init__(self) -> None:
        head, untracked = self.trees.head, self.scope.comparison.untracked
        self.notes: list[str] = []
        self.run = self.scope.run.run if self.scope.run else None
        self.spec = self._read_spec()
        self.criteria = self.spec.criteria if self.spec else ()
        specs = [(own.seq, own.event) for own in self.scope.entries if isinstance(own.event, SpecRead)]
        path = self.spec.path if self.spec else None
        earlier = [(seq, own.criteria) for seq, own in specs if self.run or own.path == path]
        self.versions = SpecVersions(earlier, self.criteria)
        self.removed = self._removed([criteria for _, criteria in earlier] if self.run and not self.source else [])
        if self.spec and self.source and not self.removed:
            require_criteria(self.spec)
        self.files = TestFiles(
            PythonTrees.of(self.trees).layout, self.cache, self.scope.comparison.target.kind == "worktree"
        )
        self.spelling = Spelling(head, untracked)
        self.product, self.old_product = (
            Product(tree, untracked, self.trees.settings, self.cache, path) for tree in (head, self.trees.base)
        )
        self.histories = Histories(self.scope.entries, self.spelling, Locator(self.files, self.trees.base))
        self.links: dict[str, dict[str, bool]] = {criterion.id: {} for criterion in self.criteria}
        self._link(self._named_links(), follows_text=True)
        self._link(self.files.citing(self.links.keys()) if self.links else (), follows_text=False)

    def _link(self, links: Iterable[tuple[str, str]], follows_text: bool) -> None:
        for criterion, test in links:
            link = self.spelling.of_link(test)
            # A link to a file or a class is one to each test in it.
            for spelled in [Spelled(own) for own in self.files.tests_under(link.id) if not link.doubt] or [link]:
                self.histories.of_link(spelled)
                self.links[criterion].setdefault(spelled.id, follows_text)

    def _read_spec(self) -> SpecRead | None:
        if self.source is not None:
            return read_spec(self.source, self.trees.head, self.trees.base)
        if self.run is None:
            if self.typed_links:
                raise RedproofError(
                    "usage", "--ac links a test to a criterion, and there are none", "Add --spec or --run."
                )
            return None
        stored = stored_spec(self.ledger, self.run)
        if is_gone(stored, self.trees.head):
            self.notes.append(f"{stored.path} is gone, so the criteria are the ones last stored with the run.")
        return reread(stored, self.trees.head)

    def spec_of(self, run: str | None) -> SpecRead | None:
        """A session can hold approvals from any run."""
        if run is None or (run == self.run and self.source is None):
            return self.spec
        return reread(stored_spec(self.ledger, run), self.trees.head)

    def _removed(self, earlier: list[tuple[SpecCriterion, ...]]) -> list[SpecCriterion]:
        base, spec, now = self.trees.base, self.spec, self.criteria
        if spec and spec.path and spec.path in base:
            earlier.append(reread(spec, base).criteria)
            now = () if is_gone(spec, self.trees.head) else now
        gone = {old.wording: old for criteria in earlier for old in removed(criteria, now)}
        return list(gone.values())

    def _named_links(self) -> Iterator[tuple[str, str]]:
        yield from ((criterion.id, test) for criterion in self.criteria for test in criterion.tests)
        for seq, _, _, _, link in self.scope.entries:
            if isinstance(link, Linked) and (criterion := self.versions.present_id(link.criterion, seq)):
                yield criterion, link.test
        yield from ((link.criterion, link.test) for link in links_from(self.typed_links, self.spec, self.spelling))

    def tests_to_run(self) -> list[TestId]:
        """The linked tests, and those that were reported or have been red, located or not: pytest knows best."""
        linked = {function_of(test) for tests in self.links.values() for test in tests}
        found = []
        for test in self.histories.tests.values():
            rows = (mark.row for marks in test.cases.values() for mark in marks)
            path, _, name = test.id.partition("::")
            if test.id in linked or any(row.evidence == "reported" or row.outcome == "failed" for row in rows):
                if name and path in self.trees.head and test.location != "deleted":
                    found.append(self.files.selector(test.id))
        return found
