"""The state of the product's code, and what has changed since a recorded one."""

import re

from redproof.git.object_store import holds
from redproof.git.tree import Tree
from redproof.languages.python.conventions import routine_kind
from redproof.languages.python.stamps.files import code_digest
from redproof.languages.python.trees import PythonTrees
from redproof.model.events import Code
from redproof.model.settings import Settings
from redproof.project.paths import matches_any
from redproof.storage.cache import Cache

# Running tests writes these, so they would make every green outdated at once.
_RUNNER_OUTPUT = re.compile(
    r"(.*/)?([^/]*\.(log|out)|([^/]*(junit|report|coverage|results?|output)[^/.]*)(\.(xml|txt|html))?)|htmlcov/.*"
)


class Product:
    """`spec` is the path of a run's spec, which is no part of the product."""

    def __init__(
        self, head: Tree, untracked: frozenset[str], settings: Settings, cache: Cache, spec: str | None = None
    ) -> None:
        self.head, self.untracked, self.settings, self.cache, self.spec = head, untracked, settings, cache, spec
        self._states: dict[str, Code | None] = {}

    def state(self, base: Tree) -> Code:
        trees, files = PythonTrees(base, self.head, self.settings), {}
        for path in trees.product_paths:
            if self._is_code(path, trees.layout_with(path).in_package(path)):
                then, now = (code_digest(layout, self.cache, path) for layout in (trees.base_layout, trees.layout))
                if then != now:
                    files[path] = now
        return Code(commit=base.commit, files=files)

    def _is_code(self, path: str, in_package: bool) -> bool:
        if path in self.untracked and not in_package and _RUNNER_OUTPUT.fullmatch(path):
            return False
        return not (
            path == self.spec or routine_kind(path, in_package) or matches_any(path, self.settings.ignore_paths)
        )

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
