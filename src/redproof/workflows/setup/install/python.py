"""The steps that install Python projects: with uv, Poetry, PDM, Pipenv or pip."""

import posixpath
import re
import shlex
from collections.abc import Mapping
from typing import Any, NamedTuple

from redproof.project.paths import ancestors, is_within, matches_any
from redproof.workflows.setup.install.python_version import version_input
from redproof.workflows.setup.install.steps import Step, action_step, install_step
from redproof.workflows.setup.project_files import ProjectFiles, entry, table

_LOCK_FILES = {"uv.lock": "uv", "poetry.lock": "poetry", "pdm.lock": "pdm", "Pipfile.lock": "pipenv"}
_MANIFESTS = ("pyproject.toml", "setup.py", "Pipfile", "requirements.txt")
_TEST_GROUPS = ("test", "tests", "testing", "dev")
_TEST_REQUIREMENTS = ("requirements-{}", "requirements_{}", "requirements/{}", "{}-requirements", "{}/requirements")
_TEST_FILE = re.compile(r"(^|/)(test_[^/]*|[^/]*_test|tests?|conftest)\.py$")
_PYTEST = re.compile(r"""["']pytest\b""")
_NEW_ENVIRONMENT = "python -m venv .venv"  # each tool takes it up, and redproof finds it


class _Project(NamedTuple):
    """A folder to install from. `members` are the other packages of its uv workspace."""

    files: ProjectFiles
    folder: str
    members: list[str]

    @property
    def manifest(self) -> dict[str, Any]:
        return self.files.toml(self.folder, "pyproject.toml")

    def has(self, *names: str) -> bool:
        return self.files.has(self.folder, *names)

    def groups(self, *keys: str) -> dict[str, object]:
        """The groups of dependencies under these keys, in the manifests of the whole workspace."""
        found: dict[str, list[object]] = {}
        for package in (self.folder, *self.members):
            for name, dependencies in table(self.files.toml(package, "pyproject.toml"), *keys).items():
                found.setdefault(name, []).append(dependencies)
        return dict(found)


def python_steps(files: ProjectFiles, is_the_only_language: bool) -> list[Step]:
    """A check uses one interpreter, so projects that all use pip share the one on PATH. Any other gets a `.venv`."""
    projects = _projects(files, is_the_only_language)
    sharing = [project.folder for project in projects] if all(_tool(each) == "pip" for each in projects) else []
    steps = []
    for project in projects:
        version = version_input(files, sharing[0] if sharing else project.folder, sharing or project.members)
        steps.append(action_step("actions/setup-python@v6", version))
        tool = _tool(project)
        if tool == "uv":
            steps.append(action_step("astral-sh/setup-uv@v7"))
        if tool == "pip":
            commands = _pip(project, needs_own_environment=not sharing)
        else:
            commands = {"uv": _uv, "poetry": _poetry, "pdm": _pdm, "pipenv": _pipenv}[tool](project)
        steps.append(install_step("Python", project.folder, commands))
    return steps


def _projects(files: ProjectFiles, is_the_only_language: bool) -> list[_Project]:
    """The outermost projects, and those within them that have a lock file. Settings for a linter make no project."""
    sources = [path for path in files.paths if path.endswith(".py")]
    projects: dict[str, _Project] = {}
    for folder in files.folders_with(*_MANIFESTS):
        outer = next((projects[place] for place in ancestors(folder) if place in projects), None)
        project = _Project(files, folder, [])
        if outer and _is_member(folder, outer):
            outer.members.append(folder)
        elif project.has(*_LOCK_FILES) or (not outer and _is_project(project, sources, is_the_only_language)):
            projects[folder] = project
    if not projects and (any(map(_TEST_FILE.search, sources)) or (sources and is_the_only_language)):
        return [_Project(files, "", [])]
    return list(projects.values())


def _is_project(project: _Project, sources: list[str], is_the_only_language: bool) -> bool:
    """A list of requirements alone may be for another language's tools, such as those that build its manual."""
    if _is_package(project) or _tool(project) != "pip":
        return True
    has_sources = any(is_within(source, project.folder) for source in sources)
    return bool(_requirement_files(project)) and (has_sources or (is_the_only_language and not project.folder))


def _is_member(folder: str, project: _Project) -> bool:
    def is_listed(key: str) -> bool:
        patterns = entry(project.manifest, "tool", "uv", "workspace", key)
        inner = posixpath.relpath(folder, project.folder or ".")
        return isinstance(patterns, list) and matches_any(inner, map(str, patterns))

    return is_listed("members") and not is_listed("exclude")


def _is_package(project: _Project) -> bool:
    return bool(project.manifest.keys() & {"project", "build-system"}) or project.has("setup.py")


def _tool(project: _Project) -> str:
    """The lock file says which tool a project uses. Without one, the tool's own settings do."""
    for name, tool in _LOCK_FILES.items():
        if project.has(name):
            return tool
    settings = table(project.manifest, "tool")
    for tool in ("poetry", "uv"):
        if tool in settings and table(settings, tool).keys() != {"pip"}:
            return tool
    if table(settings, "pdm", "dev-dependencies"):
        return "pdm"
    return "pipenv" if project.has("Pipfile") else "pip"


def _for_tests(groups: Mapping[str, object]) -> list[str]:
    """The groups that the tests need: those named for tests, or else the first that has pytest, or else `dev`."""
    named = [name for name in groups if name in _TEST_GROUPS and name != "dev"]
    likeliest_first = sorted(groups, key=lambda name: name != "dev")
    with_pytest = [name for name in likeliest_first if _PYTEST.search(str(groups[name]))]
    return named or with_pytest[:1] or [name for name in groups if name == "dev"]


def _options(flag: str, groups: Mapping[str, object]) -> list[str]:
    return [word for name in _for_tests(groups) for word in (flag, name)]


def _extras(project: _Project) -> dict[str, object]:
    return project.groups("project", "optional-dependencies") | table(project.manifest, "tool", "poetry", "extras")


def _with_pytest(project: _Project, commands: list[str], pip: str = ".venv/bin/python -m pip") -> list[str]:
    """The commands and, if the project does not ask for pytest, one that installs it."""
    manifests = [project.files.toml(package, "pyproject.toml") for package in (project.folder, *project.members)]
    for manifest in manifests:
        table(manifest, "tool").pop("pytest", None)  # its settings
    is_asked_for = _PYTEST.search(str([manifests, project.files.toml(project.folder, "Pipfile")]))
    return commands if is_asked_for else [*commands, f"{pip} install pytest"]


def _uv(project: _Project) -> list[str]:
    words = ["uv", "sync"]
    if project.has("uv.lock"):
        words.append("--locked")
    if entry(project.manifest, "tool", "uv", "workspace") is not None:
        words.append("--all-packages")
    words += [*_options("--group", project.groups("dependency-groups")), *_options("--extra", _extras(project))]
    return _with_pytest(project, [shlex.join(words)], "uv pip")


def _poetry(project: _Project) -> list[str]:
    groups = project.groups("dependency-groups") | table(project.manifest, "tool", "poetry", "group")
    words = ["poetry", "install", *_options("--with", groups), *_options("--extras", _extras(project))]
    return _with_pytest(project, ["pipx install poetry", _NEW_ENVIRONMENT, shlex.join(words)])


def _pdm(project: _Project) -> list[str]:
    """PDM installs every development group unasked."""
    words = ["pdm", "install", *_options("--group", _extras(project))]
    return _with_pytest(project, ["pipx install pdm", _NEW_ENVIRONMENT, shlex.join(words)])


def _pipenv(project: _Project) -> list[str]:
    install = "pipenv sync --dev" if project.has("Pipfile.lock") else "pipenv install --dev"
    return _with_pytest(project, ["pipx install pipenv", _NEW_ENVIRONMENT, install])


def _pip(project: _Project, needs_own_environment: bool) -> list[str]:
    pip = ".venv/bin/python -m pip" if needs_own_environment else "python -m pip"
    commands = [_NEW_ENVIRONMENT] if needs_own_environment else []
    words = ["pytest"]
    for name in _requirement_files(project):
        if "--hash=" in project.files.text(project.folder, name):  # pip would want a hash of all that goes with it
            commands.append(f"{pip} install -r {name}")
        else:
            words += ["-r", name]
    if _is_package(project):
        extras = ",".join(_for_tests(_extras(project) or _extras_of_setuptools(project)))
        words += ["-e", f".[{extras}]" if extras else "."]
    if groups := _options("--group", project.groups("dependency-groups")):
        commands.append(f"{pip} install --upgrade pip")  # only a recent one knows `--group`
    return [*commands, f"{pip} install {shlex.join([*words, *groups])}"]


def _extras_of_setuptools(project: _Project) -> dict[str, object]:
    """The extras for tests in `setup.cfg` or `setup.py`. If a guess is wrong, pip only warns."""
    text = project.files.text(project.folder, "setup.cfg") + project.files.text(project.folder, "setup.py")
    after = text.partition("extras_require")[2]
    return {name: [] for name in _TEST_GROUPS if re.search(rf"""(^|[\s"'({{]){name}["']?\s*[:=]""", after)}


def _requirement_files(project: _Project) -> list[str]:
    """The main list of requirements and the first list for tests, where they exist."""
    main = ("requirements.txt", "requirements/base.txt")
    for_tests = [f"{form.format(group)}.txt" for group in _TEST_GROUPS for form in _TEST_REQUIREMENTS]
    return [name for names in (main, for_tests) for name in list(filter(project.has, names))[:1]]
