"""Which files of a tree an import may lead to. This only orders tests and links them to values, so it may guess."""

import posixpath
import re
from collections.abc import Iterator

from redproof.git.tree import Tree
from redproof.languages.javascript.packages import OUTPUT_FOLDERS, SUFFIXES, Package, packages_of
from redproof.project.paths import ancestors

_SOURCE_FOLDERS = ("src", "", "lib", "app")
_ALIAS = re.compile(r"[@~#]/?|\$")
_MAPPED_PATH = re.compile(r'"([^"]+)"\s*:\s*\[\s*"([^"]+)"')  # of tsconfig.json, which may have comments


class ImportResolver:
    def __init__(self, tree: Tree) -> None:
        self._tree, self._packages = tree, packages_of(tree)
        self._mappings: dict[str, list[tuple[str, str]]] = {}

    def resolve(self, path: str, source: str) -> list[str]:
        """The file that `source` names in the file at `path`, if the tree has it."""
        for place in self._places(path, source.partition("?")[0]):
            if found := self._file_at(posixpath.normpath(place)):
                return [found]
        return []

    def _places(self, path: str, source: str) -> Iterator[str]:
        if source.startswith("."):
            place = posixpath.normpath(posixpath.join(posixpath.dirname(path), source))
            yield place
            if package := self._packages.by_folder.get("" if place == "." else place):
                yield from _entries_of(package)
            return
        for folder in ancestors(path):
            for pattern, target in self._mappings_in(folder):
                prefix, star, _ = pattern.partition("*")
                if source == pattern or (star and source.startswith(prefix)):
                    yield posixpath.join(folder, target.replace("*", source[len(prefix) :]))
        name = "/".join(source.split("/")[: 2 if source.startswith("@") else 1])
        if package := self._packages.by_name.get(name):
            inner = source[len(name) + 1 :]
            yield from _below(package.folder, inner) if inner else _entries_of(package)
        own = self._packages.around(path)
        if own and name not in own.dependencies:
            alias = _ALIAS.match(source)
            yield from _below(own.folder, source[alias.end() :] if alias else source)

    def _mappings_in(self, folder: str) -> list[tuple[str, str]]:
        if folder not in self._mappings:
            names = ("tsconfig.json", "tsconfig.base.json", "tsconfig.app.json", "jsconfig.json")
            texts = (self._tree.skim(posixpath.join(folder, name)).decode(errors="replace") for name in names)
            tables = (text.partition('"paths"')[2].partition("}")[0] for text in texts)
            self._mappings[folder] = [pair for table in tables for pair in _MAPPED_PATH.findall(table)]
        return self._mappings[folder]

    def _file_at(self, place: str) -> str | None:
        stem = place.removesuffix(posixpath.splitext(place)[1]) if place.endswith(SUFFIXES) else place
        index = "index" if place == "." else f"{place}/index"
        candidates = (place, *(start + suffix for start in (stem, index) for suffix in (*SUFFIXES, ".json")))
        return next((candidate for candidate in candidates if candidate in self._tree), None)


def _below(folder: str, inner: str) -> Iterator[str]:
    return (posixpath.join(folder, source_folder, inner) for source_folder in _SOURCE_FOLDERS)


def _entries_of(package: Package) -> Iterator[str]:
    """Its entry points, or else the sources that they are likely to be built from."""
    entries = [entry for entry in package.entry_points if entry.endswith(SUFFIXES) and ".d." not in entry]
    yield from entries
    for entry in entries:
        yield "/".join("src" if part in OUTPUT_FOLDERS else part for part in entry.split("/"))
    yield from _below(package.folder, "index")
