"""redproof's own reports among a checkout's untracked files. They are no part of a change.

A report is known by how it begins or, while it is being written, by being empty or redproof's own output. Any file can
imitate that. So one that the project could use as code or data is never taken for a report.
"""

import contextlib
import os
import re
import stat
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from posixpath import basename, dirname, splitext

from redproof.git.repository import Repository
from redproof.model.project import MARKS_OF_A_PROJECT

_SUFFIXES = frozenset(["", ".htm", ".html", ".json", ".jsonl", ".log", ".markdown", ".md", ".out", ".sarif", ".txt"])
_UNFINISHED_ENDING = re.compile(r"\.[0-9a-f]{8}\.part$")  # see `write_atomically`
_AUDIT_RECORD = re.compile(r"(^|/)\.redproof-audit/(lock|[0-9a-f]{40,}\.(json|part|json\.\w+\.part))$")
_BYTES_TO_READ = 2048
_COLOUR = rb"\x1b\[[\d;]*m"
_VERDICT = rb"(PROVEN|UNPROVEN|INCONCLUSIVE|NOTHING TO PROVE|UNCHECKED|REFACTOR HOLDS|(NOT )?SUPPORTED)"
_READINESS = rb"(ACTIONABLE|CLARIFY FIRST|EVIDENCE-LIMITED)"
_JSON_START = rb'\{\s*"version": ?1,\s*'
_OPENINGS = (
    _VERDICT + rb"[^\n]*  \d+\.\d s\r?\n",
    rb"### \S+ " + _VERDICT + rb"[^\n]*\s+redproof ",
    rb"<!doctype html>.*<title>redproof\b",
    rb'\{\s*"\$schema": ?"[^"]*sarif.*"driver": ?\{\s*"name": ?"redproof"',
    _JSON_START + rb'"verdict": ?"\w+",\s*"(evidence|reason)":',  # check, issue
    _JSON_START + rb'"result": ?"\w+",\s*"reason":',  # prove
    _JSON_START + rb'"repository":.*"range":.*"commits":',  # audit
    _READINESS + rb"  \S|\*\*" + _READINESS + rb"\*\*: ",  # issue
    rb"READY  `redproof check`|NOT READY  \d+ problem",  # doctor
    _JSON_START + rb'"repository":.*"changed_settings":',  # doctor
    rb'(\{"version": 1, "events": \[)?\{"version": 1, "seq": 1, "at":',  # ledger export
    _JSON_START + rb'"error": ?\{\s*"code":',
    rb'\{"instance_id": ?"[^"]*", ?"repo": ?"[^"]*", ?"base_commit":',  # audit's tasks
    rb"[^\n]+\n[\w-]+ side, attempt \d+, (alone|among other tests): ",  # a log in an --output folder
    rb"redproof: [^\n]+\n",  # an error, after 2>&1
)

_PROSE_SUFFIXES = (".md", ".rst")
_DOCUMENTATION_FOLDERS = frozenset(["doc", "docs"])
_FOLDERS_OF_CODE_OR_DATA = frozenset(
    "__snapshots__ __tests__ assets config data fixtures golden lib locales public resources snapshots spec src static "
    "templates test test_data testdata testing tests".split()
)
_SOURCE_FILES = [f"*.{suffix}" for suffix in "c cjs cpp go java js jsx mjs py rb rs svelte ts tsx vue".split()]


def without_own_reports(repository: Repository, untracked: Sequence[str], tracked: Sequence[str]) -> list[str]:
    """The untracked paths that are not reports of redproof."""
    untracked = [path for path in untracked if not _AUDIT_RECORD.search(path)]
    being_written, lookalikes = set(), set()
    outputs = _own_outputs()
    for path in filter(_has_report_name, untracked):
        with contextlib.suppress(OSError):
            status = os.lstat(repository.root / path)
            if not stat.S_ISREG(status.st_mode):
                continue
            if not status.st_size and (status.st_dev, status.st_ino) in outputs:
                being_written.add(path)
            elif not status.st_size or _begins_as_a_report(repository.root / path):
                lookalikes.add(path)
    others = [path for path in untracked if path not in lookalikes and path not in being_written]
    if lookalikes:
        places = _ProjectFolders([*tracked, *others])
        lookalikes = {path for path in lookalikes if not places.hold(path)}
        lookalikes -= _named_in_source(repository, lookalikes)
    return [path for path in untracked if path not in lookalikes and path not in being_written]


def _has_report_name(path: str) -> bool:
    name = _UNFINISHED_ENDING.sub("", basename(path))
    return not name.startswith(".") and splitext(name)[1].lower() in _SUFFIXES


def _own_outputs() -> set[tuple[int, int]]:
    """The device and inode of standard output and standard error."""
    outputs = set()
    for descriptor in (1, 2):
        with contextlib.suppress(OSError):
            status = os.fstat(descriptor)
            outputs.add((status.st_dev, status.st_ino))
    return outputs


def _begins_as_a_report(file: Path) -> bool:
    with file.open("rb") as content:
        beginning = re.sub(_COLOUR, b"", content.read(_BYTES_TO_READ))
    return any(re.match(opening, beginning, re.DOTALL) for opening in _OPENINGS)


class _ProjectFolders:
    """The folders in which the project keeps code or data, as its other files show them."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._roots, self._used = {""}, {""}
        for path in paths:
            folder, _, name = path.rpartition("/")
            if name in MARKS_OF_A_PROJECT:
                self._roots.add(folder)
            if not name.startswith(".") and not name.endswith(_PROSE_SUFFIXES):
                while folder not in self._used:
                    self._used.add(folder)
                    folder = dirname(folder)

    def hold(self, path: str) -> bool:
        """Whether the file lies in one. The root of a project is none, and neither is its documentation."""
        if not _FOLDERS_OF_CODE_OR_DATA.isdisjoint(path.lower().split("/")[:-1]):
            return True
        top = path
        while dirname(top) not in self._roots:
            top = dirname(top)
        return top in self._used and basename(top) not in _DOCUMENTATION_FOLDERS


def _named_in_source(repository: Repository, paths: Collection[str]) -> set[str]:
    """The paths whose name ends a string in some source file, which may then read them."""
    if not paths:
        return set()
    names = {path: _telling_name(path) for path in paths}
    patterns = "".join(
        f"{start}{name}{end}\n" for name in set(names.values()) for end in "\"'`" for start in (end, "/")
    )
    plain = ("--no-line-number", "--no-column", "--no-color", "-h", "-o", "-I")
    search = ("grep", "--untracked", *plain, "-F", "-f", "-", "--", *_SOURCE_FILES)
    matches = os.fsdecode(repository.run(*search, stdin=os.fsencode(patterns), allow=(0, 1)))
    found = {match[1:-1] for match in matches.splitlines()}
    return {path for path, name in names.items() if name in found or "\n" in name}


def _telling_name(path: str) -> str:
    """The file's name, with its folder for those of `--output`: much unrelated code speaks of a `report.json`."""
    name = basename(path)
    return "/".join(path.split("/")[-2:]) if name.startswith("report.") else name
