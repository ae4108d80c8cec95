"""Which tests read a data file on the test side.

The first of these rules that finds anything decides:

    tests/snapshots/test_cart/test_total.txt    the test that it is named after
    tests/data/prices.csv                       code with "prices.csv", else "prices", else "data", else "*.csv"
    tests/test_api.yaml                         the file itself, which a plugin may collect
"""

import re
from collections.abc import Iterator
from posixpath import basename, dirname, splitext

from redproof.languages.python.conventions import routine_kind
from redproof.languages.python.reach.resolver import SymbolId
from redproof.languages.python.reach.string_links import path_part_pattern
from redproof.languages.python.tests.discovery import Suite
from redproof.languages.python.tests.edited_symbols import Touched
from redproof.model.test_ids import TestId
from redproof.project.paths import ancestors, is_test_folder_name


def touched_by_data_file(suite: Suite, path: str) -> Touched:
    """The tests or the code that read the file. Nothing reads a README or a hidden file."""
    name = basename(path)
    if routine_kind(name, in_package=True) or name.startswith("."):
        return Touched([], [])
    if tests := list(_tests_it_is_named_after(suite, path)):
        return Touched([], tests)
    if readers := _code_that_names(suite, path):
        return Touched(readers, [])
    return Touched([], [TestId(path)] if _may_be_a_test_itself(path) else [])


def _tests_it_is_named_after(suite: Suite, path: str) -> Iterator[TestId]:
    """Snapshot libraries keep the files of `test_x.py` in `test_x/` or as `test_x.ambr`, often one for each test."""
    words = set(re.findall(r"\w+", path))
    nearest_folder_with_tests = next(filter(suite.layout.test_modules_in, ancestors(path)), "")
    for module in suite.layout.test_modules_in(nearest_folder_with_tests):
        stem = basename(module).removesuffix(".py")
        if stem in words:
            tests = [test for test in suite.tests_in(module) if test.short_name in words - {stem}]
            yield from tests or [TestId(module)]


def _code_that_names(suite: Suite, path: str) -> list[SymbolId]:
    """The symbols with a string that names the file, in the most exact way that any of them does."""
    name = basename(path)
    stem, suffix = name.partition(".")[0], splitext(name)[1]
    folders = [basename(folder) for folder in suite.layout.test_folders_above(path)]
    words = [name, stem, *(folder for folder in folders if folder not in ("test", "tests"))]
    patterns = [(word, path_part_pattern(word)) for word in words]
    patterns.append((suffix[1:], re.compile(rf"[\0*]{re.escape(suffix)}(\0|$)")))
    files = suite.index.search.files_with(word for word, _ in patterns if word)
    strings = suite.index.links.strings
    for word, pattern in patterns:
        if readers := [key for file in files.get(word, ()) for key in strings.symbols_matching(file, pattern)]:
            return readers
    return []


def _may_be_a_test_itself(path: str) -> bool:
    is_named_so = basename(path).startswith("test") and path.endswith((".yml", ".yaml"))
    return is_named_so and is_test_folder_name(basename(dirname(path)))
