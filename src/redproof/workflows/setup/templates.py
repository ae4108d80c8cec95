"""The texts that `init` writes."""

import contextlib
import json
import re
from importlib import metadata, resources
from pathlib import Path

from redproof.languages.python.tests.pytest_config import read_toml, table
from redproof.model.errors import RedproofError

_GIT_URL = re.compile(r"(?:git\+)?((?:https|ssh)://(?:git@)?[\w.:-]+/[\w./~+-]+?)(?:@([\w./+-]+))?")
_ON_GITHUB = re.compile(r"\w+://(?:git@)?github\.com/([\w.-]+/[\w.-]+?)(?:\.git)?/?")
_TEST_GROUPS = ("test", "tests", "testing", "dev")
_TEST_REQUIREMENTS = ("requirements-{}", "requirements_{}", "requirements/{}", "{}-requirements", "{}/requirements")


def template(name: str) -> str:
    return (resources.files("redproof") / "templates" / name).read_text(encoding="utf-8")


def installed_from() -> str | None:
    """The git URL and commit that this redproof was installed from, if it was."""
    with contextlib.suppress(metadata.PackageNotFoundError, ValueError, KeyError):
        origin = json.loads(metadata.distribution("redproof").read_text("direct_url.json") or "{}")
        source = f"{origin['url']}@{origin['vcs_info']['commit_id']}"
        return source if _GIT_URL.fullmatch(source) else None
    return None


def workflow_text(root: Path, source: str | None) -> str:
    start = template("workflow.yml").replace("INSTALL_PROJECT", "\n          ".join(_install_commands(root)))
    if source is None:
        return start + template("steps.yml").replace("GIT_URL", "${{ vars.REDPROOF_SOURCE }}")
    parts = _GIT_URL.fullmatch(source)
    if parts is None:
        hint = "Give the https or ssh URL of redproof's repository, without a password, and @REF if you like."
        raise RedproofError("usage", "--source is not a git URL", hint)
    if parts[2] and (on_github := _ON_GITHUB.fullmatch(parts[1])):
        return f"{start}      - uses: {on_github[1]}@{parts[2]}\n"
    return start + template("steps.yml").replace("GIT_URL", source.removeprefix("git+"))


def _install_commands(root: Path) -> list[str]:
    manifest = read_toml((root / "pyproject.toml").read_bytes()) if (root / "pyproject.toml").is_file() else {}
    for_tests = (f"{form.format(group)}.txt" for group in _TEST_GROUPS for form in _TEST_REQUIREMENTS)
    targets = ["-r requirements.txt"] * (root / "requirements.txt").is_file()
    targets += [f"-r {name}" for name in for_tests if (root / name).is_file()][:1]
    if manifest.keys() & {"project", "build-system"} or (root / "setup.py").is_file():
        extras = [name for name in _TEST_GROUPS if name in table(manifest, "project", "optional-dependencies")]
        targets.append(f"-e '.[{extras[0]}]'" if extras else "-e .")
    groups = [f"--group {name}" for name in _TEST_GROUPS if name in table(manifest, "dependency-groups")][:1]
    install = " ".join(["python -m pip install pytest", *targets, *groups])
    return ["python -m pip install --upgrade pip"] * bool(groups) + [install]
