"""Which project `redproof test` runs, where a repository has several."""

import os
from collections.abc import Iterable, Sequence
from posixpath import join, normpath
from typing import NoReturn

from redproof.languages.registry import language_name_of
from redproof.model.errors import RedproofError
from redproof.model.project import PYTHON_PROJECT, Project
from redproof.model.test_ids import TestId
from redproof.project.paths import is_within
from redproof.workflows.projects.split import Split

_AND_BELOW = "/..."  # as Go names the packages below a folder


def choose_project(
    split: Split, named: str | None, folder: str, arguments: Sequence[str], linked: Iterable[str]
) -> Project:
    """The one that is `named`; else that of the paths among the arguments, of the linked tests, or of `folder`."""
    projects = split.projects or [PYTHON_PROJECT]
    if named is not None:
        return _named(projects, named)
    if len(projects) == 1:
        return projects[0]
    in_arguments = [path for argument in arguments if (path := _path_in(split, folder, argument)) is not None]
    in_links = [path for test in linked if (path := TestId.parse(test).path) in split.whole.head]
    for paths in (in_arguments, in_links, [folder]):
        meant = {project: None for path in paths for project in _projects_at(split, path)}
        if len(meant) == 1:
            return next(iter(meant))
        if meant and paths != [folder]:
            _refuse("these tests belong to several projects", list(meant))
    if projects[0].language != "python":
        _refuse("this repository has several projects", projects)
    return projects[0]


def from_its_root(split: Split, project: Project, folder: str, arguments: Sequence[str]) -> tuple[str, list[str]]:
    """The folder in which to start the runner, and the arguments as they are spelled there."""
    if project.language == "python" or (is_within(folder, project.root) and project.runner != "command"):
        return folder, list(arguments)

    def moved(argument: str) -> str:
        if (path := _path_in(split, folder, argument)) is None or not is_within(path, project.root):
            return argument
        inside = os.path.relpath(path or ".", project.root or ".")
        return ("." if inside == "." else f"./{inside}") + (_AND_BELOW if argument.endswith(_AND_BELOW) else "")

    return project.root, list(arguments if folder == project.root else map(moved, arguments))


def _path_in(split: Split, folder: str, argument: str) -> str | None:
    """The file or folder of the repository that an argument names."""
    root, typed = split.whole.head.repository.root, TestId.parse(argument).path.removesuffix(_AND_BELOW)
    path = normpath(join(folder, typed)).removeprefix(f"{root}/")
    is_there = typed and not typed.startswith("-") and not path.startswith(("/", "..")) and os.path.exists(root / path)
    return ("" if path == "." else path) if is_there else None


def _projects_at(split: Split, path: str) -> list[Project]:
    """The owner of a file. For a folder, the owners of the code in it, or only the nearest one's if there are more."""
    head, owner_of = split.whole.head, split.owners.of
    if path in head:
        return list(filter(None, [owner_of(path)]))
    files = [file for file in head.entries if is_within(file, path)]
    owners = dict.fromkeys(filter(None, map(owner_of, list(filter(language_name_of, files)) or files)))
    around = [project for project in owners if is_within(path, project.root)]
    deepest = max((len(project.root) for project in around), default=0)
    return [project for project in around if len(project.root) == deepest] or list(owners)


def _named(projects: Sequence[Project], name: str) -> Project:
    root = normpath(name)
    meant = [project for project in projects if (project.root or ".") == root]
    meant = meant or [project for project in projects if project.runner == name]
    if len(meant) != 1:
        _refuse(f"--project {name} names {'several projects' if meant else 'no project'}", meant or projects)
    return meant[0]


def _refuse(problem: str, projects: Sequence[Project]) -> NoReturn:
    hint = f"Give --project the folder or the runner of one: {', '.join(project.label for project in projects)}."
    raise RedproofError("usage", problem, hint)
