"""`--setup`: a private clone for each set of manifests, in which the user's command installs the dependencies.

A commit is then checked as if that clone were the user's checkout. So each runner finds what was installed where it
always looks, such as in `.venv` or `node_modules`.
"""

import contextlib
import os
import subprocess
from collections.abc import Iterator, Mapping
from pathlib import Path
from posixpath import basename

from redproof.git.clones import borrowing_clone, ignore_untracked_files
from redproof.git.repository import environment_outside_hooks, open_repository
from redproof.git.tree import Tree
from redproof.languages.registry import LANGUAGES
from redproof.model.errors import RedproofError
from redproof.project.paths import is_manifest
from redproof.project.settings import OWN_FILE
from redproof.runners.registry import variables_for_checks_in_a_clone, variables_for_setup
from redproof.storage.cache import digest
from redproof.storage.scratch import scratch_folder
from redproof.system.disk import remove_tree
from redproof.system.locks import locked_folder
from redproof.system.process import kill_tree

SECONDS_TO_SET_UP = 3600
_LINES_OF_AN_ERROR = 8
# These decide what is installed too, though a check does not treat them as manifests.
_OTHER_INPUTS = frozenset(
    ".node-version .npmrc .nvmrc .python-version .tool-versions bun.lockb go.work go.work.sum npm-shrinkwrap.json "
    "pnpm-workspace.yaml".split()
)


def environment_key(tree: Tree) -> str:
    """A digest of the tree's manifests and lock files."""
    paths = sorted(filter(_decides_dependencies, tree.entries))
    return digest(*(f"{path} {tree.entries[path].oid}" for path in paths))[:16]


def _decides_dependencies(path: str) -> bool:
    if basename(path) == OWN_FILE:
        return False
    return basename(path) in _OTHER_INPUTS or is_manifest(path, LANGUAGES["python"].conventions)


@contextlib.contextmanager
def prepared_clone(repo: Path, commit: str, command: str, home: Path) -> Iterator[Path]:
    """The root of the clone in `home`, to be checked in this block. Whoever comes first runs the command."""
    root, failure_file = home / "clone" / (repo.name or "repository"), home / "failure"
    home.mkdir(parents=True, exist_ok=True)
    with locked_folder(home):
        if not failure_file.exists():  # it is written last, and is empty after a success
            remove_tree(root)
            with scratch_folder() as scratch, open_repository(repo, scratch) as repository:
                borrowing_clone(repository, commit, root)
            failure = _run_setup(command, root, home / "log")
            ignore_untracked_files(root)
            failure_file.write_text(failure, "utf-8")
    if failure := failure_file.read_text("utf-8"):
        hint = "Make the command work in a fresh clone of this commit. The next audit tries it again."
        raise RedproofError("setup_failed", failure, hint)
    with contextlib.chdir(root), _variables(variables_for_checks_in_a_clone(os.environ)):
        yield root


def _run_setup(command: str, root: Path, log: Path) -> str:
    """Why the command failed, or "" if it did not."""
    variables = variables_for_setup(environment_outside_hooks(), root)
    with log.open("wb") as output:
        process = subprocess.Popen(
            command, shell=True, cwd=root, env=variables, stdout=output, stderr=output, start_new_session=True
        )
    try:
        if process.wait(SECONDS_TO_SET_UP) == 0:
            return ""
        how = f"exited with status {process.returncode}"
    except subprocess.TimeoutExpired:
        how = f"did not end within {SECONDS_TO_SET_UP} s"
    finally:
        if process.poll() is None:
            kill_tree(process.pid, seconds_for_orphans=0)
            process.wait()
    last_lines = log.read_text("utf-8", errors="replace").strip().splitlines()[-_LINES_OF_AN_ERROR:]
    return "\n".join([f"--setup {how}", *last_lines])


@contextlib.contextmanager
def _variables(variables: Mapping[str, str]) -> Iterator[None]:
    """Give this process other environment variables for a while."""
    original = dict(os.environ)
    os.environ.clear()
    os.environ.update(variables)
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(original)
