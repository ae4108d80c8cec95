"""A project: a part of a repository that has one language and one test runner."""

from msgspec import Struct


class Project(Struct, frozen=True):
    """`language` and `runner` are names in the registries. Like every path, `root` starts at the repository's root."""

    root: str  # "" for the repository's own
    language: str
    runner: str
    command: str | None = None  # what the `command` runner starts, in `root`
    tests: tuple[str, ...] = ()  # globs for the test-side files, where a setting gives them

    @property
    def label(self) -> str:
        """How a message names it, as in `web (vitest)`."""
        return f"{self.root or '.'} ({self.runner})"


PYTHON_PROJECT = Project("", "python", "pytest")
"""All of a repository's Python, however many manifests it has: pytest runs it as one project with several suites."""

NO_PROJECT = Project("", "files", "none")
"""Stands for the changed files that lie in no project. They are sorted like any others, and no test runs for them."""

MARKS_OF_A_PROJECT = frozenset(["go.mod", "package.json", "pyproject.toml", "setup.cfg", "setup.py"])
LANGUAGE_OF_RUNNER = {"pytest": "python", "vitest": "javascript", "jest": "javascript", "go": "go", "command": "files"}
