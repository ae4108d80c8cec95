"""Vitest and Jest as `Runner`s."""

import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from redproof.execute.commands.launcher import Launcher
from redproof.execute.commands.workers import LaunchingWorkers
from redproof.git.repository import Repository
from redproof.interfaces.defaults import RunnerDefaults
from redproof.model.diagnosis import Diagnosis
from redproof.model.project import Project
from redproof.model.settings import Settings
from redproof.project.tree_pair import TreePair
from redproof.runners.node.ignored_files import files_to_carry
from redproof.runners.node.installation import find_installation, find_node
from redproof.runners.node.sessions import NodeSessions
from redproof.storage.cache import Cache

if TYPE_CHECKING:  # a plain check need not pay for this import
    from redproof.interfaces.records import ForegroundResult, ForegroundRun, ReportFormat


class NodeRunner(RunnerDefaults):
    """A subclass gives the `name` of the runner's package, and what follows."""

    host_script: Path
    how_to_name_tests: str

    def foreground_arguments(self, arguments: list[str], report: Path) -> list[str]:
        """The user's arguments, with those that make the runner run once and write its JSON report."""
        raise NotImplementedError

    def start(
        self, repository: Repository, settings: Settings, cache: Cache, scratch: Path, project: Project
    ) -> "NodeWorkers":
        return NodeWorkers(Launcher(repository, settings, scratch), self.host_script, scratch)

    def run_in_foreground(self, run: "ForegroundRun") -> "ForegroundResult":
        from redproof.runners.node.foreground import run_in_the_checkout

        return run_in_the_checkout(run, self.foreground_arguments)

    def report_format(self) -> "ReportFormat":
        from redproof.runners.node.reports import NodeReportFormat

        return NodeReportFormat(self.how_to_name_tests)

    def diagnose(self, diagnosis: Diagnosis, trees: TreePair, cache: Cache, scratch: Path, named_by: str) -> None:
        installation = find_installation(trees.head, trees.project)
        node = _version_of(installation.node)
        diagnosis.notes.append(f"{trees.project.label} runs {self.name} {installation.version} on Node.js {node}.")


class NodeWorkers(LaunchingWorkers):
    def __init__(self, launcher: Launcher, host_script: Path, scratch: Path) -> None:
        super().__init__(launcher, find_node() or Path("node"))
        self._host_script, self._scratch = host_script, scratch
        self._sessions: list[NodeSessions] = []

    def versions(self) -> dict[str, str]:
        runners = {sessions.trees.project.runner: sessions.installation.version for sessions in self._sessions}
        return {"node": _version_of(self.program), **runners}

    def ignored_files(self, trees: TreePair) -> list[str]:
        return files_to_carry(trees)

    def sessions(self, trees: TreePair, on_result: Callable[[str], None]) -> NodeSessions:
        self._sessions.append(NodeSessions(self.launcher, trees, on_result, self._host_script, self._scratch))
        return self._sessions[-1]

    def close(self) -> None:
        super().close()
        for sessions in self._sessions:
            sessions.close()


def _version_of(node: Path) -> str:
    try:
        return subprocess.run([node, "--version"], capture_output=True, text=True).stdout.strip().removeprefix("v")
    except OSError:
        return ""
