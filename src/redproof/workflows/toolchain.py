"""Letting the language read syntax that is newer than redproof's, with the project's own interpreter."""

from pathlib import Path

from redproof.git.repository import open_repository
from redproof.interfaces.language import Toolchain
from redproof.languages.registry import LANGUAGES
from redproof.model.errors import RedproofError
from redproof.model.settings import Settings
from redproof.runners.registry import RUNNERS
from redproof.storage.scratch import scratch_folder


def use_project_toolchain(root: Path, settings: Settings) -> None:
    """Offer the language the interpreter that would run the tests. Nothing is looked up until a file needs it."""
    LANGUAGES["python"].use_toolchain(lambda: _find_toolchain(root, settings))


def _find_toolchain(root: Path, settings: Settings) -> Toolchain | None:
    """None if there is no interpreter, or if git tracks it: reading a change must never run that change's code."""
    try:
        # The page reads files after its workspace has closed, so the repository is opened anew.
        with scratch_folder() as scratch, open_repository(root, scratch) as repository:
            program = RUNNERS["pytest"].find_untracked_program(repository, settings.python)
    except RedproofError:
        return None
    # A launcher such as asdf's obeys files in the current folder, and under a sandbox those are not trusted.
    return Toolchain(program, Path(root.anchor) if settings.sandbox else root)
