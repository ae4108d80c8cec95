"""What `init` would add to a repository, and adding it."""

import os
import shutil
from collections.abc import Collection, Iterator
from pathlib import Path

from redproof.model.errors import RedproofError
from redproof.model.setup import SetupPart, SetupPlan, SetupStep
from redproof.project.settings import OWN_FILE, SHARED_FILE
from redproof.storage.cache import write_atomically
from redproof.workflows.setup.claude_hooks import SETTINGS_FILE, hooks_step
from redproof.workflows.setup.project_files import ProjectFiles, entry
from redproof.workflows.setup.templates import installed_from, template
from redproof.workflows.setup.workflow import install_steps, workflow_text
from redproof.workflows.workspace import working_in

WORKFLOW_FILE, SKILL_FILE = ".github/workflows/redproof.yml", ".claude/skills/redproof/SKILL.md"


def set_up(repo: Path, parts: Collection[str], source: str | None, write: bool, strict: bool = False) -> SetupPlan:
    """Plan the named parts, or all if none is named. With `write`, also write their files.

    With `strict`, the Stop hook also refuses a change whose tests leave gaps.
    """
    with working_in(repo) as (repository, *_):
        root, files = repository.root, ProjectFiles.of(repository)
    source, installing = source or installed_from(), install_steps(files)
    steps = [
        _settings_step(files),
        _new_file(root, "workflow", WORKFLOW_FILE, workflow_text(installing, source), "checks each pull request"),
        _new_file(root, "skill", SKILL_FILE, template("SKILL.md"), "teaches a coding agent to prove its changes"),
        _obstacle(root, "hooks", SETTINGS_FILE) or hooks_step(root, strict),
    ]
    plan = SetupPlan(written=write, steps=[step for step in steps if not parts or step.part in parts])
    added = [step for step in plan.steps if step.content is not None]
    if write:
        for step in added:
            _write(root / step.path, step)
    plan.notes = [note for step in added for note in _notes_on(step.part, source, bool(installing), strict)]
    return plan


def _notes_on(part: SetupPart, source: str | None, found_a_project: bool, strict: bool) -> Iterator[str]:
    """What the user still has to do or know, once this part is added."""
    if part == "settings":
        yield "Settings are read from the base, so they apply once they are committed there."
    if part == "workflow":
        if found_a_project:
            yield "See that the workflow installs your project's test dependencies, and add any build or service."
        else:
            yield "No Python, Node.js or Go project was found. Add the steps that install yours to the workflow."
        if not source:
            yield "Set the repository variable REDPROOF_SOURCE to redproof's git URL, or pass --source."
    if part == "hooks":
        if not strict:
            yield "To make an agent close each gap in its tests before it stops, use `redproof init --write --strict`."
        if not shutil.which("redproof"):
            yield "The hooks need `redproof` on PATH, and it is not there now."


def _settings_step(files: ProjectFiles) -> SetupStep:
    manifest = files.toml(SHARED_FILE)
    # A file of its own would take the place of that table, also where the file is broken for now.
    if entry(manifest, "tool", "redproof") is not None or (not manifest and "tool.redproof" in files.text(SHARED_FILE)):
        return SetupStep(part="settings", path=SHARED_FILE, action="keep", why="it has [tool.redproof] already")
    return _new_file(files.root, "settings", OWN_FILE, template("settings.toml"), "the settings, each at its default")


def _new_file(root: Path, part: SetupPart, path: str, content: str, why: str) -> SetupStep:
    if os.path.lexists(root / path):
        return SetupStep(part=part, path=path, action="keep", why="it exists already")
    return _obstacle(root, part, path) or SetupStep(
        part=part, path=path, action="create", why=why, content=content, shown=content
    )


def _obstacle(root: Path, part: SetupPart, path: str) -> SetupStep | None:
    """A step that leaves the path alone, if no file can safely be written there."""
    if not Path(os.path.realpath(root / path)).is_relative_to(root):
        return SetupStep(part=part, path=path, action="keep", why="a link leads out of the repository there")
    for folder in Path(path).parents:
        if os.path.lexists(root / folder) and not (root / folder).is_dir():
            return SetupStep(part=part, path=path, action="keep", why=f"{folder} is not a folder")
    return None


def _write(file: Path, step: SetupStep) -> None:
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
