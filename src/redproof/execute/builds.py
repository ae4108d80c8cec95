"""`--build`: a side with what the project's own build command makes in it."""

import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from redproof.execute.snapshots import Snapshot
from redproof.git.generated import is_bytecode_cache
from redproof.interfaces.runner import Sessions
from redproof.interfaces.side import FileSource, Side
from redproof.system.disk import survey


def built(side: Side, command: str, sessions: Sessions, scratch: Path, folder_name: str) -> Side:
    """The side with the files that the build wrote, or marked as broken if the build failed.

    The build has a folder of its own, which lasts for the run, as what it makes may refer to that path.
    """
    private = scratch / f"build-{time.monotonic_ns()}"
    (private / "tmp").mkdir(parents=True)
    snapshot = Snapshot(private, folder_name)
    snapshot.become(side.files)
    if why_failed := sessions.build(command, snapshot.root, private):
        return replace(side, broken=why_failed)
    written = {path: FileSource.of_file(snapshot.root / path) for path in _files_written_in(snapshot)}
    return replace(side, files={**side.files, **written}, built_in=(snapshot.root,))


def _files_written_in(snapshot: Snapshot) -> Iterator[str]:
    """The files that are new or changed since the snapshot was filled, without git's own and cached bytecode."""
    for path, marks in survey(str(snapshot.root)).items():
        _, original_marks = snapshot.record.get(path, ("", None))
        is_written_file = marks is not None and marks != original_marks
        if is_written_file and not path.startswith(".git/") and not is_bytecode_cache(path):
            yield path
