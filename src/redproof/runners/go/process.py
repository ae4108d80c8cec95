"""One run of a test program."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from redproof.execute.commands.folder import CommandFolder
from redproof.execute.commands.launcher import Command, Ended, Launcher
from redproof.execute.commands.timer import Timer
from redproof.runners.go.builds import Build
from redproof.runners.go.events import GoEvents, GoTestRecord, events_in
from redproof.runners.go.go_command import GoCommand
from redproof.runners.go.tracing import EVENTS_VARIABLE, FLAGS_VARIABLE

_PASSED_ON = ("short", "parallel")  # those of GOFLAGS that are meant for the test program


class Process(NamedTuple):
    """How a run ended. `opened` has the files of the snapshot that its tests opened, by Go's own log of them."""

    ended: Ended
    opened: frozenset[str]


class TestProgram(NamedTuple):
    """A build, ready to run in the folder of its `package` in the snapshot at `root`."""

    launcher: Launcher
    go: GoCommand
    build: Build
    root: Path
    package: str
    is_variant: bool  # redproof put a fault in, which may make it eat memory

    def run(
        self, names: Sequence[str], timer: Timer, records: GoEvents, on_step: Callable[[GoTestRecord], None]
    ) -> Process:
        """Run the top-level tests with exactly these names. `on_step` is told when one starts, resumes or ends."""

        def on_line(line: bytes) -> None:
            for event in events_in(line):
                if record := records.add(event):
                    timer.restart()
                    on_step(record)

        with self.launcher.folder() as folder:
            ended = self.launcher.run(self._command(names, folder), folder, timer, on_line)
            return Process(ended, self._opened(folder.read_output("files") or b""))

    def _command(self, names: Sequence[str], folder: CommandFolder) -> Command:
        flags, user_flags = folder.output / "flags", self.go.toolchain.flags
        flags.write_bytes(bytes(len(self.build.marks or ()) + 1))
        arguments = ["-test.v=test2json", "-test.paniconexit0", f"-test.testlogfile={folder.output / 'files'}"]
        arguments += [f"-test.{name}={user_flags[name]}" for name in _PASSED_ON if name in user_flags]
        arguments += ["-test.timeout=24h", f"-test.run=^({'|'.join(names)})$"]
        environment = self.go.environment(self.root) | {EVENTS_VARIABLE: str(folder.events), FLAGS_VARIABLE: str(flags)}
        environment["PATH"] = os.pathsep.join([f"{environment['GOROOT']}/bin", os.environ.get("PATH", os.defpath)])
        if self.go.is_sandboxed:  # for a test that starts `go` itself
            environment["GOCACHE"] = str(folder.temporary / "go-build")
        is_capped = self.is_variant and "race" not in user_flags  # the race detector maps terabytes
        return Command(
            [*(_with_a_quarter_of_the_memory() if is_capped else ()), self.build.program, *arguments],
            self.root,
            self.root / self.package,
            environment,
            prints_events=True,
            readable=[self.build.folder, *self.go.readable],
        )

    def _opened(self, log: bytes) -> frozenset[str]:
        folder, opened = self.root / self.package, set()
        for line in os.fsdecode(log).splitlines():
            action, _, name = line.partition(" ")
            if action == "chdir":
                folder = Path(name)
            elif action == "open":
                opened.add(os.path.relpath(folder / name, self.root))
        return frozenset(opened)


def _with_a_quarter_of_the_memory() -> list[str]:
    """The start of a command line that runs the rest of it under that limit."""
    kilobytes = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") // 4 // 1024
    return ["/bin/sh", "-c", f'ulimit -d {kilobytes} 2>/dev/null; exec "$@"', "sh"]
