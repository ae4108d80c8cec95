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
from redproof.runners.pytest.probe.files import marks, survey
from redproof.storage.cache import Cache, digest, write_atomically
from redproof.storage.scratch import remove_tree, try_lock

Record = dict[str, tuple[str, tuple[int, int, int]]]
_RECORD = msgspec.msgpack.Decoder(Record)


class Snapshot:
    """`record` holds the key and marks of each file that was put there. Whatever no longer fits it is replaced."""

    def __init__(self, home: Path, name: str) -> None:
        self.home, self.root = home, home / "tree" / name
        self.holds: object = None
        self._unsaved = False
        try:
            self.record: Record = _RECORD.decode((home / "record").read_bytes())
        except (OSError, msgspec.MsgspecError):
            self.record = {}

    def become(self, files: Mapping[str, FileSource]) -> None:
        self.root.mkdir(parents=True, exist_ok=True)
        for neighbour in set(os.listdir(self.root.parent)) - {self.root.name}:
            remove_tree(self.root.parent / neighbour)
        folders = _folders(files)
        present = set()
        for path, found in survey(str(self.root)).items():
            if found is None:
                is_right = path in folders and os.access(f"{self.root}/{path}", os.R_OK | os.W_OK | os.X_OK)
            else:
                is_right = path in files and self.record.get(path) == (files[path].key, found)
            if is_right:
                present.add(path)
            else:
                remove_tree(f"{self.root}/{path}")
        for folder in sorted(folders - present):
            os.makedirs(f"{self.root}/{folder}", exist_ok=True)
        missing = {path: files[path] for path in files.keys() - present - folders}
        self._write(missing)
        for path, source in missing.items():
            self.record[path] = source.key, marks(os.lstat(f"{self.root}/{path}"))
        self._unsaved |= bool(missing)
        self.holds = files
        if missing:
            self._let_the_clock_tick(max(self.record[path][1][2] for path in missing))

    def _write(self, missing: Mapping[str, FileSource]) -> None:
        exports: dict[tuple[Tree, str], list[str]] = defaultdict(list)
        for path, source in missing.items():
            target = self.root / path if not isinstance(source.origin, Tree) or path == ".git/index" else None
            if isinstance(source.origin, Tree):
                if target:
                    shutil.copyfile(index_of(source.origin), target)
                else:
                    exports[source.origin, source.prefix].append(path[len(source.prefix) :].lstrip("/"))
                continue
            assert target and source.origin is not None
            if isinstance(source.origin, bytes):
                target.write_bytes(source.origin)
            elif source.key.startswith("copy"):
                shutil.copy2(source.origin, target, follow_symlinks=False)
            else:
                shutil.copyfile(source.origin, target)
            if source.is_executable:
                target.chmod(0o755)
        for (tree, prefix), paths in exports.items():
            export(tree, paths, self.root / prefix)

    def _let_the_clock_tick(self, latest: int) -> None:
        """A file system's clock is coarse. A test's write in the same tick as ours would leave the same marks."""
        clock = self.home / "clock"
        clock.touch()
        while clock.stat().st_ctime_ns <= latest:
            threading.Event().wait(0.002)
            clock.touch()

    def save(self) -> None:
        with contextlib.suppress(OSError, UnicodeError):
            os.utime(self.home)
            if self._unsaved and isinstance(self.holds, Mapping):
                record = {path: entry for path, entry in self.record.items() if path in self.holds}
                write_atomically(self.home / "record", msgspec.msgpack.encode(record))


def _folders(files: Mapping[str, FileSource]) -> set[str]:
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
        self._all: list[tuple[Snapshot, int]] = []
        self._free: list[Snapshot] = []
        self._lending = threading.Lock()

    @contextlib.contextmanager
    def of(self, files: Mapping[str, FileSource]) -> Iterator[Path]:
        with self._lending:
            self._free.sort(key=lambda snapshot: snapshot.holds is files)
            snapshot = self._free.pop() if self._free else self._claim()
        try:
            snapshot.become(files)
            yield snapshot.root
        finally:
            with self._lending:
                self._free.append(snapshot)

    def _claim(self) -> Snapshot:
        for number in itertools.count():
            home = Path(f"{self.prefix}-{number}")
            if (lock := try_lock(home.with_suffix(".lock"))) is not None:
                self._all.append((Snapshot(home, self.name), lock))
                break
        return self._all[-1][0]

    def close(self) -> None:
        for snapshot, lock in self._all:
            snapshot.save()
            os.close(lock)
