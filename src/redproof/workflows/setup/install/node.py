"""The steps that install Node.js projects: with npm, pnpm, Yarn or Bun."""

import posixpath
import re

from redproof.project.paths import ancestors
from redproof.workflows.setup.install.steps import Step, action_step, install_step
from redproof.workflows.setup.project_files import ProjectFiles, entry

_LOCK_FILES = {
    "pnpm": ("pnpm-lock.yaml",),
    "yarn": ("yarn.lock",),
    "bun": ("bun.lock", "bun.lockb"),
    "npm": ("package-lock.json", "npm-shrinkwrap.json"),
}
_PNPM_BY_LOCK_FORMAT = {"5.3": "6", "5.4": "7", "6.0": "8", "6.1": "8"}
_PNPM_OTHERWISE = "10"


def node_steps(files: ProjectFiles) -> list[Step]:
    steps = []
    for folder in _projects(files):
        manager, version = _package_manager(files, folder)
        is_locked = files.has(folder, *_LOCK_FILES[manager])
        inputs: dict[str, object] = {**_version_input(files, folder)}
        if not files.has("", *_LOCK_FILES["npm"]) and _package_manager(files, "")[0] == "npm" and version:
            inputs["package-manager-cache"] = False  # setup-node would look for a lock file, and fail
        steps.append(action_step("actions/setup-node@v6", inputs))
        if manager == "npm":
            commands = ["npm ci" if is_locked else "npm install"]
        elif manager == "yarn":
            commands = _yarn(files, folder, version, is_locked)
        else:
            steps.append(_pnpm_step(files, folder) if manager == "pnpm" else action_step("oven-sh/setup-bun@v2"))
            commands = [f"{manager} install --frozen-lockfile" if is_locked else f"{manager} install"]
        steps.append(install_step("Node.js", folder, commands))
    return steps


def _projects(files: ProjectFiles) -> list[str]:
    """The folders to install in. A workspace's root installs its packages, except those with a lock file."""
    folders = files.folders_with("package.json", "pnpm-workspace.yaml")
    workspaces = {folder for folder in folders if _is_workspace(files, folder)}

    def needs_installing(folder: str) -> bool:
        if any(files.has(folder, *names) for names in _LOCK_FILES.values()):
            return True
        if not workspaces.isdisjoint(ancestors(folder)):
            return False
        has_dependencies = files.json(folder, "package.json").keys() & {"dependencies", "devDependencies"}
        return bool(has_dependencies) or set(folders).isdisjoint(ancestors(folder))

    return list(filter(needs_installing, folders))


def _is_workspace(files: ProjectFiles, folder: str) -> bool:
    return files.has(folder, "pnpm-workspace.yaml") or "workspaces" in files.json(folder, "package.json")


def _package_manager(files: ProjectFiles, folder: str) -> tuple[str, str]:
    """Its name, and its version if the manifest names one."""
    name, _, version = str(files.json(folder, "package.json").get("packageManager")).partition("@")
    if name in _LOCK_FILES:
        return name, version
    for name, lock_files in _LOCK_FILES.items():
        if files.has(folder, *lock_files):
            return name, ""
    if files.has(folder, "pnpm-workspace.yaml"):
        return "pnpm", ""
    return "yarn" if files.has(folder, ".yarnrc.yml") else "npm", ""


def _version_input(files: ProjectFiles, folder: str) -> dict[str, str]:
    """The input for setup-node: the file in which the project names its version, if there is one."""
    for name in (".nvmrc", ".node-version"):
        if path := files.nearest(folder, name):
            return {"node-version-file": path}
    path = files.nearest(folder, ".tool-versions")
    if path and re.search(r"^node(js)? ", files.text(path), re.MULTILINE):
        return {"node-version-file": path}
    for place in (folder, *ancestors(folder)):
        manifest = files.json(place, "package.json")
        names_runtime = "'node'" in str(entry(manifest, "devEngines", "runtime"))
        if entry(manifest, "volta", "node") or entry(manifest, "engines", "node") or names_runtime:
            return {"node-version-file": posixpath.join(place, "package.json")}
    return {"node-version": "lts/*"}


def _pnpm_step(files: ProjectFiles, folder: str) -> Step:
    """The action refuses a version besides the manifest's. Without that, the lock file's format tells which fits."""
    inputs = {"package_json_file": f"{folder}/package.json"} if folder else {}
    if not _package_manager(files, folder)[1]:
        found = re.search(r"^lockfileVersion: *['\"]?([\d.]+)", files.text(folder, "pnpm-lock.yaml"), re.MULTILINE)
        inputs["version"] = _PNPM_BY_LOCK_FORMAT.get(found[1] if found else "", _PNPM_OTHERWISE)
    return action_step("pnpm/action-setup@v4", inputs)


def _yarn(files: ProjectFiles, folder: str, version: str, is_locked: bool) -> list[str]:
    """GitHub's runners have Yarn 1. Corepack, which recent versions of Node.js lack, supplies any other."""
    commands = ["command -v corepack || npm install --global corepack", "corepack enable"] if version else []
    if version:
        is_classic = version.startswith("1.")
    else:
        is_classic = not files.has(folder, ".yarnrc.yml") and "__metadata:" not in files.text(folder, "yarn.lock")
    if is_classic:
        return [*commands, "yarn install --frozen-lockfile" if is_locked else "yarn install"]
    return [*commands, "yarn install --immutable" if is_locked else "yarn install --no-immutable"]
