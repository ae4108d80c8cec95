"""The shell that runs a project's command, and where it looks for programs."""

import os
from collections.abc import Mapping
from pathlib import Path

from redproof.model.project import Project
from redproof.project.paths import ancestors

SHELL = "/bin/sh"


def search_path(root: Path, project: Project, environment: Mapping[str, str]) -> str:
    """PATH, after the folders where npm looks for a script's programs. `root` is a checkout or a snapshot."""
    folders = (root / folder / "node_modules/.bin" for folder in (project.root, *ancestors(project.root)))
    return os.pathsep.join([*map(str, filter(Path.is_dir, folders)), environment.get("PATH", os.defpath)])
