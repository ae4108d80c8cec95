"""The packages of a tree, as their package.json files describe them."""

import json
import posixpath
import shlex
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from typing import Any

from redproof.git.tree import Tree
from redproof.languages.javascript.test_script import TestCommand, find_test_command
from redproof.project.paths import ancestors

MANIFEST = "package.json"
SUFFIXES = (".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs")
OUTPUT_FOLDERS = frozenset("dist build lib out es esm cjs".split())

_DEPENDENCY_TABLES = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")
_INSTALL_COMMANDS = {
    "pnpm-lock.yaml": "pnpm install",
    "pnpm-workspace.yaml": "pnpm install",
    "yarn.lock": "yarn install",
    "bun.lock": "bun install",
    "bun.lockb": "bun install",
    "package-lock.json": "npm ci",
}


@dataclass(frozen=True, eq=False)
class Package:
    """A folder with a package.json. A field of the wrong type counts as absent."""

    folder: str
    manifest: dict[str, Any]

    @classmethod
    def read(cls, tree: Tree, folder: str) -> "Package":
        try:
            manifest = json.loads(tree.skim(posixpath.join(folder, MANIFEST)))
        except ValueError:
            manifest = {}
        return cls(folder, manifest if isinstance(manifest, dict) else {})

    @property
    def name(self) -> str:
        name = self.manifest.get("name")
        return name if isinstance(name, str) else ""

    @cached_property
    def dependencies(self) -> frozenset[str]:
        return frozenset(name for table in _DEPENDENCY_TABLES for name in self._table(table))

    def test_command(self, runner: str | None = None) -> TestCommand | None:
        return find_test_command(self._table("scripts"), runner)

    @property
    def build_command(self) -> str | None:
        """What builds it, from the repository's root. npm can run a script whichever tool installed the packages."""
        place = f" --prefix {shlex.quote(self.folder)}" if self.folder else ""
        return f"npm run build{place}" if "build" in self._table("scripts") else None

    @cached_property
    def entry_points(self) -> list[str]:
        """The paths that its importers and users are led to. Some have a `*` in them."""
        fields = [self.manifest.get(field) for field in ("source", "exports", "module", "main", "bin")]
        return [posixpath.normpath(posixpath.join(self.folder, path)) for path in _strings_in(fields)]

    @cached_property
    def output_folders(self) -> frozenset[str]:
        """The folders in which a build of it would put its files, if git ignores them."""
        named = {posixpath.relpath(path, self.folder or ".").partition("/")[0] for path in self.entry_points}
        return frozenset(posixpath.join(self.folder, name) for name in OUTPUT_FOLDERS | named - {"src", ".", ".."})

    def _table(self, name: str) -> dict[str, str]:
        table = self.manifest.get(name)
        return {key: text for key, text in table.items() if isinstance(text, str)} if isinstance(table, dict) else {}


class Packages:
    """Every package of one tree."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        manifests = (path for path in tree.entries if posixpath.basename(path) == MANIFEST)
        folders = (posixpath.dirname(path) for path in manifests if "node_modules/" not in path)
        self.by_folder = {folder: Package.read(tree, folder) for folder in folders}

    @cached_property
    def by_name(self) -> dict[str, Package]:
        """Of two with one name, the one that is nearer to the root."""
        deepest_first = sorted(self.by_folder.values(), key=lambda package: -len(package.folder))
        return {package.name: package for package in deepest_first if package.name}

    def around(self, path: str) -> Package | None:
        """The package that holds a file. A package.json without a name, which only sets `type`, is passed over."""
        above = [self.by_folder[folder] for folder in ancestors(path) if folder in self.by_folder]
        return next((package for package in above if package.name), above[-1] if above else None)

    def install_command(self, folder: str) -> tuple[str, str]:
        """The command that installs a package's dependencies, and the folder to run it in."""
        above = list(ancestors(posixpath.join(folder, MANIFEST)))
        for place in above:
            if command := install_command_in(partial(self._has_file, place)):
                return command, place
        workspaces = (place for place in above if place in self.by_folder and self.is_workspace(place))
        return "npm install", next(workspaces, folder)

    def _has_file(self, folder: str, name: str) -> bool:
        return posixpath.join(folder, name) in self._tree

    def is_workspace(self, folder: str) -> bool:
        has_list = self._has_file(folder, "pnpm-workspace.yaml")
        return has_list or "workspaces" in self.by_folder[folder].manifest


def install_command_in(has_file: Callable[[str], bool]) -> str | None:
    """The command of the package manager whose lock file a folder has."""
    return next((command for name, command in _INSTALL_COMMANDS.items() if has_file(name)), None)


@lru_cache(maxsize=4)
def packages_of(tree: Tree) -> Packages:
    return Packages(tree)


def _strings_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings_in(item)
