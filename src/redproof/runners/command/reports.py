"""Finding what a command wrote at the place of `{report}`."""

import hashlib
import shlex
from pathlib import Path

from redproof.git.tree import Tree
from redproof.model.errors import RedproofError
from redproof.project.declared import REPORT
from redproof.runners.junit.parse_xml import JUnitCase, parse_junit

REPORT_NAME = "report.xml"


def with_report(command: str, report: Path) -> str:
    """The command for a shell. Quotes that the user put around the placeholder are not doubled."""
    for spelling in (f'"{REPORT}"', f"'{REPORT}'", REPORT):
        command = command.replace(spelling, shlex.quote(str(report)))
    return command


def read_reports(report: Path, *trees: Tree) -> list[JUnitCase]:
    """The cases in a file, or in the XML files of a folder. Raises `RedproofError` if they cannot be trusted."""
    files = sorted(report.rglob("*.xml")) if report.is_dir() else [report]
    files = [file for file in files if file.is_file() and file.resolve().is_relative_to(report.parent.resolve())]
    contents = [content for file in files if (content := file.read_bytes()).strip()]
    if not contents:
        raise RedproofError("bad_report", "it wrote no report", f"Have it write JUnit XML to {REPORT}.")
    committed = {entry.oid for tree in trees for entry in tree.entries.values()}
    if any(not committed.isdisjoint(_object_ids(content)) for content in contents):
        raise RedproofError("bad_report", "its report is a copy of a file in the repository", "Delete that old report.")
    cases = [case for content in contents for case in parse_junit(content, "its report")]
    if not cases:
        raise RedproofError("bad_report", "its report names no test", "Check that the command finds the tests.")
    return cases


def _object_ids(content: bytes) -> set[str]:
    """The names that git would give the content."""
    blob = b"blob %d\0%b" % (len(content), content)
    return {hashlib.sha1(blob, usedforsecurity=False).hexdigest(), hashlib.sha256(blob).hexdigest()}
