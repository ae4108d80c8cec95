"""The `runners` setting: projects that the user declares, in place of the guess."""

from posixpath import join, normpath
from typing import NoReturn

from redproof.model.errors import RedproofError
from redproof.model.project import LANGUAGE_OF_RUNNER, Project
from redproof.model.settings import RunnerSetting

REPORT = "{report}"


def declared_projects(runners: tuple[RunnerSetting, ...], file: str = "the settings") -> list[Project]:
    """A project for each entry. Raises `RedproofError` for one that makes no sense; `file` names where it stands."""
    projects: list[Project] = []
    for number, entry in enumerate(runners, start=1):
        where = f"entry {number} of runners in {file}"
        project = _project_of(entry, where)
        if any((other.root, other.language) == (project.root, project.language) for other in projects):
            _refuse(where, "has the same root as an earlier one", "Keep one of them, or give each its own root.")
        projects.append(project)
    return projects


def _project_of(entry: RunnerSetting, where: str) -> Project:
    kind = entry.kind or ("command" if entry.command is not None else None)
    if kind is None:
        _refuse(where, "has neither kind nor command", 'Add one, such as kind = "vitest".')
    if kind not in LANGUAGE_OF_RUNNER:
        _refuse(where, f"has an unknown kind, {kind!r}", f"The kinds are: {', '.join(LANGUAGE_OF_RUNNER)}.")
    if kind == "command" and REPORT not in (entry.command or ""):
        hint = f'Say where it has to write its JUnit XML, as in command = "make test JUNIT={REPORT}".'
        _refuse(where, f"needs a command with {REPORT} in it", hint)
    if kind != "command" and entry.command is not None:
        _refuse(where, f"has a command, which the kind {kind!r} does not take", "Drop either the command or the kind.")
    root = _inside(entry.root, "", where, "root")
    tests = (_inside(glob.removeprefix(f"{root}/"), root, where, "tests") for glob in entry.tests)
    return Project(root, LANGUAGE_OF_RUNNER[kind], kind, entry.command, tuple(tests))


def _inside(typed: str, start: str, where: str, key: str) -> str:
    """A path from the repository's root, for one that was typed from the folder `start`."""
    path = normpath(join(start, typed.replace("\\", "/")))
    if path.startswith("/") or path.split("/")[0] == "..":
        _refuse(where, f"has {key} outside the repository, {typed!r}", "Give a relative path that stays inside it.")
    return "" if path == "." else path


def _refuse(where: str, problem: str, hint: str) -> NoReturn:
    raise RedproofError("bad_setting", f"{where} {problem}", hint)
