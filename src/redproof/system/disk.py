"""Noticing a full disk, which would otherwise pass for a failure of the tests."""

import os
from pathlib import Path

from redproof.model.errors import RedproofError

_LEAST_FREE_BYTES = 256 << 10


def disk_full(cause: str) -> RedproofError:
    hint = "Free some space (`redproof cache clear`), or point TMPDIR and REDPROOF_CACHE at another disk."
    return RedproofError("disk_full", f"no space left on the disk ({cause})", hint)


def require_space(*folders: Path) -> None:
    for folder in folders:
        disk = os.statvfs(folder)
        # Some file systems count no blocks, or no inodes.
        if (disk.f_blocks and _free_blocks(disk) * disk.f_frsize < _LEAST_FREE_BYTES) or (
            disk.f_files and not disk.f_ffree
        ):
            raise disk_full(f"at {folder}")


def _free_blocks(disk: os.statvfs_result) -> int:
    return disk.f_bfree if os.geteuid() == 0 else disk.f_bavail
