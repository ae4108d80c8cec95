"""Completing a CI job's clone. Nothing else in redproof fetches."""

import contextlib
import os

from redproof.git.history import recent_edits
from redproof.git.repository import Repository, config_options, start_git
from redproof.git.tree import SUBMODULE, Tree
from redproof.model.errors import RedproofError

_DEPTHS = ("--depth=64", "--depth=1024", "--unshallow")
_FETCH_OPTIONS = ("--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head", "--no-auto-gc")
_MOST_PATHS_OF_A_REVERT, _COMMITS_SEARCHED_FOR_A_REVERT = 200, 500


def fetch_history(repository: Repository, left: str, right: str) -> None:
    """Fetch until both commits are here, with all that lies between them and their merge base."""
    for depth in _DEPTHS:
        if _is_connected(repository, left, right):
            return
        # A depth would make a complete clone shallow.
        _fetch(repository, [depth] if _shallow_commits(repository) else [], left, right)


def fetch_contents(repository: Repository, base: str, head: str) -> None:
    """In a partial clone, fetch the files of `base..head` and of the commits that it starts from."""
    if not any((repository.common_dir / "objects/pack").glob("*.promisor")):
        return
    listed = repository.line("rev-list", "--boundary", f"{base}..{head}", "--").replace("-", "").split()
    start = repository.line("merge-base", base, head)
    commits = "".join(f"{commit}\n" for commit in filter(None, (start, head, *listed))).encode()
    for _ in ("the trees, in a clone without those", "the files"):
        objects = repository.run("rev-list", "--objects", "--missing=print", "--no-walk", "--stdin", stdin=commits)
        _fetch_objects(repository, [line[1:].decode() for line in objects.splitlines() if line.startswith(b"?")])
    with contextlib.suppress(RedproofError):  # without these, a revert only looks like any other change
        _fetch_objects(repository, _earlier_versions(repository, start, head))


def _earlier_versions(repository: Repository, base: str, head: str) -> list[str]:
    """The changed files as they were around the recent commits that the change may undo."""
    paths = Tree.of_commit(repository, base).differences(Tree.of_commit(repository, head))
    if not 0 < len(paths) <= _MOST_PATHS_OF_A_REVERT:
        return []
    commits = recent_edits(repository, base, paths, _COMMITS_SEARCHED_FOR_A_REVERT)
    edits = [edit for commit in commits if len(commit.edits) == len(paths) for edit in commit.edits]
    return [entry.oid for edit in edits for entry in (edit.before, edit.after) if entry and entry.mode != SUBMODULE]


def _fetch_objects(repository: Repository, oids: list[str]) -> None:
    """Fetch objects by their ids, all at once. With a negotiation, the server would leave out those of our commits."""
    if oids:
        command = (*config_options("fetch.negotiationAlgorithm=noop"), "fetch", *_FETCH_OPTIONS, "--filter=blob:none")
        _run_online(repository, *command, "--stdin", "origin", stdin="".join(f"{oid}\n" for oid in set(oids)))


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
    _run_online(repository, "fetch", *_FETCH_OPTIONS, *depth, "--end-of-options", "origin", *commits)


def _run_online(repository: Repository, *args: str, stdin: str = "") -> str:
    protocols = {"GIT_ALLOW_PROTOCOL": os.environ.get("GIT_ALLOW_PROTOCOL", "file:git:http:https:ssh")}
    with start_git(repository.root, (*repository.without_hooks, *args), protocols) as process:
        output, complaint = process.communicate(stdin.encode())
    if process.returncode:
        cause = "".join(complaint.decode(errors="replace").strip().splitlines()[:1]).removeprefix("fatal: ")
        hint = "Check out with `fetch-depth: 0` and no `filter`, or leave the checkout's credentials in place."
        raise RedproofError("fetch_failed", f"cannot fetch the history from origin ({cause})", hint)
    return os.fsdecode(output)
