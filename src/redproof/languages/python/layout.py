"""How a tree is laid out: its projects and packages, and which files are on the test side."""

import re
import sys
from collections import defaultdict
from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import cached_property
from posixpath import basename, dirname, join, normpath

from redproof.git.tree import Tree
from redproof.languages.python.tests.pytest_config import (
    DEDICATED_FILES,
    PytestConfig,
    config_in,
    read_ini,
    read_toml,
    table,
)
from redproof.project.paths import ancestors, is_test_folder_name, is_within, matches_any

_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg")
_OTHER_TEST_FOLDERS = frozenset(
    {"acceptance", "e2e", "functional", "integration", "spec", "specs", "t", "unit", "unittests"}
)
_DEFINES_TESTS = re.compile(rb"^\s*(?:async def|def|class) (\w+)|(TestCase\)|import pytest)", re.MULTILINE)
_EXTENDS_PYTEST = re.compile(rb"^(@pytest\w*\.\w*fixture|def pytest_\w+\(|from pytest import .*fixture)", re.MULTILINE)
_SUPPORT_NAME = re.compile(r"(^|_)(test|fixture)")


class Layout:
    def __init__(self, tree: Tree, test_paths: Sequence[str] | None = None) -> None:
        self.tree, self.test_paths = tree, test_paths
        self._configs: dict[str, PytestConfig | None] = {}
        self._test_folders: dict[str, bool] = {}
        self._test_side: dict[str, bool] = {}
        self._local_plugins: dict[str, bool] = {}
        self._test_modules: dict[str, bool] = {}
        self._import_roots: dict[str, list[str]] = {}

    @cached_property
    def python_files(self) -> list[str]:
        return [path for path in self.tree.entries if path.endswith(".py")]

    @cached_property
    def _below(self) -> dict[str, list[str]]:
        """The Python files at any depth in each folder."""
        direct = defaultdict(list)
        below: dict[str, list[str]] = defaultdict(list)
        for path in self.python_files:
            direct[path.rpartition("/")[0]].append(path)
        for folder, paths in direct.items():
            for above in (folder, *ancestors(folder)):
                below[above] += paths
        return dict(below)

    def python_files_in(self, folder: str) -> list[str]:
        return self._below.get(folder, [])

    def is_package(self, folder: str) -> bool:
        return bool(folder) and f"{folder}/__init__.py" in self.tree

    def in_package(self, path: str) -> bool:
        return any(map(self.is_package, ancestors(path)))

    def is_project(self, folder: str) -> bool:
        return not self.is_package(folder) and any(join(folder, name) in self.tree for name in _PROJECT_FILES)

    @cached_property
    def projects(self) -> list[str]:
        folders = {dirname(path) for path in self.tree.entries if path.endswith(_PROJECT_FILES)}
        return sorted({"", *filter(self.is_project, folders)})

    def project_of(self, path: str) -> str:
        return next(filter(self.is_project, ancestors(path)), "")

    def project_name(self, project: str) -> str | None:
        manifest = read_toml(self.tree.read(join(project, "pyproject.toml")))
        sections = (table(manifest, "project"), table(manifest, "tool", "poetry"))
        if name := next(filter(None, (section.get("name") for section in sections)), None):
            return str(name)
        if name := table(read_ini(self.tree.read(join(project, "setup.cfg"))), "metadata").get("name"):
            return str(name)
        match = re.search(rb"""\bname\s*=\s*["']([\w.-]+)["']""", self.tree.read(join(project, "setup.py")) or b"")
        return match[1].decode() if match else None

    def import_roots(self, project: str) -> list[str]:
        """The folders from which a project's code is imported once it is installed."""
        if project not in self._import_roots:
            setuptools = table(read_toml(self.tree.read(join(project, "pyproject.toml"))), "tool", "setuptools")
            declared = [
                table(setuptools, "package-dir").get(""),
                *table(setuptools, "packages", "find").get("where", []),
            ]
            usual = ["src", *(name for name in ("lib", "python") if self._holds_packages(join(project, name)))]
            folders = dict.fromkeys(normpath(join(project, str(name))) for name in (*declared, *usual) if name)
            self._import_roots[project] = [folder for folder in folders if self._is_import_root(folder)] + [project]
        return self._import_roots[project]

    def _holds_packages(self, folder: str) -> bool:
        return any(self.is_package(join(folder, name)) for name in self.top_level_names(folder))

    def _is_import_root(self, folder: str) -> bool:
        names = self.top_level_names(folder)
        return bool(names) and not self.is_package(folder) and names.isdisjoint(sys.stdlib_module_names)

    def top_level_names(self, folder: str) -> set[str]:
        start = len(folder) + 1 if folder else 0
        return {path[start:].partition("/")[0].removesuffix(".py") for path in self.python_files_in(folder)}

    def config_for(self, path: str) -> PytestConfig:
        for folder in ancestors(path):
            if folder not in self._configs:
                self._configs[folder] = config_in(self.tree, folder)
            if config := self._configs[folder]:
                return config
        return PytestConfig(self.project_of(path))

    def working_folder(self, config: PytestConfig) -> str:
        """Where people start pytest: beside its configuration, unless that lies among the tests."""
        in_tests = any(map(is_test_folder_name, config.folder.split("/"))) and not self.is_project(config.folder)
        return self.project_of(config.folder) if in_tests else config.folder

    def is_test_side(self, path: str) -> bool:
        if path not in self._test_side:
            self._test_side[path] = self._is_among_tests(path) or (
                self.test_paths is None and self._in_local_plugin(path)
            )
        return self._test_side[path]

    def _is_among_tests(self, path: str) -> bool:
        is_configuration = basename(path) in ("conftest.py", *DEDICATED_FILES)
        return is_configuration or self.in_test_folder(path) or self.is_test_module(path)

    def _in_local_plugin(self, path: str) -> bool:
        """Whether it is, or lies in, a project's top-level module or folder that only serves the project's tests."""
        project = self.project_of(path)
        top = join(project, path[len(project) :].lstrip("/").partition("/")[0])
        if top not in self._local_plugins:
            self._local_plugins[top] = self._extends_pytest(top) and not self._is_shipped(top, project)
        return self._local_plugins[top]

    def _extends_pytest(self, top: str) -> bool:
        files = [top] if top.endswith(".py") else self.python_files_in(top)
        own = (self.tree.skim(path, b"?") for path in files if not self._is_among_tests(path))
        found = (bool(_EXTENDS_PYTEST.search(text)) for text in own if text.strip())
        if _SUPPORT_NAME.search(basename(top)):  # helpers may lie beside the fixtures
            votes = list(found)
            return any(votes) and 2 * sum(votes) >= len(votes)
        return next(found, False) and all(found)

    def _is_shipped(self, top: str, project: str) -> bool:
        """The manifest names it, an install would find it, or the project has no other code."""
        name = basename(top).removesuffix(".py")
        manifest = b"\n".join(self.tree.skim(join(project, file)) for file in _PROJECT_FILES).decode(errors="replace")
        manifest = re.sub(r"""(?<![\w-])-p['",\s]*[\w.]+""", "", manifest).replace("-", "_")
        if top in self.import_roots(project) or re.search(rf"(?i)(?<![\w/.]){re.escape(name)}\b", manifest):
            return True
        others = (path for path in self.python_files_in(project) if path != top and not is_within(path, top))
        return all(
            basename(path) in ("setup.py", "noxfile.py", "conf.py") or self._is_among_tests(path) for path in others
        )

    def in_test_folder(self, path: str) -> bool:
        if self.test_paths is not None:
            return matches_any(path, self.test_paths)
        return any(map(self._is_test_folder, ancestors(path)))

    def is_test_module(self, path: str) -> bool:
        if path not in self._test_modules:
            self._test_modules[path] = self._is_named_as_test(path) and (
                self.in_test_folder(path) or self._has_tests(path)
            )
        return self._test_modules[path]

    def is_doctest_file(self, path: str) -> bool:
        globs = self.config_for(path).doctest_globs
        named = not path.endswith(".py") and any(fnmatchcase(basename(path), pattern) for pattern in globs)
        return named and b">>>" in self.tree.skim(path)

    def is_in_suite(self, path: str) -> bool:
        """Whether a bare `pytest` looks there."""
        testpaths = self.config_for(path).testpaths
        return not testpaths or "." in testpaths or matches_any(path, testpaths)

    def test_modules_in(self, folder: str) -> list[str]:
        return [path for path in self.python_files_in(folder) if self.is_test_module(path)]

    def _is_named_as_test(self, path: str) -> bool:
        name = basename(path)
        if not name.endswith(".py") or name in ("conftest.py", "__init__.py"):
            return False
        for pattern in self.config_for(path).test_files:
            # `*.py` would make every file a test module, and leave no product to compare.
            if pattern == "*.py" and not any(map(is_test_folder_name, path.split("/"))):
                pattern = "test*.py"
            if fnmatchcase(f"/{path}", f"*/{pattern}") if "/" in pattern else fnmatchcase(name, pattern):
                return True
        # Django's habit; but a product can have a module of that name, with functions called `test_…` too.
        return name == "tests.py" and bool(re.search(rb"TestCase\)|import pytest", self.tree.read(path) or b""))

    def _has_tests(self, path: str) -> bool:
        config = self.config_for(path)
        found = _DEFINES_TESTS.findall(self.tree.read(path) or b"")
        return any(
            mark or config.names_a_test(name.decode()) or config.names_a_test_class(name.decode())
            for name, mark in found
        )

    def _is_test_folder(self, folder: str) -> bool:
        if folder not in self._test_folders:
            self._test_folders[folder] = bool(folder) and self._guess_test_folder(folder)
        return self._test_folders[folder]

    def _guess_test_folder(self, folder: str) -> bool:
        name, files = basename(folder), self.python_files_in(folder)
        if is_test_folder_name(name):
            if not files or not (self.in_package(f"{folder}/x") or basename(dirname(folder)) == "src"):
                return True
            if name not in ("test", "testing") and not self.in_package(folder):
                return True
            # `pkg/testing/` is product even if it has tests of its own, in `pkg/testing/tests/`.
            own = (path for path in files if name == "tests" or not is_within(path, f"{folder}/tests"))
            return any(self._is_named_as_test(path) and (name == "tests" or self._has_tests(path)) for path in own)
        listed = folder in self.config_for(folder + "/x").testpaths
        if self.in_package(folder) or name in ("src", "lib") or not (listed or name in _OTHER_TEST_FOLDERS):
            return False
        tests = {basename(path) for path in files if self._is_named_as_test(path)}
        others = {basename(path) for path in files} - tests - {"conftest.py", "__init__.py"}
        beside_their_code = any(
            f"test_{other}" in tests or other.replace(".py", "_test.py") in tests for other in others
        )
        return len(tests) >= max(1, len(others) + self.is_package(folder)) and not beside_their_code
