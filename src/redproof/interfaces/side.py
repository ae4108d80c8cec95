"""A side: the files that tests are run in, and the lines to watch there."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from redproof.git.tree import EXECUTABLE, FILE, Tree
from redproof.model.observation import SideName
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
    def is_from_disk(self) -> bool:
        """Whether `of_file` made it, so that it keeps the mode and times of that file."""
        return self.key.startswith("copy ")

    @property
    def is_executable(self) -> bool:
        return self.key.startswith(EXECUTABLE)


FOLDER = FileSource("folder", None)


class Span(NamedTuple):
    """The lines of a changed function."""

    first: int
    last: int
    change: str  # the change's id


@dataclass(frozen=True, eq=False)
class Side:
    """A version of the repository that tests run in. `tests_from` is the tree that its tests come from."""

    name: SideName
    files: Mapping[str, FileSource]
    tests_from: Tree
    spans: Mapping[str, list[Span]] = field(default_factory=dict)  # the lines to watch, by path
    test_files: Sequence[str] = ()  # the changed samples, scripts and data of the tests, whose use is watched
    broken: str | None = None  # why its build failed
    built_in: tuple[Path, ...] = ()  # what its build made may refer to this folder

    def overlaid(
        self, name: SideName, overlay: Mapping[str, FileSource | None], tests_from: Tree | None = None
    ) -> "Side":
        """A new side with the overlay's files in place of this one's. None removes a file. No lines are watched."""
        files = {path: source for path, source in {**self.files, **overlay}.items() if source}
        for path, source in overlay.items():
            folder = os.path.dirname(path) if source else ""
            while folder:  # a file must give way where the overlay needs a folder of its name
                if folder not in overlay:
                    files.pop(folder, None)
                folder = os.path.dirname(folder)
        if tests_from is None:
            tests_from = self.tests_from
        return replace(self, name=name, files=files, tests_from=tests_from, spans={})

    def part(self, paths: Iterable[str]) -> dict[str, FileSource | None]:
        """An overlay that gives another side this one's version of the paths; a submodule comes whole."""
        paths = set(paths)
        inside = {path: source for path, source in self.files.items() if source.prefix and source.prefix in paths}
        return {path: self.files.get(path) for path in paths} | inside

    def same_files(self, other: "Side") -> bool:
        """Whether both have the same files, apart from git's own."""
        return self._file_keys() == other._file_keys()

    def _file_keys(self) -> dict[str, str]:
        return {path: source.key for path, source in self.files.items() if not path.startswith(".git/")}
