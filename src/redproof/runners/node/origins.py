"""Did a test load the changed code from its own side?

It may instead have loaded the checkout's files, an installed copy of a changed package, or that package's last build.
"""

import os
import re
import shlex
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from redproof.interfaces.side import Side
from redproof.languages.javascript.packages import SUFFIXES, Package, packages_of
from redproof.model.observation import Failure, Outcome
from redproof.project.paths import is_within
from redproof.project.tree_pair import TreePair

_TYPES_ONLY = (".d.ts", ".d.mts", ".d.cts")
_NOT_FOUND = re.compile(
    r"(?:Cannot find (?:module|package)|Failed to resolve (?:import|entry for package)) ['\"](?P<quoted>[^'\"]+)"
    r"|Failed to load url (?P<bare>\S+)"
)
_NO_SUCH_FILE = re.compile(r"ENOENT: no such file or directory, \w+ '([^']+)'")


class Objection(NamedTuple):
    """Why an attempt says nothing about its side."""

    outcome: Outcome
    note: str


class ModuleOrigins:
    """`product_paths` are the changed files of the product that can make a difference to a test."""

    def __init__(self, trees: TreePair, product_paths: Sequence[str], side: Side, root: Path) -> None:
        self._trees, self._side, self._root = trees, side, root
        self._checkout = trees.head.repository.root.resolve()
        self._packages, self._changed = packages_of(trees.head), frozenset(product_paths)
        self._sources_of: dict[Package, list[str]] = {}
        for path in product_paths:
            if path.endswith(SUFFIXES) and (package := self._packages.around(path)):
                self._sources_of.setdefault(package, []).append(path)

    @property
    def watched(self) -> list[str]:
        """Regular expressions for the paths that would be wrong to load."""
        patterns = [f"^{re.escape(str(self._checkout / path))}$" for path in self._changed]
        for package in self._sources_of:
            folders = [place / folder for folder in package.output_folders for place in (self._root, self._checkout)]
            patterns += [f"^{re.escape(str(folder))}/" for folder in folders]
            if package.name:
                patterns.append(f"/node_modules/{re.escape(package.name)}/")
        return patterns

    def objection(self, loaded: Collection[str], own_sources: Collection[str]) -> Objection | None:
        """`own_sources` are the changed files that the test loaded from its snapshot."""
        for file in sorted(loaded):
            in_checkout = file.removeprefix(f"{self._checkout}/")
            if in_checkout in self._changed and not file.endswith(("package.json", *_TYPES_ONLY)):
                return Objection("wrong_import", f"it loads {in_checkout} from the checkout, and not from its own side")
        for package, sources in self._sources_of.items():
            if set(sources).isdisjoint(own_sources):
                for file in sorted(filter(_is_code, loaded)):
                    if objection := self._against_a_stand_in(package, file):
                        return objection
        return None

    def used_a_build(self, loaded: Collection[str]) -> bool:
        """Whether it ran what `--build` made of a changed package, which is not traced."""
        return any(self._built_file(package, file) for package in self._sources_of for file in filter(_is_code, loaded))

    def _against_a_stand_in(self, package: Package, file: str) -> Objection | None:
        built, is_from_its_side = self._built_file(package, file), file.startswith(f"{self._root}/")
        if built and not self._trees.settings.build:
            return _needs_build(f"it loads {built}, which was not built from this side's source", package)
        if built and not is_from_its_side:
            return Objection("wrong_import", f"it loads {built} from the checkout, and not from its own side")
        if self._is_a_copy(package, file):
            return Objection("wrong_import", f"it loads an installed copy of {package.name}, and not its own side's")
        return None

    def _built_file(self, package: Package, file: str) -> str | None:
        path = file.removeprefix(f"{self._root}/").removeprefix(f"{self._checkout}/")
        is_tracked = path in self._trees.head or path in self._trees.base
        return path if not is_tracked and any(is_within(path, folder) for folder in package.output_folders) else None

    def _is_a_copy(self, package: Package, file: str) -> bool:
        """Whether the file is from an installed version of the package that the project's own code would import."""
        real = os.path.realpath(file)
        if not package.name or f"/node_modules/{package.name}/" not in real:
            return False
        users = (user for user in self._packages.by_folder.values() if user is not package)
        is_declared = any(package.name in user.dependencies for user in users)
        is_in_a_workspace = bool(package.folder) and "" in self._packages.by_folder and self._packages.is_workspace("")
        return is_declared or is_in_a_workspace

    def objection_to_failure(self, failure: Failure) -> Objection | None:
        """Whether a failure only says that something is unbuilt, or is ignored by git and was left behind."""
        if match := _NOT_FOUND.search(failure.message):
            name = match["quoted"] or match["bare"]
            if not self._trees.settings.build and (package := self._unbuilt_package(name)):
                return _needs_build(f"it imports {name}, which has not been built", package)
        if (match := _NO_SUCH_FILE.search(failure.message)) and not os.path.isabs(match[1]):
            for path in (match[1], os.path.normpath(os.path.join(self._trees.project.root, match[1]))):
                is_tracked = any(is_within(other, path) for tree in self._both_trees for other in tree)
                if (self._checkout / path).is_file() and not is_tracked and path not in self._side.files:
                    return Objection("needs_file", f"it needs {path}, which git ignores")
        return None

    @property
    def _both_trees(self) -> tuple[Collection[str], Collection[str]]:
        return self._trees.base.entries, self._trees.head.entries

    def _unbuilt_package(self, name: str) -> Package | None:
        for package in self._packages.by_folder.values():
            absent = [folder for folder in package.output_folders if not (self._root / folder).exists()]
            unbuilt = [folder for folder in absent if any(is_within(path, folder) for path in package.entry_points)]
            unbuilt = [folder for folder in unbuilt if not self._is_tracked_folder(folder)]
            if unbuilt and package.name and is_within(name, package.name):
                return package
            if any(f"/{os.path.basename(folder)}/" in f"{name}/" and name.startswith(".") for folder in unbuilt):
                return package
        return None

    def _is_tracked_folder(self, folder: str) -> bool:
        return any(is_within(path, folder) for tree in self._both_trees for path in tree)


def _needs_build(note: str, package: Package) -> Objection:
    command = package.build_command
    return Objection("needs_build", f"{note}; try --build {shlex.quote(command)}" if command else note)


def _is_code(file: str) -> bool:
    return file.endswith(SUFFIXES) and not file.endswith(_TYPES_ONLY)
