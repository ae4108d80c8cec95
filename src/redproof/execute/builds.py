"""`--build`: a side with what the project's own build command makes in it."""

import time
from dataclasses import replace
from pathlib import Path

from redproof.execute.snapshots import Snapshot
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
    made = {
        path: FileSource.of_file(snapshot.root / path)
        for path, marks in survey(str(snapshot.root)).items()
        if marks
        and snapshot.record.get(path, ("", None))[1] != marks
        and not path.startswith(".git/")
        and "__pycache__" not in path
    }
    return replace(side, files={**side.files, **made}, built_in=(snapshot.root,))
