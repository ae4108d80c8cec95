"""The workers of a check's projects, which start before the change is read."""

import contextlib
from collections.abc import Iterable
from pathlib import Path

from redproof.interfaces.runner import Workers
from redproof.model.errors import NotInstalled
from redproof.model.project import NO_PROJECT, Project
from redproof.project.tree_pair import TreePair
from redproof.runners.registry import RUNNERS
from redproof.workflows.workspace import Workspace


class StartedWorkers:
    """Starts each project's runner once. The workspace closes them."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self.cache = workspace, workspace.cache
        self._started: dict[Project, tuple[Workers, Path]] = {}

    def start_early(self, pairs: Iterable[TreePair]) -> None:
        """A runner that is not installed says so later, when its project is run."""
        for trees in pairs:
            with contextlib.suppress(NotInstalled):
                if trees.project != NO_PROJECT:
                    self.of(trees)

    def of(self, trees: TreePair) -> tuple[Workers, Path]:
        """The project's workers, and the folder that they may write to."""
        project = trees.project
        if project not in self._started:
            repository, cache, scratch, cleanup = self._workspace
            if project.language != "python":
                scratch = scratch / f"p{len(self._started)}"
                scratch.mkdir(exist_ok=True)
            workers = RUNNERS[project.runner].start(repository, trees.settings, cache, scratch, project)
            cleanup.callback(workers.close)
            self._started[project] = workers, scratch
        return self._started[project]

    @property
    def interpreter(self) -> str:
        """The Python that was started for the tests. Empty if none was."""
        programs = (workers.program for project, (workers, _) in self._started.items() if project.language == "python")
        return str(next(programs, ""))
