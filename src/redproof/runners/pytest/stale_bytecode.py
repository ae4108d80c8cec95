"""Keeps a run in the working tree from executing bytecode of source that is no longer there.

Python and pytest trust a `.pyc` by its source's size and whole-second time. An edit of the same size within that
second, or a file that is moved back, would be recorded with the outcome of the code before it.
"""

import contextlib
import os
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from posixpath import dirname


def without_stale_bytecode(
    environment: Mapping[str, str], root: Path, paths: Collection[str], spare_folder: Path
) -> dict[str, str]:
    """Remove what may be stale. If some must stay, the returned environment keeps bytecode in `spare_folder`."""
    prefix, some_remains = environment.get("PYTHONPYCACHEPREFIX"), False
    for folder in {dirname(path) for path in paths if path.endswith(".py")}:
        sources = root / folder
        compiled = Path(prefix, *sources.parts[1:]) if prefix else sources / "__pycache__"
        for file in _older_than_source(compiled, sources):
            if os.path.relpath(file, root) not in paths:  # a file that git tracks is not ours to remove
                with contextlib.suppress(OSError):
                    file.unlink()
            some_remains |= file.exists()
    return {**environment, "PYTHONPYCACHEPREFIX": str(spare_folder)} if some_remains else dict(environment)


def _older_than_source(compiled: Path, sources: Path) -> Iterator[Path]:
    for file in compiled.glob("*.pyc"):
        with contextlib.suppress(OSError):
            # ctime, which a move or a copy cannot set back
            if file.stat().st_mtime_ns <= (sources / f"{file.name.partition('.')[0]}.py").stat().st_ctime_ns:
                yield file
