"""Settings and data that git ignores and tests may ask for, such as `.env` or a folder of downloads.

What is small is copied into every snapshot. The rest is left behind, and `missing_files.py` notices who asks for it.
"""

import os
import stat
from collections.abc import Iterator
from dataclasses import dataclass, field
from posixpath import basename, splitext

from redproof.languages.python.layout import Layout
from redproof.project.paths import NATIVE_SOURCES, ancestors

# No test depends on these: they belong to version control, editors, package managers and other tools.
_TOOL_NAMES = frozenset(
    """.git .hg .svn .jj .idea .vscode .vs .fleet .zed .claude .cursor .history .DS_Store .ipynb_checkpoints
    .venv .tox .nox .eggs .direnv .pixi .conda .python-version __pypackages__ __pycache__ .cache .hypothesis
    .benchmarks .testmondata .coverage coverage.xml htmlcov .gradle CMakeFiles""".split()
)
_TOOL_PREFIXES = (".coverage.", ".redproof", ".#")
_TOOL_SUFFIXES = (".pyc", ".pyo", ".o", ".orig", ".rej", ".swp", ".swo", "~", ".egg-info", ".dist-info")
_ENVIRONMENT_MARKERS = ("pyvenv.cfg", "conda-meta")
# These were made from one side's sources, or could take the place of its code. They are never copied.
_OUTPUT_FOLDERS = frozenset({"build", "_build", "dist", "target", "node_modules", "site-packages"})
_CODE_SUFFIXES = frozenset({".py", ".pyi", ".pth", ".so", ".pyd", ".dylib", ".dll", ".a", *NATIVE_SOURCES})


@dataclass
class Allowance:
    """How much more may be copied. Every snapshot gets a copy, so this bounds the time that a check takes to start."""

    files: int
    size: int


@dataclass
class IgnoredData:
    """What becomes of the ignored files. A path that ends in a slash is a folder, which may be empty."""

    carried: list[str] = field(default_factory=list)
    left_behind: list[str] = field(default_factory=list)  # files, and folders with all that is in them


def sort_ignored_data(layouts: list[Layout], ignored: list[str], may_copy: bool) -> IgnoredData:
    """Decide on each entry of git's list. A folder comes whole or not at all. The head's layout comes first."""
    root, data = str(layouts[0].tree.repository.root), IgnoredData()
    in_tests, elsewhere = Allowance(500, 32 << 20), Allowance(300, 8 << 20)
    for entry in _outermost(ignored):
        if _belongs_to_a_tool(root, entry):
            continue
        allowance = in_tests if layouts[0].in_test_folder(entry) else elsewhere
        contents = _take(root, entry, allowance) if may_copy else None
        if contents is None:
            data.left_behind.append(entry)
            continue
        data.left_behind += contents.left_behind
        for path in contents.carried:
            if _collides_with_a_tracked_file(path, layouts):
                data.left_behind.append(path.rstrip("/"))
            else:
                data.carried.append(path)
    return data


def _outermost(ignored: list[str]) -> list[str]:
    """The entries that lie in no other, in the order in which they get room: `.env` first, and deep folders last."""
    folders = {entry for entry in ignored if entry.endswith("/")}
    ordered = sorted(
        ignored, key=lambda entry: (entry in folders, not basename(entry).startswith("."), entry.count("/"))
    )
    entries = (entry.rstrip("/") for entry in ordered)
    return [entry for entry in entries if not any(f"{folder}/" in folders for folder in ancestors(entry))]


def _take(root: str, entry: str, allowance: Allowance) -> IgnoredData | None:
    """What is at or below `entry`, charged to the allowance. None, without walking further, once it does not fit."""
    contents, files, size = IgnoredData(), 0, 0
    for path, length in _walk(root, entry, follow_link=True):
        if length is None:
            contents.left_behind.append(path)
        else:
            contents.carried.append(path)
            size += length
        if path != f"{entry}/":
            files += 1
        if files > allowance.files or size > allowance.size:
            return None
    if contents.carried:
        allowance.files, allowance.size = allowance.files - files, allowance.size - size
    return contents


def _walk(root: str, entry: str, follow_link: bool = False) -> Iterator[tuple[str, int | None]]:
    """Each file and folder at or below `entry`, with its size, or with None if it must not or cannot be copied."""
    place = f"{root}/{entry}"
    if splitext(entry)[1] in _CODE_SUFFIXES or ".so." in basename(entry):
        yield entry, None
        return
    try:
        status = os.stat(place)
        if stat.S_ISREG(status.st_mode) and os.access(place, os.R_OK):
            yield entry, status.st_size
        elif stat.S_ISDIR(status.st_mode) and _is_data_folder(place) and (follow_link or not os.path.islink(place)):
            with os.scandir(place) as listing:
                yield f"{entry}/", 0
                for inner in listing:
                    if not _belongs_to_a_tool(root, f"{entry}/{inner.name}"):
                        yield from _walk(root, f"{entry}/{inner.name}")
        else:
            yield entry, None
    except OSError:
        yield entry, None


def _is_data_folder(place: str) -> bool:
    """Whether it is neither build output, nor another checkout, nor a report that `--output` wrote."""
    if basename(place) in _OUTPUT_FOLDERS or os.path.lexists(f"{place}/.git"):
        return False
    return not all(os.path.exists(f"{place}/{name}") for name in ("report.json", "report.md"))


def _belongs_to_a_tool(root: str, entry: str) -> bool:
    name = basename(entry)
    if name in _TOOL_NAMES or name.startswith(_TOOL_PREFIXES) or name.endswith(_TOOL_SUFFIXES):
        return True
    if name.startswith(".") and name.endswith("_cache"):
        return True
    return any(os.path.exists(f"{root}/{entry}/{marker}") for marker in _ENVIRONMENT_MARKERS)


def _collides_with_a_tracked_file(path: str, layouts: list[Layout]) -> bool:
    places = (path.rstrip("/"), *ancestors(path))
    return any(place in layout.tree for place in places for layout in layouts)
