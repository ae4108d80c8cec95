"""The version of Python that a project asks for."""

import re

from packaging.specifiers import InvalidSpecifier, SpecifierSet

from redproof.workflows.setup.project_files import ProjectFiles, entry

_WHERE_NONE_IS_ASKED = "3.13"
_MINOR_VERSIONS = (*range(9, 30), 8, 7)  # in the order of preference: redproof runs tests on 3.9 and later
_LATE_PATCH = 99  # setup-python takes the latest patch of a minor version


def version_input(files: ProjectFiles, folder: str, members: list[str]) -> dict[str, str]:
    """The input for setup-python: the project's version file, or else the oldest version that it allows.

    `members` are the packages that share its environment.
    """
    for name, line in ((".python-version", r"^(pypy-?)?3\.\d+(\.\d+)?t?\s*$"), (".tool-versions", r"^python +3\S*$")):
        # pyenv also takes the name of an environment there, which means nothing elsewhere.
        if (path := files.nearest(folder, name)) and re.search(line, files.text(path), re.MULTILINE):
            return {"python-version-file": path}
    demands = [demand for package in (folder, *members) for demand in _demands(files, package)]
    return {"python-version": oldest_allowed(demands) or _WHERE_NONE_IS_ASKED}


def _demands(files: ProjectFiles, folder: str) -> list[str]:
    manifest, pipfile = files.toml(folder, "pyproject.toml"), files.toml(folder, "Pipfile")
    setup = files.text(folder, "setup.cfg") + files.text(folder, "setup.py")
    demands = [
        entry(manifest, "project", "requires-python"),
        entry(manifest, "tool", "poetry", "dependencies", "python"),
        entry(pipfile, "requires", "python_full_version") or entry(pipfile, "requires", "python_version"),
        *re.findall(r"""python_requires\s*=\s*["']?([<>=!~][\d<>=!~.*, ]+)""", setup),
    ]
    return [demand for demand in demands if isinstance(demand, str)]


def oldest_allowed(demands: list[str]) -> str | None:
    """The oldest version that meets all demands, which are PEP 440's specifiers or Poetry's. None if none is made."""
    try:
        choices = [[_specifiers(choice) for choice in re.split(r"\|\|?", demand)] for demand in demands]
    except InvalidSpecifier:
        return None
    if not any(specifiers for choice in choices for specifiers in choice):
        return None

    def is_allowed(version: str) -> bool:
        return all(any(version in specifiers for specifiers in choice) for choice in choices)

    for minor in _MINOR_VERSIONS:
        if is_allowed(f"3.{minor}.{_LATE_PATCH}"):
            return f"3.{minor}"
    exact = (f"3.{minor}.{patch}" for minor in _MINOR_VERSIONS for patch in reversed(range(30)))
    return next(filter(is_allowed, exact), None)


def _specifiers(demand: str) -> SpecifierSet:
    clauses = re.findall(r"([\^~<>=!]*)\s*(\d[\w.*]*)", demand)
    return SpecifierSet(",".join(_as_pep_440(operator, version) for operator, version in clauses))


def _as_pep_440(operator: str, version: str) -> str:
    if operator == "^":
        return f">={version},<4"
    if operator == "~":
        return f">={version},=={'.'.join(version.split('.')[:2])}.*"
    if operator in ("", "=", "=="):
        return f"=={version}.*" if re.fullmatch(r"\d+(\.\d+)?", version) else f"=={version}"
    return operator + version
