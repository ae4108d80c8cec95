"""Which files mention a word. git answers, and the answers are cached by tree."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence

import msgspec

from redproof.languages.python.layout import Layout
from redproof.project.paths import ancestors, is_test_folder_name
from redproof.storage.cache import Cache, digest

EVERYWHERE = ("*.py",)
SMALL_ENOUGH_TO_SEARCH_WHOLE = 1000  # Python files


class Search:
    """`wanted` filters the files found."""

    def __init__(self, layout: Layout, cache: Cache, wanted: Callable[[str], bool] = lambda path: True) -> None:
        self.layout, self.cache, self.wanted = layout, cache, wanted
        self.pathspecs: Sequence[str] = EVERYWHERE
        self._files: dict[str, list[str]] = {}

    def knows(self, words: Iterable[str]) -> bool:
        return all(word in self._files for word in words)

    def files_with(self, words: Iterable[str], everywhere: bool = False) -> dict[str, list[str]]:
        words = set(words)
        if missing := sorted(words - self._files.keys()):
            found = defaultdict(list)
            for path, own in self._mentions(missing, EVERYWHERE if everywhere else self.pathspecs).items():
                for word in own if self.wanted(path) else ():
                    found[word].append(path)
            self._files |= {word: sorted(found[word]) for word in missing}
        return {word: self._files[word] for word in words}

    def _mentions(self, words: Collection[str], pathspecs: Sequence[str]) -> dict[str, set[str]]:
        if not words or not pathspecs:
            return {}
        key = digest("mentions", self.layout.tree.oid, *sorted(words), "", *pathspecs)
        try:
            return msgspec.msgpack.decode(self.cache.load(key) or b"", type=dict[str, set[str]])
        except (msgspec.MsgspecError, UnicodeError):
            found = self.layout.tree.mentions(words, pathspecs)
        if all(path.isprintable() for path in found):
            self.cache.store(key, msgspec.msgpack.encode(found))
        return found

    def keep_to_the_neighbours_of(self, paths: Iterable[str]) -> None:
        """Leave out the packages that are not tied to these files' packages by any import, either way round."""
        layout = self.layout
        if len(layout.python_files) <= SMALL_ENOUGH_TO_SEARCH_WHOLE:
            return
        folders = [path.removesuffix("/__init__.py") for path in layout.python_files if path.endswith("/__init__.py")]
        tops = {folder for folder in folders if not layout.in_package(folder)}
        strangers = {folder for folder in tops if not any(map(is_test_folder_name, folder.split("/")))}
        paths = list(paths)
        newcomers = {folder for path in paths for folder in ancestors(path) if folder in strangers}
        if not all(map(layout.in_package, paths)):
            return
        while newcomers and (strangers := strangers - newcomers):
            users = self._mentions({_name(folder) for folder in newcomers}, _files_in(strangers))
            used = self._mentions({_name(folder) for folder in strangers}, _files_in(newcomers))
            names = {name for own in used.values() for name in own}
            newcomers = {folder for path in users for folder in ancestors(path) if folder in strangers}
            newcomers |= {folder for folder in strangers if _name(folder) in names}
        self.pathspecs = [*EVERYWHERE, *(f":(exclude,literal){folder}" for folder in sorted(strangers))]


def _name(package: str) -> str:
    return package.rpartition("/")[2]


def _files_in(folders: Iterable[str]) -> list[str]:
    return [f"{folder}/*.py" for folder in sorted(folders)]
