"""`check --claims`: looking up, in both trees, each file and test that a summary names."""

from collections.abc import Iterator, Sequence
from functools import partial
from posixpath import basename, normpath
from typing import Literal

from msgspec.structs import replace

from redproof.git.tree import Tree
from redproof.interfaces.definitions import Presence
from redproof.issue.mentions import mentions_in
from redproof.judge.issue.named_paths import PathIndex
from redproof.languages.registry import LANGUAGES, SOURCE_SUFFIXES, language_name_of, language_of
from redproof.model.claims import ClaimRow, Mention
from redproof.model.test_ids import TestId
from redproof.workflows.check.claimed_titles import may_hold, title_in, written_after

_TreeName = Literal["head", "base", "neither"]
# Where, besides source files, a word like `test_paths` may stand without being a test.
# Documents are left out: the summary itself may be one.
_OTHER_SEARCHED_FILES = ("*.toml", "*.cfg", "*.ini", "*.yml", "*.yaml", "*.rs", "*.sh", "*Makefile")


def claims_in(summary: str, base: Tree, head: Tree) -> list[ClaimRow]:
    """A row for each file and test that the summary names as this project's, with the tree that holds it."""
    has_go_tests = any(path.endswith("_test.go") for path in head.entries)
    mentions = mentions_in(summary, LANGUAGES["python"].conventions, camel_case=has_go_tests)
    lines = summary.split("\n")
    lookup = _Lookup(base, head, {_last_name(mention) for mention in mentions if mention.name})
    rows: dict[str, ClaimRow] = {}
    for mention in mentions:
        for row in filter(None, lookup.rows_for(mention, lines)):
            rows.setdefault(row.subject, row)
    return list(rows.values())


class _Lookup:
    """Finds what a mention stands for, in the head or else in the base."""

    def __init__(self, base: Tree, head: Tree, names: set[str]) -> None:
        self._trees: dict[_TreeName, Tree] = {"head": head, "base": base}
        self._paths = {*base.entries, *head.entries}
        self._index = PathIndex(self._paths, LANGUAGES["python"].conventions)
        searched = (*(f"*{suffix}" for suffix in SOURCE_SUFFIXES), *_OTHER_SEARCHED_FILES)
        self._names_by_file = {tree_name: tree.mentions(names, searched) for tree_name, tree in self._trees.items()}

    def rows_for(self, mention: Mention, lines: Sequence[str]) -> Iterator[ClaimRow | None]:
        """A mention holds only the first word of a test's title, so each line that goes on from it is read again."""
        paths = self._index.files_meant(mention.path) if mention.path and mention.name else []
        if len(paths) != 1 or language_name_of(paths[0]) != "javascript" or "::" not in mention.text:
            yield self.by_path(mention) if mention.path else self.by_name(mention)
            return
        for number, line in enumerate(lines, start=1):
            for written, is_whole in written_after(line, mention.path, mention.text):
                yield self._by_title(replace(mention, line=number), paths[0], written, is_whole)

    def _by_title(self, mention: Mention, path: str, written: str, is_whole: bool) -> ClaimRow | None:
        for tree_name, tree in self._trees.items():
            if path in tree and (title := title_in(written, is_whole, partial(self._defines, path, tree_name))):
                return _row(replace(mention, text=f"{mention.path}::{title}"), path, tree_name)
        sources = (tree.skim(path).decode(errors="replace") for tree in self._trees.values())
        name = written if is_whole else mention.text.partition("::")[2]
        if mention.said_to_be_foreign or any(may_hold(source, name) for source in sources):
            return None
        return _row(replace(mention, text=f"{mention.path}::{name}"), path, "neither")

    def _defines(self, path: str, tree_name: _TreeName, name: str) -> bool:
        return self._presence(name.replace("::", "."), path, tree_name) == "defined"

    def by_path(self, mention: Mention) -> ClaimRow | None:
        """The row for a `path` or a `path::name`. None if it is not here, and is not said to be."""
        paths = self._index.files_meant(mention.path)
        for tree_name, tree in self._trees.items():
            for path in paths:
                if path in tree and (row := self._in_file(mention, path, tree_name, is_ambiguous=len(paths) > 1)):
                    return row
        if paths:  # the file is there, but lacks the name
            return None if mention.said_to_be_foreign else _row(mention, paths[0], "neither")
        return _row(mention, normpath(mention.path), "neither") if self._index.is_meant_as_ours(mention) else None

    def _in_file(self, mention: Mention, path: str, tree_name: _TreeName, is_ambiguous: bool) -> ClaimRow | None:
        """The row, if this file bears the mention out. A name is looked up only in a language that can be read."""
        presence = self._presence(mention.name, path, tree_name) if mention.name else None
        if presence is None:
            return _row(mention, path, tree_name, "one of several files of that name" if is_ambiguous else "")
        if presence == "defined" or (presence == "inherited" and self._files_using(mention, tree_name)):
            return _row(mention, path, tree_name)
        if presence == "unparsed" and path in self._files_using(mention, tree_name):
            return _row(mention, path, tree_name, "its file cannot be parsed")
        return None

    def by_name(self, mention: Mention) -> ClaimRow | None:
        """The row for a bare or dotted name.

        It is false only where the text calls it a test, and the project has no such word. In doubt there is no row.
        """
        name = _last_name(mention)
        for tree_name in self._trees:
            users = self._files_using(mention, tree_name)
            if definers := [path for path in users if self._presence(name, path, tree_name) == "defined"]:
                remark = "one of several tests of that name" if len(definers) > 1 else ""
                return _test_row(mention, TestId(definers[0], name).id, tree_name, remark)
        if mention.said_to_be_a_test and not mention.said_to_be_foreign and not self._has_word(mention):
            return _test_row(mention, mention.text, "neither")
        return None

    def _has_word(self, mention: Mention) -> bool:
        """Whether the name stands anywhere in either tree: in a file, or as a part of a path."""
        if any(self._files_using(mention, tree_name) for tree_name in self._trees):
            return True
        name = _last_name(mention)
        return any(name in path.replace(".", "/").split("/") for path in self._paths)

    def _presence(self, name: str, path: str, tree_name: _TreeName) -> Presence | None:
        """Whether the file has the name. None if it is in no language that can be read."""
        language = language_of(path)
        return language.presence_of(name, self._trees[tree_name].read(path) or b"") if language else None

    def _files_using(self, mention: Mention, tree_name: _TreeName) -> list[str]:
        name = _last_name(mention)
        return sorted(path for path, names in self._names_by_file[tree_name].items() if name in names)


def _last_name(mention: Mention) -> str:
    """`test_total`, for `TestCart.test_total`."""
    return mention.name.rpartition(".")[2]


def _row(mention: Mention, path: str, tree_name: _TreeName, remark: str = "") -> ClaimRow:
    """The row for a mention with a path. `path` is the full path that the written one stands for."""
    written = TestId.parse(mention.text)
    kind: Literal["file", "test", "definition"] = "file"
    subject = path
    if written.name:
        kind = "test" if "test" in basename(path) or written.name.lower().startswith("test") else "definition"
        subject = TestId(path, written.name, written.case).id
    return ClaimRow(text=mention.text, line=mention.line, kind=kind, subject=subject, found=tree_name, known=remark)


def _test_row(mention: Mention, subject: str, tree_name: _TreeName, remark: str = "") -> ClaimRow:
    return ClaimRow(text=mention.text, line=mention.line, kind="test", subject=subject, found=tree_name, known=remark)
