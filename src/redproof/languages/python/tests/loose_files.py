"""The changed test-side files whose users cannot be read from the source.

    tests/data/cases/comments.py     a sample that a test opens
    tests/scripts/crash.py           a script that a test starts
    tests/features/cart.feature      scenarios that a plugin turns into tests

Test modules, conftest.py files and helpers that are imported by name are not among them: `changed_tests` follows those.
"""

import re
from posixpath import basename, splitext

from redproof.languages.python.conventions import routine_kind
from redproof.languages.python.tests.pytest_config import DEDICATED_FILES
from redproof.languages.python.trees import PythonTrees

_SAMPLE_FOLDERS = frozenset("cases data examples resources samples snapshots __snapshots__ testdata test_data".split())


def loose_files(trees: PythonTrees) -> list[str]:
    paths = [path for path in trees.test_paths if _may_be_loose(trees, path)]
    modules = [path for path in paths if path.endswith(".py") and not _is_in_a_sample_folder(path)]
    imported = _imported_names(trees, {_stem(path) for path in modules}) if modules else set()
    return [path for path in paths if path not in modules or _stem(path) not in imported]


def _may_be_loose(trees: PythonTrees, path: str) -> bool:
    name, layout = basename(path), trees.layout_with(path)
    if name in ("conftest.py", "__init__.py", *DEDICATED_FILES):
        return False
    if _is_in_a_sample_folder(path):
        return True
    is_routine = routine_kind(name, in_package=True) and not name.endswith(".pyi")  # a README, or a list of packages
    return not (is_routine or layout.is_test_module(path) or layout.is_doctest_file(path))


def _is_in_a_sample_folder(path: str) -> bool:
    return not _SAMPLE_FOLDERS.isdisjoint(path.split("/")[:-1])


def _stem(path: str) -> str:
    return splitext(basename(path))[0]


def _imported_names(trees: PythonTrees, names: set[str]) -> set[str]:
    """Those of the names that stand in an import statement, or in `pytest_plugins`, of some test-side file."""
    imported: set[str] = set()
    for path in filter(trees.layout.is_test_side, trees.head.mentions(names, ["*.py"])):
        statements = re.findall(rb"^\s*(?:from|import|pytest_plugins)\b.*", trees.head.skim(path), re.MULTILINE)
        imported |= names.intersection(re.findall(r"\w+", b" ".join(statements).decode(errors="replace")))
    return imported
