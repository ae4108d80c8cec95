"""Which Python files mention a word. `git grep` answers, and the answers are cached by tree.

    search.files_with(["total"])        {"total": ["shop/cart.py", "tests/test_cart.py"]}

Each search starts a process, so ask for many words at once.
"""

import contextlib
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from posixpath import basename

import msgspec

from redproof.languages.python.layout import Layout
from redproof.project.paths import ancestors, is_test_folder_name
from redproof.storage.cache import Cache, digest

_ALL_PYTHON_FILES = ("*.py",)
_MOST_FILES_TO_SEARCH_WHOLE = 1000


def is_large_repository(layout: Layout) -> bool:
    """Whether there are too many Python files to search all of them for every word."""
    return len(layout.python_files) > _MOST_FILES_TO_SEARCH_WHOLE


class WordSearch:
    """Searches one tree for whole words, and remembers the answers. Only the files that are `wanted` are returned."""

    def __init__(self, layout: Layout, cache: Cache, wanted: Callable[[str], bool] = lambda path: True) -> None:
        self.layout, self.cache, self.wanted = layout, cache, wanted
        self._pathspecs: Sequence[str] = _ALL_PYTHON_FILES
        self._files_by_word: dict[str, list[str]] = {}

    def has_searched(self, words: Iterable[str]) -> bool:
        return all(word in self._files_by_word for word in words)

    def files_with(self, words: Iterable[str], everywhere: bool = False) -> dict[str, list[str]]:
        """The files that hold each word. `everywhere` also searches what `skip_unrelated_packages` left out."""
        words = set(words)
        if new_words := sorted(word for word in words if word not in self._files_by_word):
            files = defaultdict(list)
            pathspecs = _ALL_PYTHON_FILES if everywhere else self._pathspecs
            for path, words_in_file in self._words_by_file(new_words, pathspecs).items():
                if self.wanted(path):
                    for word in words_in_file:
                        files[word].append(path)
            self._files_by_word |= {word: sorted(files[word]) for word in new_words}
        return {word: self._files_by_word[word] for word in words}

    def _words_by_file(self, words: Collection[str], pathspecs: Sequence[str]) -> dict[str, set[str]]:
        if not words or not pathspecs:
            return {}
        cache_key = digest("mentions", self.layout.tree.oid, *sorted(words), "", *pathspecs)
        with contextlib.suppress(msgspec.MsgspecError, UnicodeError):
            return msgspec.msgpack.decode(self.cache.load(cache_key) or b"", type=dict[str, set[str]])
        words_by_file = self.layout.tree.mentions(words, pathspecs)
        if all(path.isprintable() for path in words_by_file):  # msgpack cannot hold a path that is not UTF-8
            self.cache.store(cache_key, msgspec.msgpack.encode(words_by_file))
        return words_by_file

    def skip_unrelated_packages(self, changed_paths: Collection[str]) -> None:
        """In a large repository, leaves out the top-level packages that have no tie to the changed files' packages.

        Two packages are tied if one names the other, or if a third is tied to both.
        """
        if not is_large_repository(self.layout) or not all(map(self.layout.in_package, changed_paths)):
            return
        unrelated = _top_level_product_packages(self.layout)
        newly_related = _packages_holding(changed_paths, unrelated)
        while newly_related and (unrelated := unrelated - newly_related):
            newly_related = self._tied_to(newly_related, among=unrelated)
        self._pathspecs = [*_ALL_PYTHON_FILES, *(f":(exclude,literal){package}" for package in sorted(unrelated))]

    def _tied_to(self, packages: set[str], among: set[str]) -> set[str]:
        """Those of `among` that name one of the packages, or that one of the packages names."""
        naming_files = self._words_by_file(set(map(basename, packages)), _python_files_in(among))
        names_by_file = self._words_by_file(set(map(basename, among)), _python_files_in(packages))
        names = {name for names_in_file in names_by_file.values() for name in names_in_file}
        return _packages_holding(naming_files, among) | {package for package in among if basename(package) in names}


def _top_level_product_packages(layout: Layout) -> set[str]:
    packages = (path.removesuffix("/__init__.py") for path in layout.python_files if path.endswith("/__init__.py"))
    top_level = (package for package in packages if not layout.in_package(package))
    return {package for package in top_level if not any(map(is_test_folder_name, package.split("/")))}


def _packages_holding(paths: Iterable[str], packages: set[str]) -> set[str]:
    return {folder for path in paths for folder in ancestors(path) if folder in packages}


def _python_files_in(folders: Iterable[str]) -> list[str]:
    """As git pathspecs."""
    return [f"{folder}/*.py" for folder in sorted(folders)]
