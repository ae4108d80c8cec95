"""A command that writes JUnit XML, as a `Runner`."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from redproof.execute.commands.launcher import Launcher
from redproof.execute.commands.workers import LaunchingWorkers
from redproof.git.repository import Repository
from redproof.interfaces.defaults import RunnerDefaults
from redproof.interfaces.runner import Sessions
from redproof.model.project import Project
from redproof.model.settings import Settings
from redproof.project.tree_pair import TreePair
from redproof.storage.cache import Cache

if TYPE_CHECKING:
    from redproof.interfaces.records import ForegroundResult, ForegroundRun, ReportFormat

SHELL = "/bin/sh"


class CommandRunner(RunnerDefaults):
    name = "command"

    def start(
        self, repository: Repository, settings: Settings, cache: Cache, scratch: Path, project: Project
    ) -> "CommandWorkers":
        return CommandWorkers(Launcher(repository, settings, scratch, readable=_installation_of(project)), scratch)

    def run_in_foreground(self, run: "ForegroundRun") -> "ForegroundResult":
        from redproof.runners.command.foreground import run_command

        return run_command(run)

    def report_format(self) -> "ReportFormat":
        from redproof.runners.command.report_format import JUnitFormat

        return JUnitFormat()


class CommandWorkers(LaunchingWorkers):
    def __init__(self, launcher: Launcher, scratch: Path) -> None:
        super().__init__(launcher, Path(SHELL))
        self._scratch = scratch

    def versions(self) -> dict[str, str]:
        return {}

    def sessions(self, trees: TreePair, on_result: Callable[[str], None]) -> Sessions:
        from redproof.runners.command.sessions import CommandSessions

        return CommandSessions(self.launcher, trees, on_result, self._scratch)


def _installation_of(project: Project) -> list[Path]:
    """What a sandbox needs to start the command's program, should that be installed in a home folder."""
    word = (project.command or "").split()[0]
    program = shutil.which(word) if "/" not in word else None
    return [Path(program), Path(os.path.realpath(program))] if program else []
