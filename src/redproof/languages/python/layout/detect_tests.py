"""Which files are test modules, and which folders are test folders. A name alone does not settle either.

For example:

    tests/                      a test folder
    shop/tests/                 a test folder, if it holds a file that is named as a test
    shop/testing/               product code, such as helpers for the package's users, unless it holds real tests
    integration/                a test folder, if most of its files are named as tests
    shop/test_connection.py     a test module only if it defines tests
"""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from posixpath import basename, dirname

from redproof.git.tree import Tree
from redproof.languages.python.layout.configuration import PytestConfigs
from redproof.languages.python.tests.pytest_config import DEDICATED_FILES
from redproof.project.paths import ancestors, is_test_folder_name, is_within, matches_any

_POSSIBLE_TEST_FOLDERS = frozenset(
    {"acceptance", "e2e", "functional", "integration", "spec", "specs", "t", "unit", "unittests"}
)
_NEVER_TEST_MODULES = frozenset({"conftest.py", "__init__.py"})
_USES_A_TEST_FRAMEWORK = rb"TestCase\)|import pytest"
_DEFINITION_OR_FRAMEWORK = re.compile(rb"^\s*(?:async def|def|class) (\w+)|(%s)" % _USES_A_TEST_FRAMEWORK, re.MULTILINE)


class TestDetection(PytestConfigs):
    """The part of `Layout` that knows test modules and test folders."""

    def __init__(self, tree: Tree, test_paths: Sequence[str] | None) -> None:
        super().__init__(tree)
        self.test_paths = test_paths
        self._test_folders: dict[str, bool] = {}
        self._test_modules: dict[str, bool] = {}

    def is_among_tests(self, path: str) -> bool:
        """Whether it is a test module, a file in a test folder, or a file that only configures pytest."""
        is_configuration = basename(path) in ("conftest.py", *DEDICATED_FILES)
        return is_configuration or self.in_test_folder(path) or self.is_test_module(path)

    # Files

    def is_test_module(self, path: str) -> bool:
        """Whether it is named as a test module, and either lies in a test folder or defines tests."""
        if path not in self._test_modules:
            is_named_so = self._is_named_as_test(path)
            self._test_modules[path] = is_named_so and (self.in_test_folder(path) or self._defines_tests(path))
        return self._test_modules[path]

    def test_modules_in(self, folder: str) -> list[str]:
        return [path for path in self.python_files_in(folder) if self.is_test_module(path)]

    def is_doctest_file(self, path: str) -> bool:
        """Whether it is a text file with examples that pytest runs."""
        globs = self.config_for(path).doctest_globs
        is_named_so = not path.endswith(".py") and any(fnmatchcase(basename(path), glob) for glob in globs)
        return is_named_so and b">>>" in self.tree.skim(path)

    def _is_named_as_test(self, path: str) -> bool:
        name = basename(path)
        if not name.endswith(".py") or name in _NEVER_TEST_MODULES:
            return False
        for pattern in self.config_for(path).test_files:
            if _matches_python_files(path, name, pattern):
                return True
        # Django's habit; but a product can have a module of that name, with functions called `test_…` too.
        return name == "tests.py" and bool(re.search(_USES_A_TEST_FRAMEWORK, self.tree.read(path) or b""))

    def _defines_tests(self, path: str) -> bool:
        config = self.config_for(path)
        return any(
            framework or config.names_a_test(name.decode()) or config.names_a_test_class(name.decode())
            for name, framework in _DEFINITION_OR_FRAMEWORK.findall(self.tree.read(path) or b"")
        )

    # Folders

    def in_test_folder(self, path: str) -> bool:
        """Whether the file lies in a test folder, at any depth. The setting `test-paths` replaces the guess."""
        if self.test_paths is not None:
            return matches_any(path, self.test_paths)
        return any(map(self._is_test_folder, ancestors(path)))

    def test_folders_above(self, path: str) -> list[str]:
        """The folders above the file that are test folders or lie in one, nearest first."""
        return [folder for folder in ancestors(path) if folder and self.in_test_folder(_a_file_in(folder))]

    def _is_test_folder(self, folder: str) -> bool:
        if folder not in self._test_folders:
            if is_test_folder_name(basename(folder)):
                self._test_folders[folder] = not self._may_be_shipped(folder) or self._holds_tests_itself(folder)
            else:
                self._test_folders[folder] = self._may_be_for_tests(folder) and self._is_mostly_tests(folder)
        return self._test_folders[folder]

    def _may_be_shipped(self, folder: str) -> bool:
        """Whether a folder with a test folder's name may be product code, as `django/test` and `src/testing` are."""
        if not self.python_files_in(folder):
            return False
        if self.in_package(folder):
            return True
        is_importable = self.is_package(folder) or basename(dirname(folder)) == "src"
        return is_importable and basename(folder) in ("test", "testing")

    def _holds_tests_itself(self, folder: str) -> bool:
        files = self.python_files_in(folder)
        if basename(folder) == "tests":
            return any(map(self._is_named_as_test, files))
        # `pkg/testing/` is product even if it has tests of its own, in `pkg/testing/tests/`.
        outside_its_tests = (path for path in files if not is_within(path, f"{folder}/tests"))
        return any(self._is_named_as_test(path) and self._defines_tests(path) for path in outside_its_tests)

    def _may_be_for_tests(self, folder: str) -> bool:
        """Whether a folder outside any package is named like `integration`, or is one of pytest's `testpaths`."""
        name = basename(folder)
        if not folder or name in ("src", "lib") or self.in_package(folder):
            return False
        return name in _POSSIBLE_TEST_FOLDERS or folder in self.config_for(_a_file_in(folder)).testpaths

    def _is_mostly_tests(self, folder: str) -> bool:
        """Whether at least half of its modules are tests (in a package, more), and none lies beside what it tests."""
        files = self.python_files_in(folder)
        tests = {basename(path) for path in files if self._is_named_as_test(path)}
        others = {basename(path) for path in files} - tests - _NEVER_TEST_MODULES
        if not tests or any(f"test_{name}" in tests or name.replace(".py", "_test.py") in tests for name in others):
            return False
        return len(tests) > len(others) if self.is_package(folder) else len(tests) >= len(others)


def _matches_python_files(path: str, name: str, pattern: str) -> bool:
    """Whether the file, whose base name is `name`, matches one pattern of pytest's option `python_files`."""
    if "/" in pattern:
        return fnmatchcase(f"/{path}", f"*/{pattern}")
    # `*.py` would make every file a test module, and leave no product to compare.
    if pattern == "*.py" and not any(map(is_test_folder_name, path.split("/"))):
        pattern = "test*.py"
    return fnmatchcase(name, pattern)


def _a_file_in(folder: str) -> str:
    """A made-up path, to ask about a folder where a method takes a file."""
    return f"{folder}/x"
