"""Whether a change exactly undoes an earlier commit. Only content counts, never a message."""

from collections import Counter
from collections.abc import Iterator

from redproof.git.history import FileEdit, recent_edits
from redproof.git.repository import Repository
from redproof.git.tree import EXECUTABLE, FILE, LARGEST_SOURCE, Tree, TreeEntry
from redproof.model.errors import RedproofError
from redproof.project.tree_pair import TreePair

COMMITS_SEARCHED = 500
_PATHS_SEARCHED = 8  # enough to rule out nearly every commit


def reverted_commit(trees: TreePair) -> str | None:
    """The latest of the base's last `COMMITS_SEARCHED` commits that the change undoes, in every file and no further.

    A merge counts as its difference from its first parent. History that cannot be read holds no such commit.
    """
    paths = trees.changed_paths[:_PATHS_SEARCHED]
    if not paths:
        return None
    try:
        for commit in recent_edits(trees.base.repository, trees.base.commit, paths, COMMITS_SEARCHED):
            may_match = len(commit.edits) == len(paths) and all(_undoes(trees, edit) for edit in commit.edits)
            if may_match and _undoes_all_of(trees, commit.parent, commit.sha):
                return commit.sha
    except RedproofError:
        return None
    return None


def _undoes_all_of(trees: TreePair, parent: str, commit: str) -> bool:
    before, after = (Tree.of_commit(trees.base.repository, sha) for sha in (parent, commit))
    if before.differences(after) != trees.changed_paths:
        return False
    edits = (FileEdit(path, before.entries.get(path), after.entries.get(path)) for path in trees.changed_paths)
    return all(_undoes(trees, edit) for edit in edits)


def _undoes(trees: TreePair, edit: FileEdit) -> bool:
    """Whether the change takes back this edit of a file, and does nothing else to that file."""
    base, head = trees.base.entries.get(edit.path), trees.head.entries.get(edit.path)
    if (base, head) == (edit.after, edit.before):
        return True
    if not (base and head and edit.before and edit.after):
        return False
    expected_mode = base.mode if edit.before.mode == edit.after.mode else edit.before.mode
    if head.mode != expected_mode:
        return False
    return _undoes_lines(trees.base.repository, (edit.before, edit.after, base, head))


def _undoes_lines(repository: Repository, versions: tuple[TreeEntry, ...]) -> bool:
    """The same for a file that was edited again since. `versions` are those before, after, at the base and the head."""
    if any(version.mode not in (FILE, EXECUTABLE) for version in versions):
        return False
    contents = [repository.blob(version.oid, LARGEST_SOURCE) for version in versions]
    if len(contents[0]) - len(contents[1]) != len(contents[3]) - len(contents[2]):
        return False
    before, after, base, head = (content.splitlines(keepends=True) for content in contents)
    if Counter(before + base) != Counter(after + head):
        return False
    return head in _with_edit_undone(before, after, base)


def _with_edit_undone(before: list[bytes], after: list[bytes], current: list[bytes]) -> Iterator[list[bytes]]:
    """`current` with the edit from `before` to `after` taken back in its place, unless those lines changed since.

    Where lines were since added at the very place of removed ones, the removed ones can come back above or below.
    """
    from difflib import SequenceMatcher

    blocks = SequenceMatcher(None, after, current).get_matching_blocks()
    position = {block.a + offset: block.b + offset for block in blocks for offset in range(block.size)}
    position |= {-1: -1, len(after): len(current)}
    hunks = [hunk for hunk in SequenceMatcher(None, after, before).get_opcodes() if hunk[0] != "equal"]
    for prefers_above in (True, False):
        lines = list(current)
        for _, start, end, old_start, old_end in reversed(hunks):
            place = _place_now(position, start, end, prefers_above)
            if place is None:
                return
            lines[place : place + end - start] = before[old_start:old_end]
        yield lines


def _place_now(position: dict[int, int], start: int, end: int, prefers_above: bool) -> int | None:
    """Where the lines from `start` to `end` begin now, if they are still together. A gap follows a neighbour."""
    if start < end:
        first = position.get(start)
        is_intact = first is not None and all(position.get(line) == first + line - start for line in range(start, end))
        return first if is_intact else None
    if start - 1 in position and (prefers_above or start not in position):
        return position[start - 1] + 1
    return position.get(start)
