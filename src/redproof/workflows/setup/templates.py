"""The texts that `init` writes."""

import contextlib
import json
import re
from importlib import metadata, resources
from pathlib import Path

from redproof.languages.registry import DEFAULT_LANGUAGE
from redproof.model.errors import RedproofError

_GIT_URL = re.compile(r"(?:git\+)?((?:https|ssh)://(?:git@)?[\w.:-]+/[\w./~+-]+?)(?:@([\w./+-]+))?")
_ON_GITHUB = re.compile(r"\w+://(?:git@)?github\.com/([\w.-]+/[\w.-]+?)(?:\.git)?/?")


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
    """The GitHub workflow for a project. `source` is the git URL to install redproof from, with an optional @REF."""
    start = template("workflow.yml").replace(
        "INSTALL_PROJECT", "\n          ".join(DEFAULT_LANGUAGE.install_commands(root))
    )
    if source is None:
        return start + template("steps.yml").replace("GIT_URL", "${{ vars.REDPROOF_SOURCE }}")
    parts = _GIT_URL.fullmatch(source)
    if parts is None:
        hint = "Give the https or ssh URL of redproof's repository, without a password, and @REF if you like."
        raise RedproofError("usage", "--source is not a git URL", hint)
    url, ref = parts.groups()
    if ref and (on_github := _ON_GITHUB.fullmatch(url)):
        return f"{start}      - uses: {on_github[1]}@{ref}\n"
    return start + template("steps.yml").replace("GIT_URL", source.removeprefix("git+"))
