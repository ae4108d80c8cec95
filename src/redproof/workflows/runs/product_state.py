"""The state of the product's code, and what has changed since a recorded one."""

import re

from redproof.git.object_store import holds
from redproof.git.tree import Tree
from redproof.languages.registry import LANGUAGES
from redproof.model.conventions import Conventions
from redproof.model.events import Code
from redproof.model.settings import Settings
from redproof.project.paths import matches_any, routine_kind
from redproof.project.tree_pair import TreePair
from redproof.storage.cache import Cache
from redproof.workflows.projects.split import Split

# Running tests writes these, so they would make every green outdated at once.
_RUNNER_OUTPUT = re.compile(
    r"(.*/)?([^/]*\.(log|out)|([^/]*(junit|report|coverage|results?|output)[^/.]*)(\.(xml|txt|html))?)|htmlcov/.*"
)


class ProductState:
    """The product's code in one tree. `spec` is the path of a run's spec, which is no part of the product."""

    def __init__(
        self, head: Tree, untracked: frozenset[str], settings: Settings, cache: Cache, spec: str | None = None
    ) -> None:
        self.head, self.untracked, self.settings, self.cache, self.spec = head, untracked, settings, cache, spec
        self._states: dict[str, Code | None] = {}

    def state(self, base: Tree) -> Code:
        """The code as the ledger stores it: a digest of each file that differs from `base`."""
        digests = {}
        for trees in Split(TreePair(base, self.head, self.settings), self.cache).own_pairs:
            language = LANGUAGES[trees.project.language]
            files = language.product_files(trees, self.cache)
            for path in files.changed_paths:
                if self._is_code(path, files.is_in_package(path), language.conventions):
                    before, now = files.digest(base, path), files.digest(self.head, path)
                    if before != now:
                        digests[path] = now
        return Code(commit=base.commit, files=digests)

    def _is_code(self, path: str, in_package: bool, conventions: Conventions) -> bool:
        if path in self.untracked and not in_package and _RUNNER_OUTPUT.fullmatch(path):
            return False
        is_routine = routine_kind(path, in_package, conventions)
        return not (path == self.spec or is_routine or matches_any(path, self.settings.ignore_paths))

    def changed_since(self, then: Code) -> tuple[str, ...]:
        """The files whose code differs now."""
        if then.commit not in self._states:
            repository = self.head.repository
            is_there = holds(repository, then.commit)
            self._states[then.commit] = self.state(Tree.of_commit(repository, then.commit)) if is_there else None
        now = self._states[then.commit]
        if now is None:
            return (f"commit {then.commit[:8]}, which is gone,",)
        return tuple(sorted({path for path, _ in now.files.items() ^ then.files.items()} - {self.spec or ""}))
