"""The variables that keep `audit --setup` in a clone's own `.venv`, and out of the user's environment."""

import os
from collections.abc import Mapping
from pathlib import Path

_ACTIVE_ENVIRONMENT = ("VIRTUAL_ENV", "CONDA_PREFIX", "UV_PROJECT_ENVIRONMENT")


def without_active_environment(variables: Mapping[str, str]) -> dict[str, str]:
    """With none active, a project's `.venv` is chosen. If it has none, PATH still leads to the one that was."""
    return {name: value for name, value in variables.items() if name not in _ACTIVE_ENVIRONMENT}


def for_installing_in(variables: Mapping[str, str], root: Path) -> dict[str, str]:
    """Once the command has made `.venv`, its `python` and `pip` come first. Until then, pip installs nothing."""
    active = variables.get("VIRTUAL_ENV")
    folders = variables.get("PATH", os.defpath).split(os.pathsep)
    folders = [folder for folder in folders if not active or Path(folder) != Path(active, "bin")]
    return without_active_environment(variables) | {
        "PATH": os.pathsep.join([str(root / ".venv/bin"), *folders]),
        "PIP_REQUIRE_VIRTUALENV": "1",
        "PIPENV_VENV_IN_PROJECT": "1",
        "POETRY_VIRTUALENVS_IN_PROJECT": "true",
    }
