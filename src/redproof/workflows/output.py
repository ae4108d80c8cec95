"""A new folder for evidence. Nothing that exists is overwritten."""

import os
from collections.abc import Mapping
from pathlib import Path

from redproof.model.errors import RedproofError


def require_unused(folder: Path, may_be_empty: bool) -> None:
    """Raise unless `folder` can be made or, if `may_be_empty`, is an empty folder already."""
    is_acceptable = may_be_empty and folder.is_dir() and not any(folder.iterdir())
    if os.path.lexists(folder) and not is_acceptable:
        raise RedproofError(
            "bad_output", f"--output {folder} already exists", "Name a new folder; redproof overwrites nothing."
        )
    parent = next(ancestor for ancestor in folder.absolute().parents if ancestor.exists())
    if not folder.exists() and not (parent.is_dir() and os.access(parent, os.W_OK)):
        raise RedproofError(
            "bad_output", f"--output {folder} cannot be made in {parent}", "Name a folder that you can write to."
        )


def write_folder(folder: Path, files: Mapping[str, str | bytes]) -> None:
    """Write each file at its relative path. Invalid Unicode in a text is written as an escape."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(
            content if isinstance(content, bytes) else content.encode(errors="backslashreplace")
        )
