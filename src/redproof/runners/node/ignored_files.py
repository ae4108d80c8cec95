"""The files that git ignores and that tests may need: built packages, generated code, and small data such as `.env`."""

import os
from collections.abc import Iterator
from itertools import islice
from posixpath import basename

from redproof.git.tree import ignored_paths
from redproof.languages.javascript.packages import SUFFIXES, packages_of
from redproof.project.paths import ancestors, is_within
from redproof.project.tree_pair import TreePair

# Every snapshot gets a copy, so these bound the time that a check takes to start.
MOST_BUILT_FILES = 10_000
MOST_OTHER_FILES = 1000
LARGEST_OTHER_FILE = 2 << 20

_GENERATED_HIDDEN_FOLDERS = frozenset(".astro .nuxt .react-router .svelte-kit .wxt".split())
_OF_TOOLS = frozenset("node_modules coverage storybook-static test-results target venv __pycache__".split())
_OF_TOOLS_SUFFIXES = (".log", ".tsbuildinfo", ".pyc", ".orig", ".swp", ".map", ".egg-info")


def files_to_carry(trees: TreePair) -> list[str]:
    """Each ignored folder comes whole or not at all. A sandbox gets only code, since data may be secret."""
    root, packages = str(trees.head.repository.root), packages_of(trees.head).by_folder.values()
    entry_points = {folder for package in packages for path in package.entry_points for folder in ancestors(path)}
    room = {True: MOST_BUILT_FILES, False: MOST_OTHER_FILES}
    carried: dict[str, None] = {}
    for entry in sorted(ignored_paths(trees.head.repository), key=lambda entry: entry.endswith("/")):
        entry = entry.rstrip("/")
        is_built = entry in entry_points
        if not is_built and not _may_be_needed(entry, trees):
            continue
        files = list(islice(_files_at(root, entry, is_built), room[is_built] + 1))
        if len(files) <= room[is_built]:
            room[is_built] -= len(files)
            carried |= dict.fromkeys(files)
    return [
        path
        for path in carried
        if not any(place in tree for place in (path, *ancestors(path)) for tree in (trees.base, trees.head))
        and (not trees.settings.sandbox or path.endswith(SUFFIXES))
    ]


def _may_be_needed(entry: str, trees: TreePair) -> bool:
    package = packages_of(trees.head).around(entry)
    return package is not None and (is_within(entry, trees.project.root) or bool(package.name))


def _files_at(root: str, path: str, is_built: bool) -> Iterator[str]:
    name, place = basename(path), f"{root}/{path}"
    is_hidden = name.startswith(".") and name not in _GENERATED_HIDDEN_FOLDERS and not name.startswith(".env")
    if (is_hidden and not is_built) or name in _OF_TOOLS or name.endswith(_OF_TOOLS_SUFFIXES):
        return
    if os.path.isfile(place):
        if os.access(place, os.R_OK) and (is_built or os.path.getsize(place) <= LARGEST_OTHER_FILE):
            yield path
    elif os.path.isdir(place) and not os.path.islink(place) and os.access(place, os.R_OK | os.X_OK):
        names = os.listdir(place)
        if ".git" not in names and "pyvenv.cfg" not in names:
            for inner in names:
                yield from _files_at(root, f"{path}/{inner}", is_built)
