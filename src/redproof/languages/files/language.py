"""Whole files as a `Language`. Its methods import what they need."""

from typing import TYPE_CHECKING

from redproof.interfaces.analysis import Analysis
from redproof.interfaces.defaults import LanguageDefaults
from redproof.languages.files.conventions import FILE_CONVENTIONS
from redproof.model.diagnosis import Choice, Diagnosis
from redproof.project.tree_pair import TreePair
from redproof.storage.cache import Cache

if TYPE_CHECKING:
    from redproof.interfaces.records import ProductFiles, TestIndex


class WholeFiles(LanguageDefaults):
    suffixes: tuple[str, ...] = ()
    conventions = FILE_CONVENTIONS

    def analyse(self, trees: TreePair, cache: Cache) -> Analysis:
        from redproof.languages.files.analysis import FileAnalysis

        return FileAnalysis(trees)

    def diagnose(self, diagnosis: Diagnosis, trees: TreePair) -> None:
        from redproof.languages.files.layout import FileLayout

        why = (
            "matched by tests in the setting runners" if trees.project.tests else "named as a test, or in a test folder"
        )
        diagnosis.test_side += [Choice(path, why) for path in FileLayout(trees).test_files(trees.head)]
        if not diagnosis.test_side:
            diagnosis.notes.append(
                f"{trees.project.label} has no test-side file. Give them as tests in the setting runners."
            )

    def index_tests(self, trees: TreePair, cache: Cache, is_on_disk: bool = False) -> "TestIndex":
        from redproof.languages.files.stamps import FileTestIndex

        return FileTestIndex(trees)

    def product_files(self, trees: TreePair, cache: Cache) -> "ProductFiles":
        from redproof.languages.files.stamps import WholeProductFiles

        return WholeProductFiles(trees)
