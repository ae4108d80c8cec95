"""Making a side of a git tree, with what a checkout of it would hold."""

import contextlib
import os
from collections.abc import Iterable

from redproof.execute.snapshots import is_library
from redproof.git import export
from redproof.git.history import packed_tags
from redproof.git.tree import SUBMODULE, Tree
from redproof.interfaces.side import FOLDER, FileSource, Side
from redproof.model.observation import SideName
from redproof.storage.cache import digest

_NOTE_ON_LFS = "Some LFS files are not downloaded, so tests saw their pointers. Run `git lfs fetch`."
_SHA256_LENGTH = 64


class Checkouts:
    """Makes sides from git trees. `notes` tells the user of LFS files and submodules that are not there."""

    def __init__(self, tree: Tree, cleanup: contextlib.ExitStack) -> None:
        self.repository, self.cleanup = tree.repository, cleanup
        self.notes: dict[str, None] = {}
        self._settings = export.conversion_settings(self.repository)
        self._tags = packed_tags(self.repository)

    def side(self, name: SideName, tree: Tree, products: Iterable[str]) -> Side:
        """The side with the tree's files and `products`, which are ignored files to take from the checkout."""
        carried = {}
        for path in products:
            with contextlib.suppress(FileNotFoundError):  # a running program may have removed it since it was listed
                carried[path.rstrip("/")] = self._from_checkout(path)
        return Side(name, carried | self._files(tree, "") | self._git_folder(tree), tree)

    def _from_checkout(self, path: str) -> FileSource:
        """A copy, also of a link's target, so that no test can write to the checkout. A slash ends a folder's path."""
        file = self.repository.root / path
        if path.endswith("/"):
            return FOLDER
        if file.is_symlink() and not is_library(path):  # a library finds its neighbours by its real place
            file = file.resolve()
        return FileSource.of_file(file)

    def _files(self, tree: Tree, prefix: str) -> dict[str, FileSource]:
        """The files of a tree and its submodules. `prefix` is the folder of a tree that is itself a submodule."""
        # These decide how git converts a file on checkout, so they are part of its key.
        attributes = digest(self._settings, *(tree.entries[path].oid for path in export.attribute_files(tree)))[:8]
        start = f"{prefix}/" if prefix else ""
        files = {
            start + path: FOLDER if mode == SUBMODULE else FileSource(f"{mode} {oid} {attributes}", tree, prefix)
            for path, (mode, oid) in tree.entries.items()
        }
        for path, content in export.lfs_files(tree):
            if content:
                files[start + path] = FileSource(f"{tree.entries[path].mode} lfs {tree.entries[path].oid}", content)
            else:
                self.notes[_NOTE_ON_LFS] = None
        for path, submodule in export.submodules(tree, self.cleanup):
            if submodule:
                files |= self._files(submodule, start + path)
            else:
                note = f"The submodule {start + path} was left empty. Fetch it: `git submodule update --init`."
                self.notes[note] = None
        return files

    def _git_folder(self, tree: Tree) -> dict[str, FileSource]:
        """A repository of the snapshot's own, for projects that ask git for their version. It borrows the objects."""
        common = self.repository.common_dir
        version = "1\n[extensions]\nobjectFormat = sha256" if len(tree.commit) == _SHA256_LENGTH else "0"
        contents = {
            "HEAD": f"{tree.commit}\n".encode(),
            "config": f"[core]\nrepositoryFormatVersion = {version}\n".encode(),
            "packed-refs": self._tags,
            "objects/info/alternates": os.fsencode(common / "objects") + b"\n",
        }
        if (common / "shallow").exists():
            contents["shallow"] = (common / "shallow").read_bytes()
        files = {f".git/{name}": FileSource.of_bytes(content) for name, content in contents.items()}
        index = FileSource(f"index {tree.commit}", Tree.of_commit(self.repository, tree.commit))
        return files | {".git/refs": FOLDER, ".git/index": index}
