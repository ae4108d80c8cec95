"""Noticing that a test changed the snapshot."""

from __future__ import annotations

import os


def survey(root: str) -> dict[str, tuple[int, int, int] | None]:
    """Every path below the root. A file comes with marks that any write to it changes; a folder, with None."""
    found: dict[str, tuple[int, int, int] | None] = {}
    folders, start = [root], len(root) + 1
    while folders:
        try:
            with os.scandir(folders.pop()) as entries:
                for entry in entries:
                    if entry.is_dir(follow_symlinks=False):
                        found[entry.path[start:]] = None
                        folders.append(entry.path)
                    else:
                        found[entry.path[start:]] = marks(entry.stat(follow_symlinks=False))
        except OSError:
            continue
    return found


def marks(status: os.stat_result) -> tuple[int, int, int]:
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns
