"""Starting the fork server that the settings ask for."""

from pathlib import Path

from redproof.git.repository import Repository
from redproof.model.settings import Settings
from redproof.runners.pytest.fork_server import ForkServer
from redproof.runners.pytest.interpreter import environment_for, find_python
from redproof.storage.cache import Cache


def start_fork_server(repository: Repository, settings: Settings, cache: Cache, scratch: Path) -> ForkServer:
    """A server whose first parent has just been started, and is importing pytest. The caller closes it."""
    python = find_python(repository.root, settings.python)
    environment = environment_for(python, cache.root / "bytecode", settings.plugins == "project")
    if settings.sandbox:
        from redproof.runners.pytest.sandboxed_server import SandboxedForkServer

        return SandboxedForkServer(python, environment, scratch, repository, settings)
    server = ForkServer(python, environment, scratch)
    server.prepare(0)
    return server
