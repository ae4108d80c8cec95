"""Folders in the cache that are brought to a side's exact files before every session."""

import contextlib
import itertools
import os
import shutil
import threading
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path

import msgspec

from redproof.git.export import export, index_of
from redproof.git.tree import Tree
from redproof.interfaces.side import FileSource
from redproof.storage.cache import Cache, digest, write_atomically
from redproof.system.disk import FileMarks, marks, remove_tree, survey
from redproof.system.locks import HeldLock, try_lock

# For each path that was written: the key of its `FileSource`, and its size and times (`marks`) just afterwards.
_WrittenFiles = dict[str, tuple[str, FileMarks]]
_RECORD_DECODER = msgspec.msgpack.Decoder(_WrittenFiles)
_GIT_INDEX = ".git/index"


def is_library(path: str) -> bool:
    """Whether it is a compiled library, by its name."""
    return path.endswith((".so", ".dylib", ".dll", ".pyd")) or ".so." in os.path.basename(path)


class Snapshot:
    """A folder, `root`, that can be turned into any side by rewriting only the files that differ.

    `record` says what was written there, so that a file which a test has changed since is noticed and replaced.
    """

    def __init__(self, home: Path, name: str) -> None:
        self.home, self.root = home, home / "tree" / name
        self.files: Mapping[str, FileSource] | None = None  # what `become` was last given
        self._has_unsaved_record = False
        try:
            self.record: _WrittenFiles = _RECORD_DECODER.decode((home / "record").read_bytes())
        except (OSError, msgspec.MsgspecError):
            self.record = {}

    def become(self, files: Mapping[str, FileSource]) -> None:
        """Make `root` hold exactly these files, with nothing beside it."""
        self.root.mkdir(parents=True, exist_ok=True)
        for neighbour in set(os.listdir(self.root.parent)) - {self.root.name}:
            remove_tree(self.root.parent / neighbour)
        folders = _folders(files)
        present = self._remove_what_differs(files, folders)
        for folder in sorted(folders - present):
            os.makedirs(f"{self.root}/{folder}", exist_ok=True)
        missing = {path: files[path] for path in files.keys() - present - folders if not _has_vanished(files[path])}
        self._write(missing)
        for path, source in missing.items():
            self.record[path] = source.key, marks(os.lstat(f"{self.root}/{path}"))
        self.files = files
        if missing:
            self._has_unsaved_record = True
            written_marks = (self.record[path][1] for path in missing)
            self._let_the_clock_tick(max(changed_at for _, _, changed_at in written_marks))

    def _remove_what_differs(self, files: Mapping[str, FileSource], folders: set[str]) -> set[str]:
        """Remove every path that is not as wanted, and return those that are."""
        kept = set()
        for path, file_marks in survey(str(self.root)).items():
            if file_marks is None:
                is_right = path in folders and os.access(f"{self.root}/{path}", os.R_OK | os.W_OK | os.X_OK)
            else:
                is_right = path in files and self.record.get(path) == (files[path].key, file_marks)
            if is_right:
                kept.add(path)
            else:
                remove_tree(f"{self.root}/{path}")
        return kept

    def _write(self, missing: Mapping[str, FileSource]) -> None:
        exports: dict[tuple[Tree, str], list[str]] = defaultdict(list)  # one git command for each tree
        for path, source in missing.items():
            if not isinstance(source.origin, Tree):
                _write_file(source, self.root / path)
            elif path == _GIT_INDEX:
                shutil.copyfile(index_of(source.origin), self.root / path)
            else:
                exports[source.origin, source.prefix].append(path[len(source.prefix) :].lstrip("/"))
        for (tree, prefix), paths in exports.items():
            export(tree, paths, self.root / prefix)

    def _let_the_clock_tick(self, latest: int) -> None:
        """Wait until the file system's clock has passed `latest`.

        That clock is coarse: a test's write in the same tick as ours would leave the same marks.
        """
        clock = self.home / "clock"
        clock.touch()
        while clock.stat().st_ctime_ns <= latest:
            threading.Event().wait(0.002)
            clock.touch()

    def remove_copies(self) -> None:
        """Remove what was copied from the checkout, as it may be secret. Libraries are not, and are large."""
        for path, (key, _) in self.record.items():
            file = self.root / path
            if key.startswith("copy") and not is_library(path):
                with contextlib.suppress(OSError):
                    if file.parent.resolve().is_relative_to(self.root):  # a test may have left a link on the way
                        file.unlink()

    def save(self) -> None:
        """Store the record for the next run, and mark the snapshot as used for the cache's eviction."""
        with contextlib.suppress(OSError, UnicodeError):
            os.utime(self.home)
            if self._has_unsaved_record and self.files is not None:
                record = {path: entry for path, entry in self.record.items() if path in self.files}
                write_atomically(self.home / "record", msgspec.msgpack.encode(record))


def _has_vanished(source: FileSource) -> bool:
    """Whether it is an ignored file that was removed from the checkout during the run."""
    return source.key.startswith("copy") and isinstance(source.origin, Path) and not os.path.lexists(source.origin)


def _write_file(source: FileSource, target: Path) -> None:
    """Write a file that does not come from git: given bytes, a copy from the checkout, or an LFS object."""
    assert isinstance(source.origin, bytes | Path)
    if isinstance(source.origin, bytes):
        target.write_bytes(source.origin)
    elif source.is_from_disk:
        shutil.copy2(source.origin, target, follow_symlinks=False)
    else:
        shutil.copyfile(source.origin, target)
    if source.is_executable:
        target.chmod(0o755)


def _folders(files: Mapping[str, FileSource]) -> set[str]:
    """Every folder that the files need, with the empty ones among them."""
    folders = {path if source.origin is None else path.rpartition("/")[0] for path, source in files.items()}
    for folder in list(folders):
        while (folder := folder.rpartition("/")[0]) and folder not in folders:
            folders.add(folder)
    return folders - {""}


class Snapshots:
    """A repository's snapshots. Each is locked for one run of redproof, and lent to one session at a time."""

    def __init__(self, cache: Cache, checkout: Path) -> None:
        self.prefix = cache.root / "snapshots" / digest(os.fsencode(checkout))[:12]
        self.name = checkout.name or "repository"
        self._claimed: list[tuple[Snapshot, HeldLock]] = []
        self._free: list[Snapshot] = []
        self._lending = threading.Lock()

    @contextlib.contextmanager
    def lend(self, files: Mapping[str, FileSource]) -> Iterator[Path]:
        """Lend a folder that holds exactly these files. One that held them last is preferred."""
        with self._lending:
            self._free.sort(key=lambda snapshot: snapshot.files is files)
            snapshot = self._free.pop() if self._free else self._claim()
        try:
            snapshot.become(files)
            yield snapshot.root
        finally:
            with self._lending:
                self._free.append(snapshot)

    def _claim(self) -> Snapshot:
        """Lock the first of the repository's numbered snapshots that no run is using."""
        for number in itertools.count():
            home = Path(f"{self.prefix}-{number}")
            if (lock := try_lock(home.with_suffix(".lock"))) is not None:
                self._claimed.append((Snapshot(home, self.name), lock))
                break
        return self._claimed[-1][0]

    def close(self) -> None:
        for snapshot, lock in self._claimed:
            snapshot.remove_copies()
            snapshot.save()
            lock.release()
