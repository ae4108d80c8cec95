"""`check --claims`: looking up, in both trees, each file and test that a summary names."""

from collections.abc import Iterator
from posixpath import basename, normpath
from typing import Literal

from redproof.git.tree import Tree
from redproof.issue.mentions import mentions_in
from redproof.judge.issue.named_paths import PathIndex
from redproof.languages.python.syntax.find_name import presence_of
from redproof.model.claims import ClaimRow, Mention

_Found = Literal["head", "base", "neither"]
# Where a word like `test_paths` may stand without being a test. Not documents: the summary itself may be one.
_SEARCHED = ("*.py", "*.toml", "*.cfg", "*.ini", "*.yml", "*.yaml", "*.rs", "*.sh", "*Makefile")


def claims_in(summary: str, base: Tree, head: Tree) -> list[ClaimRow]:
    mentions = mentions_in(summary)
    lookup = _Lookup(base, head, {mention.name.rpartition(".")[2] for mention in mentions if mention.name})
    rows: dict[str, ClaimRow] = {}
    for mention in mentions:
        if row := lookup.by_path(mention) if mention.path else lookup.by_name(mention):
            rows.setdefault(row.subject, row)
    return list(rows.values())


class _Lookup:
    def __init__(self, base: Tree, head: Tree, names: set[str]) -> None:
        self._trees: dict[_Found, Tree] = {"head": head, "base": base}
        self._paths = {*base.entries, *head.entries}
        self._index = PathIndex(self._paths)
        self._users = {side: tree.mentions(names, _SEARCHED) for side, tree in self._trees.items()}

    def by_path(self, mention: Mention) -> ClaimRow | None:
        paths = self._index.files_meant(mention.path)
        for side, tree in self._trees.items():
            for path in (path for path in paths if path in tree):
                if not (mention.name and path.endswith(".py")):
                    return _row(mention, path, side, "one of several files of that name" * (len(paths) > 1))
                presence = presence_of(mention.name, tree.read(path) or b"")
                if presence == "defined" or (presence == "inherited" and any(self._files_using(mention, side))):
                    return _row(mention, path, side)
                if presence == "unparsed" and path in self._files_using(mention, side):
                    return _row(mention, path, side, "its file cannot be parsed")
        is_wrong = not mention.said_to_be_foreign if paths else self._index.is_meant_as_ours(mention)
        return _row(mention, paths[0] if paths else normpath(mention.path), "neither") if is_wrong else None

    def by_name(self, mention: Mention) -> ClaimRow | None:
        """A bare or dotted name is false only where the text calls it a test, and the project has no such word."""
        name = mention.name.rpartition(".")[2]
        for side, tree in self._trees.items():
            paths = [path for path in self._files_using(mention, side) if path.endswith(".py")]
            if definers := [path for path in paths if presence_of(name, tree.read(path) or b"") == "defined"]:
                subject = f"{definers[0]}::{name}"
                remark = "one of several tests of that name" * (len(definers) > 1)
                return ClaimRow(
                    text=mention.text, line=mention.line, kind="test", subject=subject, found=side, known=remark
                )
        is_used = any(any(self._files_using(mention, side)) for side in self._trees)
        is_in_a_path = any(name in path.replace(".", "/").split("/") for path in self._paths)
        if is_used or is_in_a_path or mention.said_to_be_foreign or not mention.said_to_be_a_test:
            return None
        return ClaimRow(
            text=mention.text, line=mention.line, kind="test", subject=mention.text, found="neither", known=""
        )

    def _files_using(self, mention: Mention, side: _Found) -> Iterator[str]:
        name = mention.name.rpartition(".")[2]
        return (path for path, names in sorted(self._users[side].items()) if name in names)


def _row(mention: Mention, path: str, found: _Found, remark: str = "") -> ClaimRow:
    _, _, name = mention.text.partition("::")
    is_test = "test" in basename(path) or name.lower().startswith("test")
    return ClaimRow(
        text=mention.text,
        line=mention.line,
        kind="file" if not name else "test" if is_test else "definition",
        subject=f"{path}::{name}" if name else path,
        found=found,
        known=remark,
    )
