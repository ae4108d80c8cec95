"""Pointing a snapshot's modules at the snapshot, where they name folders by a path that leads out of it."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from posixpath import basename

from redproof.languages.go.modules import read_manifest


def redirect_modules(paths: Iterable[str], root: Path, checkout: Path) -> None:
    """Rewrite each `replace` and `use` in the snapshot at `root` to mean what it means in the checkout.

    A folder in the checkout becomes the snapshot's, or both sides would run the checkout's code. One beside it stays.
    """
    for path in (path for path in paths if basename(path) in ("go.mod", "go.work")):
        file = root / path
        if file.is_symlink() or not file.is_file():
            continue
        content = original = file.read_bytes()
        for spelled in read_manifest(content).folders:
            meant = _in_snapshot(Path(os.path.normpath((checkout / path).parent / spelled)), root, checkout)
            if meant != Path(os.path.normpath(file.parent / spelled)):
                word = rb'(?<![^\s>(])["`]?' + re.escape(spelled.encode()) + rb'["`]?(?![^\s)])'
                content = (b'"%s"' % os.fsencode(meant)).join(re.split(word, content))
        if content != original:
            file.write_bytes(content)


def workspace_setting(root: Path, checkout: Path) -> dict[str, str]:
    """GOWORK for a snapshot, if the user set it. A workspace outside the repository would lead to the checkout."""
    named = os.environ.get("GOWORK", "")
    if not os.path.isabs(named):
        return {"GOWORK": named} if named else {}
    file = _in_snapshot(Path(named), root, checkout)
    return {"GOWORK": str(file) if file.is_relative_to(root) and file.is_file() else "off"}


def _in_snapshot(path: Path, root: Path, checkout: Path) -> Path:
    real = path.resolve()
    return root / real.relative_to(checkout.resolve()) if real.is_relative_to(checkout.resolve()) else path
