"""Makes imports of the project come from this side's snapshot, however the project is installed.

Runs in the session and in its children, where it sees every import.
"""

from __future__ import annotations

import sys
from collections.abc import Sequence
from functools import cache
from importlib.machinery import EXTENSION_SUFFIXES, ModuleSpec, PathFinder
from importlib.util import spec_from_file_location
from os.path import basename, dirname, isdir, isfile, islink, join, normpath, realpath
from typing import Any

LIBRARIES = (join(sys.prefix, "lib"), join(sys.base_prefix, "lib"))
_real_folder = cache(realpath)


def _within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder + "/")


class Redirect:
    """An import finder that exchanges files of other copies of the project for those of the snapshot at `root`.

    `copies` maps each other copy (the checkout, an install) to its place in the snapshot. None marks a part of a copy
    that is not the project, such as an environment inside the checkout.
    """

    def __init__(self, root: str, copies: dict[str, str | None], changed: Sequence[str]) -> None:
        self.root, self.changed = root, {join(root, path) for path in changed}
        self.copies = {**copies, root: None, dirname(realpath(__file__)): None}

    def counterpart(self, path: str) -> str | None:
        """Where the snapshot has, or would have, this file of another copy. None if it is in no such copy."""
        real = folder = self._real(path)
        while folder not in self.copies:
            if folder == dirname(folder):
                return None
            folder = dirname(folder)
        place = self.copies[folder]
        return None if place is None else normpath(join(self.root, place) + real[len(folder) :])

    def _real(self, path: str) -> str:
        """`realpath`, cached for the folders of libraries: every import asks, and those folders stay as they are."""
        folder, _, name = path.rpartition("/")
        if not folder.startswith(LIBRARIES) or name in ("", ".", "..") or islink(path):
            return realpath(path)
        return join(_real_folder(folder), name)

    def is_borrowed(self, path: str) -> bool:
        """Whether it is a build product that only another copy has."""
        place, stem = self.counterpart(path), basename(path).split(".")[0]
        if place is None or not (path.endswith(tuple(EXTENSION_SUFFIXES)) or stem.strip("_") == "version"):
            return False
        source = join(dirname(place), f"{stem}.py")
        return not isfile(source) and source not in self.changed and place not in self.changed

    def moved(self, paths: Sequence[str]) -> list[str]:
        """The paths, with those of other copies exchanged for their counterparts."""
        return [self._moved(path) for path in paths]

    def _moved(self, path: str) -> str:
        if not isinstance(path, str) or not path:  # a project can put anything on `sys.path`
            return path
        return self.counterpart(path) or path

    def install(self, first: list[str]) -> None:
        """Start redirecting, with the folders `first` at the front of the import path."""
        sys.path[:] = dict.fromkeys([*first, *self.moved(sys.path)])
        sys.meta_path.insert(0, self)

    def cover_rewritten_modules(self) -> None:
        """Redirect pytest's own finder too. It comes before this one, and loads the project's plugins."""
        from _pytest.assertion.rewrite import AssertionRewritingHook

        def find_spec(name: str, path: Sequence[str] | None = None) -> ModuleSpec | None:
            spec = PathFinder.find_spec(name, path)
            place = self.counterpart(spec.origin) if spec and spec.origin else None
            if place is None:
                return spec
            return spec_from_file_location(name, place) if isfile(place) else None

        AssertionRewritingHook._find_spec = staticmethod(find_spec)  # type: ignore[assignment]

    def find_spec(self, name: str, path: Sequence[str] | None, target: Any = None) -> ModuleSpec | None:
        searched = None if path is None else self.moved(list(path))
        is_in_another_copy = False
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            spec = finder.find_spec(name, searched, target) if hasattr(finder, "find_spec") else None
            if spec is None:
                continue
            place = self.counterpart(spec.origin) if spec.has_location and spec.origin else None
            if place is None:
                return self._with_moved_portions(spec)
            if isfile(place):
                return spec_from_file_location(name, place)
            if self.is_borrowed(str(spec.origin)):  # as from the build folder of an editable install
                return spec
            is_in_another_copy = True
        borrowed = self._borrow(name, searched or ())
        if is_in_another_copy and borrowed is None:
            # Returning None would let the next finder supply a module that this side does not have.
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)
        return borrowed

    def _with_moved_portions(self, spec: ModuleSpec) -> ModuleSpec:
        """Point a namespace package's folders at the snapshot."""
        if spec.origin is None and spec.submodule_search_locations is not None:
            portions = list(spec.submodule_search_locations)
            if self.moved(portions) != portions:
                spec.submodule_search_locations = self.moved(portions)
        return spec

    def _borrow(self, name: str, searched: Sequence[str]) -> ModuleSpec | None:
        """A compiled module or a generated version file, from where the project is installed."""
        folders = [
            copy + folder[len(join(self.root, place)) :]
            for folder in searched
            for copy, place in self.copies.items()
            if place and isinstance(folder, str) and _within(folder, join(self.root, place)) and isdir(copy)
        ]
        spec = PathFinder.find_spec(name, folders) if folders else None
        return spec if spec and spec.origin and self.is_borrowed(spec.origin) else None
