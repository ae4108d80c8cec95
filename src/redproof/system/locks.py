"""Locks between processes. The system releases them when their holder ends, however it ends.

They are `flock` locks, as in every release, so that two versions of redproof exclude each other. The `filelock` package
is not used: importing it adds some 50 ms to every command, and it cannot lock a folder.
"""

import contextlib
import fcntl
import os
from collections.abc import Iterator
from pathlib import Path


class HeldLock:
    """A lock that this process holds, until `release` or the end of a `with` block."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor

    def release(self) -> None:
        os.close(self._descriptor)

    def __enter__(self) -> None:
        pass

    def __exit__(self, *_: object) -> None:
        self.release()


def try_lock(file: Path) -> HeldLock | None:
    """Lock the file, making it if need be, or return None if it is locked already. The lock follows a rename."""
    descriptor = os.open(file, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(descriptor)
        return None
    return HeldLock(descriptor)


@contextlib.contextmanager
def locked_folder(folder: Path) -> Iterator[None]:
    """Wait for the folder's lock, and hold it. No lock file is made."""
    descriptor = os.open(folder, os.O_RDONLY)
    with HeldLock(descriptor):
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
