"""A tree of files, read from git's objects."""

import os
import shutil
from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from redproof.git.generated import without_generated
from redproof.git.own_reports import without_own_reports
from redproof.git.repository import Repository, join_records, split_records
from redproof.git.word_set import WordSet
from redproof.model.errors import RedproofError, TooLarge

FILE, EXECUTABLE, SYMLINK, SUBMODULE = "100644", "100755", "120000", "160000"
LARGEST_SOURCE = 8 << 20  # a syntax tree takes some hundred times its text
_WORDS_PER_SEARCH = 400
_MOST_SEARCHES = 3  # each one goes through the whole tree


class TreeEntry(NamedTuple):
    """A path's mode (`FILE`, `EXECUTABLE`, `SYMLINK` or `SUBMODULE`) and the id of its git object."""

    mode: str
    oid: str


class Tree:
    """The files of a commit, of the index or of the working tree.

    `commit` is the commit that the tree belongs to or, for uncommitted work, the one that it sits on.
    """

    def __init__(self, repository: Repository, oid: str, commit: str) -> None:
        self.repository, self.oid, self.commit = repository, oid, commit

    @classmethod
    def of_commit(cls, repository: Repository, commit: str) -> "Tree":
        return cls(repository, commit, commit)

    @cached_property
    def entries(self) -> dict[str, TreeEntry]:
        entries = {}
        for record in split_records(self.repository.run("ls-tree", "-r", "-z", "--full-tree", self.oid)):
            details, _, path = record.partition("\t")
            entries[path] = TreeEntry(details[:6], details.rpartition(" ")[2])
        return entries

    def __contains__(self, path: str) -> bool:
        return path in self.entries

    def read(self, path: str, most: int = LARGEST_SOURCE) -> bytes | None:
        """The file's content, or None if there is no such file. Past `most` bytes it raises `TooLarge`."""
        entry = self.entries.get(path)
        if entry is None or entry.mode == SUBMODULE:
            return None
        return self.repository.blob(entry.oid, most, path)

    def skim(self, path: str, if_too_large: bytes = b"") -> bytes:
        """Like `read`, for a caller that can do without the file: an absent one is empty, and size is no error."""
        entry = self.entries.get(path)
        if entry is None or entry.mode == SUBMODULE:
            return b""
        try:
            return self.repository.blob(entry.oid, LARGEST_SOURCE)
        except TooLarge:
            return if_too_large

    def differences(self, other: "Tree") -> list[str]:
        """The paths whose content or mode differs between the two trees, or that only one has."""
        return sorted({path for path, _ in self.entries.items() ^ other.entries.items()})

    def mentions(self, words: Collection[str], pathspecs: Sequence[str]) -> dict[str, set[str]]:
        """For each file that holds any of these whole words, the ones that it holds."""
        if len(words) > _WORDS_PER_SEARCH * _MOST_SEARCHES:
            return self._read_for(words, pathspecs)
        return self._search_for(words, pathspecs)

    def _read_for(self, words: Collection[str], pathspecs: Sequence[str]) -> dict[str, set[str]]:
        """Reads each file once, which takes the same time for any number of words."""
        wanted = WordSet(words)
        every_file = ("-l", "-z", "--no-color", "--full-name", "--text", "-e", "")
        listing = self.repository.run("grep", *every_file, self.oid, "--", *pathspecs, allow=(0, 1))
        words_by_path = {}
        for path in (record[len(self.oid) + 1 :] for record in split_records(listing)):
            if content := self.skim(path):
                words_by_path[path] = wanted.found_in(content)
            else:  # too large to read
                words_by_path |= self._search_for(words, [f":(literal){path}"])
        return {path: found for path, found in words_by_path.items() if found}

    def _search_for(self, words: Collection[str], pathspecs: Sequence[str]) -> dict[str, set[str]]:
        words_by_path: dict[str, set[str]] = defaultdict(set)
        ordered = sorted(words, key=lambda word: (-len(word), word))
        for start in range(0, len(ordered), _WORDS_PER_SEARCH):
            for line in self._grep(ordered[start : start + _WORDS_PER_SEARCH], pathspecs):
                path, _, word = os.fsdecode(line[len(self.oid) + 1 :]).partition("\0")
                if word:
                    words_by_path[path].add(word)
        return dict(words_by_path)

    def _grep(self, words: list[str], pathspecs: Sequence[str]) -> set[bytes]:
        def search(*patterns: str) -> set[bytes]:
            plain = ("--no-line-number", "--no-column", "--no-color", "--full-name", "--text", "-z", "-o")
            output = self.repository.run("grep", *plain, *patterns, self.oid, "--", *pathspecs, allow=(0, 1))
            return set(output.split(b"\n"))

        try:  # one PCRE pattern is many times faster than as many fixed strings
            return search("-P", "-e", r"(?<!\w)(?:" + "|".join(rf"\Q{word}\E" for word in words) + r")(?!\w)")
        except RedproofError:  # git can be built without PCRE
            return search("-F", "-w", *(part for word in words for part in ("-e", word)))


def _private_index(repository: Repository) -> Path:
    """A copy of the index. Inside `git commit -a` or `git commit PATH`, a hook is told of a temporary one."""
    original = Path(os.path.realpath(os.environ.get("GIT_INDEX_FILE") or repository.git_dir / "index"))
    if original.parent != repository.git_dir:
        original = repository.git_dir / "index"
    copy = repository.private / f"index-{os.urandom(4).hex()}"
    if original.exists():
        shutil.copy2(original, copy)  # with its time, by which git notices edits made in the same instant
    if conflicts := split_records(repository.run("ls-files", "--unmerged", "-z", index=copy)):
        path = conflicts[0].partition("\t")[2]
        raise RedproofError(
            "conflicts",
            f"{path} has unresolved conflicts",
            "Resolve them and `git add` the files, or check a range A..B.",
        )
    return copy


def _write_tree(repository: Repository, index: Path, commit: str) -> Tree:
    return Tree(repository, repository.run("write-tree", index=index).decode().strip(), commit)


def staged_tree(repository: Repository, commit: str) -> Tree:
    """The tree that `git commit` would record now."""
    return _write_tree(repository, _private_index(repository), commit)


def working_tree(repository: Repository, commit: str) -> tuple[Tree, frozenset[str]]:
    """The working tree with its untracked files, and the paths of those."""
    index = _private_index(repository)
    untracked, unwatched = _untracked_and_unwatched(repository, index)
    repository.run("add", "--update", index=index)
    _update_index(repository, index, unwatched, "--no-assume-unchanged")
    _update_index(repository, index, unwatched, "--no-skip-worktree")
    _update_index(repository, index, unwatched + untracked, "--add", "--remove", "--replace")
    return _write_tree(repository, index, commit), frozenset(untracked)


def _untracked_and_unwatched(repository: Repository, index: Path) -> tuple[list[str], list[str]]:
    """The paths that `git add --update` misses: new files, and those that git was told not to look at."""
    listing = repository.run("ls-files", "-v", "--cached", "--others", "--exclude-standard", "-z", index=index)
    untracked, unwatched, tracked = [], [], []
    for record in split_records(listing):
        tag, path = record[0], record[2:]
        if tag != "?":
            tracked.append(path)
        if tag == "?" and not path.endswith("/"):  # with a slash it is a nested repository, and no part of the change
            untracked.append(path)
        elif tag == "h":  # assume-unchanged
            unwatched.append(path)
        elif tag in "Ss":  # skip-worktree; if it is absent, it lies outside a sparse checkout and was not deleted
            if os.path.lexists(repository.root / path):
                unwatched.append(path)
    return without_own_reports(repository, without_generated(untracked), tracked), unwatched


def _update_index(repository: Repository, index: Path, paths: list[str], *options: str) -> None:
    if paths:
        repository.run("update-index", *options, "-z", "--stdin", stdin=join_records(paths), index=index)


def ignored_paths(repository: Repository) -> list[str]:
    """The checkout's ignored files; a wholly ignored folder is listed once, with a trailing slash."""
    listing = ("ls-files", "--others", "--ignored", "--exclude-standard", "--directory", "-z")
    return split_records(repository.run(*listing))


def unified_diff(base: Tree, head: Tree) -> bytes:
    """The patch from `base` to `head`, whatever diff settings the user has."""
    plain = ("--no-ext-diff", "--no-textconv", "--no-color", "--src-prefix=a/", "--dst-prefix=b/")
    return base.repository.run("diff-tree", "-r", "-p", "--binary", "--find-renames", *plain, base.oid, head.oid)
