"""What a path alone says about a file."""

import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from posixpath import splitext

from redproof.model.conventions import Conventions
from redproof.model.trace import WhyNotJudged

TEST_FOLDERS = frozenset(
    {"test", "tests", "testing", "__tests__", "__snapshots__", "testdata", "test_data", "testsuite"}
)
_SAMPLE_FOLDERS = frozenset(
    (
        "__fixtures__ _vendor bower_components fixture fixtures node_modules site-packages test_data testdata "
        "third_party vendor"
    ).split()
)
_TEST_FILE_NAME = re.compile(
    r"test_.+\.(py|rb|sh|c|cpp)|.+_(test|spec)\.(py|go|rb|rs|exs|sh|c|cc|cpp|dart)|.+[.-](test|spec)\.[cm]?[jt]sx?"
    r"|tests\.py|.+(Tests?|Spec|IT)\.(java|kt|cs|php|swift|scala|groovy)"
)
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
_ASSET_FOLDERS = frozenset({"static", "templates"})
# A language's `Conventions` add to these two lists.
_MANIFESTS = (
    "*.lock *-lock.json *-lock.yaml package.json Cargo.toml go.mod go.sum redproof.toml VERSION VERSION.txt version.txt"
).split()
_TOOLING = (
    "Makefile [Jj]ustfile Taskfile.y*ml Jenkinsfile Dockerfile* *.Dockerfile docker-compose*.y*ml compose.y*ml "
    "appveyor.yml azure-pipelines*.yml bitbucket-pipelines.yml codecov.y*ml mkdocs.y*ml readthedocs.y*ml "
    "renovate.json* sonar-project.properties"
).split()


def ancestors(path: str) -> Iterator[str]:
    """The folders above a path, nearest first, ending with "" for the root."""
    while path:
        path = path.rpartition("/")[0]
        yield path


def is_within(path: str, folder: str) -> bool:
    """Whether the path is the folder or lies below it. Every path is within "", the root."""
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


def routine_kind(path: str, in_package: bool, conventions: Conventions) -> WhyNotJudged | None:
    """Why no test is expected to catch a change to this file, if its name tells."""
    *folders, name = path.split("/")
    suffix = splitext(name)[1].lower()
    if suffix == conventions.type_stub_suffix:
        return WhyNotJudged.TYPING
    if _is_standard_document(folders, name, in_package):
        return WhyNotJudged.DOCS
    is_source = suffix == conventions.source_suffix
    if in_package and is_source:
        return None
    if is_manifest(path, conventions):
        return WhyNotJudged.MANIFEST
    if _is_tooling(folders, name, in_package, conventions):
        return WhyNotJudged.TOOLING
    # A text or a picture inside a package is its data.
    is_documentation = not in_package and not is_source and _is_documentation(folders, suffix)
    return WhyNotJudged.DOCS if is_documentation else None


def _is_standard_document(folders: list[str], name: str, in_package: bool) -> bool:
    """Whether it is a readme, a licence, a change log or the like."""
    if not _DOC_NAMES.fullmatch(name) or splitext(name)[1].lower() not in ("", ".txt", ".cff", *_DOC_SUFFIXES):
        return False
    return _is_spelt_as_a_document(name) or (not in_package and _ASSET_FOLDERS.isdisjoint(folders))


def is_manifest(path: str, conventions: Conventions) -> bool:
    """Whether the file describes a project or its dependencies."""
    *folders, name = path.split("/")
    patterns = (*conventions.main_manifests, *conventions.other_manifests, *_MANIFESTS)
    return any(fnmatchcase(name, pattern) for pattern in patterns) or "requirements" in folders[:1]


def _is_tooling(folders: list[str], name: str, in_package: bool, conventions: Conventions) -> bool:
    if in_package:
        return name in (".gitignore", ".gitattributes", ".gitkeep")
    is_hidden = any(part.startswith(".") for part in (*folders, name))
    return is_hidden or any(fnmatchcase(name, pattern) for pattern in (*conventions.tooling, *_TOOLING))


def _is_documentation(folders: list[str], suffix: str) -> bool:
    if _DOC_FOLDERS.intersection(folders):
        return True
    return suffix in _DOC_SUFFIXES | _PICTURES and _ASSET_FOLDERS.isdisjoint(folders)


def _is_spelt_as_a_document(name: str) -> bool:
    """Whether the name is a document's wherever it lies: `NOTICE.txt` and `readme.md` are, `notice.txt` is not."""
    return bool(re.match(r"[A-Z]{4}|(?i:readme|licen[cs]e|changelog)(\.|$)", name))


def may_be_data(path: str) -> bool:
    """Whether a document could as well be something that the product reads."""
    *folders, name = path.split("/")
    return not _is_spelt_as_a_document(name) and _DOC_FOLDERS.isdisjoint(folders) and not is_change_log(path)


def is_change_log(path: str) -> bool:
    *folders, name = path.split("/")
    has_change_log_name = splitext(name)[0].lower() in ("changelog", "changes", "history", "news")
    return (has_change_log_name and set(folders) <= _DOC_FOLDERS) or not _CHANGE_LOG_FOLDERS.isdisjoint(folders)


def in_example_folder(path: str) -> bool:
    """Whether the path lies in a folder of examples, benchmarks or documentation."""
    return not (_EXAMPLE_FOLDERS | _DOC_FOLDERS).isdisjoint(path.split("/")[:-1])


def in_script_folder(path: str) -> bool:
    """Whether the path lies in a folder of development tools, or in one that `in_example_folder` accepts."""
    return in_example_folder(path) or not _TOOL_FOLDERS.isdisjoint(path.split("/")[:-1])


def is_test_file(path: str) -> bool:
    """Whether it is named as a file of tests, in any language."""
    name = path.rpartition("/")[2]
    return bool(_TEST_FILE_NAME.fullmatch(name)) or ("/__tests__/" in f"/{path}" and name.endswith(("js", "ts", "sx")))


def in_test_folder(path: str) -> bool:
    """Whether a folder above it is named as one for tests."""
    return any(map(is_test_folder_name, path.split("/")[:-1]))


def is_sample(path: str, among_tests: bool = True) -> bool:
    """Whether it is vendored code or a sample for tests. `among_tests` counts all in a test folder as samples."""
    return not _SAMPLE_FOLDERS.isdisjoint(path.split("/")[:-1]) or (among_tests and in_test_folder(path))
