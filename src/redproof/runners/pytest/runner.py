"""pytest as a `Runner`.

A check starts pytest first and reads the change while pytest loads. So this module imports only what starting takes,
and its methods import the rest.
"""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from redproof.git.repository import Repository
from redproof.interfaces.runner import Sessions
from redproof.model.diagnosis import Diagnosis
from redproof.model.project import Project
from redproof.model.settings import Settings
from redproof.project.tree_pair import TreePair
from redproof.runners.pytest.fork_server import ForkServer
from redproof.runners.pytest.interpreter import find_python
from redproof.runners.pytest.launch import start_fork_server
from redproof.storage.cache import Cache

if TYPE_CHECKING:  # a plain check need not pay for this import
    from redproof.interfaces.records import ForegroundResult, ForegroundRun, ReportFormat


class Pytest:
    """Runs tests with the pytest that the project's interpreter has."""

    name = "pytest"

    def find_program(self, root: Path, named: str | None) -> Path:
        return find_python(root, named)

    def find_untracked_program(self, repository: Repository, named: str | None) -> Path:
        from redproof.runners.pytest.untracked_python import find_untracked_python

        return find_untracked_python(repository, named)

    def start(
        self, repository: Repository, settings: Settings, cache: Cache, scratch: Path, project: Project
    ) -> "PytestWorkers":
        return PytestWorkers(start_fork_server(repository, settings, cache, scratch))

    def run_in_foreground(self, run: "ForegroundRun") -> "ForegroundResult":
        from redproof.runners.pytest.foreground_session import run_session

        return run_session(run)

    def report_format(self) -> "ReportFormat":
        from redproof.runners.pytest.report_format import PytestReportFormat

        return PytestReportFormat()

    def diagnose(self, diagnosis: Diagnosis, trees: TreePair, cache: Cache, scratch: Path, named_by: str) -> None:
        from redproof.runners.pytest.doctor import diagnose

        diagnose(diagnosis, trees, cache, scratch, named_by)


class PytestWorkers:
    """A started fork server, as `Workers`."""

    def __init__(self, server: ForkServer) -> None:
        self._server = server

    @property
    def program(self) -> Path:
        return self._server.python

    def versions(self) -> dict[str, str]:
        interpreter = self._server.interpreter()
        return {"python": ".".join(map(str, interpreter.version)), "pytest": interpreter.pytest}

    def ignored_files(self, trees: TreePair) -> list[str]:
        from redproof.runners.pytest.build_products import files_to_carry

        return files_to_carry(trees)

    def sessions(self, trees: TreePair, on_result: Callable[[str], None]) -> Sessions:
        from redproof.runners.pytest.sessions import PytestSessions

        for number in range(trees.settings.repeat):  # the later attempts' parents get ready meanwhile
            self._server.prepare(number)
        return PytestSessions(trees, self._server, on_result)

    def cancel(self) -> None:
        self._server.cancelled.set()

    def close(self) -> None:
        self._server.close()
