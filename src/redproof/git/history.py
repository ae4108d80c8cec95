"""Refs, merge bases, commits and their authors."""

import os
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from redproof.git.repository import Repository, config_options, split_records, start_git
from redproof.git.tree import TreeEntry
from redproof.model.errors import RedproofError

_USUAL_DEFAULT_BRANCHES = ("main", "master", "trunk", "develop")
_DEEPEN = "Run `git fetch --unshallow` (in GitHub Actions, check out with `fetch-depth: 0`)."


class Commit(NamedTuple):
    sha: str
    parents: tuple[str, ...]
    author: str
    message: str


class FileEdit(NamedTuple):
    """What a commit did to a file. A side where the file does not exist is None."""

    path: str
    before: TreeEntry | None
    after: TreeEntry | None


class CommitEdits(NamedTuple):
    """A commit, its first parent, and how some files differ between the two."""

    sha: str
    parent: str
    edits: list[FileEdit]


def is_shallow(repository: Repository) -> bool:
    return (repository.common_dir / "shallow").exists()


def _find_commit(repository: Repository, ref: str) -> str:
    query = ("rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")
    sha = repository.run(*query, allow=(0, 1, 128)).decode().strip()
    return sha if sha.isalnum() else ""


def resolve(repository: Repository, ref: str, flag: str = "") -> str:
    """The full sha of the commit that `ref` names. `flag` is the option that gave it, for the error."""
    if sha := _find_commit(repository, ref):
        return sha
    if ref == "HEAD" or not repository.line("rev-list", "-n1", "--all"):
        raise RedproofError(
            "no_commits", "the repository has no commits on this branch", "Commit the starting point first."
        )
    unknown = f"{flag} {ref!r} names no commit".strip()
    if is_shallow(repository):
        raise RedproofError("unknown_ref", f"{unknown} in this shallow clone", f"Check its spelling. {_DEEPEN}")
    raise RedproofError("unknown_ref", unknown, "Check its spelling with `git branch -a` or `git tag`, or fetch it.")


def merge_base(repository: Repository, left: str, right: str, names: str) -> str:
    """The latest commit that both share. `names` describes the two in errors: `main and HEAD`."""
    if left == right:
        return left
    if base := repository.line("merge-base", left, right):
        return base
    if is_shallow(repository):
        raise RedproofError("shallow_clone", f"this shallow clone holds no merge base of {names}", _DEEPEN)
    raise RedproofError("no_merge_base", f"{names} share no history", "Name a ref that this branch started from.")


def _with_unfinished_merge(repository: Repository, head: str) -> str:
    """A private commit with the parents that the next commit will have, or `head` where no merge is under way."""
    try:
        merged = (repository.git_dir / "MERGE_HEAD").read_text().split()
    except OSError:
        return head
    parents = (word for parent in (head, *merged) for word in ("-p", parent))
    author = config_options("user.name=redproof", "user.email=redproof@invalid")
    return repository.line(*author, "commit-tree", "--no-gpg-sign", *parents, "-m", "merge", f"{head}^{{tree}}")


def base_of_work(repository: Repository, head: str, start: str | None = None, name: str = "") -> str:
    """The base of uncommitted work on `head`: where it left the commit `start`, or else the default branch.

    What an unfinished merge brings in from there is no part of the change, and must not prove it.
    """
    joined = _with_unfinished_merge(repository, head)
    base = merge_base(repository, start, joined, f"{name} and HEAD") if start else _branch_point(repository, joined)
    return head if base == joined else base


def _branch_point(repository: Repository, head: str) -> str:
    """Where the current branch left the default branch: `head` itself on that branch."""
    refs = _branches(repository)
    current = repository.line("symbolic-ref", "--quiet", "HEAD")
    for name in _default_branch_candidates(repository, refs):
        places = (f"refs/heads/{name}", f"refs/remotes/origin/{name}", f"refs/remotes/upstream/{name}")
        if current == places[0]:
            return head
        if tips := [place for place in places if place in refs]:
            # With several tips, git answers with the latest point that any of them shares with the head.
            latest = repository.line("merge-base", head, *tips)
            return latest or merge_base(repository, tips[0], head, f"{name} and HEAD")
    if set(refs) <= {current} and not is_shallow(repository):
        return head
    raise RedproofError(
        "no_default_branch",
        "cannot tell which branch is the default one" + (" in this shallow clone" if is_shallow(repository) else ""),
        "Fetch and name the base: `redproof check BRANCH`, or `redproof check HEAD` for uncommitted work.",
    )


def _default_branch_candidates(repository: Repository, refs: dict[str, str]) -> list[str]:
    """The names that the default branch may have, the likeliest first."""
    names = [*_USUAL_DEFAULT_BRANCHES, repository.line("config", "init.defaultBranch")]
    for remote in ("upstream", "origin"):
        if target := refs.get(f"refs/remotes/{remote}/HEAD"):
            return [target.split("/", 3)[3], *names]  # refs/remotes/origin/NAME
    return names


def _branches(repository: Repository) -> dict[str, str]:
    """Each branch's full name, and what it points to if it is symbolic."""
    listing = repository.line("for-each-ref", "--format=%(refname) %(symref)", "refs/heads", "refs/remotes")
    return {name: target for name, _, target in (line.partition(" ") for line in listing.splitlines())}


def commits_between(repository: Repository, base: str, head: str) -> list[Commit]:
    """The commits in `base..head`, newest first."""
    if base == head:
        return []
    log = repository.run("log", "-z", "--encoding=UTF-8", "--format=%H%n%P%n%an%n%B", f"{base}..{head}", "--")
    fields = (record.split("\n", 3) for record in split_records(log))
    return [Commit(sha, tuple(parents.split()), author, message) for sha, parents, author, message in fields]


def packed_tags(repository: Repository) -> bytes:
    """The repository's tags, in the form of a `packed-refs` file."""
    return repository.run("for-each-ref", "--format=%(objectname) %(refname)", "refs/tags")


def ref_names(folder: Path) -> list[str]:
    """The short names of branches and tags; none outside a repository."""
    with start_git(folder, ("for-each-ref", "--format=%(refname:short)"), {}) as process:
        return os.fsdecode(process.communicate()[0]).splitlines()


def replaced_blobs(repository: Repository, base: str, tip: str) -> dict[str, list[str]]:
    """For each path, the versions that the commits from `base` to `tip` edited or removed."""
    log = repository.run("log", "--raw", "--no-abbrev", "--no-renames", "--format=", "-z", f"{base}..{tip}", "--")
    records, versions = split_records(log), defaultdict(list)
    for details, path in zip(records[::2], records[1::2], strict=True):
        oid = details.split()[2]
        if oid.strip("0"):  # all zeros: the commit added the file
            versions[path].append(oid)
    return dict(versions)


def recent_edits(repository: Repository, tip: str, paths: Sequence[str], depth: int) -> list[CommitEdits]:
    """The edits to `paths` in the last `depth` commits up to `tip`, newest first. A root commit is left out."""
    # With --sparse, git counts the commits that it walks, and not only those that touch the paths.
    walk = (f"--max-count={depth}", "--sparse", "--full-history", "--no-follow", "--diff-merges=first-parent")
    layout = ("--raw", "--no-abbrev", "--no-renames", "--format=%H %P", "-z")
    records = iter(split_records(repository.run("--literal-pathspecs", "log", *walk, *layout, tip, "--", *paths)))
    commits: list[CommitEdits] = []
    for record in records:
        fields = record.split()
        if fields[0].startswith(":"):  # :OLD_MODE NEW_MODE OLD_OID NEW_OID STATUS, and then the path
            before, after = _entry(fields[0][1:], fields[2]), _entry(fields[1], fields[3])
            commits[-1].edits.append(FileEdit(next(records), before, after))
        else:
            commits.append(CommitEdits(fields[0], "".join(fields[1:2]), []))
    return [commit for commit in commits if commit.parent and commit.edits]


def _entry(mode: str, oid: str) -> TreeEntry | None:
    return TreeEntry(mode, oid) if oid.strip("0") else None


def identity(repository: Repository) -> tuple[str, str]:
    """The name and the address that a commit would carry; empty where git cannot tell."""
    author = repository.run("var", "GIT_AUTHOR_IDENT", allow=(0, 128)).decode(errors="replace")
    name, _, rest = author.partition(" <")
    return name, rest.partition(">")[0]
