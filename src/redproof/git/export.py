"""Getting a tree's files onto disk as a checkout would have them, with its submodules and LFS files."""

import contextlib
import hashlib
import re
import threading
from collections.abc import Iterable, Iterator
from pathlib import Path

from redproof.git.repository import Repository, config_options, join_records, open_repository, split_records
from redproof.git.tree import SUBMODULE, Tree
from redproof.model.errors import RedproofError

# LFS's filter would download what is missing; `lfs_files` supplies what is present instead.
_AS_A_FULL_CHECKOUT = config_options(
    "core.sparseCheckout=false",
    "index.sparse=false",
    "core.symlinks=true",
    "filter.lfs.smudge=",
    "filter.lfs.process=",
    "filter.lfs.required=false",
)
_LFS_POINTER = re.compile(rb"\Aversion https://git-lfs\S+\n(?:.*\n)*?oid sha256:([0-9a-f]{64})\n")
_making_index = threading.Lock()


def index_of(tree: Tree) -> Path:
    """A private index file that lists the tree. It is made on first use."""
    index = tree.repository.private / f"index-{tree.oid}"
    with _making_index:
        if not index.exists():
            tree.repository.run(*_AS_A_FULL_CHECKOUT, "read-tree", tree.oid, index=index)
    return index


def export(tree: Tree, paths: Iterable[str], folder: Path) -> None:
    """Write these files of the tree into `folder`. Unlike `git archive`, this keeps those marked `export-ignore`."""
    command = ("checkout-index", "--force", "-z", "--stdin", f"--prefix={folder}/")
    tree.repository.run(*_AS_A_FULL_CHECKOUT, *command, stdin=join_records(paths), index=index_of(tree))


def attribute_files(tree: Tree) -> list[str]:
    return [path for path in tree.entries if path.endswith(".gitattributes")]


def conversion_settings(repository: Repository) -> str:
    """The settings by which one object can be checked out as different files."""
    return repository.line("config", "--get-regexp", r"^(core\.(autocrlf|eol|attributesfile)|filter\..*)$")


def lfs_files(tree: Tree) -> Iterator[tuple[str, Path | None]]:
    """Each LFS pointer's path, and where its content is, if it is on this machine."""
    if not any(b"lfs" in (tree.read(path) or b"") for path in attribute_files(tree)):
        return
    repository = tree.repository
    query = ("check-attr", "--cached", "-z", "--stdin", "filter")
    fields = split_records(repository.run(*query, stdin=join_records(tree.entries), index=index_of(tree)))
    stores = (repository.common_dir / (repository.line("config", "lfs.storage") or "lfs"), repository.private / "lfs")
    for path, filter_name in zip(fields[::3], fields[2::3], strict=True):
        if filter_name == "lfs" and (pointer := _LFS_POINTER.match(tree.skim(path))):
            oid = pointer[1].decode()
            yield path, _stored_lfs_object(stores, oid) or _if_hash_matches(repository.root / path, oid)


def _stored_lfs_object(stores: Iterable[Path], oid: str) -> Path | None:
    candidates = (store / "objects" / oid[:2] / oid[2:4] / oid for store in stores)
    return next(filter(Path.is_file, candidates), None)


def _if_hash_matches(file: Path, sha256: str) -> Path | None:
    with contextlib.suppress(OSError), file.open("rb") as content:
        if hashlib.file_digest(content, "sha256").hexdigest() == sha256:
            return file
    return None


def submodules(tree: Tree, cleanup: contextlib.ExitStack) -> Iterator[tuple[str, Tree | None]]:
    """Each submodule's path and tree; None if its commit is not on this machine."""
    for path, entry in tree.entries.items():
        if entry.mode != SUBMODULE:
            continue
        folder, submodule = tree.repository.root / path, None
        if (folder / ".git").exists():
            with contextlib.suppress(RedproofError):
                repository = cleanup.enter_context(open_repository(folder, tree.repository.private))
                repository.run("cat-file", "-e", f"{entry.oid}^{{tree}}")
                submodule = Tree.of_commit(repository, entry.oid)
        yield path, submodule
