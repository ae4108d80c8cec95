"""What `redproof doctor` says about Go and a module's dependencies."""

import os
import subprocess
from pathlib import Path

from redproof.model.diagnosis import Diagnosis
from redproof.project.tree_pair import TreePair
from redproof.runners.go.go_command import require_installed
from redproof.runners.go.toolchain import GoToolchain


def diagnose(diagnosis: Diagnosis, trees: TreePair, toolchain: GoToolchain, scratch: Path) -> None:
    """Raises `NotInstalled` as a check would. `go list` reads the checkout, and neither runs nor writes anything."""
    project = trees.project
    diagnosis.notes.append(f"{project.label} is tested with Go {toolchain.version}, from {toolchain.program}.")
    listing = subprocess.run(
        [toolchain.program, "list", "-deps", "-test", "./..."],
        cwd=trees.head.repository.root / project.root,
        env=os.environ | toolchain.environment(scratch),
        capture_output=True,
        text=True,
        errors="replace",
    )
    if listing.returncode:
        require_installed(listing.stderr, project.root, toolchain)
        diagnosis.notes.append(f"Not every package of {project.label} loads: {listing.stderr.strip().splitlines()[0]}")
