"""A command that writes JUnit XML, as a `Runner`."""

import os
import re
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from redproof.execute.commands.launcher import Launcher
from redproof.execute.commands.workers import LaunchingWorkers
from redproof.git.repository import Repository
from redproof.interfaces.defaults import RunnerDefaults
from redproof.interfaces.runner import Sessions
from redproof.model.diagnosis import Diagnosis
from redproof.model.errors import NotInstalled
from redproof.model.project import Project
from redproof.model.settings import Settings
from redproof.project.tree_pair import TreePair
from redproof.runners.command.shell import SHELL, search_path
from redproof.storage.cache import Cache

if TYPE_CHECKING:
    from redproof.interfaces.records import ForegroundResult, ForegroundRun, ReportFormat

_OF_THE_SHELL = frozenset("case cd eval exec export for if set trap ulimit umask unset while".split())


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

    def diagnose(self, diagnosis: Diagnosis, trees: TreePair, cache: Cache, scratch: Path, named_by: str) -> None:
        project, root = trees.project, trees.head.repository.root
        diagnosis.notes.append(f"{project.label} runs `{project.command}`.")
        program = _program_of(project)
        if program and not shutil.which(program, path=search_path(root, project, os.environ)):
            message = f"the command of {project.label} starts {program}, which is not on PATH"
            raise NotInstalled("not_installed", message, f"Install {program}.")


class CommandWorkers(LaunchingWorkers):
    def __init__(self, launcher: Launcher, scratch: Path) -> None:
        super().__init__(launcher, Path(SHELL))
        self._scratch = scratch

    def versions(self) -> dict[str, str]:
        return {}

    def sessions(self, trees: TreePair, on_result: Callable[[str], None]) -> Sessions:
        from redproof.runners.command.sessions import CommandSessions

        return CommandSessions(self.launcher, trees, on_result, self._scratch)


def _program_of(project: Project) -> str:
    """The command's first word, if that is plainly a program to look up on PATH."""
    word = (project.command or "").split()[0]
    return word if re.fullmatch(r"\w[\w.+-]*", word) and word not in _OF_THE_SHELL else ""


def _installation_of(project: Project) -> list[Path]:
    """What a sandbox needs to start the command's program, should that be installed in a home folder."""
    program = shutil.which(_program_of(project))
    return [Path(program), Path(os.path.realpath(program))] if program else []
