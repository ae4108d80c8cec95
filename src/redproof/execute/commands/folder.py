"""The temporary folder of one command."""

from pathlib import Path

from redproof.system.logs import read_log


class CommandFolder:
    """Holds what a command reads and writes outside the snapshot.

    In a sandbox it may read all of `path`, and write only to `events`, `log` and the folders `temporary` and `output`.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.events, self.log = path / "events", path / "log"
        self.temporary, self.output = path / "tmp", path / "out"
        self._events_read = 0
        self.temporary.mkdir(parents=True, exist_ok=True)
        self.output.mkdir()
        self.events.touch()
        self.log.touch()

    @property
    def writable_parts(self) -> list[Path]:
        return [self.events, self.log, self.temporary, self.output]

    def new_events(self) -> list[bytes]:
        """The complete lines that were appended to `events` since the last call."""
        with self.events.open("rb") as events:
            events.seek(self._events_read)
            lines, newline, _ = events.read().rpartition(b"\n")
        self._events_read += len(lines) + len(newline)
        return [line for line in lines.split(b"\n") if line]

    def read_output(self, name: str) -> bytes | None:
        """A file that the command wrote in `output`. None if there is none; a link does not count."""
        file = self.output / name
        return file.read_bytes() if file.is_file() and file.resolve().is_relative_to(self.output.resolve()) else None

    def read_log(self) -> str:
        return read_log(self.log)
