"""The worktrees of one repository, among which a coding agent moves."""

import contextlib
from pathlib import Path

from redproof.model.errors import RedproofError
from redproof.workflows.workspace import working_in


def is_in_same_repository(home: Path, folder: Path) -> bool:
    """Whether the folder is in a worktree of the repository around `home`."""
    with contextlib.suppress(RedproofError), working_in(home) as ours, working_in(folder) as theirs:
        return ours.repository.common_dir == theirs.repository.common_dir
    return False


def other_worktrees(folder: Path) -> list[str]:
    """The folders of the repository's worktrees, except the one around `folder`."""
    with working_in(folder) as (repository, *_):
        lines = repository.line("worktree", "list", "--porcelain").splitlines()
    roots = (Path(line.removeprefix("worktree ")).resolve() for line in lines if line.startswith("worktree "))
    return [str(root) for root in roots if root != repository.root and (root / ".git").exists()]
