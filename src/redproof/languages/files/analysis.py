"""A change as whole files, as an `Analysis`."""

from functools import cached_property
from posixpath import splitext

from redproof.git.tree import SUBMODULE, Tree
from redproof.interfaces.analysis import Graft
from redproof.interfaces.defaults import VariantDefaults
from redproof.languages.files.failures import FileClassifier
from redproof.languages.files.layout import FileLayout
from redproof.languages.files.suite import FileSuite
from redproof.model.change import Change, Difference
from redproof.model.observation import Attempt, Case, SideName
from redproof.model.project import NO_PROJECT
from redproof.model.trace import NotJudged, WhyNotJudged
from redproof.model.variant import Variant
from redproof.project.data_formats import is_comparable, same_data
from redproof.project.paths import in_example_folder
from redproof.project.tree_pair import TreePair

_SELDOM_TESTED = frozenset(".css .less .sass .scss .styl .tf .tfvars".split())


class FileAnalysis:
    def __init__(self, trees: TreePair) -> None:
        self._trees, self._layout = trees, FileLayout(trees)
        self.suite = FileSuite(self._layout)
        self.variants = FileVariants(self._layout)

    @property
    def product_paths(self) -> list[str]:
        return self._layout.product_paths

    @cached_property
    def difference(self) -> Difference:
        difference = Difference(is_opaque=True)
        for path in self.product_paths:
            if why := self._layout.why_not_judged(path) or self._why_edit_is_not_judged(path):
                difference.not_judged.append(NotJudged(path, why))
                if why == WhyNotJudged.REMOVED:
                    difference.removed.append(Change(path=path, kind="file", edit="modified", is_source=False))
                continue
            is_old = path in self._trees.base
            difference.changes.append(
                Change(path=path, kind="file", edit="modified" if is_old else "added", at_import=True, is_source=False)
            )
            if self._trees.project == NO_PROJECT or in_example_folder(path) or splitext(path)[1] in _SELDOM_TESTED:
                difference.uncheckable.add(path)
        return difference

    def _why_edit_is_not_judged(self, path: str) -> WhyNotJudged | None:
        base, head = self._trees.base, self._trees.head
        if path not in head:
            return WhyNotJudged.REMOVED
        if head.entries[path].mode == SUBMODULE:
            return WhyNotJudged.SUBMODULE
        if path in base and base.entries[path].mode == head.entries[path].mode and is_comparable(path):
            return WhyNotJudged.FORMATTING if same_data(path, base.skim(path), head.skim(path)) else None
        return None

    def read(self, path: str) -> None:
        """Nothing is parsed."""

    def classify(self, attempt: Attempt, case: Case) -> Attempt:
        return self._classifier.classify(attempt, case) if attempt.failures else attempt

    @cached_property
    def _classifier(self) -> FileClassifier:
        return FileClassifier(
            self._layout, [change.path for change in (*self.difference.changes, *self.difference.removed)]
        )


class FileVariants(VariantDefaults):
    """Files are only ever taken whole, from one tree or the other."""

    def __init__(self, layout: FileLayout) -> None:
        self._layout = layout

    def graft_tests(self, product: Tree, tests: Tree) -> Graft:
        return Graft([*self._layout.test_paths, *self._layout.harness_paths], {})

    def stubs(self, side: SideName) -> Variant:
        """There are none. The nearest thing is the base's product."""
        layout = self._layout
        return Variant(from_base=tuple(path for path in layout.product_paths if path not in layout.harness_paths))
