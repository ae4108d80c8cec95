"""Which Python runs the project's tests, and with what environment."""

import os
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path

from redproof.git.repository import main_worktree
from redproof.model.errors import NotInstalled, RedproofError
from redproof.runners.pytest.hook_environment import users_environment

# The starts of their names. Each would make a run differ from what the project's own configuration says.
_DROPPED_VARIABLES = (
    "COV_CORE_",
    "COVERAGE_PROCESS_",
    "PYTEST_ADDOPTS",
    "PYTEST_CURRENT_TEST",
    "PYTEST_DISABLE_PLUGIN_AUTOLOAD",
    "PYTEST_PLUGINS",
    "PYTEST_VERSION",
    "PYTEST_XDIST_",
    "PYTHONINSPECT",
    "PYTHONOPTIMIZE",
    "REDPROOF_SIDE",
)


def find_python(root: Path, named: str | None) -> Path:
    """The interpreter that the user named, or else the likeliest one.

    The path is not resolved: an environment's interpreter is a link, and only the link knows the environment.
    """
    return choose_python(root, named)[0]


def choose_python(root: Path, named: str | None) -> tuple[Path, str | None]:
    """The interpreter and, unless it was named, why it is the one."""
    environment = users_environment()
    if named is None:
        for place, why in _usual_places(root, environment):
            if program := shutil.which(place, path=environment.get("PATH")):
                return Path(program).absolute(), why
        raise NotInstalled("no_python", "found no Python for the project", "Name its interpreter with --python.")
    place = os.path.expanduser(named)
    if os.path.isdir(place):
        place = os.path.join(place, "bin/python")
    program = shutil.which(place, path=environment.get("PATH"))
    if program is None:
        hint = "Give the path of the project's interpreter, such as .venv/bin/python."
        raise RedproofError("no_python", f"--python {named} is not a program", hint)
    return Path(program).absolute(), None


def _usual_places(root: Path, environment: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """Where to look for an interpreter, best first, each with the reason to show."""
    conda = environment.get("CONDA_PREFIX") if environment.get("CONDA_DEFAULT_ENV") != "base" else None
    for variable, active in (("VIRTUAL_ENV", environment.get("VIRTUAL_ENV")), ("CONDA_PREFIX", conda)):
        if active:
            yield f"{active}/bin/python", f"the active environment ({variable})"
    here = Path.cwd()
    for folder in [*(folder for folder in (here, *here.parents) if root in folder.parents), root]:
        yield from ((f"{folder}/{name}/bin/python", f"the project's {name} folder") for name in (".venv", "venv"))
    nested = [*root.glob("*/.venv/bin/python"), *root.glob("*/venv/bin/python")]
    if len(nested) == 1:
        yield str(nested[0]), "the only environment in a subfolder"
    if main := main_worktree(root):  # a new worktree has no ignored files, and so no environment
        yield from ((f"{main}/{name}/bin/python", f"the main worktree's {name} folder") for name in (".venv", "venv"))
    yield from ((name, "first on PATH; no environment is active or in the project") for name in ("python", "python3"))


def environment_for(python: Path, bytecode: Path, plugins: bool) -> dict[str, str]:
    """The environment of a parent process. `bytecode` is the folder of the probe's bytecode cache."""
    environment = {
        name: value for name, value in users_environment().items() if not name.startswith(_DROPPED_VARIABLES)
    }
    if path := environment.get("PYTHONPATH"):
        environment["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, path.split(os.pathsep)))
    if (python.parent.parent / "pyvenv.cfg").exists():
        environment["VIRTUAL_ENV"] = str(python.parent.parent)
    if not plugins:
        environment["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    return environment | {
        "PATH": os.pathsep.join([str(python.parent), environment.get("PATH", os.defpath)]),
        "PYTHONDONTWRITEBYTECODE": "1",
        "REDPROOF_BYTECODE": str(bytecode),
    }
