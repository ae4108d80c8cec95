"""Private copies of a repository: beside it on one machine, or through a bundle on another."""

from pathlib import Path
from typing import NamedTuple

from redproof.git.repository import Repository, config_options, start_git
from redproof.model.errors import RedproofError

_BRANCH = "refs/heads/audit"
_WITHOUT_LFS = config_options("filter.lfs.smudge=", "filter.lfs.process=", "filter.lfs.required=false")


class HistoryBundle(NamedTuple):
    """A git bundle of the history up to `tip`, with what a bundle does not record."""

    content: bytes
    tip: str
    name: str  # of the checkout's folder
    shallow: bytes  # the commits at which a shallow clone ends


def borrowing_clone(repository: Repository, commit: str, folder: Path) -> None:
    """Check the commit out in a new repository, which reads the objects of this one and has its tags."""
    _borrow(repository, commit, folder)
    _check_out(folder, commit)


def bundle_history(repository: Repository, tip: str, scratch: Path) -> HistoryBundle:
    """A bundle needs a ref for what it holds, so it is made in a private clone."""
    folder = scratch / "to-bundle"
    _borrow(repository, tip, folder)
    _git(folder, "update-ref", _BRANCH, tip)
    tags = _git(folder, "for-each-ref", "--format=%(refname)", f"--merged={tip}", "refs/tags")
    content = _git(folder, "bundle", "create", "--quiet", "-", _BRANCH, "--stdin", stdin=tags)
    return HistoryBundle(content, tip, repository.root.name or "repository", _shallow_commits(repository))


def clone_bundle(bundle: HistoryBundle, parent: Path) -> Path:
    """Make a checkout of the bundle's tip in `parent`, and return its root."""
    folder, file = parent / "checkout" / bundle.name, parent / "history.bundle"
    _create(folder, bundle.tip, bundle.shallow)
    file.write_bytes(bundle.content)
    # `git clone` would refuse the bundle of a shallow clone.
    (folder / ".git/packed-refs").write_bytes(_git(folder, "bundle", "unbundle", str(file)))
    file.unlink()
    _check_out(folder, bundle.tip)
    return folder


def ignore_untracked_files(folder: Path) -> None:
    """Make a private clone treat all that was installed or built in it as ignored."""
    (folder / ".git/info").mkdir(exist_ok=True)
    (folder / ".git/info/exclude").write_text("*\n")


def object_format(commit: str) -> str:
    return "sha256" if len(commit) == 64 else "sha1"


def _borrow(repository: Repository, commit: str, folder: Path) -> None:
    _create(folder, commit, _shallow_commits(repository))
    (folder / ".git/objects/info/alternates").write_bytes(bytes(repository.common_dir / "objects") + b"\n")
    tags = repository.run("for-each-ref", "--format=%(objectname) %(refname)", "refs/tags")
    (folder / ".git/packed-refs").write_bytes(tags)


def _create(folder: Path, commit: str, shallow: bytes) -> None:
    folder.mkdir(parents=True)
    options = ("--quiet", "--template=", f"--object-format={object_format(commit)}")
    # The refs are written as a file, which git's other format for them would not read.
    _git(folder, "-c", "init.defaultRefFormat=files", "init", *options)
    if shallow:
        (folder / ".git/shallow").write_bytes(shallow)


def _check_out(folder: Path, commit: str) -> None:
    _git(folder, *_WITHOUT_LFS, "checkout", "--quiet", "--detach", commit)


def _shallow_commits(repository: Repository) -> bytes:
    file = repository.common_dir / "shallow"
    return file.read_bytes() if file.exists() else b""


def _git(folder: Path, *args: str, stdin: bytes = b"") -> bytes:
    with start_git(folder, args, {}) as process:
        output, complaint = process.communicate(stdin)
    if process.returncode:
        cause = complaint.decode(errors="replace").strip().rpartition("\n")[2]
        hint = "Check the free space in TMPDIR. A partial clone needs `git fetch --refetch --no-filter` first."
        raise RedproofError("git_failed", f"cannot copy the repository: {cause}", hint)
    return output
