"""`--build`: a side with what the project's own build command makes in it."""

import time
from dataclasses import replace

from redproof.execute.snapshots import Snapshot
from redproof.interfaces.side import FileSource, Side
from redproof.runners.pytest.probe.files import survey
from redproof.runners.pytest.sessions import Sessions, read_log
from redproof.system.disk import require_space

SECONDS_TO_BUILD = 3600


def built(side: Side, command: str, sessions: Sessions) -> Side:
    """The build has a folder of its own, which lasts for the run, as what it makes may refer to that path."""
    private = sessions.workers.scratch / f"build-{time.monotonic_ns()}"
    (private / "tmp").mkdir(parents=True)
    snapshot = Snapshot(private, sessions.snapshots.name)
    snapshot.become(side.files)
    request = sessions.request(["/bin/sh", "-c", command], snapshot.root, snapshot.root, private)
    deadline = time.monotonic() + SECONDS_TO_BUILD
    status = sessions.workers.run(
        0, request, lambda: time.monotonic() > deadline, lambda: sessions.access(snapshot.root, private)
    )
    require_space(private)
    if status != 0:
        said = "".join(read_log(private / "log").strip().splitlines()[-1:])
        return replace(
            side,
            broken=f"the build {'timed out' if status is None else f'exited with status {status}'}: {said}".rstrip(
                ": "
            ),
        )
    made = {
        path: FileSource.of_file(snapshot.root / path)
        for path, marks in survey(str(snapshot.root)).items()
        if marks
        and snapshot.record.get(path, ("", None))[1] != marks
        and not path.startswith(".git/")
        and "__pycache__" not in path
    }
    return replace(side, files={**side.files, **made}, built_in=(snapshot.root,))
