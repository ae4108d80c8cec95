"""Untracked files that tools leave in a checkout. They are no part of a change, even if no .gitignore names them."""

from collections.abc import Sequence

# Folders that running or installing a project makes, by their name or by how it ends.
_GENERATED_FOLDERS = frozenset({"__pycache__", ".hypothesis", "node_modules", ".nyc_output", ".gradle"})
_GENERATED_FOLDER_ENDINGS = (".egg-info",)
# Files that mark their folder, whatever its name, as an environment of installed packages.
_ENVIRONMENT_MARKERS = ("/pyvenv.cfg",)


def without_generated(paths: Sequence[str]) -> list[str]:
    """The paths that lie neither in a generated folder nor in an environment."""
    environments = tuple(path.rpartition("/")[0] + "/" for path in paths if path.endswith(_ENVIRONMENT_MARKERS))
    return [path for path in paths if not path.startswith(environments) and not _is_in_generated_folder(path)]


def is_bytecode_cache(path: str) -> bool:
    """Whether an interpreter wrote it to save compiling. It fits only the sources that it was made from."""
    return "__pycache__" in path


def _is_in_generated_folder(path: str) -> bool:
    folders = path.split("/")[:-1]
    return any(folder in _GENERATED_FOLDERS or folder.endswith(_GENERATED_FOLDER_ENDINGS) for folder in folders)
