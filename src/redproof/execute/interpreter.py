"""Which Python runs the project's tests, and with what environment."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from redproof.git.repository import environment_outside_hooks
from redproof.model.errors import RedproofError

# Each would make a run differ from what the project's own configuration says.
_LEAKS = (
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
    """The path is not resolved: an environment's interpreter is a link, and only the link knows the environment."""
    if named is None:
        found = next(filter(None, (shutil.which(place) for place in _usual_places(root))), None)
        if found is None:
            raise RedproofError("no_python", "found no Python for the project", "Name its interpreter with --python.")
        return Path(found).absolute()
    place = os.path.expanduser(named)
    found = shutil.which(os.path.join(place, "bin/python") if os.path.isdir(place) else place)
    if found is None:
        hint = "Give the path of the project's interpreter, such as .venv/bin/python."
        raise RedproofError("no_python", f"--python {named} is not a program", hint)
    return Path(found).absolute()


def _usual_places(root: Path) -> Iterator[str]:
    conda = os.environ.get("CONDA_PREFIX") if os.environ.get("CONDA_DEFAULT_ENV") != "base" else None
    yield from (f"{active}/bin/python" for active in (os.environ.get("VIRTUAL_ENV"), conda) if active)
    here = Path.cwd()
    for folder in [*(folder for folder in (here, *here.parents) if root in folder.parents), root]:
        yield from (str(folder / name / "bin/python") for name in (".venv", "venv"))
    nested = [*root.glob("*/.venv/bin/python"), *root.glob("*/venv/bin/python")]
    yield from map(str, nested if len(nested) == 1 else ())
    yield from ("python", "python3")


def environment_for(python: Path, bytecode: Path, plugins: bool) -> dict[str, str]:
    environment = {name: value for name, value in environment_outside_hooks().items() if not name.startswith(_LEAKS)}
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
