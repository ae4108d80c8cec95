"""The user's environment, where a hook runner has put its own in front of it."""

import os
import shutil
from pathlib import Path

from redproof.git.repository import environment_outside_hooks


def users_environment() -> dict[str, str]:
    """The environment variables as the user had them, before git or pre-commit changed them.

    pre-commit activates the environment that it installed redproof into, which holds nothing of the project.
    """
    environment = environment_outside_hooks()
    active = environment.get("VIRTUAL_ENV")
    if not (active and environment.get("PRE_COMMIT") and any(Path(active).glob(".install_state_v*"))):
        return environment
    del environment["VIRTUAL_ENV"]
    folders = environment.get("PATH", "").split(os.pathsep)
    environment["PATH"] = os.pathsep.join(folder for folder in folders if folder != os.path.join(active, "bin"))
    # What was active before is known only by its place on PATH.
    python = shutil.which("python", path=environment["PATH"])
    if python and (Path(python).parent.parent / "pyvenv.cfg").exists():
        environment["VIRTUAL_ENV"] = str(Path(python).parent.parent)
    return environment
