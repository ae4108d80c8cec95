"""Telling whether a test went without a file that the checkout has, and its snapshot does not."""

import os
import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from posixpath import basename, join, normpath

from msgspec.structs import replace

from redproof.model.observation import Attempt
from redproof.project.paths import ancestors

_COMPLAINT = re.compile(r"(?im)^.*(?:no such file|not found|not exist|missing|(?:unable to|can ?not|can't) open).*$")
_QUOTED_OR_BARE = re.compile(r"""'([^'\n]+)'|"([^"\n]+)"|([\w./@+-]*[\w/])""")
_NO_MODULE = re.compile(r"No module named '([\w.]+)'")
_OWN_CAUSE = ("passed", "wrong_import", "needs_build", "needs_plugin", "shared_state")
_MOST_NAMED = 3


class MissingFiles:
    """The ignored files that one check's snapshots lack. All of its sessions share this."""

    def __init__(self, checkout: Path, left_behind: Collection[str], notes: dict[str, None]) -> None:
        self.left_behind = frozenset(left_behind)
        self._checkout, self._notes = checkout, notes
        self._noted: set[str] = set()
        self._passed_without: dict[str, frozenset[str]] = {}  # by test id

    def explain(self, attempt: Attempt, test_id: str, asked_for: Iterable[str], root: Path, folder: str) -> Attempt:
        """The attempt, with the outcome `needs_file` if a missing file may be why it did not pass.

        `asked_for` is what the probe saw, `root` is the snapshot, and `folder` is where in it the test ran.
        """
        if not self.left_behind:
            return attempt
        lacked = frozenset(filter(self._was_left_behind, map(normpath, asked_for)))
        self._note(lacked)
        attempt = replace(attempt, lacked_files=lacked) if lacked else attempt
        if attempt.outcome == "passed" and lacked:
            self._passed_without[test_id] = lacked
        if attempt.outcome in _OWN_CAUSE:
            return attempt
        if named := self._named_in(attempt, root, folder):
            return replace(attempt, outcome="needs_file", note=f"it needs {_listed(named)}")
        if lacked <= self._passed_without.get(test_id, frozenset()):
            return attempt
        note = f"it asked for {_listed(lacked)} ({attempt.explanation or attempt.outcome})"
        return replace(attempt, outcome="needs_file", note=note, as_reported=(attempt.outcome, attempt.note))

    def _was_left_behind(self, path: str) -> bool:
        is_listed = not self.left_behind.isdisjoint((path, *ancestors(path)))
        return is_listed and os.path.exists(f"{self._checkout}/{path}")

    def _note(self, lacked: frozenset[str]) -> None:
        """Tell the user also where the tests passed, as they may have checked less than they do in the checkout."""
        for path in sorted(lacked - self._noted):
            if len(self._noted) < _MOST_NAMED:
                self._noted.add(path)
                self._notes[f"The tests asked for {_listed([path])}."] = None

    def _named_in(self, attempt: Attempt, root: Path, folder: str) -> set[str]:
        """The missing files that an error or the reason for a skip names."""
        words = (word.removeprefix(f"{root}/") for word in _possible_paths(attempt))
        paths = {normpath(join(start, word)) for word in words for start in ("", folder)}
        return {path for path in paths if self._was_left_behind(path) and not os.path.exists(f"{root}/{path}")}


def _possible_paths(attempt: Attempt) -> Iterator[str]:
    messages = [failure.message for failure in attempt.failures]
    messages += [message for failure in attempt.failures for _, message in failure.causes]
    for module in _NO_MODULE.findall("\n".join(messages)):
        yield from (module.replace(".", "/") + ending for ending in (".py", "/__init__.py"))
    lines = _COMPLAINT.findall("\n".join(messages))
    if attempt.outcome == "skipped":
        lines.append(attempt.note)
    for line in lines:
        for word in map("".join, _QUOTED_OR_BARE.findall(line)):
            # A plain word such as "build" or "data" is a path only where the system itself says so.
            if "/" in word or "." in basename(word) or "No such file" in line:
                yield word


def _listed(paths: Collection[str]) -> str:
    names = ", ".join(sorted(paths)[:_MOST_NAMED])
    if len(paths) > _MOST_NAMED:
        names += f" and {len(paths) - _MOST_NAMED:,} more"
    return f"{names}, which git ignores and the snapshot lacks"
