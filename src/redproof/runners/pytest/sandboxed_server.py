"""Workers that give each job a sandbox of its own, so that no job can reach another's files or processes."""

import contextlib
import json
import os
import signal
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from redproof.execute.sandbox.bubblewrap import find_bubblewrap, harmless_part, locate_interpreter
from redproof.execute.sandbox.mounts import Mounts
from redproof.git.repository import Repository
from redproof.model.settings import Settings
from redproof.runners.pytest.fork_server import Access, ForkServer, Interpreter, Parent
from redproof.runners.pytest.sandbox_view import common_view, require_untracked


class SandboxedForkServer(ForkServer):
    """Even asking the interpreter about itself is done inside: an editable install can run the checkout's code."""

    def __init__(
        self, python: Path, environment: Mapping[str, str], scratch: Path, repository: Repository, settings: Settings
    ) -> None:
        self._bubblewrap = find_bubblewrap()
        require_untracked(python, repository)
        # REDPROOF_BYTECODE is among what is dropped: later runs trust that cache.
        environment = harmless_part(environment, settings.sandbox_env)
        executable, installation = locate_interpreter(self._bubblewrap, python, environment)
        super().__init__(executable, environment, scratch)
        extra = [repository.root / os.path.expanduser(path) for path in settings.sandbox_read]
        view = common_view(executable, installation, repository, environment, extra)
        self._view = replace(view, hidden=(*view.hidden, scratch))

    def prepare(self, number: int) -> None:
        """A parent cannot be started before its job's folders are known."""

    def _described(self) -> Interpreter:
        return self._interpreter

    @cached_property
    def _interpreter(self) -> Interpreter:
        with contextlib.closing(self._sandbox(0, self._view)) as parent:
            return parent.interpreter()

    def run(
        self, number: int, request: Mapping[str, object], is_overdue: Callable[[], bool], access: Access
    ) -> int | None:
        with contextlib.closing(self._sandbox(number, self._view.plus(*access()))) as parent:
            return self._run_in(parent, request, is_overdue)

    def _sandbox(self, number: int, mounts: Mounts) -> Parent:
        command = [*self._bubblewrap, *mounts.arguments(), "--chdir", "/", "--as-pid-1"]
        return _SandboxedParent(command, self.python, self._seeded(number), self.scratch)


class _SandboxedParent(Parent):
    """It is its sandbox's first process, so that all the others end with it."""

    def __init__(self, command: list[str], python: Path, environment: Mapping[str, str], scratch: Path) -> None:
        folder = Path(tempfile.mkdtemp(prefix="sandbox-", dir=scratch))
        self._info = folder / "info"
        with self._info.open("wb") as info:
            wrapper = [*command, "--info-fd", str(info.fileno())]
            super().__init__(python, environment, folder / "log", wrapper, [info.fileno()])

    def close(self) -> None:
        """bubblewrap returns only when the sandbox is empty. Until then its files must not be touched."""
        with contextlib.suppress(OSError, ValueError, KeyError):
            if self.process.poll() is None:
                os.kill(json.loads(self._info.read_bytes())["child-pid"], signal.SIGKILL)
                self.process.wait()
        super().close()
