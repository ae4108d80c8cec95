"""Folders on disk: free space, noticing writes, and removal."""

import contextlib
import os
import shutil
import stat
from pathlib import Path

from redproof.model.errors import RedproofError

_LEAST_FREE_BYTES = 256 << 10

# A file's size and its times of modification and of change, in nanoseconds. Any write changes one of them.
FileMarks = tuple[int, int, int]


def disk_full(cause: str) -> RedproofError:
    hint = "Free some space (`redproof cache clear`), or point TMPDIR and REDPROOF_CACHE at another disk."
    return RedproofError("disk_full", f"no space left on the disk ({cause})", hint)


def require_space(*folders: Path) -> None:
    """Raise if any folder's disk is full, which would otherwise pass for a failure of the tests."""
    for folder in folders:
        if _is_out_of_bytes(folder) or _is_out_of_inodes(folder):
            raise disk_full(f"at {folder}")


def _is_out_of_bytes(folder: Path) -> bool:
    usage = shutil.disk_usage(folder)
    if not usage.total:  # some file systems do not count
        return False
    may_use_reserve = os.geteuid() == 0
    free = usage.total - usage.used if may_use_reserve else usage.free
    return free < _LEAST_FREE_BYTES


def _is_out_of_inodes(folder: Path) -> bool:
    disk = os.statvfs(folder)
    return disk.f_files > 0 and disk.f_ffree == 0


def marks(status: os.stat_result) -> FileMarks:
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


def survey(root: str) -> dict[str, FileMarks | None]:
    """Every path below `root`, relative to it: a file with its marks, a folder with None. Links count as files.

    A runner's probe has its own copy of this, because it can import nothing from redproof.
    """
    paths: dict[str, FileMarks | None] = {}
    folders, start = [root], len(root) + 1
    while folders:
        with contextlib.suppress(OSError), os.scandir(folders.pop()) as entries:
            for entry in entries:
                if entry.is_dir(follow_symlinks=False):
                    paths[entry.path[start:]] = None
                    folders.append(entry.path)
                else:
                    paths[entry.path[start:]] = marks(entry.stat(follow_symlinks=False))
    return paths


def sync_folder(folder: Path) -> None:
    """Make the folder's list of names, and so a rename in it, survive a power cut."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def remove_tree(path: Path | str) -> None:
    """Remove a file or folder, however deep, also where a test took its permissions away. Links are not followed."""
    if os.path.islink(path) or not os.path.isdir(path):
        if os.path.lexists(path):
            with contextlib.suppress(FileNotFoundError):
                os.unlink(path)
        return
    with contextlib.suppress(RecursionError):
        shutil.rmtree(path, ignore_errors=True)
    if os.path.exists(path):
        _remove_level_by_level(os.fspath(path))


def _remove_level_by_level(top: str) -> None:
    """Move each subfolder up into `top` before emptying it, so that neither paths nor the call stack grow."""
    waiting = [top]
    with contextlib.suppress(OSError):
        os.chmod(top, stat.S_IRWXU)
        while waiting:
            folder = waiting.pop()
            for entry in list(os.scandir(folder)):
                with contextlib.suppress(OSError):
                    if not entry.is_dir(follow_symlinks=False):
                        os.unlink(entry.path)
                        continue
                    moved = os.path.join(top, os.urandom(8).hex())
                    os.chmod(entry.path, stat.S_IRWXU)
                    os.rename(entry.path, moved)
                    waiting.append(moved)
            with contextlib.suppress(OSError):
                os.rmdir(folder)
        os.rmdir(top)
