"""A repository's manifests and lock files, as far as `init` needs to know them."""

import json
import posixpath
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from redproof.git.repository import Repository, split_records
from redproof.project.paths import ancestors, in_example_folder, is_test_folder_name
from redproof.system.text import decode

_FOREIGN_FOLDERS = frozenset("__fixtures__ fixtures node_modules site-packages third_party vendor venv".split())


class ProjectFiles:
    """The files that git does not ignore. One that is missing or broken reads as empty; its own tool will say so."""

    def __init__(self, root: Path, paths: Iterable[str]) -> None:
        self.root = root
        self.paths = frozenset(path for path in paths if _is_own(path))

    @classmethod
    def of(cls, repository: Repository) -> "ProjectFiles":
        listed = repository.run("ls-files", "-z", "--cached", "--others", "--exclude-standard")
        return cls(repository.root, split_records(listed))

    def has(self, folder: str, *names: str) -> bool:
        """Whether the folder holds one of these files."""
        return any(posixpath.join(folder, name) in self.paths for name in names)

    def folders_with(self, *names: str) -> list[str]:
        """The folders that hold one of these files, outermost first. Examples and tests' data are no projects."""
        found = {posixpath.dirname(path) for path in self.paths if posixpath.basename(path) in names}
        return sorted(filter(_may_be_a_project, found))

    def nearest(self, folder: str, name: str) -> str | None:
        """The path of the file of this name in the folder, or else in the nearest one above it."""
        places = (place for place in (folder, *ancestors(folder)) if self.has(place, name))
        return next((posixpath.join(place, name) for place in places), None)

    def text(self, *parts: str) -> str:
        try:
            return decode(self.root.joinpath(*parts).read_bytes()) or ""
        except OSError:
            return ""

    def toml(self, *parts: str) -> dict[str, Any]:
        try:
            return tomllib.loads(self.text(*parts))
        except ValueError:
            return {}

    def json(self, *parts: str) -> dict[str, Any]:
        try:
            return table(json.loads(self.text(*parts)))
        except ValueError:
            return {}


def entry(document: object, *keys: str) -> object:
    """The value under nested keys, as in `entry(manifest, "tool", "redproof")`. None if there is none."""
    for key in keys:
        document = document.get(key) if isinstance(document, dict) else None
    return document


def table(document: object, *keys: str) -> dict[str, Any]:
    """The table under nested keys. Empty if there is none."""
    value = entry(document, *keys)
    return value if isinstance(value, dict) else {}


def _is_own(path: str) -> bool:
    # GitHub would evaluate `${{` wherever the path stands in a workflow.
    return _FOREIGN_FOLDERS.isdisjoint(path.split("/")[:-1]) and path.isprintable() and "{{" not in path


def _may_be_a_project(folder: str) -> bool:
    names = folder.split("/")
    return not in_example_folder(f"{folder}/") and not any(n.startswith(".") or is_test_folder_name(n) for n in names)
