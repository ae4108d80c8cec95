"""The processes that check commits on one machine: the user's own, or a Dask worker."""

import contextlib
import json
import subprocess
import sys
import threading
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import msgspec

from redproof.model.audit import AuditError, CommitOrder, CommitOutcome, PlacedOrder
from redproof.system.disk import remove_tree
from redproof.system.process import kill_tree

ORDERS_FOR_A_PROCESS = 50  # then a new one takes over, so that what a check leaves in memory cannot add up
IDLE_ENVIRONMENTS = 4
SECONDS_TO_STOP = 20
_CANCELLED = AuditError("cancelled", "the check was cancelled", "Run the audit again.")


class _CheckProcess:
    """A running `cli/audit_process.py`. It is kept for further commits, which spares each the start of redproof."""

    def __init__(self) -> None:
        # With -P, no module in the current folder can stand in for one of redproof's. In a session of its own, the
        # process does not get the terminal's Ctrl-C, and so is interrupted once.
        command = [sys.executable, "-P", "-m", "redproof.cli.audit_process"]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True)
        self._orders_left = ORDERS_FOR_A_PROCESS

    @property
    def is_usable(self) -> bool:
        return self._orders_left > 0 and self._process.poll() is None

    def ask(self, placed: PlacedOrder) -> CommitOutcome:
        assert self._process.stdin and self._process.stdout
        self._orders_left -= 1
        try:
            self._process.stdin.write(json.dumps(msgspec.to_builtins(placed)).encode() + b"\n")
            self._process.stdin.flush()
            return msgspec.convert(json.loads(self._process.stdout.readline()), CommitOutcome)
        except (OSError, ValueError):
            self.close()
        message = f"the process that checked this commit ended with status {self._process.returncode}"
        hint = "It may have run out of memory. Run the audit again, perhaps with fewer workers."
        return CommitOutcome(error=AuditError("worker_died", message, hint))

    def interrupt(self) -> None:
        """Tell it to end its tests and itself, without waiting for that."""
        assert self._process.stdin
        self._orders_left = 0
        with contextlib.suppress(OSError):
            self._process.stdin.close()

    def close(self) -> None:
        self.interrupt()
        try:
            self._process.wait(SECONDS_TO_STOP)
        except subprocess.TimeoutExpired:
            kill_tree(self._process.pid)
            self._process.wait()


class Machine:
    """Carries out up to `width` orders at once, each with `jobs` test processes. Any thread may call it."""

    def __init__(self, repo: Path, scratch: Path, width: int, jobs: int) -> None:
        self._repo, self._environments, self._width, self._jobs = repo, scratch / "environments", width, jobs
        self._changed = threading.Condition()
        self._idle: list[_CheckProcess] = []
        self._busy: dict[str, _CheckProcess] = {}  # by commit
        self._alone: list[str] = []  # the commits that want the machine to themselves; the first has its turn
        self._cancelled: set[str] = set()
        self._users: Counter[str] = Counter()  # of each environment, the least recently used first
        self._is_closed = False

    def carry_out(self, order: CommitOrder) -> CommitOutcome:
        """If its tests seem to have met another commit's on a port or a lock, it is checked again alone."""
        with self._using(order.environment):
            outcome = self._ask(order, alone=False)
            if outcome.met_contention and self._width > 1 and not order.known_trace:
                outcome = self._ask(order, alone=True)
        return outcome

    def cancel(self, commit: str) -> None:
        """End the work on one commit, without waiting for that."""
        with self._changed:
            self._cancelled.add(commit)
            if commit in self._busy:
                self._busy[commit].interrupt()
            self._changed.notify_all()

    def close(self) -> None:
        """End every process, and so every test."""
        with self._changed:
            self._is_closed = True
            processes = [*self._idle, *self._busy.values()]
            self._changed.notify_all()
        for process in processes:
            process.interrupt()
        for process in processes:
            process.close()

    def _ask(self, order: CommitOrder, alone: bool) -> CommitOutcome:
        process = self._wait_for_turn(order.commit, alone)
        try:
            if process is None:
                return CommitOutcome(error=_CANCELLED)
            return process.ask(PlacedOrder(order, str(self._repo), str(self._environments), self._jobs))
        finally:
            with self._changed:
                self._cancelled.discard(order.commit)
                if alone:
                    self._alone.remove(order.commit)
                if process:
                    self._idle.append(self._busy.pop(order.commit))
                self._changed.notify_all()

    def _wait_for_turn(self, commit: str, alone: bool) -> _CheckProcess | None:
        """A process for the commit, or None if the work on it was ended meanwhile."""

        def is_ended() -> bool:
            return self._is_closed or commit in self._cancelled

        def has_turn() -> bool:
            if alone:
                return self._alone[0] == commit and not self._busy
            return not self._alone and len(self._busy) < self._width

        with self._changed:
            if alone:
                self._alone.append(commit)
            self._changed.wait_for(lambda: is_ended() or has_turn())
            if is_ended():
                return None
            while self._idle and not self._idle[-1].is_usable:
                self._idle.pop().close()
            self._busy[commit] = self._idle.pop() if self._idle else _CheckProcess()
            return self._busy[commit]

    @contextlib.contextmanager
    def _using(self, environment: str | None) -> Iterator[None]:
        """Keep an environment on disk. Its commits come together, so one that has long been idle is removed."""
        if environment is None:
            yield
            return
        with self._changed:
            self._users[environment] = self._users.pop(environment, 0) + 1
            idle = [name for name, users in self._users.items() if not users]
            for name in idle[:-IDLE_ENVIRONMENTS]:
                del self._users[name]
                remove_tree(self._environments / name)
        try:
            yield
        finally:
            with self._changed:
                self._users[environment] -= 1
