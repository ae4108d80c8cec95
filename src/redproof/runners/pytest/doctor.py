"""What `redproof doctor` says about pytest and the project's interpreter."""

import contextlib
from pathlib import Path

from redproof.languages.python.doctor import pytest_configurations
from redproof.languages.python.trees import PythonTrees
from redproof.model.diagnosis import Choice, Diagnosis
from redproof.project.tree_pair import TreePair
from redproof.runners.pytest.installs import Installs
from redproof.runners.pytest.interpreter import choose_python
from redproof.runners.pytest.launch import start_fork_server
from redproof.storage.cache import Cache


def diagnose(diagnosis: Diagnosis, trees: TreePair, cache: Cache, scratch: Path, named_by: str) -> None:
    """Fill in pytest's configuration and the interpreter. What was found before an error stays filled in."""
    layout, repository = PythonTrees.of(trees).layout, trees.head.repository
    diagnosis.pytest_configuration = list(pytest_configurations(layout))
    if not layout.test_modules_in(""):
        diagnosis.notes.append("No test module was found. Check pytest's python_files, and the setting test-paths.")

    python, why = choose_python(repository.root, trees.settings.python)
    diagnosis.interpreter = Choice(str(python), why or f"named by {named_by}")
    with contextlib.closing(start_fork_server(repository, trees.settings, cache, scratch)) as server:
        interpreter = server.interpreter()
    diagnosis.python, diagnosis.pytest = ".".join(map(str, interpreter.version)), interpreter.pytest or None

    installs = Installs([layout], interpreter)
    if installs.installed:
        diagnosis.notes.append("The project is installed in this environment. Its imports are turned to each snapshot.")
    if installs.is_imported_by_pytest(interpreter):
        diagnosis.notes.append("pytest itself imports this project, so each session needs a new interpreter.")
