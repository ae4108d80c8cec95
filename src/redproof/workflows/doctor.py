"""`redproof doctor`: the choices that a check would make here, by the same functions."""

import contextlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import msgspec

from redproof.execute.sandbox.bubblewrap import find_bubblewrap
from redproof.git.history import resolve
from redproof.git.tree import Tree, working_tree
from redproof.languages.python import doctor as explaining
from redproof.languages.python.layout import Layout
from redproof.model.diagnosis import Choice, Diagnosis, Problem
from redproof.model.errors import RedproofError
from redproof.model.settings import Settings
from redproof.project.settings import settings_file
from redproof.runners.pytest.fork_server import open_workers
from redproof.runners.pytest.installs import Installs
from redproof.runners.pytest.interpreter import choose_python
from redproof.workflows.check.revisions import find_revisions, settings_for
from redproof.workflows.workspace import Workspace, working_in


def diagnose(repo: Path, typed: str | None, flags: Mapping[str, Any]) -> Diagnosis:
    """One problem does not hide the rest."""
    with working_in(repo) as workspace:
        repository = workspace.repository
        found = Diagnosis(repository=str(repository.root))
        tip = resolve(repository, "HEAD")
        base, head = Tree.of_commit(repository, tip), None
        with _noting_problems(found):
            comparison = find_revisions(repository, typed, staged=False)
            base, head = comparison.base, comparison.head
            why = "HEAD, so only uncommitted work counts" if base.commit == tip else "where this branch began"
            found.base = Choice(base.commit, f"the merge base for {typed}" if typed else why)
        head = head or working_tree(repository, tip)[0]
        settings = Settings(python=flags.get("python"), sandbox=bool(flags.get("sandbox")))
        with _noting_problems(found):
            settings, found.notes = settings_for(base, head, flags)
            _describe_settings(found, base, settings_for(base, head, {})[0])
        layout = Layout(head, settings.test_paths)
        found.pytest_configuration = list(explaining.pytest_configurations(layout))
        found.test_side = list(explaining.test_side_files(layout))
        found.import_roots = list(explaining.import_roots(layout))
        if not layout.test_modules_in(""):
            found.notes.append("No test module was found. Check pytest's python_files, and the setting test-paths.")
        with _noting_problems(found):
            _describe_interpreter(found, workspace, layout, settings, "--python" if flags.get("python") else None)
        found.sandbox = _sandbox()
    return found


@contextlib.contextmanager
def _noting_problems(found: Diagnosis) -> Iterator[None]:
    try:
        yield
    except RedproofError as error:
        found.problems.append(Problem(error.code, error.message, error.hint))


def _describe_settings(found: Diagnosis, base: Tree, settings: Settings) -> None:
    file = settings_file(base)
    why = "as it is at the base" if file else "the base has no redproof.toml and no [tool.redproof]"
    found.settings = Choice(file or "the defaults", why)
    defaults = msgspec.to_builtins(Settings())
    found.changed_settings = {
        name: value for name, value in msgspec.to_builtins(settings).items() if value != defaults[name]
    }


def _describe_interpreter(
    found: Diagnosis, workspace: Workspace, layout: Layout, settings: Settings, flag: str | None
) -> None:
    repository, cache, scratch, cleanup = workspace
    python, why = choose_python(repository.root, settings.python)
    found.interpreter = Choice(str(python), why or f"named by {flag or 'the setting python'}")
    interpreter = cleanup.enter_context(open_workers(repository, settings, cache, scratch)).interpreter()
    found.python, found.pytest = ".".join(map(str, interpreter.version)), interpreter.pytest or None
    installs = Installs([layout], interpreter)
    if installs.installed:
        found.notes.append("The project is installed in this environment. Its imports are turned to each snapshot.")
    if installs.is_imported_by_pytest(interpreter):
        found.notes.append("pytest itself imports this project, so each session needs a new interpreter.")


def _sandbox() -> Choice:
    try:
        return Choice("available", find_bubblewrap()[0])
    except RedproofError as error:
        return Choice("unavailable", error.message)
