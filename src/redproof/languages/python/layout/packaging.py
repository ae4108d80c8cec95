"""The Python files, packages and projects of a tree.

    libs/shop/pyproject.toml            `libs/shop` is a project
    libs/shop/shop/__init__.py          `libs/shop/shop` is a package

A folder is a path from the root of the repository. The root itself is "", and always counts among the projects.
"""

import re
from collections import defaultdict
from functools import cached_property
from posixpath import dirname, join

from redproof.git.tree import Tree
from redproof.languages.python.tests.pytest_config import read_ini, read_toml, table
from redproof.project.paths import ancestors

PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg")


class Packaging:
    """The part of `Layout` that knows files, packages and projects."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree

    @cached_property
    def python_files(self) -> list[str]:
        return [path for path in self.tree.entries if path.endswith(".py")]

    def python_files_in(self, folder: str) -> list[str]:
        """The Python files at any depth in the folder."""
        return self._python_files_by_folder.get(folder, [])

    @cached_property
    def _python_files_by_folder(self) -> dict[str, list[str]]:
        directly_in = defaultdict(list)
        for path in self.python_files:
            directly_in[path.rpartition("/")[0]].append(path)
        at_any_depth: dict[str, list[str]] = defaultdict(list)
        for folder, paths in directly_in.items():
            for holder in (folder, *ancestors(folder)):
                at_any_depth[holder] += paths
        return dict(at_any_depth)

    def is_package(self, folder: str) -> bool:
        return bool(folder) and f"{folder}/__init__.py" in self.tree

    def in_package(self, path: str) -> bool:
        """Whether any folder above the path is a package."""
        return any(map(self.is_package, ancestors(path)))

    def is_project(self, folder: str) -> bool:
        """Whether the folder has a manifest. In a package, a `setup.py` is just a module."""
        return not self.is_package(folder) and any(join(folder, name) in self.tree for name in PROJECT_FILES)

    @cached_property
    def projects(self) -> list[str]:
        folders = {dirname(path) for path in self.tree.entries if path.endswith(PROJECT_FILES)}
        return sorted({"", *filter(self.is_project, folders)})

    def project_of(self, path: str) -> str:
        """The nearest project above the path."""
        return next(filter(self.is_project, ancestors(path)), "")

    def project_name(self, project: str) -> str | None:
        """The name under which the project is installed, from the first of its manifests that has one."""
        pyproject = read_toml(self.tree.read(join(project, "pyproject.toml")))
        if name := table(pyproject, "project").get("name") or table(pyproject, "tool", "poetry").get("name"):
            return str(name)
        if name := table(read_ini(self.tree.read(join(project, "setup.cfg"))), "metadata").get("name"):
            return str(name)
        match = re.search(rb"""\bname\s*=\s*["']([\w.-]+)["']""", self.tree.read(join(project, "setup.py")) or b"")
        return match[1].decode() if match else None
