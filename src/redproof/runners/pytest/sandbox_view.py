"""What every sandbox of a run may read: the system, the interpreter and its packages, the probe, git's objects."""

import contextlib
import os
import pwd
from collections.abc import Iterator, Mapping
from pathlib import Path

from redproof.execute.sandbox.mounts import SYSTEM, Mounts
from redproof.git.repository import Repository
from redproof.model.errors import RedproofError
from redproof.runners.pytest import probe

_PARTS_OF_A_PREFIX = ("bin", "lib", "lib64", "libexec", "include", "share", "pyvenv.cfg")  # not its pip.conf


def require_untracked(python: Path, repository: Repository) -> None:
    """An environment decides what a sandbox may read, so the change under review must have no say in it."""
    prefix = Path(os.path.realpath(python.parent)).parent
    if repository.root not in prefix.parents and prefix != repository.root:
        return
    parts = [f":(literal){(prefix / part).relative_to(repository.root)}" for part in ("bin", "lib", "pyvenv.cfg")]
    if tracked := repository.line("ls-files", "--recurse-submodules", "--", *parts):
        message = f"--sandbox cannot trust {python}, as git tracks {tracked.splitlines()[0]}"
        raise RedproofError("no_sandbox", message, "Name an environment of your own with --python.")


def common_view(
    executable: Path, installation: Path, repository: Repository, environment: Mapping[str, str], extra: list[Path]
) -> Mounts:
    """The checkout is hidden, as it can hold `.env` files, and `.git/config` a token."""
    homes = _homes()
    private = [*homes, repository.root, repository.common_dir]
    prefixes = {executable.parent.parent, installation} - {Path("/"), *homes, *(home / ".local" for home in homes)}
    sites = [site for prefix in prefixes for site in prefix.glob("lib/*/*-packages")]
    if not (executable.parent.parent / "pyvenv.cfg").exists():
        sites += Path.home().glob(".local/lib/*/site-packages")
    named = [Path(entry) for entry in environment.get("PYTHONPATH", "").split(os.pathsep) if entry]
    named += [entry for site in sites for entry in _path_entries(site)]
    # These stay on the import path, where the probe exchanges them for their places in the snapshot.
    own = [path for path in named if _real(path).is_relative_to(repository.root) and not _is_site(path)]
    packages = [*sites, *(path for path in named if path not in own)]
    packages += [entry for site in packages if site.is_dir() for entry in site.iterdir() if entry.is_symlink()]
    needed = [executable, *(prefix / part for prefix in prefixes for part in _PARTS_OF_A_PREFIX), *packages]
    needed = [path for path in needed if not any(folder.is_relative_to(_real(path)) for folder in private)]
    readable = (*map(Path, SYSTEM), Path(probe.__file__).parent, repository.common_dir / "objects", *needed, *extra)
    return Mounts(readable, hidden=(*private, *(path for path in own if path.is_dir())))


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _is_site(path: Path) -> bool:
    return path.name in ("site-packages", "dist-packages")


def _homes() -> list[Path]:
    homes = [Path.home()]
    with contextlib.suppress(KeyError):
        homes.append(Path(pwd.getpwuid(os.getuid()).pw_dir))
    return [home for home in map(_real, homes) if home.is_dir() and home != Path("/")]


def _path_entries(site: Path) -> Iterator[Path]:
    """The folders that `.pth` files add to the import path."""
    for file in site.glob("*.pth"):
        with contextlib.suppress(OSError):
            for line in file.read_text(errors="replace").splitlines():
                if line.strip() and not line.startswith(("#", "import ", "import\t")):
                    yield Path(os.path.normpath(site / line.rstrip()))
