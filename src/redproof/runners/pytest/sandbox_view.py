"""What every sandbox of a run may read: the system, the interpreter and its packages, the probe, git's objects."""

import contextlib
import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from redproof.execute.sandbox.mounts import SYSTEM, Mounts
from redproof.git.repository import Repository
from redproof.model.errors import RedproofError
from redproof.runners.pytest import probe
from redproof.system.process import home_folders

_PARTS_OF_A_PREFIX = ("bin", "lib", "lib64", "libexec", "include", "share", "pyvenv.cfg")  # not its pip.conf


def require_untracked(python: Path, repository: Repository) -> None:
    """Refuse an interpreter whose environment git tracks.

    An environment decides what a sandbox may read, so the change under review must have no say in it.
    """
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
    """The mounts that all of a check's sandboxes have. `extra` is what the user lets them read besides.

    The home folders and the checkout are hidden: it can hold `.env` files, and `.git/config` a token.
    """
    homes = _homes()
    private = [*homes, repository.root, repository.common_dir]
    prefixes = {executable.parent.parent, installation} - {Path("/"), *homes, *(home / ".local" for home in homes)}
    sites = _site_folders(executable, prefixes)
    in_checkout, elsewhere = _added_to_import_path(environment, sites, repository.root)

    needed = [executable, *(prefix / part for prefix in prefixes for part in _PARTS_OF_A_PREFIX)]
    needed += _with_linked_packages([*sites, *elsewhere])
    allowed = [path for path in needed if not _holds_any(path, private)]
    readable = (*map(Path, SYSTEM), Path(probe.__file__).parent, repository.common_dir / "objects", *allowed, *extra)
    # The checkout's folders must exist, though empty, to stay on the import path. There the probe exchanges them for
    # their places in the snapshot.
    return Mounts(readable, hidden=(*private, *filter(Path.is_dir, in_checkout)))


def _site_folders(executable: Path, prefixes: set[Path]) -> list[Path]:
    sites = [site for prefix in prefixes for site in prefix.glob("lib/*/*-packages")]
    if not (executable.parent.parent / "pyvenv.cfg").exists():
        sites += Path.home().glob(".local/lib/*/site-packages")
    return sites


def _added_to_import_path(
    environment: Mapping[str, str], sites: list[Path], root: Path
) -> tuple[list[Path], list[Path]]:
    """The folders that PYTHONPATH and `.pth` files name: the checkout's own, and the others."""
    folders = [Path(entry) for entry in environment.get("PYTHONPATH", "").split(os.pathsep) if entry]
    folders += [entry for site in sites for entry in _path_entries(site)]
    in_checkout = [folder for folder in folders if _real(folder).is_relative_to(root) and not _is_site(folder)]
    return in_checkout, [folder for folder in folders if folder not in in_checkout]


def _with_linked_packages(folders: list[Path]) -> list[Path]:
    links = [entry for folder in folders if folder.is_dir() for entry in folder.iterdir() if entry.is_symlink()]
    return [*folders, *links]


def _holds_any(path: Path, folders: list[Path]) -> bool:
    real_path = _real(path)
    return any(folder.is_relative_to(real_path) for folder in folders)


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _is_site(path: Path) -> bool:
    return path.name in ("site-packages", "dist-packages")


def _homes() -> list[Path]:
    homes = [_real(Path(home)) for home in home_folders()]
    return [home for home in homes if home.is_dir() and home != Path("/")]


def _path_entries(site: Path) -> Iterator[Path]:
    """The folders that `.pth` files add to the import path."""
    for file in site.glob("*.pth"):
        with contextlib.suppress(OSError):
            for line in file.read_text(errors="replace").splitlines():
                if line.strip() and not line.startswith(("#", "import ", "import\t")):
                    yield Path(os.path.normpath(site / line.rstrip()))
