"""Finding Node.js, and the runner that a project has installed."""

import json
import shlex
import shutil
from dataclasses import dataclass
from pathlib import Path

from redproof.git.tree import Tree
from redproof.languages.javascript.packages import packages_of
from redproof.model.errors import NotInstalled
from redproof.model.project import Project

OLDEST_SUPPORTED = {"vitest": 2, "jest": 29}


@dataclass(frozen=True)
class Installation:
    """`package` is the real folder of the runner's package."""

    node: Path
    package: Path
    version: str


def find_node() -> Path | None:
    program = shutil.which("node")
    return Path(program).absolute() if program else None


def find_installation(tree: Tree, project: Project) -> Installation:
    """What would run the project's tests in the checkout. Raises `NotInstalled` if something is missing."""
    node, runner = find_node(), project.runner
    if node is None:
        raise NotInstalled("no_node", f"{project.label} needs Node.js, and `node` is not on PATH", "Install Node.js.")
    folder = tree.repository.root / project.root
    for place in (folder, *folder.parents):
        package = place / "node_modules" / runner
        if version := _version_of(package):
            _require_supported(runner, version)
            return Installation(node, package.resolve(), version)
        if (place / ".pnp.cjs").exists():
            hint = "Set `nodeLinker: node-modules` in .yarnrc.yml, and run `yarn install`."
            raise NotInstalled(
                "not_installed", f"{project.label} uses Yarn's Plug'n'Play, which is not supported", hint
            )
    command, where = packages_of(tree).install_command(project.root)
    hint = f"Run `cd {shlex.quote(where)} && {command}`." if where else f"Run `{command}`."
    raise NotInstalled("not_installed", f"{runner} is not installed in {project.root or 'the repository'}", hint)


def _version_of(package: Path) -> str:
    try:
        return str(json.loads((package / "package.json").read_bytes())["version"])
    except (OSError, ValueError, KeyError, TypeError):
        return ""


def _require_supported(runner: str, version: str) -> None:
    major, oldest = version.partition(".")[0], OLDEST_SUPPORTED[runner]
    if major.isdigit() and int(major) < oldest:
        hint = f"Upgrade {runner}, or set up a `command` runner that writes JUnit XML."
        raise NotInstalled("not_installed", f"{runner} {version} is installed, and {oldest} or later is needed", hint)
