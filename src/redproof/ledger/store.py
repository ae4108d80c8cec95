"""Appending events, and reading them back."""

import contextlib
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from redproof.ledger.chain import KINDS, Row, body_of, storable
from redproof.ledger.database import connect, create, damaged, explaining_errors, too_new
from redproof.model.events import Entry, Event

FOLDER, FILE = "redproof", "ledger.sqlite3"
_LARGEST_TO_VERIFY = 512 << 10
_SELECT_ROWS = f"SELECT {', '.join(Row._fields)} FROM events"


class Ledger:
    """A repository's ledger, as one worktree writes to it. Reading one that does not exist makes no file."""

    def __init__(self, common_dir: Path, worktree: str = "") -> None:
        self.path, self.worktree = common_dir / FOLDER / FILE, storable(worktree)
        self._connection: sqlite3.Connection | None = None
        self._is_first_use = True

    def close(self) -> None:
        if self._connection:
            self._connection.close()

    @property
    def _database(self) -> sqlite3.Connection:
        self._connection = self._connection or connect(self.path)
        return self._connection

    @contextlib.contextmanager
    def _transaction(self, mode: str) -> Iterator[None]:
        with explaining_errors(self.path), self._database:
            self._database.execute(f"BEGIN {mode}")
            yield

    def append(self, run: str | None, events: Sequence[Event], require: Callable[[], None] | None = None) -> None:
        """Add the events in one transaction: all of them are on disk when this returns, or none.

        `require` is called while no one else can write, and may raise to refuse the events.
        """
        bodies = [(KINDS[type(event)], body_of(event)) for event in events]
        if not self.path.exists():
            with explaining_errors(self.path):
                create(self.path)
        self._verify_once_if_small()
        with self._transaction("IMMEDIATE"):
            if require:
                require()
            seq, previous = self._tip()
            at = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
            for kind, body in bodies:
                row = Row(seq + 1, at, kind, run, self.worktree, body, previous)
                seq, previous = row.seq, row.computed_hash()
                self._database.execute("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, ?, ?)", (*row[:-1], previous))
            self._database.execute("UPDATE tip SET seq = ?, hash = ?", (seq, previous))

    def _verify_once_if_small(self) -> None:
        """Verify a small ledger whole before its first use. With a large one, that would slow every command."""
        if self._is_first_use:
            self._is_first_use = False
            if self.path.stat().st_size <= _LARGEST_TO_VERIFY:
                self.verify()

    def last_hash(self) -> str:
        """The last event's hash, or "" if there is no event. It changes whenever the ledger does."""
        if not self.path.exists():
            return ""
        with self._transaction("DEFERRED"):
            return self._tip()[1]

    def _tip(self) -> tuple[int, str]:
        """The last event's number and hash, checked against the `tip` table."""
        last = self._database.execute(f"{_SELECT_ROWS} ORDER BY seq DESC LIMIT 1").fetchone()
        tip = (last[0], self._require_intact(Row(*last)).hash) if last else (0, "")
        if self._database.execute("SELECT seq, hash FROM tip").fetchall() != [tip]:
            raise damaged(self.path, f"it should not end at event {tip[0]}")
        return tip

    def _require_intact(self, row: Row) -> Row:
        if row.hash != row.computed_hash():
            raise damaged(self.path, f"event {row.seq} was altered")
        return row

    def decoded(self, row: Row) -> Entry:
        try:
            return row.entry()
        except msgspec.MsgspecError:  # its hash holds, so it was written that way
            raise too_new(self.path, f"a {row.kind} event that this version cannot read") from None

    def rows(self) -> Iterator[Row]:
        """Every row, checked against the chain: an event that went missing could turn a verdict."""
        if not self.path.exists():
            return
        with self._transaction("DEFERRED"):
            self._tip()
            previous = ""
            for seq, row in enumerate(map(Row._make, self._database.execute(f"{_SELECT_ROWS} ORDER BY seq")), 1):
                if (row.seq, row.previous) != (seq, previous):
                    raise damaged(self.path, f"event {seq} is missing or out of place")
                previous = self._require_intact(row).hash
                yield row

    def of_kind(self, kind: type, run: str | None = None, only_last: bool = False) -> list[Entry]:
        """The events of one type, oldest first, in one run or in all. An index makes other events cost nothing."""
        if not self.path.exists():
            return []
        self._verify_once_if_small()
        where, values = "kind = ?", [KINDS[kind]]
        if run is not None:
            where += " AND run = ?"
            values.append(run)
        with explaining_errors(self.path):
            order = "seq DESC LIMIT 1" if only_last else "seq"
            rows = self._database.execute(f"{_SELECT_ROWS} WHERE {where} ORDER BY {order}", values).fetchall()
        return [self.decoded(self._require_intact(Row(*row))) for row in rows]

    def verify(self) -> tuple[int, str | None]:
        """How many events there are and the last one's hash, after a check of every page and link."""
        if self.path.exists():
            with explaining_errors(self.path):
                (integrity,) = self._database.execute("PRAGMA integrity_check(1)").fetchone()
            if integrity != "ok":
                raise damaged(self.path, integrity.splitlines()[-1])
        count, tip = 0, None
        for row in self.rows():
            count, tip = self.decoded(row).seq, row.hash
        return count, tip
