"""The steps that install Go and download its modules' dependencies."""

import posixpath
import re

from redproof.workflows.setup.install.steps import Step, action_step, install_step
from redproof.workflows.setup.project_files import ProjectFiles


def go_steps(files: ProjectFiles) -> list[Step]:
    """One Go serves all modules: the newest that any of them asks for."""
    modules = files.folders_with("go.mod")
    if not modules:
        return []
    manifests = [posixpath.join(folder, name) for name in ("go.mod", "go.work") for folder in files.folders_with(name)]
    inputs: dict[str, object] = {"go-version-file": max(manifests, key=lambda path: _version_in(files.text(path)))}
    if not any(files.has(folder, "go.sum") for folder in modules):
        inputs["cache"] = False
    elif modules != [""]:
        inputs["cache-dependency-path"] = "**/go.sum"
    to_download = [folder for folder in modules if not (files.root / folder / "vendor/modules.txt").is_file()]
    downloads = [install_step("Go", folder, ["go mod download"]) for folder in to_download]
    return [action_step("actions/setup-go@v6", inputs), *downloads]


def _version_in(manifest: str) -> tuple[int, ...]:
    versions = re.findall(r"^(?:go |toolchain go)(\d+(?:\.\d+)*)", manifest, re.MULTILINE)
    return max((tuple(map(int, version.split("."))) for version in versions), default=())
