"""Temporary folders that the next run removes if this one is killed."""

import contextlib
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

from redproof.system import signals
from redproof.system.disk import remove_tree
from redproof.system.locks import try_lock

PREFIX = "redproof-"
OWNER_FILE = "redproof-owner"  # locked for as long as the folder is in use


@contextlib.contextmanager
def scratch_folder() -> Iterator[Path]:
    """A new temporary folder, removed on leaving. Those of runs that were killed are removed first."""
    _remove_abandoned()
    with contextlib.ExitStack() as cleanup:
        with signals.postponed():
            folder = Path(os.path.realpath(tempfile.mkdtemp(prefix=PREFIX)))
            # The owner file appears already locked, so that no other run takes this folder for an abandoned one.
            lock = try_lock(folder / "claim")
            assert lock is not None
            cleanup.enter_context(lock)
            cleanup.callback(_remove, folder)
            (folder / "claim").rename(folder / OWNER_FILE)
        yield folder


def _remove(folder: Path) -> None:
    """The owner file goes last, so that the next run can finish the job if this one is killed meanwhile."""
    with signals.postponed(), contextlib.suppress(FileNotFoundError):
        for name in set(os.listdir(folder)) - {OWNER_FILE}:
            remove_tree(folder / name)
        remove_tree(folder)


def _remove_abandoned() -> None:
    for owner_file in Path(tempfile.gettempdir()).glob(f"{PREFIX}*/{OWNER_FILE}"):
        with contextlib.suppress(OSError):
            if owner_file.stat().st_uid == os.getuid() and (lock := try_lock(owner_file)):
                with lock:
                    _remove(owner_file.parent)
