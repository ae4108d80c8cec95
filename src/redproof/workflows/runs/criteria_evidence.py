"""The facts that a spec, a run or a session adds to a check: criteria, their tests, and those tests' records."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from redproof.judge.criteria.history import RecordedTest
from redproof.judge.criteria.spec_versions import SpecVersions, removed
from redproof.ledger.store import Ledger
from redproof.model.errors import RedproofError
from redproof.model.events import Linked, SpecCriterion, SpecRead
from redproof.model.test_ids import TestId, function_of
from redproof.storage.cache import Cache
from redproof.workflows.projects.records import RepositoryTests
from redproof.workflows.projects.split import Split
from redproof.workflows.runs.histories import Histories
from redproof.workflows.runs.links import links_from
from redproof.workflows.runs.product_state import ProductState
from redproof.workflows.runs.recorder import stored_spec
from redproof.workflows.runs.resolve_id import IdResolver, ResolvedId
from redproof.workflows.runs.scope import Scope
from redproof.workflows.runs.specs import is_gone, read_spec, require_criteria, reread


@dataclass
class CriteriaEvidence:
    """The criteria of a check, their tests, and those tests' histories. `source` is `--spec`, `typed_links` `--ac`.

    `links` maps a criterion to the ids of its tests (functions, or single cases). With each id goes whether the link
    follows the criterion's text, and not its number.
    """

    scope: Scope
    ledger: Ledger
    split: Split
    cache: Cache
    source: str | SpecRead | None = None
    typed_links: Sequence[str] = ()

    def __post_init__(self) -> None:
        self.trees = self.split.whole
        self.notes: list[str] = []
        self.run = self.scope.run.run if self.scope.run else None
        self.spec = self._read_spec()
        self.criteria = self.spec.criteria if self.spec else ()
        spec_path = self.spec.path if self.spec else None
        earlier = self._earlier_versions(spec_path)
        self.versions = SpecVersions(earlier, self.criteria)
        self.removed = self._removed(earlier)
        if self.spec and self.source and not self.removed:
            require_criteria(self.spec)

        trees, revisions = self.trees, self.scope.revisions
        self.index = RepositoryTests(self.split, self.cache, is_on_disk=revisions.target.kind == "worktree")
        self.resolver = IdResolver(
            trees.head, revisions.untracked, "", self.index.runners, self.index.is_named_by_its_class
        )
        self.product = ProductState(trees.head, revisions.untracked, trees.settings, self.cache, spec_path)
        self.old_product = ProductState(trees.base, revisions.untracked, trees.settings, self.cache, spec_path)
        self.histories = Histories(self.scope.entries, self.resolver, self.index, trees.base)

        self.links: dict[str, dict[str, bool]] = {criterion.id: {} for criterion in self.criteria}
        self._link(self._named_links(), follows_text=True)
        if self.links:
            self._link(self.index.citing(self.links.keys()), follows_text=False)

    def _earlier_versions(self, spec_path: str | None) -> list[tuple[int, Sequence[SpecCriterion]]]:
        """The criteria of each recorded version of the spec, with the number of its event."""
        return [
            (entry.seq, entry.event.criteria)
            for entry in self.scope.entries
            if isinstance(entry.event, SpecRead) and (self.run or entry.event.path == spec_path)
        ]

    def _link(self, links: Iterable[tuple[str, str]], follows_text: bool) -> None:
        for criterion, typed in links:
            link = self.resolver.resolve_link(typed)
            # A link to a file or a class is one to each test in it.
            members = [ResolvedId(member) for member in self.index.tests_under(link.id) if not link.doubt]
            for test in members or [link]:
                self.histories.add_linked(test)
                self.links[criterion].setdefault(test.id, follows_text)

    def _read_spec(self) -> SpecRead | None:
        if isinstance(self.source, SpecRead):
            return self.source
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
        """The present spec of a run. A session can hold approvals from any run."""
        if run is None or (run == self.run and self.source is None):
            return self.spec
        return reread(stored_spec(self.ledger, run), self.trees.head)

    def _removed(self, earlier: list[tuple[int, Sequence[SpecCriterion]]]) -> list[SpecCriterion]:
        """The criteria that the run's spec or the base's had, and that are gone."""
        versions = [criteria for _, criteria in earlier] if self.run and not self.source else []
        base, spec, now = self.trees.base, self.spec, self.criteria
        if spec and spec.path and spec.path in base:
            versions.append(reread(spec, base).criteria)
            now = () if is_gone(spec, self.trees.head) else now
        gone = {old.wording: old for criteria in versions for old in removed(criteria, now)}
        return list(gone.values())

    def _named_links(self) -> Iterator[tuple[str, str]]:
        """Each criterion and test that the spec, the ledger or `--ac` links."""
        yield from ((criterion.id, test) for criterion in self.criteria for test in criterion.tests)
        for seq, _, _, _, link in self.scope.entries:
            if isinstance(link, Linked) and (criterion := self.versions.present_id(link.criterion, seq)):
                yield criterion, link.test
        yield from ((link.criterion, link.test) for link in links_from(self.typed_links, self.spec, self.resolver))

    def tests_to_run(self) -> list[TestId]:
        """The linked tests, and those that were reported or have been red. The runner may find an unlocated one."""
        linked = {function_of(test) for tests in self.links.values() for test in tests}
        wanted = (test for test in self.histories.tests.values() if test.id in linked or _was_reported_or_red(test))
        return [self.index.selector(test.id) for test in wanted if self._could_be_collected(test)]

    def _could_be_collected(self, test: RecordedTest) -> bool:
        test_id = TestId.parse(test.id)
        has_a_file = test_id.path in self.trees.head or test.location == "located"
        return bool(test_id.name) and has_a_file and test.location != "deleted"


def _was_reported_or_red(test: RecordedTest) -> bool:
    return any(record.row.evidence == "reported" or record.row.outcome == "failed" for record in test.outcomes())
