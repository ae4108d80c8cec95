"""A side: the files that tests are run in, and the lines to watch there."""

import contextlib
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from redproof.git import export
from redproof.git.history import packed_tags
from redproof.git.tree import EXECUTABLE, FILE, SUBMODULE, Tree
from redproof.languages.python.layout import Layout
from redproof.storage.cache import digest


class FileSource(NamedTuple):
    """Where a file comes from. Two with the same `key` have the same content and mode."""

    key: str
    origin: Tree | Path | bytes | None  # None: an empty folder
    prefix: str = ""  # the folder of the submodule that `origin` is the tree of

    @classmethod
    def of_bytes(cls, content: bytes, mode: str = FILE) -> "FileSource":
        return cls(f"{mode} {digest(content)}", content)

    @classmethod
    def of_file(cls, file: Path) -> "FileSource":
        status = file.lstat()
        return cls(f"copy {file} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}", file)

    @property
    def is_executable(self) -> bool:
        return self.key.startswith(EXECUTABLE)


FOLDER = FileSource("folder", None)


class Span(NamedTuple):
    """The lines of a changed function."""

    first: int
    last: int
    change: str


@dataclass(frozen=True, eq=False)
class Side:
    """`layout` says how its tests are configured."""

    name: str
    files: Mapping[str, FileSource]
    layout: Layout
    spans: Mapping[str, list[Span]] = field(default_factory=dict)
    broken: str | None = None  # why its build failed
    built_in: tuple[Path, ...] = ()  # what its build made may refer to this folder

    def overlaid(self, name: str, overlay: Mapping[str, FileSource | None], layout: Layout | None = None) -> "Side":
        files = {path: source for path, source in {**self.files, **overlay}.items() if source}
        for path in (path for path, source in overlay.items() if source):  # a file that became a folder, or the reverse
            while path := os.path.dirname(path):
                if path not in overlay:
                    files.pop(path, None)
        return replace(self, name=name, files=files, layout=layout or self.layout, spans={})

    def part(self, paths: Iterable[str]) -> dict[str, FileSource | None]:
        """An overlay that gives another side this one's version of the paths; a submodule comes whole."""
        paths = set(paths)
        inside = {path: source for path, source in self.files.items() if source.prefix and source.prefix in paths}
        return {path: self.files.get(path) for path in paths} | inside

    def same_files(self, other: "Side") -> bool:
        own, others = (
            {path: source.key for path, source in side.files.items() if not path.startswith(".git/")}
            for side in (self, other)
        )
        return own == others


class Checkouts:
    """Makes sides of trees. `notes` says what could not be had."""

    def __init__(self, tree: Tree, cleanup: contextlib.ExitStack) -> None:
        self.repository, self.cleanup = tree.repository, cleanup
        self.notes: dict[str, None] = {}
        self._settings = export.conversion_settings(self.repository)
        self._tags = packed_tags(self.repository)

    def side(self, name: str, layout: Layout, products: Iterable[str]) -> Side:
        carried = {path: FileSource.of_file(self.repository.root / path) for path in products}
        return Side(name, carried | self._files(layout.tree, "") | self._git_folder(layout.tree), layout)

    def _files(self, tree: Tree, prefix: str) -> dict[str, FileSource]:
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
                self.notes["Some LFS files are not downloaded, so tests saw their pointers. Run `git lfs fetch`."] = (
                    None
                )
        for path, inner in export.submodules(tree, self.cleanup):
            if inner:
                files |= self._files(inner, start + path)
            else:
                self.notes[f"The submodule {start + path} was left empty. Fetch it: `git submodule update --init`."] = (
                    None
                )
        return files

    def _git_folder(self, tree: Tree) -> dict[str, FileSource]:
        """A repository of the snapshot's own, for projects that ask git for their version. It borrows the objects."""
        common = self.repository.common_dir
        version = "1\n[extensions]\nobjectFormat = sha256" if len(tree.commit) == 64 else "0"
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
