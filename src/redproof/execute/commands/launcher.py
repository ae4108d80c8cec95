"""Starting commands so that none of their processes outlives them, or redproof."""

import contextlib
import os
import select
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from redproof.execute.commands.folder import CommandFolder
from redproof.execute.commands.timer import Timer, WhyStopped
from redproof.execute.sandbox.bubblewrap import find_bubblewrap, harmless_part
from redproof.execute.sandbox.mounts import SYSTEM, Mounts
from redproof.git.repository import Repository
from redproof.interfaces.runner import Cancelled
from redproof.model.settings import Settings
from redproof.system import keeper
from redproof.system.disk import remove_tree, require_space
from redproof.system.process import home_folders

SECONDS_BETWEEN_POLLS = 0.05
SECONDS_TO_STOP = 10
SECONDS_TO_BUILD = 3600


@dataclass(frozen=True)
class Command:
    """A command to start in `working_folder`, which lies in the snapshot at `root`."""

    arguments: Sequence[str | Path]
    root: Path
    working_folder: Path
    environment: Mapping[str, str] = field(default_factory=dict)  # added to the launcher's
    prints_events: bool = False  # its standard output goes to the events file, and not to the log
    readable: Sequence[Path] = ()  # for a sandbox, besides what the launcher names; such as `Side.built_in`
    writable: Sequence[Path] = ()


class Ended(NamedTuple):
    """How a command ended: with a `status`, or `stopped` by its timer. `log` is what it printed."""

    status: int | None
    stopped: WhyStopped | None
    log: str

    @property
    def last_line(self) -> str:
        return "".join(self.log.strip().splitlines()[-1:])


class Launcher:
    """Runs the commands of one project, in a sandbox if the settings ask for one. Several threads may share it.

    A sandbox sees the system's folders, `readable`, `writable` and the snapshot, but neither the home folder nor the
    checkout. It gets only harmless environment variables, and those named in `variables`.
    """

    def __init__(
        self,
        repository: Repository,
        settings: Settings,
        scratch: Path,
        readable: Iterable[Path] = (),
        writable: Iterable[Path] = (),
        variables: Collection[str] = (),
    ) -> None:
        self._scratch = scratch
        self._cancelled = threading.Event()
        self._bubblewrap = find_bubblewrap() if settings.sandbox else []
        # A git hook's variables would point the tests' own git commands at the checkout.
        self.environment = {name: value for name, value in os.environ.items() if name not in _OF_A_GIT_HOOK}
        if settings.sandbox:
            self.environment = harmless_part(self.environment, {*variables, *settings.sandbox_env})
        allowed = [repository.root / os.path.expanduser(path) for path in settings.sandbox_read]
        homes = [Path(home) for home in home_folders() if home != "/" and os.path.isdir(home)]
        self._view = Mounts(
            readable=(*map(Path, SYSTEM), repository.common_dir / "objects", *readable, *allowed),
            hidden=(*homes, repository.root, repository.common_dir, scratch),
            writable=tuple(writable),
        )

    @contextlib.contextmanager
    def folder(self) -> Iterator[CommandFolder]:
        """A new folder for one command, which is removed afterwards."""
        path = Path(tempfile.mkdtemp(prefix="c", dir=self._scratch))
        try:
            yield CommandFolder(path)
        finally:
            remove_tree(path)

    def run(
        self, command: Command, folder: CommandFolder, timer: Timer, on_event: Callable[[bytes], object] | None = None
    ) -> Ended:
        """Run a command to its end. `on_event` gets each line of the events file while it runs."""

        def follow() -> None:
            for line in folder.new_events() if on_event else ():
                assert on_event
                on_event(line)

        stopped = None
        with self.started(command, folder) as (process, has_ended):
            while not stopped and not self._cancelled.is_set() and not has_ended(SECONDS_BETWEEN_POLLS):
                follow()
                stopped = timer.why_to_stop
        if self._cancelled.is_set():
            raise Cancelled
        follow()
        require_space(folder.path, command.root)
        return Ended(
            None if stopped else process.returncode, stopped, folder.read_log().replace(f"{command.root}/", "")
        )

    def build(self, command: str, root: Path, private: Path, like: Command | None = None) -> str | None:
        """`Sessions.build`: run the build command at the snapshot's root. Returns why it failed, or None.

        `like` gives its environment, and what it may use in a sandbox.
        """
        shell = replace(like or Command((), root, root), arguments=["/bin/sh", "-c", command])
        ended = self.run(shell, CommandFolder(private), Timer(SECONDS_TO_BUILD))
        if ended.status == 0:
            return None
        how = "timed out" if ended.stopped else f"exited with status {ended.status}"
        return f"the build {how}: {ended.last_line}".rstrip(": ")

    @property
    def is_cancelled(self) -> bool:
        return self._cancelled.is_set()

    def cancel(self) -> None:
        """End the running commands. Each call of `run` raises `Cancelled`."""
        self._cancelled.set()

    @contextlib.contextmanager
    def started(
        self, command: Command, folder: CommandFolder
    ) -> Iterator[tuple[subprocess.Popen[bytes], Callable[[float], bool]]]:
        """The command's keeper, and a function that waits some seconds for its end. Afterwards nothing of it runs."""
        environment = {**self.environment, **command.environment, "TMPDIR": str(folder.temporary)}
        environment |= {"PWD": str(command.working_folder), "GIT_CEILING_DIRECTORIES": str(command.root.parent)}
        arguments = [sys.executable, "-I", "-S", keeper.__file__, *self._sandbox(command, folder), *command.arguments]
        with folder.log.open("ab") as log, folder.events.open("ab") as events:
            process = subprocess.Popen(
                arguments,
                stdin=subprocess.PIPE,
                stdout=events if command.prints_events else log,
                stderr=log,
                cwd=command.working_folder,
                env=environment,
                start_new_session=True,  # it outlives a signal to redproof's group, and so can clean up
            )
        lifeline = process.stdin
        assert lifeline
        poller = select.poll()
        poller.register(lifeline, 0)  # reports an error as soon as the keeper's end of the pipe is closed
        try:
            yield process, lambda seconds: bool(poller.poll(seconds * 1000)) or process.poll() is not None
        finally:
            lifeline.close()
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(SECONDS_TO_STOP)

    def _sandbox(self, command: Command, folder: CommandFolder) -> list[str]:
        if not self._bubblewrap:
            return []
        writable = [command.root, *folder.writable_parts, *command.writable]
        mounts = self._view.plus([folder.path, *command.readable], writable)
        return [*self._bubblewrap, *mounts.arguments(), "--chdir", str(command.working_folder)]


_OF_A_GIT_HOOK = frozenset(
    "GIT_COMMON_DIR GIT_DIR GIT_INDEX_FILE GIT_OBJECT_DIRECTORY GIT_PREFIX GIT_WORK_TREE".split()
)
