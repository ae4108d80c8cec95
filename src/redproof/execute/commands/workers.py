"""The parts of `Workers` and `Sessions` that are the same for every runner with a launcher."""

from collections.abc import Callable, Hashable
from pathlib import Path

from redproof.execute.commands.launcher import Launcher
from redproof.interfaces.side import Side
from redproof.project.tree_pair import TreePair


class LaunchingWorkers:
    """For `Workers`, which must add `versions` and `sessions`. No process is started ahead of its session."""

    def __init__(self, launcher: Launcher, program: Path) -> None:
        self.launcher, self.program = launcher, program

    def ignored_files(self, trees: TreePair) -> list[str]:
        return []

    def cancel(self) -> None:
        self.launcher.cancel()

    def close(self) -> None:
        self.launcher.cancel()


class LaunchingSessions:
    """For `Sessions`, which must add `run`. The project is one suite, and any of its files may share a session."""

    def __init__(self, launcher: Launcher, trees: TreePair, on_result: Callable[[str], None]) -> None:
        self.launcher, self.trees, self.on_result = launcher, trees, on_result
        self.notes: dict[str, None] = {}

    def suites(self, side: Side) -> list[str]:
        return [self.trees.project.root]

    def group(self, side: Side, path: str) -> Hashable:
        return None

    def build(self, command: str, root: Path, private: Path) -> str | None:
        return self.launcher.build(command, root, private)
