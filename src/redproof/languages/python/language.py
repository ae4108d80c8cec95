"""Python as a `Language`. Its methods import what they need, since most commands use few of them."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from redproof.git.tree import Tree
from redproof.interfaces.analysis import Analysis
from redproof.interfaces.definitions import Definition, Presence
from redproof.interfaces.language import Toolchain
from redproof.languages.python.conventions import PYTHON_CONVENTIONS
from redproof.languages.python.syntax.newer_python import NEWER_PYTHON
from redproof.model.diagnosis import Diagnosis
from redproof.model.project import PYTHON_PROJECT, Project
from redproof.project.tree_pair import TreePair
from redproof.storage.cache import Cache

if TYPE_CHECKING:  # a plain check need not pay for this import
    from redproof.interfaces.records import ProductFiles, TestIndex


class Python:
    suffixes: tuple[str, ...] = (".py",)
    conventions = PYTHON_CONVENTIONS

    def find_projects(self, tree: Tree, manifests: Sequence[str]) -> list[Project]:
        return [PYTHON_PROJECT]

    def dependencies(self, tree: Tree, project: Project, others: Sequence[Project]) -> list[Project]:
        return []

    def use_toolchain(self, find: Callable[[], Toolchain | None]) -> None:
        NEWER_PYTHON.use(find)

    def definitions(self, source: bytes | str) -> list[Definition] | None:
        from redproof.languages.python.definitions import definitions_in

        return definitions_in(source)

    def presence_of(self, name: str, source: bytes) -> Presence:
        from redproof.languages.python.syntax.find_name import presence_of

        return presence_of(name, source)

    def analyse(self, trees: TreePair, cache: Cache) -> Analysis:
        from redproof.languages.python.analysis import PythonAnalysis

        return PythonAnalysis(trees, cache)

    def index_tests(self, trees: TreePair, cache: Cache, is_on_disk: bool = False) -> "TestIndex":
        from redproof.languages.python.stamps.index import PythonTestIndex
        from redproof.languages.python.trees import PythonTrees

        return PythonTestIndex(PythonTrees.of(trees), cache, is_on_disk)

    def product_files(self, trees: TreePair, cache: Cache) -> "ProductFiles":
        from redproof.languages.python.stamps.product import PythonProductFiles
        from redproof.languages.python.trees import PythonTrees

        return PythonProductFiles(PythonTrees.of(trees), cache)

    def diagnose(self, diagnosis: Diagnosis, trees: TreePair) -> None:
        from redproof.languages.python.doctor import import_roots, test_side_files
        from redproof.languages.python.trees import PythonTrees
        from redproof.languages.python.unparsed_files import notes_on_unparsed_files

        layout = PythonTrees.of(trees).layout
        diagnosis.test_side, diagnosis.import_roots = list(test_side_files(layout)), list(import_roots(layout))
        diagnosis.notes += notes_on_unparsed_files(PythonTrees.of(trees))
