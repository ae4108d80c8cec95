"""A project's pytest configuration, found as pytest finds it but never outside the repository.

For a `pyproject.toml` with `python_files = ["check_*.py"]` under `[tool.pytest.ini_options]`:

    config_in(tree, "").test_files              ["check_*.py"]
    config_in(tree, "").names_a_test("test_x")  True, by pytest's default
"""

import configparser
import copy
import functools
import re
import shlex
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cached_property
from posixpath import basename, join, normpath
from typing import Any

from redproof.git.tree import Tree
from redproof.languages.python.conventions import DEFAULT_TEST_FILES

# In the order in which pytest looks for them. A shared file counts only if it has a section for pytest.
DEDICATED_FILES = ("pytest.toml", ".pytest.toml", "pytest.ini", ".pytest.ini")
SHARED_FILES = ("pyproject.toml", "tox.ini", "setup.cfg")


@dataclass(frozen=True)
class PytestConfig:
    """The options of one configuration file in `folder`. Where no file configures pytest, `path` is None."""

    folder: str
    path: str | None = None
    options: Mapping[str, Any] = field(default_factory=dict, compare=False)

    def words(self, name: str, *default: str) -> list[str]:
        """An option as a list, whether it is written as one or as a string that a shell would split."""
        value = self.options.get(name, default)
        if isinstance(value, list | tuple):
            return [str(word) for word in value]
        if not isinstance(value, str):
            return []
        try:
            return shlex.split(value)
        except ValueError:
            return value.split()

    @cached_property
    def addopts(self) -> list[str]:
        return self.words("addopts")

    @cached_property
    def test_files(self) -> list[str]:
        return self.words("python_files", *DEFAULT_TEST_FILES)

    @cached_property
    def testpaths(self) -> list[str]:
        """The option of that name, as paths from the root of the repository."""
        return [normpath(join(self.folder, path)) for path in self.words("testpaths")]

    @cached_property
    def doctest_globs(self) -> list[str]:
        globs = re.findall(r"--doctest-glob[=\0]([^\0]+)", "\0".join(self.addopts))
        return globs or ["test*.txt"]

    @property
    def has_doctest_modules(self) -> bool:
        return "--doctest-modules" in self.addopts

    def names_a_test(self, name: str) -> bool:
        return _fits(name, self._function_patterns)

    def names_a_test_class(self, name: str) -> bool:
        return _fits(name, self._class_patterns)

    @cached_property
    def _function_patterns(self) -> list[str]:
        return self.words("python_functions", "test")

    @cached_property
    def _class_patterns(self) -> list[str]:
        return self.words("python_classes", "Test")


def _fits(name: str, patterns: list[str]) -> bool:
    """Whether one of the patterns matches, as a prefix or as a glob."""
    return any(name.startswith(pattern) or fnmatchcase(name, pattern) for pattern in patterns)


def read_toml(content: bytes | None) -> dict[str, Any]:
    """A TOML document, which the caller may alter.

    It is empty for a file that is absent or broken; whichever tool needs the file will say so.
    """
    return copy.deepcopy(_parsed_toml(content))


@functools.lru_cache(maxsize=32)
def _parsed_toml(content: bytes | None) -> dict[str, Any]:
    try:
        return tomllib.loads((content or b"").decode("utf-8-sig"))
    except ValueError:
        return {}


def read_ini(content: bytes | None) -> dict[str, dict[str, str]]:
    """The sections of an INI file. There are none in a file that is absent or broken."""
    parser = configparser.ConfigParser(interpolation=None, strict=False, allow_no_value=True)
    try:
        parser.read_string((content or b"").decode("utf-8-sig", "replace"))
    except (configparser.Error, AttributeError):
        return {}
    return {name: dict(parser[name]) for name in parser.sections()}


def table(document: Any, *keys: str) -> dict[str, Any]:
    """The nested table `document[key][key]...`, or an empty one if there is no such table."""
    for key in keys:
        document = document.get(key) if isinstance(document, dict) else None
    return document if isinstance(document, dict) else {}


def pytest_section(name: str, content: bytes | None) -> dict[str, Any] | None:
    """pytest's options in a file of that name, or None if the file does not configure pytest."""
    if content is None or (name in SHARED_FILES and b"pytest" not in content):
        return None
    if name == "pyproject.toml":
        section = table(read_toml(content), "tool", "pytest")
        return section.get("ini_options", section or None)
    document = read_toml(content) if name.endswith(".toml") else read_ini(content)
    return document.get(_ini_section(name), {} if name in DEDICATED_FILES else None)


def _ini_section(name: str) -> str:
    return "tool:pytest" if name == "setup.cfg" else "pytest"


def config_in(tree: Tree, folder: str) -> PytestConfig | None:
    """The configuration in this very folder, if it has one."""
    for name in DEDICATED_FILES + SHARED_FILES:
        options = pytest_section(name, tree.read(join(folder, name)))
        if options is not None:
            return PytestConfig(folder, join(folder, name), options)
    return None


def with_pytest_section(path: str, content: bytes | None, donor: bytes | None) -> bytes | None:
    """A shared file such as `pyproject.toml`, with its pytest section replaced by that of `donor`, another version."""
    name = basename(path)
    if pytest_section(name, content) == pytest_section(name, donor):
        return content
    if content is None:
        return donor
    if name == "pyproject.toml":
        return _with_toml_section(content, donor)
    pattern = re.compile(rb"^\[" + _ini_section(name).encode() + rb"\].*?(?=^\[|\Z)", re.MULTILINE | re.DOTALL)
    return pattern.sub(b"", content) + b"\n" + b"".join(pattern.findall(donor or b""))


def _with_toml_section(content: bytes, donor: bytes | None) -> bytes:
    import tomlkit  # slow to import, and seldom needed

    document = read_toml(content)
    tools = {tool: options for tool, options in table(document, "tool").items() if tool != "pytest"}
    if section := table(read_toml(donor), "tool", "pytest"):
        tools["pytest"] = section
    return tomlkit.dumps(document | {"tool": tools}).encode()
