"""What a path alone says about a file."""

import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from posixpath import splitext

from redproof.model.trace import WhyNotJudged

TEST_FOLDERS = frozenset(
    {"test", "tests", "testing", "__tests__", "__snapshots__", "testdata", "test_data", "testsuite"}
)
DEFAULT_TEST_FILES = ("test_*.py", "*_test.py")
_EXAMPLE_FOLDERS = frozenset(
    (
        "bench benchmark benchmarks demo demos example examples notebooks sample samples typing-examples typing_tests"
    ).split()
)
_TOOL_FOLDERS = frozenset("bin ci contrib dev devtools maint misc release script scripts tasks tools".split())
NATIVE_SOURCES = frozenset((".c .cc .cpp .cu .cxx .f .f90 .go .h .hh .hpp .i .pxd .pxi .pyx .rs .zig").split())

_CHANGE_LOG_FOLDERS = frozenset("changelog changelog.d changes .changeset news newsfragments".split())
_DOC_FOLDERS = _CHANGE_LOG_FOLDERS | {"doc", "docs", "documentation"}
_DOC_SUFFIXES = frozenset([".adoc", ".markdown", ".md", ".mdx", ".rst"])
_PICTURES = frozenset([".gif", ".ico", ".jpeg", ".jpg", ".pdf", ".png", ".svg", ".webp"])
_DOC_NAMES = re.compile(
    r"(authors|changelog|changes|citation|code_of_conduct|codeowners|contributing|contributors|copying|credits|history"
    r"|licen[cs]e|maintainers|news|notice|readme|releasing|security|thanks|todo)([-_.][\w.-]*)?",
    re.IGNORECASE,
)
_MANIFESTS = (
    "pyproject.toml setup.py setup.cfg MANIFEST.in Pipfile *.lock *-lock.json *-lock.yaml pylock*.toml "
    "*requirements*.txt *requirements*.in *constraints*.txt environment*.y*ml package.json Cargo.toml go.mod "
    "go.sum PKG-INFO py.typed redproof.toml VERSION VERSION.txt version.txt hatch.toml uv.toml pixi.toml "
    "poetry.toml"
).split()
_TOOLING = (
    "tox.ini tox.toml noxfile.py toxfile.py Makefile [Jj]ustfile Taskfile.y*ml Jenkinsfile Dockerfile* "
    "*.Dockerfile docker-compose*.y*ml compose.y*ml appveyor.yml azure-pipelines*.yml bitbucket-pipelines.yml "
    "codecov.y*ml mkdocs.y*ml readthedocs.y*ml mypy.ini ruff.toml pylintrc pyrightconfig.json renovate.json* "
    "towncrier.toml versioneer.py asv.conf*.json sonar-project.properties"
).split()


def ancestors(path: str) -> Iterator[str]:
    """The folders above a path, nearest first, ending with "" for the root."""
    while path:
        path = path.rpartition("/")[0]
        yield path


def is_within(path: str, folder: str) -> bool:
    return not folder or path == folder or path.startswith(folder + "/")


def matches_any(path: str, patterns: Iterable[str]) -> bool:
    """Whether a glob from the settings matches the path or a folder above it."""
    places = [path, *ancestors(path)][:-1]
    for pattern in patterns:
        pattern = pattern.replace("\\", "/").removeprefix("./").strip("/")
        spellings = {pattern, pattern.removeprefix("**/"), pattern.replace("/**/", "/")}
        if any(fnmatchcase(place, spelling) for place in places for spelling in spellings):
            return True
    return False


def is_test_folder_name(name: str) -> bool:
    return name in TEST_FOLDERS or name.endswith(("_tests", "-tests")) or name.startswith("tests_")


def routine_kind(path: str, in_package: bool) -> WhyNotJudged | None:
    """Why no test is expected to catch a change to this file, if its name tells."""
    *folders, name = path.split("/")
    suffix = splitext(name)[1].lower()
    if suffix == ".pyi":
        return WhyNotJudged.TYPING
    is_asset = not {"static", "templates"}.isdisjoint(folders)
    if _DOC_NAMES.fullmatch(name) and suffix in ("", ".txt", ".cff", *_DOC_SUFFIXES):
        if _is_spelt_as_a_document(name) or not (in_package or is_asset):
            return WhyNotJudged.DOCS
    if in_package and suffix == ".py":
        return None
    if any(fnmatchcase(name, pattern) for pattern in _MANIFESTS) or "requirements" in folders[:1]:
        return WhyNotJudged.MANIFEST
    if in_package:  # a text or a picture inside a package is its data
        return WhyNotJudged.TOOLING if name in (".gitignore", ".gitattributes", ".gitkeep") else None
    if any(part.startswith(".") for part in (*folders, name)) or any(fnmatchcase(name, tool) for tool in _TOOLING):
        return WhyNotJudged.TOOLING
    if _DOC_FOLDERS.intersection(folders) and suffix != ".py":
        return WhyNotJudged.DOCS
    return WhyNotJudged.DOCS if suffix in _DOC_SUFFIXES | _PICTURES and not is_asset else None


def _is_spelt_as_a_document(name: str) -> bool:
    """`NOTICE.txt` and `readme.md` are documents wherever they lie; `notice.txt` can be a template."""
    return bool(re.match(r"[A-Z]{4}|(?i:readme|licen[cs]e|changelog)(\.|$)", name))


def may_be_data(path: str) -> bool:
    """Whether a document could as well be something that the product reads."""
    *folders, name = path.split("/")
    return not _is_spelt_as_a_document(name) and _DOC_FOLDERS.isdisjoint(folders) and not is_change_log(path)


def is_change_log(path: str) -> bool:
    *folders, name = path.split("/")
    is_named_so = splitext(name)[0].lower() in ("changelog", "changes", "history", "news")
    return (is_named_so and set(folders) <= _DOC_FOLDERS) or not _CHANGE_LOG_FOLDERS.isdisjoint(folders)


def in_example_folder(path: str) -> bool:
    return not (_EXAMPLE_FOLDERS | _DOC_FOLDERS).isdisjoint(path.split("/")[:-1])


def in_script_folder(path: str) -> bool:
    return in_example_folder(path) or not _TOOL_FOLDERS.isdisjoint(path.split("/")[:-1])
