"""`redproof doctor`: the choices that a check would make here, by the same functions."""

import contextlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import msgspec

from redproof.execute.sandbox.bubblewrap import find_bubblewrap
from redproof.git.history import resolve
from redproof.git.tree import Tree, working_tree
from redproof.languages.registry import LANGUAGES
from redproof.model.diagnosis import Choice, Diagnosis, Problem
from redproof.model.errors import RedproofError
from redproof.model.project import Project
from redproof.model.settings import Settings
from redproof.project.declared import declared_projects
from redproof.project.settings import settings_file
from redproof.project.tree_pair import TreePair
from redproof.runners.registry import RUNNERS
from redproof.workflows.check.revisions import find_revisions, settings_for
from redproof.workflows.projects.find import notes_on_projects
from redproof.workflows.projects.split import Split
from redproof.workflows.toolchain import use_project_toolchain
from redproof.workflows.workspace import Workspace, working_in


def diagnose(repo: Path, typed: str | None, flags: Mapping[str, Any]) -> Diagnosis:
    """What a check would use here, and each problem that it would meet. One problem does not hide the rest."""
    with working_in(repo) as workspace:
        repository = workspace.repository
        diagnosis = Diagnosis(repository=str(repository.root))
        tip = resolve(repository, "HEAD")
        base, head = Tree.of_commit(repository, tip), None
        with _noting_problems(diagnosis):
            revisions = find_revisions(repository, typed, staged=False)
            base, head = revisions.base, revisions.head
            why = "HEAD, so only uncommitted work counts" if base.commit == tip else "where this branch began"
            diagnosis.base = Choice(base.commit, f"the merge base for {typed}" if typed else why)
        head = head or working_tree(repository, tip)[0]
        settings = Settings(python=flags.get("python"), sandbox=bool(flags.get("sandbox")))
        with _noting_problems(diagnosis):
            settings, diagnosis.notes = settings_for(base, head, flags)
            _describe_settings(diagnosis, base, settings_for(base, head, {})[0])
        trees, named_by = TreePair(base, head, settings), "--python" if flags.get("python") else "the setting python"
        use_project_toolchain(repository.root, settings)
        split = Split(trees, workspace.cache)
        diagnosis.notes += notes_on_projects(base, head, settings)
        for project in split.projects:
            _diagnose_project(diagnosis, split.pair(project, _changed_in(split, project)), workspace, named_by)
        if not split.projects:
            hint = "Add tests for pytest, Vitest, Jest or Go, or give another runner's command in the setting runners."
            diagnosis.problems.append(Problem("no_project", "found no project with a test runner", hint))
        diagnosis.sandbox = _sandbox()
    return diagnosis


def _changed_in(split: Split, project: Project) -> list[str]:
    return next((pair.changed_paths for pair in split.own_pairs if pair.project == project), [])


def _diagnose_project(diagnosis: Diagnosis, trees: TreePair, workspace: Workspace, named_by: str) -> None:
    project, earlier_test_side = trees.project, diagnosis.test_side
    is_declared = project in declared_projects(trees.settings.runners)
    why = "given by the setting runners" if is_declared else "found in the repository"
    diagnosis.projects.append(Choice(project.label, why))
    diagnosis.test_side = []
    with _noting_problems(diagnosis):
        LANGUAGES[project.language].diagnose(diagnosis, trees)
        RUNNERS[project.runner].diagnose(diagnosis, trees, workspace.cache, workspace.scratch, named_by)
    diagnosis.test_side = list({choice.value: choice for choice in (*earlier_test_side, *diagnosis.test_side)}.values())


@contextlib.contextmanager
def _noting_problems(diagnosis: Diagnosis) -> Iterator[None]:
    try:
        yield
    except RedproofError as error:
        diagnosis.problems.append(Problem(error.code, error.message, error.hint))


def _describe_settings(diagnosis: Diagnosis, base: Tree, settings: Settings) -> None:
    file = settings_file(base)
    why = "as it is at the base" if file else "the base has no redproof.toml and no [tool.redproof]"
    diagnosis.settings = Choice(file or "the defaults", why)
    defaults = msgspec.to_builtins(Settings())
    diagnosis.changed_settings = {
        name: value for name, value in msgspec.to_builtins(settings).items() if value != defaults[name]
    }


def _sandbox() -> Choice:
    try:
        return Choice("available", find_bubblewrap()[0])
    except RedproofError as error:
        return Choice("unavailable", error.message)
