"""The files in which checks leave what they saw, under git's common directory."""

import contextlib
import os
import re
import time
from pathlib import Path
from typing import NamedTuple

from redproof.storage.cache import write_atomically

MOST_BYTES, MOST_FILES = 64 << 20, 200
_FILE_NAME = re.compile(r"(\d+)-(\w*)-(\w*)")


class StoredFile(NamedTuple):
    """One check's file: when it was stored, and digests of the content of its two trees."""

    nanoseconds: int
    base: str
    head: str

    @property
    def name(self) -> str:
        return f"{self.nanoseconds}-{self.base}-{self.head}"


class ObservationStore:
    """A repository's stored observations. The oldest are dropped past `MOST_BYTES` or `MOST_FILES`."""

    def __init__(self, common_dir: Path) -> None:
        self.folder = common_dir / "redproof" / "observations"

    def newest_first(self) -> list[StoredFile]:
        try:
            names = os.listdir(self.folder)
        except OSError:
            return []
        matches = filter(None, map(_FILE_NAME.fullmatch, names))
        return sorted((StoredFile(int(match[1]), match[2], match[3]) for match in matches), reverse=True)

    def read(self, stored: StoredFile) -> bytes:
        return (self.folder / stored.name).read_bytes()

    def put(self, base: str, head: str, content: bytes, if_too_large: bytes) -> None:
        """Store `content` or, past the limit, `if_too_large`: an older result must never pass for the latest."""
        self.folder.mkdir(parents=True, exist_ok=True)
        name = StoredFile(time.time_ns(), base, head).name
        write_atomically(self.folder / name, content if len(content) <= MOST_BYTES else if_too_large)
        self._trim()

    def _trim(self) -> None:
        total = 0
        for count, stored in enumerate(self.newest_first()):
            with contextlib.suppress(FileNotFoundError):  # another check may be trimming too
                path = os.path.join(self.folder, stored.name)
                total += os.stat(path).st_size
                if total > MOST_BYTES or count >= MOST_FILES:
                    os.unlink(path)
