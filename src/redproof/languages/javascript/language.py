"""JavaScript and TypeScript as a `Language`. Its methods import the parser, which finding projects does not need."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from redproof.git.tree import Tree
from redproof.interfaces.analysis import Analysis
from redproof.interfaces.defaults import LanguageDefaults
from redproof.interfaces.definitions import Definition, Presence
from redproof.languages.javascript import projects
from redproof.languages.javascript.conventions import JAVASCRIPT_CONVENTIONS
from redproof.languages.javascript.packages import SUFFIXES, install_command_in
from redproof.model.project import Project
from redproof.project.tree_pair import TreePair
from redproof.storage.cache import Cache

if TYPE_CHECKING:  # a plain check need not pay for this import
    from redproof.interfaces.records import ProductFiles, TestIndex


class JavaScript(LanguageDefaults):
    suffixes: tuple[str, ...] = SUFFIXES
    conventions = JAVASCRIPT_CONVENTIONS

    def find_projects(self, tree: Tree, manifests: Sequence[str]) -> list[Project]:
        return projects.find_projects(tree, manifests)

    def dependencies(self, tree: Tree, project: Project, others: Sequence[Project]) -> list[Project]:
        return projects.dependencies(tree, project, others)

    def definitions(self, source: bytes | str) -> list[Definition] | None:
        from redproof.languages.javascript.grammar import GRAMMAR
        from redproof.languages.treesitter.definitions import definitions_in

        return definitions_in(GRAMMAR, source)

    def presence_of(self, name: str, source: bytes) -> Presence:
        from redproof.languages.javascript.grammar import GRAMMAR
        from redproof.languages.treesitter.definitions import presence_of

        return presence_of(GRAMMAR, name, source)

    def analyse(self, trees: TreePair, cache: Cache) -> Analysis:
        from redproof.languages.javascript.analysis import JavaScriptAnalysis, source_trees

        return JavaScriptAnalysis(source_trees(trees))

    def index_tests(self, trees: TreePair, cache: Cache, is_on_disk: bool = False) -> "TestIndex":
        from redproof.languages.javascript.analysis import JavaScriptTestIndex, source_trees

        return JavaScriptTestIndex(source_trees(trees))

    def product_files(self, trees: TreePair, cache: Cache) -> "ProductFiles":
        from redproof.languages.javascript.analysis import source_trees
        from redproof.languages.treesitter.stamps import TreeSitterProductFiles

        return TreeSitterProductFiles(source_trees(trees))

    def install_commands(self, root: Path) -> list[str]:
        command = install_command_in(lambda name: (root / name).exists()) or "npm install"
        return ["corepack enable", command] if command.startswith(("pnpm", "yarn")) else [command]
