"""Which packages are projects with a runner of their own, and which of them use each other."""

import posixpath
from collections.abc import Sequence

from redproof.git.tree import Tree
from redproof.languages.javascript.packages import SUFFIXES, Package, Packages, packages_of
from redproof.languages.javascript.test_script import RUNNERS
from redproof.model.project import Project
from redproof.project.paths import ancestors, is_test_file, is_within

_CONFIGURATION_SUFFIXES = ("ts", "js", "mts", "mjs", "cts", "cjs", "json")


def find_projects(tree: Tree, manifests: Sequence[str]) -> list[Project]:
    """A package is a project if its scripts start a runner.

    One that merely has a runner is a project too, unless a script further up starts that runner for it.
    """
    packages, runners, started = packages_of(tree), {}, {}
    for folder in sorted(posixpath.dirname(manifest) for manifest in manifests):
        package = packages.by_folder.get(folder)
        if package is None:
            continue
        if command := package.test_command():
            runners[folder] = started[folder] = command.runner
        elif (runner := _runner_at_hand(tree, package)) and runner not in map(started.get, ancestors(folder)):
            runners[folder] = runner
    return [Project(folder, "javascript", runner) for folder, runner in runners.items()]


def _runner_at_hand(tree: Tree, package: Package) -> str | None:
    """The runner that a package configures, or else depends on."""
    for runner in RUNNERS:
        files = (posixpath.join(package.folder, f"{runner}.config.{suffix}") for suffix in _CONFIGURATION_SUFFIXES)
        if any(file in tree for file in files):
            return runner
    return next((runner for runner in RUNNERS if runner in package.dependencies), None)


def dependencies(tree: Tree, project: Project, others: Sequence[Project]) -> list[Project]:
    """The projects that hold a package which this one's packages depend on, perhaps by way of packages without one.

    Tests at the root of a workspace can use its members without naming them.
    """
    packages, projects = packages_of(tree), [project, *others]
    waiting = [package for package in packages.by_folder.values() if _project_of(package.folder, projects) == project]
    seen, used = set(waiting), set()
    while waiting:
        for package in _used_by(waiting.pop(), packages):
            owner = _project_of(package.folder, projects)
            used.add(owner)
            if owner is None and package not in seen:
                seen.add(package)
                waiting.append(package)
    is_workspace = project.root in packages.by_folder and packages.is_workspace(project.root)
    if is_workspace and _has_tests(tree, project, projects):
        used.update(other for other in others if is_within(other.root, project.root))
    return [other for other in others if other != project and other in used]


def _has_tests(tree: Tree, project: Project, projects: Sequence[Project]) -> bool:
    tests = (path for path in tree.entries if path.endswith(SUFFIXES) and is_test_file(path))
    return any(_project_of(path, projects) == project for path in tests)


def _used_by(package: Package, packages: Packages) -> list[Package]:
    return [packages.by_name[name] for name in package.dependencies if name in packages.by_name]


def _project_of(path: str, projects: Sequence[Project]) -> Project | None:
    above = (project for project in projects if is_within(path, project.root))
    return max(above, key=lambda project: len(project.root), default=None)
