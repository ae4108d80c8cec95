"""The commands with which the generated GitHub workflow installs a project and its test dependencies."""

from pathlib import Path
from typing import Any

from redproof.languages.python.tests.pytest_config import read_toml, table

_TEST_GROUPS = ("test", "tests", "testing", "dev")
_TEST_REQUIREMENTS = ("requirements-{}", "requirements_{}", "requirements/{}", "{}-requirements", "{}/requirements")


def install_commands(root: Path) -> list[str]:
    """The shell commands, as far as the project's files tell. The user is asked to check them."""
    pyproject = root / "pyproject.toml"
    manifest = read_toml(pyproject.read_bytes()) if pyproject.is_file() else {}
    words = ["python -m pip install pytest", *(f"-r {name}" for name in _requirement_files(root))]
    if manifest.keys() & {"project", "build-system"} or (root / "setup.py").is_file():
        extra = _test_group_in(manifest, "project", "optional-dependencies")
        words.append(f"-e '.[{extra}]'" if extra else "-e .")
    if group := _test_group_in(manifest, "dependency-groups"):
        # Only a recent pip knows `--group`.
        return ["python -m pip install --upgrade pip", " ".join([*words, f"--group {group}"])]
    return [" ".join(words)]


def _requirement_files(root: Path) -> list[str]:
    """The main list of requirements and the first list for tests, where they exist."""
    names = ["requirements.txt"] if (root / "requirements.txt").is_file() else []
    for_tests = (f"{form.format(group)}.txt" for group in _TEST_GROUPS for form in _TEST_REQUIREMENTS)
    return names + [name for name in for_tests if (root / name).is_file()][:1]


def _test_group_in(manifest: dict[str, Any], *keys: str) -> str | None:
    return next((group for group in _TEST_GROUPS if group in table(manifest, *keys)), None)
