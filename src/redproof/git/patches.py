"""Splitting a change into two patches."""

import re
from collections.abc import Iterable
from pathlib import Path

from redproof.git.clones import object_format
from redproof.git.repository import join_records
from redproof.git.tree import Tree

_START_OF_A_FILE = re.compile(rb"^(?=diff --git )", re.MULTILINE)


def partly_changed(base: Tree, head: Tree, paths: Iterable[str]) -> Tree:
    """The base, with these paths as the head has them."""
    repository = base.repository
    index = repository.private / "index-partly-changed"
    repository.run("-c", "core.sparseCheckout=false", "read-tree", base.oid, index=index)
    records = []
    for path in sorted(paths, key=lambda path: path in head):  # removals first, as a file may replace a folder
        mode, oid = head.entries.get(path) or ("0", "0" * len(base.commit))
        records.append(f"{mode} {oid}\t{path}")
    repository.run("update-index", "-z", "--index-info", stdin=join_records(records), index=index)
    return Tree(repository, repository.run("write-tree", index=index).decode().strip(), base.commit)


def patch_text(old: Tree, new: Tree) -> str | None:
    """The patch for `git apply`, as text. A file that is not UTF-8 gets a binary patch; None if git makes none."""
    parts = _patch_of_each_file(old, new)
    if not all(map(_is_utf_8, parts)):
        binary_parts = _patch_of_each_file(old, new, f"--git-dir={_where_all_is_binary(new)}")
        parts = [part if _is_utf_8(part) else binary for part, binary in zip(parts, binary_parts, strict=True)]
    return b"".join(parts).decode() if all(map(_is_utf_8, parts)) else None


def _where_all_is_binary(tree: Tree) -> Path:
    """A private git folder. Its attributes overrule any that the project has."""
    folder = tree.repository.private / "all-binary"
    tree.repository.run("init", "--bare", "--template=", f"--object-format={object_format(tree.commit)}", str(folder))
    (folder / "info").mkdir(exist_ok=True)
    (folder / "info/attributes").write_text("* -diff\n")
    return folder


def _patch_of_each_file(old: Tree, new: Tree, *options: str) -> list[bytes]:
    plain = ("--no-ext-diff", "--no-textconv", "--no-color", "--no-renames", "--src-prefix=a/", "--dst-prefix=b/")
    command = ("-c", "core.quotePath=true", *options, "diff-tree", "-r", "-p", "--binary", *plain, old.oid, new.oid)
    return _START_OF_A_FILE.split(old.repository.run(*command))


def _is_utf_8(content: bytes) -> bool:
    try:
        content.decode()
    except UnicodeDecodeError:
        return False
    return True
