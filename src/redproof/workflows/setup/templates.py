"""The templates of what `init` writes, and where this redproof came from."""

import contextlib
import json
import re
from importlib import metadata, resources

GIT_URL = re.compile(r"(?:git\+)?((?:https|ssh)://(?:git@)?[\w.:-]+/[\w./~+-]+?)(?:@([\w./+-]+))?")


def template(name: str) -> str:
    return (resources.files("redproof") / "templates" / name).read_text(encoding="utf-8")


def installed_from() -> str | None:
    """The git URL and commit that this redproof was installed from, if it was."""
    with contextlib.suppress(metadata.PackageNotFoundError, ValueError, KeyError):
        origin = json.loads(metadata.distribution("redproof").read_text("direct_url.json") or "{}")
        source = f"{origin['url']}@{origin['vcs_info']['commit_id']}"
        return source if GIT_URL.fullmatch(source) else None
    return None
