"""From a test id as someone spelled it to the file that it names."""

import os
import re
from collections import defaultdict
from functools import cached_property
from posixpath import basename, join, normpath
from typing import Literal, NamedTuple

from redproof.git.tree import SYMLINK, Tree
from redproof.languages.python.tests.pytest_config import DEDICATED_FILES, SHARED_FILES
from redproof.model.test_ids import split_case

_AS_UNITTEST_PRINTS = re.compile(r"(\w+) \(([\w.]+?)(?:\.\1)?\)")


class Spelled(NamedTuple):
    """Without a `doubt`, the id starts with a path from the repository's root. Nothing says yet that it exists."""

    id: str
    doubt: Literal["bare", "ambiguous"] | None = None
    candidates: tuple[str, ...] = ()


class Spelling:
    """`folder` is where the id was typed, relative to the root."""

    def __init__(self, tree: Tree, untracked: frozenset[str] = frozenset(), folder: str = "") -> None:
        self.tree, self.untracked, self.folder, self.root = tree, untracked, folder, tree.repository.root

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in self.tree.entries:
            found[basename(path).casefold()].append(path)
        return dict(found)

    def of_report(self, given: str) -> Spelled:
        """A runner may have started in any folder, so every file whose path ends like this one could be meant."""
        function, case = split_case(given.strip())
        if match := _AS_UNITTEST_PRINTS.fullmatch(function):
            function = f"{match[2]}.{match[1]}"
        typed, separator, name = function.replace("::()::", "::").partition("::")
        if not re.search(r"[/\\]|\.py$", typed) and not (separator and typed in self.tree):
            return Spelled(function + case, "bare") if separator else self._of_dotted(function, case)
        path, is_exact = self._normalised(typed)
        candidates = [] if is_exact else self._candidates(path)
        rest = separator + name + case
        if len(candidates) > 1:
            return Spelled(path + rest, "ambiguous", tuple(candidates))
        return Spelled(next((own for own in candidates if self._starts_at_a_root(own, path)), path) + rest)

    def of_link(self, given: str) -> Spelled:
        """A link is written for redproof, so a path that exists from the root is that file."""
        spelled = self.of_report(given)
        return Spelled(spelled.id) if spelled.id.partition("::")[0] in spelled.candidates else spelled

    def _normalised(self, typed: str) -> tuple[str, bool]:
        """The path, and whether it is known to start at the root."""
        typed = typed.replace("\\", "/")
        path = normpath(typed)
        if typed.startswith(("./", "../")) and self.folder and (self.root / self.folder / typed).exists():
            path = normpath(join(self.folder, typed))
        real = self.on_disk(path)
        is_exact = typed.startswith(("/", "./", "../")) and real in self.tree
        return (real if real in self.tree or typed.startswith(("/", "../")) else path), is_exact

    def on_disk(self, path: str) -> str:
        """The path with links followed and, where the filesystem folds case, spelled as the tree has it."""
        if path in self.tree and self.tree.entries[path].mode != SYMLINK:
            return path
        real = os.path.realpath(self.root / path).removeprefix(f"{self.root}/")
        if real in self.tree:
            return real
        alike = self._by_name.get(basename(real).casefold(), ())
        return next((own for own in alike if own.casefold() == real.casefold() and self._is_same(own, real)), real)

    def _is_same(self, path: str, other: str) -> bool:
        try:
            return (self.root / path).samefile(self.root / other)
        except OSError:
            return False

    def _candidates(self, path: str) -> list[str]:
        ending = f"/{path}"
        found = [
            own
            for own in self._by_name.get(basename(path).casefold(), ())
            if f"/{own}".endswith(ending)
            or (own.casefold().endswith(ending.casefold()) and self._is_same(own, own[: -len(ending)] + ending))
        ]
        tracked = [own for own in found if own not in self.untracked or own == path]
        if path not in self.tree and found and (self.root / path).is_file():
            return [path, *found]  # an ignored file can be run too
        return tracked or found

    def _starts_at_a_root(self, candidate: str, path: str) -> bool:
        folder = candidate[: -len(path)]
        return not folder or any(folder + name in self.tree for name in DEDICATED_FILES + SHARED_FILES)

    def _of_dotted(self, dotted: str, case: str) -> Spelled:
        parts, found, rooted = dotted.split("."), [], []
        for end in range(1, len(parts)):
            path = "/".join(parts[:end]) + ".py"
            for candidate in self._candidates(path):
                found.append(f"{candidate}::{'::'.join(parts[end:])}{case}")
                if self._starts_at_a_root(candidate, path) or candidate == f"src/{path}":
                    rooted.append(found[-1])
        if len(found) > 1 and rooted:
            return Spelled(dotted + case, "ambiguous", tuple(own.partition("::")[0] for own in found))
        return Spelled(rooted[0]) if rooted else Spelled(dotted + case, "bare")
