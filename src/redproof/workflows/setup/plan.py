"""What `init` would add to a repository, and adding it."""

import os
import shutil
from collections.abc import Collection
from pathlib import Path

from redproof.languages.python.tests.pytest_config import read_toml, table
from redproof.model.errors import RedproofError
from redproof.model.setup import Part, SetupPlan, Step
from redproof.project.settings import OWN_FILE, SHARED_FILE
from redproof.storage.cache import write_atomically
from redproof.workflows.setup.claude_hooks import SETTINGS_FILE, hooks_step
from redproof.workflows.setup.templates import installed_from, template, workflow_text
from redproof.workflows.workspace import working_in

WORKFLOW_FILE, SKILL_FILE = ".github/workflows/redproof.yml", ".claude/skills/redproof/SKILL.md"


def set_up(repo: Path, parts: Collection[str], source: str | None, write: bool) -> SetupPlan:
    with working_in(repo) as (repository, *_):
        root = repository.root
    source = source or installed_from()
    steps = [
        _settings_step(root),
        _new_file(root, "workflow", WORKFLOW_FILE, workflow_text(root, source), "checks each pull request"),
        _new_file(root, "skill", SKILL_FILE, template("SKILL.md"), "teaches a coding agent to prove its changes"),
        _obstacle(root, "hooks", SETTINGS_FILE) or hooks_step(root),
    ]
    plan = SetupPlan(written=write, steps=[step for step in steps if not parts or step.part in parts])
    added = [step for step in plan.steps if step.content is not None]
    for step in added if write else ():
        _write(root / step.path, step)
    notes = {
        "settings": "Settings are read from the base, so they apply once they are committed there.",
        "workflow": "See that the workflow installs your project's test dependencies."
        + " Set the repository variable REDPROOF_SOURCE to redproof's git URL, or pass --source." * (not source),
        "hooks": "" if shutil.which("redproof") else "The hooks need `redproof` on PATH, and it is not there now.",
    }
    plan.notes = [note for step in added if (note := notes.get(step.part))]
    return plan


def _settings_step(root: Path) -> Step:
    shared = root / SHARED_FILE
    content = shared.read_bytes() if shared.is_file() else b""
    manifest = read_toml(content)
    # A file of its own would take the place of that table, also where the file is UTF-16 or is broken for now.
    if "redproof" in table(manifest, "tool") or (not manifest and b"tool.redproof" in content.replace(b"\0", b"")):
        return Step(part="settings", path=SHARED_FILE, action="keep", why="it has [tool.redproof] already")
    return _new_file(root, "settings", OWN_FILE, template("settings.toml"), "the settings, each at its default")


def _new_file(root: Path, part: Part, path: str, content: str, why: str) -> Step:
    if os.path.lexists(root / path):
        return Step(part=part, path=path, action="keep", why="it exists already")
    return _obstacle(root, part, path) or Step(
        part=part, path=path, action="create", why=why, content=content, shown=content
    )


def _obstacle(root: Path, part: Part, path: str) -> Step | None:
    if not Path(os.path.realpath(root / path)).is_relative_to(root):
        return Step(part=part, path=path, action="keep", why="a link leads out of the repository there")
    for folder in Path(path).parents:
        if os.path.lexists(root / folder) and not (root / folder).is_dir():
            return Step(part=part, path=path, action="keep", why=f"{folder} is not a folder")
    return None


def _write(file: Path, step: Step) -> None:
    assert step.content is not None
    file = Path(os.path.realpath(file))
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        mode = file.stat().st_mode if step.action == "extend" else None
        write_atomically(file, step.content.encode(errors="backslashreplace"))
        if mode is not None:
            file.chmod(mode)
    except OSError as error:
        hint = "Check permissions and free space, and run init again; it adds only what is missing."
        raise RedproofError("system", f"cannot write {step.path}: {error.strerror}", hint) from None
