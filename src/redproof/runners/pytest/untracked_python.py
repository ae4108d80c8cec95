"""The project's interpreter, for commands that must run none of the repository's code."""

import os
from pathlib import Path

from redproof.git.repository import Repository
from redproof.model.errors import RedproofError
from redproof.runners.pytest.interpreter import find_python
from redproof.runners.pytest.sandbox_view import require_untracked


def find_untracked_python(repository: Repository, named: str | None) -> Path:
    """Like `find_python`, but it is an error if git tracks the program, what it links to, or its environment."""
    python = find_python(repository.root, named)
    require_untracked(python, repository)
    for file in (Path(os.path.realpath(python.parent), python.name), Path(os.path.realpath(python))):
        if repository.root in file.parents:
            if repository.line("ls-files", "--recurse-submodules", "--", f":(literal){file}"):
                raise RedproofError("no_python", f"git tracks {file}", "Name an interpreter of your own with --python.")
    return python
