"""Which of a project's files are on the test side, and where a test that a report names stands in them."""

import re
from collections.abc import Iterable
from functools import cached_property
from posixpath import basename, splitext

from redproof.git.tree import Tree
from redproof.languages.files.conventions import FILE_CONVENTIONS
from redproof.languages.files.test_text import TestText, find_test
from redproof.model.project import NO_PROJECT
from redproof.model.trace import WhyNotJudged
from redproof.project.paths import in_test_folder, is_test_file, is_within, matches_any, routine_kind
from redproof.project.settings import OWN_FILE, SHARED_FILE
from redproof.project.tree_pair import TreePair

_MOST_BYTES_SEARCHED = 1 << 20


class FileLayout:
    """The layout of one project, in both trees."""

    def __init__(self, trees: TreePair) -> None:
        self.trees, self._project = trees, trees.project
        self._texts: dict[str, str] = {}
        self._test_files: dict[Tree, list[str]] = {}

    def is_test_side(self, path: str) -> bool:
        if self._project == NO_PROJECT or path in self.trees.borrowed:
            return False
        if self._project.tests:
            return matches_any(path, self._project.tests)
        inside = path.removeprefix(f"{self._project.root}/")
        is_named_so = is_test_file(inside) or in_test_folder(inside) or inside.startswith("spec/")
        return is_within(path, self._project.root) and is_named_so

    def why_not_judged(self, path: str) -> WhyNotJudged | None:
        """What the path alone tells. What a build puts into the product is no document, whatever its suffix."""
        if matches_any(path, self.trees.settings.ignore_paths):
            return WhyNotJudged.IGNORED
        return routine_kind(path, "/resources/" in f"/{path}", FILE_CONVENTIONS)

    @cached_property
    def product_paths(self) -> list[str]:
        return [path for path in self.trees.changed_paths if not self.is_test_side(path)]

    @cached_property
    def test_paths(self) -> list[str]:
        return [path for path in self.trees.changed_paths if self.is_test_side(path)]

    @cached_property
    def harness_paths(self) -> list[str]:
        """The changed manifests and tooling. They say which tests run, so they travel with the tests."""
        kinds = (WhyNotJudged.MANIFEST, WhyNotJudged.TOOLING)
        own = (path for path in self.product_paths if path not in self.trees.borrowed)
        return [path for path in own if self.why_not_judged(path) in kinds and basename(path) != OWN_FILE]

    @cached_property
    def unknown_file(self) -> str:
        """What stands for the file of a test that was found in none: one that both trees have, if there is one."""
        base, head = self.trees.base, self.trees.head
        unchanged = (path for path in (OWN_FILE, SHARED_FILE, *base.entries) if path in base and path in head)
        return next((path for path in unchanged if not self.is_test_side(path)), OWN_FILE)

    def test_files(self, tree: Tree) -> list[str]:
        if tree not in self._test_files:
            self._test_files[tree] = sorted(filter(self.is_test_side, tree.entries), key=lambda p: not is_test_file(p))
        return self._test_files[tree]

    def text(self, tree: Tree, path: str) -> str:
        """The file's text. Empty for one that is absent, binary or huge."""
        oid = tree.entries[path].oid if path in tree else ""
        if oid not in self._texts:
            content = tree.skim(path)
            is_text = len(content) <= _MOST_BYTES_SEARCHED and b"\0" not in content
            self._texts[oid] = content.decode("utf-8-sig", "replace").replace("\r\n", "\n") if is_text else ""
        return self._texts[oid]

    def test_text(self, tree: Tree, path: str, name: str) -> TestText | None:
        return find_test(self.text(tree, path), name)

    def file_of(self, tree: Tree, classname: str, name: str) -> str | None:
        """The test file that is named after the class or, failing that, the first that has the test."""
        words = set(re.split(r"[.:/\\$ ]+", classname))
        files = self.test_files(tree)
        named = [path for path in files if splitext(basename(path))[0] in words]
        named.sort(key=lambda path: -len(words.intersection(path.split("/"))))
        return (
            self.first_with_test(tree, named, name)
            or next(iter(named), None)
            or self.first_with_test(tree, files, name)
        )

    def first_with_test(self, tree: Tree, paths: Iterable[str], name: str) -> str | None:
        return next((path for path in paths if self.test_text(tree, path, name)), None)
