"""The temporary folder of one session or build."""

import os
from pathlib import Path

from redproof.runners.pytest.probe.job import KeeperRequest

LOG_LIMIT = 100_000


class SessionFolder:
    """Holds a session's job file, events and log, and whatever pytest and the tests write outside the snapshot."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.job_file, self.events, self.log = path / "job.json", path / "events", path / "log"
        self.stop = path / "stop"  # once it exists, the session starts no further test
        self.temporary, self.pytest_cache, self.hypothesis = path / "tmp", path / "cache", path / "hypothesis"
        self.user_cache = path / "user-cache"

    def create(self) -> None:
        self.temporary.mkdir(parents=True, exist_ok=True)
        self.events.touch()
        self.log.touch()

    def writable_parts(self) -> list[Path]:
        """Create and return the parts that a sandbox may write to.

        The folder itself is not among them, so that a file which redproof reads back cannot be swapped for a link.
        """
        self.pytest_cache.mkdir(exist_ok=True)
        self.hypothesis.mkdir(exist_ok=True)
        return [self.temporary, self.hypothesis, self.pytest_cache, self.log, self.events]

    def request(self, command: list[str] | None, root: Path, working_folder: Path) -> KeeperRequest:
        """The request to run `command`, or else the job file, in the snapshot at `root`."""
        return KeeperRequest(
            command=command,
            job_file=str(self.job_file),
            folder=str(working_folder),
            log=str(self.log),
            environment={
                "TMPDIR": str(self.temporary),
                "HYPOTHESIS_STORAGE_DIRECTORY": str(self.hypothesis),
                "GIT_CEILING_DIRECTORIES": str(root.parent),
            },
        )

    def read_log(self) -> str:
        """The log, with its middle cut out if it is long."""
        with self.log.open("rb") as log:
            content = log.read(LOG_LIMIT)
            if log.seek(0, os.SEEK_END) > LOG_LIMIT:
                log.seek(-LOG_LIMIT // 2, os.SEEK_END)
                content = content[: LOG_LIMIT // 2] + b"\n[... cut ...]\n" + log.read()
        return content.decode(errors="replace")
