"""Making the demo's sample repository."""

import os
from collections.abc import Mapping
from pathlib import Path

from redproof.git.repository import config_options, start_git
from redproof.model.errors import RedproofError


def commit_files(folder: Path, files: Mapping[str, str], message: str) -> None:
    """Write the files and commit them, making the repository if need be. The user's git settings are ignored."""
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    identity = config_options("user.name=redproof", "user.email=demo@example.com")
    without_settings = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    for command in (("init", "--quiet"), ("add", "--all", "--force"), (*identity, "commit", "--message", message)):
        with start_git(folder, command, without_settings) as process:
            complaint = process.communicate()[1].decode(errors="replace").strip()
        if process.returncode:
            raise RedproofError(
                "git_failed", f"git could not make the sample: {complaint}", "Check your git installation."
            )
