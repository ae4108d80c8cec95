"""`go test` as a `Runner`."""

import contextlib
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from redproof.execute.commands.launcher import Launcher
from redproof.execute.commands.workers import LaunchingWorkers
from redproof.git.repository import Repository
from redproof.interfaces.defaults import RunnerDefaults
from redproof.interfaces.runner import Sessions, Workers
from redproof.model.diagnosis import Diagnosis
from redproof.model.project import Project
from redproof.model.settings import Settings
from redproof.project.tree_pair import TreePair
from redproof.runners.go.toolchain import GoToolchain, find_go
from redproof.storage.cache import Cache

if TYPE_CHECKING:
    from redproof.interfaces.records import ForegroundResult, ForegroundRun, ReportFormat

_VARIABLES = ("CC", "CXX", "CGO_CFLAGS", "CGO_LDFLAGS", "GODEBUG", "GOMAXPROCS")  # that a sandbox gets too


class GoWorkers(LaunchingWorkers):
    def __init__(self, launcher: Launcher, toolchain: GoToolchain, scratch: Path) -> None:
        super().__init__(launcher, toolchain.program)
        self._toolchain, self._scratch = toolchain, scratch

    def versions(self) -> dict[str, str]:
        return {"go": self._toolchain.version}

    def ignored_files(self, trees: TreePair) -> list[str]:
        from redproof.runners.go.ignored_files import needed_ignored_files

        return needed_ignored_files(trees)

    def sessions(self, trees: TreePair, on_result: Callable[[str], None]) -> Sessions:
        from redproof.runners.go.sessions import GoSessions

        return GoSessions(self._toolchain, self.launcher, trees, self._scratch, on_result)

    def close(self) -> None:
        super().close()
        self._toolchain.close()


class GoTest(RunnerDefaults):
    name = "go"

    def find_program(self, root: Path, named: str | None) -> Path:
        return find_go()

    def start(
        self, repository: Repository, settings: Settings, cache: Cache, scratch: Path, project: Project
    ) -> Workers:
        launcher = Launcher(repository, settings, scratch, variables=_VARIABLES)
        return GoWorkers(launcher, GoToolchain(), scratch)

    def run_in_foreground(self, run: "ForegroundRun") -> "ForegroundResult":
        from redproof.runners.go.foreground import run_go_test

        return run_go_test(run)

    def report_format(self) -> "ReportFormat":
        from redproof.runners.go.reports import GoReportFormat

        return GoReportFormat()

    def diagnose(self, diagnosis: Diagnosis, trees: TreePair, cache: Cache, scratch: Path, named_by: str) -> None:
        from redproof.runners.go.doctor import diagnose

        with contextlib.closing(GoToolchain()) as toolchain:
            diagnose(diagnosis, trees, toolchain, scratch)
