"""Completing a CI job's clone. Nothing else in redproof fetches."""

import os

from redproof.git.repository import Repository, start_git
from redproof.model.errors import RedproofError

_DEPTHS = ("--depth=64", "--depth=1024", "--unshallow")


def fetch_history(repository: Repository, left: str, right: str) -> None:
    """Fetch until both commits are here, with all that lies between them and their merge base."""
    for depth in _DEPTHS:
        if _is_connected(repository, left, right):
            return
        # A depth would make a complete clone shallow.
        _fetch(repository, [depth] if _shallow_commits(repository) else [], left, right)


def remote_tip(repository: Repository, branch: str) -> str:
    """A branch's commit as origin has it or, where that cannot be asked, as this clone last saw it."""
    try:
        listed = _run_online(repository, "ls-remote", "origin", f"refs/heads/{branch}").split()
    except RedproofError:
        listed = []
    return listed[0] if listed else repository.line("rev-parse", "--verify", "--quiet", f"refs/remotes/origin/{branch}")


def _shallow_commits(repository: Repository) -> set[str]:
    """The commits at which a shallow clone's history is cut off; none in a complete clone."""
    file = repository.common_dir / "shallow"
    return set(file.read_text().split()) if file.exists() else set()


def _is_connected(repository: Repository, left: str, right: str) -> bool:
    """Whether both commits are here, with no cut in the history between them.

    Across a cut, git can name a merge base that is not the latest.
    """
    try:
        between = repository.line("rev-list", f"{left}...{right}", "--").split()
    except RedproofError:
        return False
    return _shallow_commits(repository).isdisjoint(between)


def _fetch(repository: Repository, depth: list[str], *commits: str) -> None:
    options = ("--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head", "--no-auto-gc")
    _run_online(repository, "fetch", *options, *depth, "--end-of-options", "origin", *commits)


def _run_online(repository: Repository, *args: str) -> str:
    protocols = {"GIT_ALLOW_PROTOCOL": os.environ.get("GIT_ALLOW_PROTOCOL", "file:git:http:https:ssh")}
    with start_git(repository.root, (*repository.without_hooks, *args), protocols) as process:
        output, complaint = process.communicate()
    if process.returncode:
        cause = "".join(complaint.decode(errors="replace").strip().splitlines()[:1]).removeprefix("fatal: ")
        hint = "Check out with `fetch-depth: 0`, or leave the checkout's credentials in place."
        raise RedproofError("fetch_failed", f"cannot fetch the history from origin ({cause})", hint)
    return os.fsdecode(output)
