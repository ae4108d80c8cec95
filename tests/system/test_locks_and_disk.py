"""Locks, and free space."""

import fcntl
import os
from types import SimpleNamespace

import pytest

from redproof.model.errors import RedproofError
from redproof.system.disk import require_space
from redproof.system.locks import locked_folder, try_lock

pytestmark = pytest.mark.fast


def is_flocked(path):
    """Whether the first release, which calls `flock`, would be kept out."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    finally:
        os.close(descriptor)
    return False


def test_a_file_lock_follows_a_rename_and_ends_with_its_block(tmp_path):
    with try_lock(tmp_path / "first"):
        renamed = (tmp_path / "first").rename(tmp_path / "second")
        assert is_flocked(renamed) and try_lock(renamed) is None
    assert not is_flocked(renamed)


def test_a_folder_lock_leaves_no_file(tmp_path):
    with locked_folder(tmp_path):
        assert is_flocked(tmp_path)
    assert not is_flocked(tmp_path) and not os.listdir(tmp_path)


@pytest.mark.parametrize(
    ("user", "counts", "is_full"),
    [
        (1000, {}, False),
        (1000, {"f_bavail": 0}, True),
        (0, {"f_bavail": 0}, False),  # root may use the reserve
        (0, {"f_bavail": 0, "f_bfree": 0}, True),
        (1000, {"f_ffree": 0}, True),
        (1000, {"f_blocks": 0, "f_bfree": 0, "f_bavail": 0, "f_files": 0, "f_ffree": 0}, False),
    ],
)
def test_when_a_disk_is_full(monkeypatch, tmp_path, user, counts, is_full):
    roomy = {"f_frsize": 4096, "f_blocks": 900, "f_bfree": 500, "f_bavail": 400, "f_files": 9, "f_ffree": 5}
    monkeypatch.setattr(os, "statvfs", lambda _: SimpleNamespace(**roomy | counts))
    monkeypatch.setattr(os, "geteuid", lambda: user)
    if is_full:
        with pytest.raises(RedproofError, match="no space left"):
            require_space(tmp_path)
    else:
        require_space(tmp_path)
