"""What `init` would add to a repository, and adding it."""

import os
import shutil
from collections.abc import Collection
from pathlib import Path

from redproof.model.errors import RedproofError
from redproof.model.setup import SetupPart, SetupPlan, SetupStep
from redproof.project.settings import OWN_FILE, SHARED_FILE
from redproof.storage.cache import write_atomically
from redproof.workflows.setup.claude_hooks import SETTINGS_FILE, hooks_step
from redproof.workflows.setup.manifest import has_entry, parse_manifest
from redproof.workflows.setup.templates import installed_from, template, workflow_text
from redproof.workflows.workspace import working_in

WORKFLOW_FILE, SKILL_FILE = ".github/workflows/redproof.yml", ".claude/skills/redproof/SKILL.md"


def set_up(repo: Path, parts: Collection[str], source: str | None, write: bool) -> SetupPlan:
    """Plan the named parts, or all if none is named. With `write`, also write their files."""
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
    if write:
        for step in added:
            _write(root / step.path, step)
    plan.notes = [note for step in added if (note := _note_on(step.part, source))]
    return plan


def _note_on(part: SetupPart, source: str | None) -> str | None:
    """What the user still has to do or know, once this part is added."""
    if part == "settings":
        return "Settings are read from the base, so they apply once they are committed there."
    if part == "workflow":
        note = "See that the workflow installs your project's test dependencies."
        if not source:
            note += " Set the repository variable REDPROOF_SOURCE to redproof's git URL, or pass --source."
        return note
    if part == "hooks" and not shutil.which("redproof"):
        return "The hooks need `redproof` on PATH, and it is not there now."
    return None


def _settings_step(root: Path) -> SetupStep:
    shared = root / SHARED_FILE
    content = shared.read_bytes() if shared.is_file() else b""
    manifest = parse_manifest(content)
    # A file of its own would take the place of that table, also where the file is UTF-16 or is broken for now.
    if has_entry(manifest, "tool", "redproof") or (not manifest and b"tool.redproof" in content.replace(b"\0", b"")):
        return SetupStep(part="settings", path=SHARED_FILE, action="keep", why="it has [tool.redproof] already")
    return _new_file(root, "settings", OWN_FILE, template("settings.toml"), "the settings, each at its default")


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
