"""Temporary folders that the next run removes if this one is killed."""

import contextlib
import fcntl
import os
import shutil
import stat
import tempfile
from collections.abc import Iterator
from pathlib import Path

PREFIX = "redproof-"
OWNER_FILE = "redproof-owner"


def try_lock(path: Path) -> int | None:
    """A descriptor that holds the file's lock until it is closed, or None if another holds it."""
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(descriptor)
        return None
    return descriptor


def remove_tree(path: Path | str) -> None:
    """Remove a file or folder, also where a test took its permissions away. Links are not followed."""
    if os.path.islink(path) or not os.path.isdir(path):
        with contextlib.suppress(FileNotFoundError):
            os.unlink(path)
        return
    shutil.rmtree(path, ignore_errors=True)
    if os.path.exists(path):
        with contextlib.suppress(OSError):
            os.chmod(path, stat.S_IRWXU)
            for name in os.listdir(path):
                remove_tree(os.path.join(path, name))
            os.rmdir(path)


def _remove_abandoned() -> None:
    for owner in Path(tempfile.gettempdir()).glob(f"{PREFIX}*/{OWNER_FILE}"):
        with contextlib.suppress(OSError):
            if owner.stat().st_uid == os.getuid() and (lock := try_lock(owner)) is not None:
                remove_tree(owner.parent)
                os.close(lock)


@contextlib.contextmanager
def scratch_folder() -> Iterator[Path]:
    _remove_abandoned()
    folder = Path(os.path.realpath(tempfile.mkdtemp(prefix=PREFIX)))
    # The owner file appears already locked, so that no other run takes this folder for an abandoned one.
    lock = try_lock(folder / "claim")
    assert lock is not None
    (folder / "claim").rename(folder / OWNER_FILE)
    try:
        yield folder
    finally:
        remove_tree(folder)
        os.close(lock)
