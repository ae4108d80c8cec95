"""Finding a repository and running git in it."""

import contextlib
import os
import re
import subprocess
import threading
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path

from redproof.model.errors import RedproofError, TooLarge
from redproof.system.disk import disk_full

LARGEST_FILE = 256 << 20
# git sets these for hooks. Left in place, they would point every git command, a test's too, at the user's repository.
LOCATION_VARIABLES = frozenset(
    {
        "GIT_ALTERNATE_OBJECT_DIRECTORIES",
        "GIT_COMMON_DIR",
        "GIT_DIR",
        "GIT_GRAFT_FILE",
        "GIT_IMPLICIT_WORK_TREE",
        "GIT_INDEX_FILE",
        "GIT_NAMESPACE",
        "GIT_OBJECT_DIRECTORY",
        "GIT_PREFIX",
        "GIT_QUARANTINE_PATH",
        "GIT_SHALLOW_FILE",
        "GIT_WORK_TREE",
    }
)
_QUIET_AND_OFFLINE = {
    "GIT_ALLOW_PROTOCOL": "none",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    "LC_ALL": "C",
    "REDPROOF_FALSE": "false",
}
# For a file that it checks out, git does not say why it could not write.
_FULL_DISK = ("No space left", "Out of diskspace", "quota exceeded", "unable to write file")
_UNREADABLE = re.compile(r'^error: open\("(.+)"\): (.+)$', re.MULTILINE)
_INSTALL_GIT = "Install git 2.31 or newer."
_SETTINGS = (
    "color.ui=never",
    "core.fsmonitor=false",
    "core.hooksPath=/dev/null",
    "core.quotePath=false",
    "core.safecrlf=false",
    "core.splitIndex=false",
    "log.showSignature=false",
    "submodule.recurse=false",
)


def environment_outside_hooks() -> dict[str, str]:
    """This process's environment, without the variables by which git tells a hook where its repository is."""
    return {name: value for name, value in os.environ.items() if name not in LOCATION_VARIABLES}


def main_worktree(root: Path) -> Path | None:
    """The main worktree's folder, if `root` is that of a linked one. It is read from git's files, to start no git."""
    try:
        git_dir = root / os.fsdecode((root / ".git").read_bytes()).removeprefix("gitdir:").strip()
        common_dir = (git_dir / (git_dir / "commondir").read_text().strip()).resolve()
    except OSError:
        return None
    return common_dir.parent if common_dir.name == ".git" else None


def split_records(output: bytes) -> list[str]:
    """The records of a command that was given `-z`."""
    return os.fsdecode(output).split("\0")[:-1]


def join_records(records: Iterable[str]) -> bytes:
    """The input for a command that was given `-z --stdin`."""
    return b"".join(os.fsencode(record) + b"\0" for record in records)


def config_options(*settings: str) -> list[str]:
    """git's options for settings that last one command: `a=1` gives `-c a=1`."""
    return [word for setting in settings for word in ("-c", setting)]


class Repository:
    """A repository to read. Objects that redproof makes go to a private folder (`private`) instead."""

    def __init__(self, root: Path, git_dir: Path, common_dir: Path, private: Path) -> None:
        self.root, self.git_dir, self.common_dir, self.private = root, git_dir, common_dir, private
        (private / "objects/info").mkdir(parents=True)
        (private / "objects/info/alternates").write_bytes(os.fsencode(common_dir / "objects") + b"\n")
        self._environment = {"GIT_OBJECT_DIRECTORY": str(private / "objects")}
        self._reader: subprocess.Popen[bytes] | None = None
        self._reading = threading.Lock()

    @cached_property
    def without_hooks(self) -> list[str]:
        """git's options that switch off the hooks in its configuration, for commands that write an index or a ref.

        Such hooks exist since git 2.54, and `core.hooksPath` does not affect them.
        """
        keys = self.run("config", "-z", "--name-only", "--get-regexp", r"^hook\..+\.event$", allow=(0, 1))
        # Unlike `-c`, this option takes a name with "=" in it.
        return [f"--config-env={key.removesuffix('.event')}.enabled=REDPROOF_FALSE" for key in split_records(keys)]

    def run(self, *args: str, stdin: bytes = b"", index: Path | None = None, allow: tuple[int, ...] = (0,)) -> bytes:
        """A git command's output. `index` is the index file to use, and an exit code outside `allow` is an error."""
        variables = dict(self._environment)
        if index:
            variables["GIT_INDEX_FILE"] = str(index)
            # Any command that refreshes an index may run LFS's filter, which stores what it sees.
            args = ("-c", f"lfs.storage={self.private / 'lfs'}", *self.without_hooks, *args)
        with start_git(self.root, args, variables) as process:
            output, complaint = process.communicate(stdin)
        if process.returncode not in allow:
            raise self._failure(complaint.decode(errors="replace"))
        return output

    def line(self, *args: str) -> str:
        """A command's output, or "" where it answers no (exit 1)."""
        return os.fsdecode(self.run(*args, allow=(0, 1))).strip()

    def blob(self, oid: str, most: int = LARGEST_FILE, name: str = "a file") -> bytes:
        """An object's content. Past `most` bytes it raises `TooLarge`, which calls the object `name`."""
        with self._reading:
            self._reader = self._reader or start_git(self.root, ("cat-file", "--batch"), self._environment)
            assert self._reader.stdin and self._reader.stdout
            os.write(self._reader.stdin.fileno(), f"{oid}\n".encode())
            header = self._reader.stdout.readline().split()
            if len(header) != 3:
                raise self._failure(f"object {oid} is missing")
            if int(header[2]) > most:
                self.close()
                hint = "Split it or, if it is generated code, list it under ignore-paths in the base's settings."
                raise TooLarge("too_large", f"{name} is larger than {most >> 20} MiB", hint)
            return self._reader.stdout.read(int(header[2]) + 1)[:-1]

    def close(self) -> None:
        if self._reader:
            self._reader.kill()
            self._reader.communicate()
            self._reader = None

    def _failure(self, complaint: str) -> RedproofError:
        cause = _cause_in(complaint)
        if any(sign in complaint for sign in _FULL_DISK):
            return disk_full(f"git failed: {cause}")
        if unreadable := _UNREADABLE.search(complaint):
            message = f"cannot read {unreadable[1]} in the working tree ({unreadable[2]})"
            hint = "Make it readable or, if it is no part of the change, list it in .gitignore or .git/info/exclude."
            return RedproofError("unreadable", message, hint)
        if any((self.common_dir / "objects/pack").glob("*.promisor")):
            return RedproofError(
                "partial_clone",
                f"this partial clone lacks files that are needed, and redproof never fetches ({cause})",
                "Check out both revisions once, or run `git fetch --refetch --no-filter`.",
            )
        return RedproofError(
            "git_failed", f"git failed: {cause}", "Check the repository with `git status` and `git fsck`."
        )


def _cause_in(complaint: str) -> str:
    """The line of git's error output that says what went wrong: the first fatal one, or else the last."""
    lines = complaint.strip().splitlines() or ["no message"]
    return next((line for line in lines if line.startswith("fatal: ")), lines[-1]).removeprefix("fatal: ")


def start_git(folder: Path, args: tuple[str, ...], variables: Mapping[str, str]) -> subprocess.Popen[bytes]:
    """Start git in `folder` with pipes, no prompts and no network. `variables` override its environment."""
    try:
        return subprocess.Popen(
            ["git", "-C", str(folder), *config_options(*_SETTINGS), *args],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=environment_outside_hooks() | _QUIET_AND_OFFLINE | dict(variables),
        )
    except FileNotFoundError:
        raise RedproofError("no_git", "git is not on PATH", _INSTALL_GIT) from None


def _require_recent_git() -> None:
    version = subprocess.run(["git", "--version"], capture_output=True, text=True, errors="replace").stdout
    numbers = re.search(r"(\d+)\.(\d+)[.\d]*", version)
    if numbers and (int(numbers[1]), int(numbers[2])) < (2, 31):
        raise RedproofError("old_git", f"git {numbers[0]} is too old", _INSTALL_GIT)


@contextlib.contextmanager
def open_repository(folder: Path, scratch: Path) -> Iterator[Repository]:
    """The repository around `folder`. Its private folder is made in `scratch`."""
    query = ("rev-parse", "--path-format=absolute", "--show-toplevel", "--git-dir", "--git-common-dir")
    with start_git(folder, query, {}) as process:
        output, complaint = process.communicate()
    if process.returncode or output.startswith(b"--path-format"):  # an old git repeats what it does not know
        _require_recent_git()
    if process.returncode:
        cause = _cause_in(complaint.decode(errors="replace"))
        message = f"{folder.absolute()} is not in a git repository's working tree"
        if not cause.startswith("not a git repository"):
            message += f" ({cause})"
        raise RedproofError("no_repository", message, "Run redproof inside a checkout, or name one with --repo.")
    root, git_dir, common_dir = (Path(os.path.realpath(line)) for line in os.fsdecode(output).splitlines())
    repository = Repository(root, git_dir, common_dir, scratch / f"git-{os.urandom(4).hex()}")
    try:
        yield repository
    finally:
        repository.close()
