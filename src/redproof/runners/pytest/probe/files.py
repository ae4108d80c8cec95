"""Notices that a test changed the snapshot. Runs in the session, between tests that must each start afresh.

redproof's `system/disk.py` has the same functions, but the probe cannot import them.
"""

from __future__ import annotations

import os


def survey(root: str) -> dict[str, tuple[int, int, int] | None]:
    """Every path below the root. A file comes with marks that any write to it changes; a folder, with None."""
    marks_by_path: dict[str, tuple[int, int, int] | None] = {}
    folders, start = [root], len(root) + 1
    while folders:
        try:
            with os.scandir(folders.pop()) as entries:
                for entry in entries:
                    if entry.is_dir(follow_symlinks=False):
                        marks_by_path[entry.path[start:]] = None
                        folders.append(entry.path)
                    else:
                        marks_by_path[entry.path[start:]] = marks(entry.stat(follow_symlinks=False))
        except OSError:
            continue
    return marks_by_path


def marks(status: os.stat_result) -> tuple[int, int, int]:
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns
