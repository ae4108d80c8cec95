"""The temporary folder of one session or build."""

from pathlib import Path

from redproof.runners.pytest.probe.job import KeeperRequest
from redproof.system.logs import read_log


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
        return read_log(self.log)
