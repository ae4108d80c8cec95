"""Keeping a tree in an object store of redproof's own, where `git gc` cannot take any of it away."""

import os
from pathlib import Path

from redproof.git.repository import Repository, start_git
from redproof.git.tree import Tree
from redproof.model.errors import RedproofError


def _run_in_store(repository: Repository, store: Path, command: tuple[str, ...], stdin: bytes) -> bytes:
    with start_git(repository.root, command, {"GIT_OBJECT_DIRECTORY": str(store)}) as process:
        output, complaint = process.communicate(stdin)
    if process.returncode:
        cause = complaint.decode(errors="replace").strip().rpartition("\n")[2]
        hint = "Check free space and permissions there, then try again."
        raise RedproofError("git_failed", f"cannot keep the working tree in {store}: {cause}", hint)
    return output


def keep_tree(tree: Tree, store: Path) -> None:
    """Copy the tree's objects into `store`. Committed ones too, as a rebase or an amend can orphan them."""
    repository = tree.repository
    (store / "pack").mkdir(parents=True, exist_ok=True)
    wanted = repository.run("rev-list", "--objects", "--no-object-names", tree.oid)
    answers = _run_in_store(repository, store, ("cat-file", "--batch-check"), wanted).splitlines()
    missing = b"".join(answer.split()[0] + b"\n" for answer in answers if answer.endswith(b" missing"))
    if missing:
        pack = repository.run("pack-objects", "--stdout", "--quiet", "--window=0", stdin=missing)
        _run_in_store(repository, store, ("index-pack", "--stdin"), pack)


def read_from(repository: Repository, store: Path) -> None:
    """Let the repository read the objects in `store`, for the rest of this run."""
    with (repository.private / "objects/info/alternates").open("ab") as alternates:
        alternates.write(os.fsencode(store) + b"\n")


def holds(repository: Repository, oid: str) -> bool:
    """Whether the repository can read the object."""
    return not repository.run("cat-file", "--batch-check", stdin=f"{oid}\n".encode()).endswith(b" missing\n")
