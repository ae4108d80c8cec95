"""The user's environment, where a hook runner has put its own in front of it."""

import os
import shutil
from pathlib import Path

from redproof.git.repository import environment_outside_hooks


def users_environment() -> dict[str, str]:
    """The environment variables as the user had them, before git, pre-commit or prek changed them.

    Those two activate the environment that they installed redproof into, which holds nothing of the project.
    """
    environment = environment_outside_hooks()
    active = environment.get("VIRTUAL_ENV")
    if not (active and environment.get("PRE_COMMIT") and _is_a_hooks_own(Path(active))):
        return environment
    del environment["VIRTUAL_ENV"]
    folders = environment.get("PATH", "").split(os.pathsep)
    # `uvx prek` and `pipx run pre-commit` put one more environment in front.
    folders = [folder for folder in folders if folder != os.path.join(active, "bin") and not _is_a_runners_own(folder)]
    environment["PATH"] = os.pathsep.join(folders)
    # What was active before is known only by its place on PATH.
    python = shutil.which("python", path=environment["PATH"])
    if python and (Path(python).parent.parent / "pyvenv.cfg").exists():
        environment["VIRTUAL_ENV"] = str(Path(python).parent.parent)
    return environment


def _is_a_hooks_own(environment: Path) -> bool:
    return any(environment.glob(".install_state_v*")) or (environment / ".prek-hook.json").exists()


def _is_a_runners_own(folder: str) -> bool:
    """Whether a folder on PATH is that of an environment that has a hook runner, and no pytest."""
    programs = Path(folder)
    has_runner = any(os.path.exists(programs / name) for name in ("prek", "pre-commit"))
    if not (has_runner and os.path.exists(programs.parent / "pyvenv.cfg")):
        return False
    return not any(programs.parent.glob("lib/*/site-packages/pytest"))
