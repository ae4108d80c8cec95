"""A fork server that gives each job a sandbox of its own, so that no job can reach another's files or processes."""

import contextlib
import json
import os
import signal
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from redproof.execute.sandbox.bubblewrap import complaint, find_bubblewrap, harmless_part, run_read_only
from redproof.execute.sandbox.mounts import Mounts
from redproof.git.repository import Repository
from redproof.model.errors import RedproofError
from redproof.model.settings import Settings
from redproof.runners.pytest.fork_server import PYTHON_HINT, Access, ForkServer, Interpreter, ParentProcess
from redproof.runners.pytest.probe.job import KeeperRequest
from redproof.runners.pytest.sandbox_view import common_view, require_untracked

# REDPROOF_BYTECODE is left out on purpose: later runs trust that cache.
_HARMLESS_PYTHON_VARIABLES = (
    "CONDA_PREFIX PYTEST_DISABLE_PLUGIN_AUTOLOAD PYTHONDONTWRITEBYTECODE PYTHONIOENCODING PYTHONPATH PYTHONUTF8 "
    "VIRTUAL_ENV"
).split()
_PRINT_LOCATION = "import json, sys; print(json.dumps([sys.executable, sys.base_prefix]))"


class SandboxedForkServer(ForkServer):
    """Starts a new parent, in a new sandbox, for each job.

    Even asking the interpreter about itself is done inside: an editable install can run the checkout's code.
    """

    def __init__(
        self, python: Path, environment: Mapping[str, str], scratch: Path, repository: Repository, settings: Settings
    ) -> None:
        self._bubblewrap = find_bubblewrap()
        require_untracked(python, repository)
        environment = harmless_part(environment, {*_HARMLESS_PYTHON_VARIABLES, *settings.sandbox_env})
        executable, installation = _locate_interpreter(self._bubblewrap, python, environment)
        super().__init__(executable, environment, scratch)
        extra = [repository.root / os.path.expanduser(path) for path in settings.sandbox_read]
        view = common_view(executable, installation, repository, environment, extra)
        self._view = replace(view, hidden=(*view.hidden, scratch))

    def prepare(self, number: int) -> None:
        """Do nothing: a parent cannot be started before its job's folders are known."""

    def _describe_interpreter(self) -> Interpreter:
        return self._interpreter

    @cached_property
    def _interpreter(self) -> Interpreter:
        with contextlib.closing(self._start_sandbox(0, self._view)) as parent:
            return parent.interpreter()

    def run(self, number: int, request: KeeperRequest, is_overdue: Callable[[], bool], access: Access) -> int | None:
        with contextlib.closing(self._start_sandbox(number, self._view.plus(*access()))) as parent:
            return self._run_in(parent, request, is_overdue)

    def _start_sandbox(self, number: int, mounts: Mounts) -> ParentProcess:
        command = [*self._bubblewrap, *mounts.arguments(), "--chdir", "/", "--as-pid-1"]
        return _SandboxedParent(command, self.python, self._seeded_environment(number), self.scratch)


class _SandboxedParent(ParentProcess):
    """A parent that is its sandbox's first process, so that all the others end with it."""

    def __init__(self, command: list[str], python: Path, environment: Mapping[str, str], scratch: Path) -> None:
        folder = Path(tempfile.mkdtemp(prefix="sandbox-", dir=scratch))
        self._info = folder / "info"
        with self._info.open("wb") as info:
            wrapper = [*command, "--info-fd", str(info.fileno())]
            super().__init__(python, environment, folder / "log", wrapper, [info.fileno()])

    def close(self) -> None:
        """End the sandbox, and wait until it is empty. Until then its files must not be touched."""
        with contextlib.suppress(OSError, ValueError, KeyError):
            if self.process.poll() is None:
                os.kill(json.loads(self._info.read_bytes())["child-pid"], signal.SIGKILL)
                self.process.wait()
        super().close()


def _locate_interpreter(bubblewrap: list[str], python: Path, environment: Mapping[str, str]) -> tuple[Path, Path]:
    """The program behind a launcher such as pyenv's, and its installation. -I -S keep the project's code out."""
    process = run_read_only(bubblewrap, [str(python), "-I", "-S", "-c", _PRINT_LOCATION], environment)
    try:
        executable, prefix = json.loads(process.stdout)
    except ValueError:
        message = f"{python} did not start in the sandbox ({complaint(process)})"
        raise RedproofError("no_python", message, PYTHON_HINT) from None
    return Path(executable), Path(prefix)
