"""The first-parent commits of a range."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from redproof.git.history import resolve
from redproof.git.repository import Repository, split_records
from redproof.model.errors import RedproofError


class MainlineCommit(NamedTuple):
    """`parent` is the first one. It is empty for a root commit, and at the edge of a shallow clone."""

    sha: str
    parent: str
    date: str  # when it was committed, as in 2024-05-01T09:30:00Z
    subject: str


def first_parent_commits(
    repository: Repository, typed: str, last: int | None = None, paths: Sequence[str] = ()
) -> list[MainlineCommit]:
    """The commits of `A..B`, or all up to `B`, oldest first. `last` and `paths` narrow them as in `git log`."""
    *left, right = re.split(r"\.\.\.?", typed, maxsplit=1)
    tip = resolve(repository, right or "HEAD")
    start = resolve(repository, left[0] or "HEAD") if left else None
    if start and start != tip and repository.line("merge-base", start, tip) == tip:
        hint = f"Put the older commit first: {right or 'HEAD'}..{left[0] or 'HEAD'}."
        raise RedproofError("empty_range", f"{typed} holds no commits", hint)

    walk = ["--first-parent", "--no-follow", "--reverse", tip]
    if start:
        walk.append(f"^{start}")
    if last:
        walk.append(f"--max-count={last}")
    log = repository.run("log", "-z", "--encoding=UTF-8", "--format=%H%n%P%n%ct%n%s", *walk, "--", *paths)
    commits = []
    for record in split_records(log):
        sha, parents, seconds, subject = record.split("\n", 3)
        date = datetime.fromtimestamp(int(seconds or 0), UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        commits.append(MainlineCommit(sha, parents.partition(" ")[0], date, subject))
    return commits


def is_root(repository: Repository, sha: str) -> bool:
    """Whether the commit really has no parent. A shallow clone hides parents, but not from the commit's own text."""
    headers = repository.blob(sha).partition(b"\n\n")[0]
    return b"\nparent " not in headers


def message_of(repository: Repository, sha: str) -> str:
    return repository.run("log", "-1", "--encoding=UTF-8", "--format=%B", sha, "--").decode(errors="replace").strip()
