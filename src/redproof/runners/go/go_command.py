"""Starting `go` in a snapshot."""

import re
from collections.abc import Sequence
from pathlib import Path
from posixpath import relpath

from redproof.execute.commands.launcher import SECONDS_TO_BUILD, Command, Ended, Launcher
from redproof.execute.commands.timer import Timer
from redproof.interfaces.runner import Job
from redproof.model.errors import NotInstalled
from redproof.model.observation import SideName
from redproof.project.tree_pair import TreePair
from redproof.runners.go.local_paths import redirect_modules, workspace_setting
from redproof.runners.go.toolchain import GoToolchain

_REMEDIES = {
    r"module lookup disabled by GOPROXY=off|GOVCS disallows": "go mod download",
    r"missing go\.sum entry|updates to go\.(mod|sum) needed": "go mod tidy",
    r"inconsistent vendoring": "go mod vendor",
}


class OutOfTime(Exception):
    """The job's deadline passed while `go` was at work."""


class GoCommand:
    """Runs `go` for one project. Only these commands may write to Go's build cache in a sandbox; a test may not."""

    def __init__(self, toolchain: GoToolchain, launcher: Launcher, trees: TreePair, scratch: Path) -> None:
        self.toolchain, self._launcher, self._scratch = toolchain, launcher, scratch
        self._module, self._checkout = trees.project.root, trees.head.repository.root
        self._environment = toolchain.environment(scratch)
        self._build_cache = Path(self._environment["GOCACHE"])
        self.is_sandboxed = trees.settings.sandbox
        if self.is_sandboxed:
            self._build_cache.mkdir(parents=True, exist_ok=True)

    def environment(self, root: Path) -> dict[str, str]:
        return self._environment | workspace_setting(root, self._checkout)

    @property
    def readable(self) -> list[Path]:
        """What a sandbox has to show of Go."""
        folders = (self._environment.get(name) for name in ("GOROOT", "GOMODCACHE"))
        return [Path(folder) for folder in folders if folder and Path(folder).is_dir()]

    def pattern(self, folder: str) -> str:
        """How a command line names the package in a folder."""
        return "./" + relpath(folder or ".", self._module or ".")

    def tags(self, extra: Sequence[str]) -> list[str]:
        """The option that adds build tags to the user's own."""
        own = self.toolchain.flags.get("tags", "").split(",")
        return ["-tags=" + ",".join(filter(None, [*own, *extra]))] if extra else []

    def run(self, arguments: Sequence[str], job: Job, root: Path, writable: Sequence[Path] = ()) -> tuple[Ended, bytes]:
        """How `go` ended, and its standard output. Raises `NotInstalled` if the head needs what the machine lacks."""
        if not (root / self._module).is_dir():
            return Ended(1, None, f"there is no folder {self._module}"), b""
        redirect_modules(job.side.files, root, self._checkout)
        program = Path(self._environment["GOROOT"], "bin", "go")
        command = Command(
            [program if program.exists() else self.toolchain.program, *arguments],
            root,
            root / self._module,
            self.environment(root),
            prints_events=True,
            readable=[*self.readable, *job.side.built_in],
            writable=[self._build_cache, *writable],
        )
        with self._launcher.folder() as folder:
            ended = self._launcher.run(command, folder, Timer(SECONDS_TO_BUILD, job.deadline))
            output = folder.events.read_bytes()
        if ended.stopped == "deadline":
            raise OutOfTime
        if ended.status and job.side.name is SideName.NEW:
            require_installed(ended.log, self._module, self.toolchain)
        return ended, output


def require_installed(log: str, module: str, toolchain: GoToolchain) -> None:
    """Raise `NotInstalled` if `go` says that it lacks a newer Go or a dependency."""
    place = f" in {module}" if module else ""
    for line in log.splitlines():
        if needed := re.search(r"requires go >= (\S+)", line):
            message = f"the module needs Go {needed[1]}, and this is {toolchain.version}"
            raise NotInstalled("not_installed", message, f"Install Go {needed[1]}, and put it first on PATH.")
        for pattern, remedy in _REMEDIES.items():
            if re.search(pattern, line):
                message = f"the Go module's dependencies are not installed ({line.strip()})"
                raise NotInstalled("not_installed", message, f"Run `{remedy}`{place}.")
