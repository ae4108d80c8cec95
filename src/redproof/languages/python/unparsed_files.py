"""Naming the Python files that do not parse, with our Python or with the project's."""

import time
from collections.abc import Iterable, Iterator

from redproof.git.tree import SYMLINK
from redproof.languages.python.syntax.parser import why_unparsed
from redproof.languages.python.trees import PythonTrees
from redproof.project.paths import matches_any

_MOST_FILES_NAMED = 5
_SECONDS_TO_SEARCH = 2.0


def unparsed_changes(trees: PythonTrees) -> dict[str, str]:
    """The changed files that do not parse at the head, each with what is wrong."""
    paths = [path for path in _source_files(trees, trees.changed_paths) if trees.module(trees.head, path) is None]
    return {path: why_unparsed(trees.head.skim(path)) or "line 1: it could not be read" for path in paths}


def notes_on_unparsed_files(trees: PythonTrees) -> Iterator[str]:
    """What `doctor` says of the head. In a large repository it reads what it has time for, changed files first."""
    paths = _source_files(trees, dict.fromkeys([*trees.changed_paths, *trees.layout.python_files]))
    deadline = time.monotonic() + _SECONDS_TO_SEARCH
    unparsed, files_read = [], 0
    for path in paths:
        if why := why_unparsed(trees.head.skim(path)):
            unparsed.append(f"{path} ({why})")
        files_read += 1
        if time.monotonic() > deadline:
            break
    if unparsed:
        yield _note_on(unparsed)
    if files_read < len(paths):
        yield f"To stay quick, the syntax of only {files_read} of the {len(paths)} Python files was checked."


def _note_on(unparsed: list[str]) -> str:
    named = ", ".join(unparsed[:_MOST_FILES_NAMED])
    if len(unparsed) > _MOST_FILES_NAMED:
        named += f" and {len(unparsed) - _MOST_FILES_NAMED} more"
    subject = "1 Python file does" if len(unparsed) == 1 else f"{len(unparsed)} Python files do"
    return f"{subject} not parse: {named}."


def _source_files(trees: PythonTrees, paths: Iterable[str]) -> list[str]:
    """Those of the paths that are Python files of the head, and are not ignored. A link holds no code of its own."""
    return [
        path
        for path in paths
        if path.endswith(".py")
        and path in trees.head
        and trees.head.entries[path].mode != SYMLINK
        and not matches_any(path, trees.settings.ignore_paths)
    ]
