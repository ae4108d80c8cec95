"""Go as a `Language`. Its methods import what they need, so that finding the projects loads no parser."""

from collections.abc import Sequence
from posixpath import dirname
from typing import TYPE_CHECKING

from redproof.git.tree import Tree
from redproof.interfaces.analysis import Analysis
from redproof.interfaces.defaults import LanguageDefaults
from redproof.interfaces.definitions import Definition, Presence
from redproof.languages.go.conventions import GO_CONVENTIONS
from redproof.languages.go.modules import is_left_out, used_modules
from redproof.model.diagnosis import Choice, Diagnosis
from redproof.model.project import Project
from redproof.project.tree_pair import TreePair
from redproof.storage.cache import Cache

if TYPE_CHECKING:
    from redproof.interfaces.records import ProductFiles, TestIndex
    from redproof.languages.treesitter.trees import SourceTrees


class Go(LanguageDefaults):
    suffixes: tuple[str, ...] = (".go",)
    conventions = GO_CONVENTIONS

    def find_projects(self, tree: Tree, manifests: Sequence[str]) -> list[Project]:
        return [Project(dirname(path), "go", "go") for path in manifests if not is_left_out(path)]

    def dependencies(self, tree: Tree, project: Project, others: Sequence[Project]) -> list[Project]:
        return used_modules(tree, project, others)

    def definitions(self, source: bytes | str) -> list[Definition] | None:
        from redproof.languages.go.grammar import GO_GRAMMAR
        from redproof.languages.treesitter.definitions import definitions_in

        return definitions_in(GO_GRAMMAR, source)

    def presence_of(self, name: str, source: bytes) -> Presence:
        from redproof.languages.go.grammar import GO_GRAMMAR
        from redproof.languages.treesitter.definitions import presence_of

        return presence_of(GO_GRAMMAR, name, source)

    def analyse(self, trees: TreePair, cache: Cache) -> Analysis:
        from redproof.languages.go.analysis import GoAnalysis

        return GoAnalysis(source_trees(trees))

    def index_tests(self, trees: TreePair, cache: Cache, is_on_disk: bool = False) -> "TestIndex":
        from redproof.languages.treesitter.stamps import TreeSitterTestIndex

        return TreeSitterTestIndex(source_trees(trees))

    def product_files(self, trees: TreePair, cache: Cache) -> "ProductFiles":
        from redproof.languages.treesitter.stamps import TreeSitterProductFiles

        return TreeSitterProductFiles(source_trees(trees))

    def diagnose(self, diagnosis: Diagnosis, trees: TreePair) -> None:
        count = len(source_trees(trees).test_files(trees.head))
        diagnosis.test_side.append(Choice("*_test.go, testdata/", f"Go's own rule; {count} test files"))


def source_trees(trees: TreePair) -> "SourceTrees":
    from redproof.languages.go.grammar import GO_GRAMMAR
    from redproof.languages.go.layout import GoLayout
    from redproof.languages.treesitter.trees import SourceTrees

    return SourceTrees(GO_GRAMMAR, GoLayout(trees))
