"""Small Go modules."""

import os
import re
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from redproof.git.tree import FILE, Tree, TreeEntry
from redproof.languages.registry import LANGUAGES
from redproof.model.project import Project
from redproof.model.settings import Settings
from redproof.project.tree_pair import TreePair
from redproof.storage.cache import digest

MODULE = {"go.mod": "module example.com/shop\n\ngo 1.20\n"}
BUG = "package shop\n\nfunc Expired(now, deadline int) bool {\n\treturn now > deadline\n}\n"
FIX = BUG.replace("now > ", "now >= ")
_PACKAGES = "bytes errors flag fmt os os/exec os/signal strings syscall testing time example.com/shop".split()


def use_go(project):
    """Skips the test where Go is not installed, unless that is in CI."""
    if not shutil.which("go"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Go is not installed")
    project.python = None
    return project


def go_test_file(tests, helpers="", package="shop"):
    """A file with a test for each name and body, which imports the packages that it uses."""
    code = helpers + "".join(f"\nfunc {name}(t *testing.T) {{\n{body}\n}}\n" for name, body in tests.items())
    used = [path for path in _PACKAGES if re.search(rf"\b{path.rpartition('/')[2]}\.[A-Z]", code)]
    return f"package {package}\n\n" + "".join(f'import "{path}"\n' for path in used) + code


class MemoryTree(Tree):
    """A tree that needs no repository."""

    def __init__(self, files):
        self.files = {path: content.encode() for path, content in files.items() if content is not None}
        self.entries = {path: TreeEntry(FILE, digest(content)) for path, content in self.files.items()}
        self.oid = self.commit = digest(repr(self.entries))
        self.repository = SimpleNamespace(root=Path("/checkout"))

    def read(self, path, most=0):
        return self.files.get(path)

    def skim(self, path, if_too_large=b""):
        return self.files.get(path, b"")

    def mentions(self, words, pathspecs):
        found = {path: {word for word in words if word.encode() in code} for path, code in self.files.items()}
        return {path: held for path, held in found.items() if held and path.endswith(".go")}


def analyse(base, head):
    """Go's reading of a change to one module. `head` holds only the files that differ."""
    trees = MemoryTree(MODULE | base), MemoryTree(MODULE | base | head)
    return LANGUAGES["go"].analyse(TreePair(*trees, Settings(), Project("", "go", "go")), None)
