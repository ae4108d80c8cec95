"""The files in which checks leave what they saw, under git's common directory."""

import contextlib
import os
import time
from pathlib import Path
from typing import NamedTuple

from redproof.storage.cache import write_atomically

MOST_BYTES, MOST_FILES = 64 << 20, 200


class StoredFile(NamedTuple):
    """`base` and `head` are digests of the two trees' content."""

    nanoseconds: int
    base: str
    head: str

    @property
    def name(self) -> str:
        return f"{self.nanoseconds}-{self.base}-{self.head}"


class ObservationStore:
    def __init__(self, common_dir: Path) -> None:
        self.folder = common_dir / "redproof" / "observations"

    def newest_first(self) -> list[StoredFile]:
        try:
            names = [name.split("-") for name in os.listdir(self.folder) if name.replace("-", "").isalnum()]
        except OSError:
            return []
        filed = (StoredFile(int(own[0]), own[1], own[2]) for own in names if len(own) == 3 and own[0].isdecimal())
        return sorted(filed, reverse=True)

    def read(self, filed: StoredFile) -> bytes:
        return (self.folder / filed.name).read_bytes()

    def put(self, base: str, head: str, content: bytes, if_too_large: bytes) -> None:
        """Something is always filed, so that no older result passes for the latest."""
        self.folder.mkdir(parents=True, exist_ok=True)
        name = StoredFile(time.time_ns(), base, head).name
        write_atomically(self.folder / name, content if len(content) <= MOST_BYTES else if_too_large)
        self._trim()

    def _trim(self) -> None:
        total = 0
        for count, filed in enumerate(self.newest_first()):
            with contextlib.suppress(FileNotFoundError):  # another check may be trimming too
                path = os.path.join(self.folder, filed.name)
                total += os.stat(path).st_size
                if total > MOST_BYTES or count >= MOST_FILES:
                    os.unlink(path)
