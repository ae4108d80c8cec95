"""The folders from which a project's code is imported.

If `import shop` loads `libs/shop/src/shop/`, the roots of the project `libs/shop` are `libs/shop/src` and `libs/shop`.
"""

import sys
from posixpath import join, normpath

from redproof.git.tree import Tree
from redproof.languages.python.layout.packaging import Packaging
from redproof.languages.python.tests.pytest_config import read_toml, table


class ImportRoots(Packaging):
    """The part of `Layout` that knows import roots."""

    def __init__(self, tree: Tree) -> None:
        super().__init__(tree)
        self._import_roots: dict[str, list[str]] = {}

    def import_roots(self, project: str) -> list[str]:
        """The folders from which a project's code is imported once it is installed. Its own folder comes last."""
        if project not in self._import_roots:
            names = [*self._declared_source_folders(project), *self._usual_source_folders(project)]
            folders = dict.fromkeys(normpath(join(project, name)) for name in names)
            self._import_roots[project] = [*filter(self._can_be_import_root, folders), project]
        return self._import_roots[project]

    def top_level_names(self, folder: str) -> set[str]:
        """The names that can be imported when the folder is on `sys.path`."""
        start = len(folder) + 1 if folder else 0
        return {path[start:].partition("/")[0].removesuffix(".py") for path in self.python_files_in(folder)}

    def _declared_source_folders(self, project: str) -> list[str]:
        setuptools = table(read_toml(self.tree.read(join(project, "pyproject.toml"))), "tool", "setuptools")
        names = [table(setuptools, "package-dir").get(""), *table(setuptools, "packages", "find").get("where", [])]
        return [str(name) for name in names if name]

    def _usual_source_folders(self, project: str) -> list[str]:
        return ["src", *(name for name in ("lib", "python") if self._holds_packages(join(project, name)))]

    def _holds_packages(self, folder: str) -> bool:
        return any(self.is_package(join(folder, name)) for name in self.top_level_names(folder))

    def _can_be_import_root(self, folder: str) -> bool:
        """Whether it has Python files, is no package itself, and would hide no module of the standard library."""
        names = self.top_level_names(folder)
        return bool(names) and not self.is_package(folder) and names.isdisjoint(sys.stdlib_module_names)
