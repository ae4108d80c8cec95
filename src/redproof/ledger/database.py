"""The ledger's file: making it, opening it, and saying what is wrong with it."""

import contextlib
import os
import sqlite3
from collections.abc import Iterator
from pathlib import Path

from redproof.model.errors import RedproofError
from redproof.system.disk import sync_folder
from redproof.system.locks import locked_folder

FORMAT = 1
APPLICATION_ID = int.from_bytes(b"RDPF")
SECONDS_TO_WAIT = 60
# `tip` repeats the last event's number and hash, as a chain alone does not show that its end was cut off.
_SCHEMA = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT};
CREATE TABLE events (
    seq INTEGER PRIMARY KEY,
    at TEXT NOT NULL,
    kind TEXT NOT NULL,
    run TEXT,
    worktree TEXT NOT NULL,
    body TEXT NOT NULL,
    previous TEXT NOT NULL,
    hash TEXT NOT NULL
);
CREATE INDEX events_by_kind ON events (kind, run);
CREATE TABLE tip (seq INTEGER NOT NULL, hash TEXT NOT NULL);
INSERT INTO tip VALUES (0, '');
PRAGMA journal_mode = WAL;
"""


def damaged(path: Path, how: str) -> RedproofError:
    hint = "It was left as it is. Restore it from a backup, or move its folder aside to start a new one."
    return RedproofError("ledger_damaged", f"the ledger {path} is damaged: {how}", hint)


def too_new(path: Path, what: str) -> RedproofError:
    message = f"the ledger {path} has {what}, from a newer redproof"
    return RedproofError("ledger_too_new", message, "It was left as it is. Upgrade redproof.")


@contextlib.contextmanager
def explaining_errors(path: Path) -> Iterator[None]:
    """Turns SQLite's errors into ones that name a remedy."""
    try:
        yield
    except sqlite3.Error as error:
        name = getattr(error, "sqlite_errorname", "")
        if name.startswith(("SQLITE_BUSY", "SQLITE_LOCKED", "SQLITE_PROTOCOL")):
            hint = "End the program that holds it open, then try again."
            raise RedproofError("ledger_busy", f"the ledger {path} is locked", hint) from error
        if name.startswith(("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_CANTOPEN", "SQLITE_READONLY", "SQLITE_PERM")):
            hint = "Earlier events are safe. Check free space and permissions there, then try again."
            raise RedproofError("ledger_unwritable", f"cannot use the ledger {path}: {error}", hint) from error
        raise damaged(path, str(error)) from error


def create(path: Path) -> None:
    """Make a ledger without events, unless another process has just made one.

    The file appears whole, so a file of no bytes always means damage and is never taken for a new ledger.
    """
    path.parent.mkdir(exist_ok=True)
    with locked_folder(path.parent):
        if path.exists():
            return
        if Path(f"{path}-wal").exists():
            raise damaged(path, "it is missing, and its write-ahead log is not")
        for leftover in path.parent.glob("unfinished*"):
            leftover.unlink()
        unfinished = path.with_name("unfinished")
        with contextlib.closing(sqlite3.connect(unfinished, isolation_level=None)) as connection:
            connection.executescript(_SCHEMA)
        unfinished.rename(path)
        sync_folder(path.parent)


def connect(path: Path) -> sqlite3.Connection:
    """Open the ledger. A file that is not a ledger of this format is refused."""
    # Even to read, SQLite makes files beside the database. In a read-only folder with no log, `immutable` avoids that.
    is_immutable = not os.access(path.parent, os.W_OK) and not Path(f"{path}-wal").exists()
    address = f"{path.as_uri()}?{'immutable=1' if is_immutable else 'mode=rw'}"
    if path.stat().st_size == 0:  # SQLite would delete the log of an empty file
        raise damaged(path, "the file is empty")
    connection = sqlite3.connect(address, uri=True, timeout=SECONDS_TO_WAIT, isolation_level=None)
    try:
        (file_format,) = connection.execute("PRAGMA user_version").fetchone()
        if file_format > FORMAT:
            raise too_new(path, f"format {file_format}")
        if file_format != FORMAT or connection.execute("PRAGMA application_id").fetchone() != (APPLICATION_ID,):
            raise damaged(path, "it is some other database")
        connection.execute("PRAGMA synchronous = FULL")
        connection.execute("PRAGMA fullfsync = ON")  # on macOS, a plain fsync leaves the data in the drive's cache
    except BaseException:
        connection.close()
        raise
    return connection
