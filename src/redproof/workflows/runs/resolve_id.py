"""From a test id as someone spelled it to the file that it names."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property
from posixpath import basename, join, normpath
from typing import Literal, NamedTuple

from redproof.git.tree import SYMLINK, Tree
from redproof.interfaces.records import ReportFormat, TestIndex, WhyUnlocated
from redproof.languages.registry import SOURCE_SUFFIXES
from redproof.model.project import PYTHON_PROJECT
from redproof.model.test_ids import TestId, function_of, split_case
from redproof.runners.registry import RUNNERS
from redproof.workflows.runs.vague_ids import MODULE_SUFFIX

EXAMPLE_ID = f"tests/test_x{MODULE_SUFFIX}::test_y"


class ResolvedId(NamedTuple):
    """A test id that starts with a path from the repository's root, unless there is a `doubt`. The test may not exist.

    A `bare` id names no file. An `ambiguous` one could mean any of the files in `candidates`.
    """

    id: str
    doubt: Literal["bare", "ambiguous"] | None = None
    candidates: tuple[str, ...] = ()

    def why_unlocated(self, index: TestIndex) -> WhyUnlocated | None:
        """None if it names a test of the index."""
        if self.doubt is None:
            return index.why_unlocated(function_of(self.id))
        if self.doubt == "bare":
            return WhyUnlocated("bare", "bare id: run with full ids to prove")
        if not self.candidates:
            return WhyUnlocated("ambiguous", "it could mean several files when it was recorded: record it again")
        choices = " or ".join(f"./{path}" for path in self.candidates)
        why = f"more than one file could be meant: from the repository's root, spell it {choices}"
        return WhyUnlocated("ambiguous", why)


class IdResolver:
    """Finds the files of a tree that typed ids mean. `folder` is where they were typed, relative to the root.

    `runners` are those that may have printed an id. `is_complete` knows the full ids that start with no file.
    """

    def __init__(
        self,
        tree: Tree,
        untracked: frozenset[str] = frozenset(),
        folder: str = "",
        runners: Iterable[str] = (PYTHON_PROJECT.runner,),
        is_complete: Callable[[str], bool] = lambda test: False,
    ) -> None:
        self._runners, self._is_complete = list(runners), is_complete
        self.tree, self.untracked, self.folder, self.root = tree, untracked, folder, tree.repository.root

    @cached_property
    def _formats(self) -> list[ReportFormat]:
        return [RUNNERS[runner].report_format() for runner in self._runners]

    @cached_property
    def _paths_by_file_name(self) -> dict[str, list[str]]:
        paths = defaultdict(list)
        for path in self.tree.entries:
            paths[basename(path).casefold()].append(path)
        return dict(paths)

    def resolve_reported(self, given: str) -> ResolvedId:
        """Resolve an id as a runner printed it.

        The runner may have started in any folder, so every file whose path ends like this one could be meant.
        """
        if self._is_complete(given.strip()):
            return ResolvedId(given.strip())
        printed, case = split_case(given.strip())
        spellings = (each.standard_id(printed) for each in self._formats)
        function = next((spelling for spelling in spellings if spelling != printed), printed)
        typed_path = TestId.parse(function).path
        names = function.removeprefix(typed_path)  # with the `::` before them
        looks_like_a_path = "/" in typed_path or "\\" in typed_path or typed_path.endswith(SOURCE_SUFFIXES)
        if not looks_like_a_path and not names:
            return self._resolve_dotted(function, case)
        if not looks_like_a_path and typed_path not in self.tree:
            return ResolvedId(printed + case, "bare")
        return self._resolve_path(typed_path, names + case)

    def resolve_link(self, given: str) -> ResolvedId:
        """Resolve the id in a link. That is written for redproof, so a path that exists from the root is that file."""
        resolved = self.resolve_reported(given)
        return ResolvedId(resolved.id) if TestId.parse(resolved.id).path in resolved.candidates else resolved

    def real_path(self, path: str) -> str:
        """The path with symbolic links followed and, where the filesystem folds case, spelled as the tree has it."""
        if path in self.tree and self.tree.entries[path].mode != SYMLINK:
            return path
        real = os.path.realpath(self.root / path).removeprefix(f"{self.root}/")
        if real in self.tree:
            return real
        for other in self._paths_named_like(real):
            if other.casefold() == real.casefold() and self._is_same_file(other, real):
                return other
        return real

    def _resolve_path(self, typed_path: str, rest: str) -> ResolvedId:
        path, starts_at_root = self._normalised(typed_path)
        candidates = [] if starts_at_root else self._candidates(path)
        if len(candidates) > 1:
            return ResolvedId(path + rest, "ambiguous", tuple(candidates))
        if candidates and self._could_start_there(candidates[0], path):
            return ResolvedId(candidates[0] + rest)
        return ResolvedId(path + rest)

    def _resolve_dotted(self, dotted: str, case: str) -> ResolvedId:
        """Resolve `tests.test_cart.TestCart.test_total`, where any of the dots could end the file's path."""
        parts = dotted.split(".")
        possible, likely = [], []
        for end in range(1, len(parts)):
            path = "/".join(parts[:end]) + MODULE_SUFFIX
            for candidate in self._candidates(path):
                possible.append(candidate)
                if self._could_start_there(candidate, path) or candidate == f"src/{path}":
                    likely.append(f"{candidate}::{'::'.join(parts[end:])}{case}")
        if not likely:
            return ResolvedId(dotted + case, "bare")
        if len(possible) > 1:
            return ResolvedId(dotted + case, "ambiguous", tuple(possible))
        return ResolvedId(likely[0])

    def _normalised(self, typed: str) -> tuple[str, bool]:
        """The path, and whether it is known to start at the root."""
        typed = typed.replace("\\", "/")
        path = normpath(typed)
        if typed.startswith(("./", "../")) and self.folder and (self.root / self.folder / typed).exists():
            path = normpath(join(self.folder, typed))
        real = self.real_path(path)
        starts_at_root = typed.startswith(("/", "./", "../")) and real in self.tree
        return (real if real in self.tree or typed.startswith(("/", "../")) else path), starts_at_root

    def _candidates(self, path: str) -> list[str]:
        """The files whose paths end in `path`. Tracked ones come before untracked copies, as in a build folder."""
        matches = [other for other in self._paths_named_like(path) if self._ends_in(other, path)]
        if path not in self.tree and matches and (self.root / path).is_file():
            return [path, *matches]  # an ignored file can be run too
        return [match for match in matches if match not in self.untracked or match == path] or matches

    def _paths_named_like(self, path: str) -> list[str]:
        return self._paths_by_file_name.get(basename(path).casefold(), [])

    def _ends_in(self, path: str, tail: str) -> bool:
        ending = f"/{tail}"
        if f"/{path}".endswith(ending):
            return True
        return path.casefold().endswith(ending.casefold()) and self._is_same_file(path, path[: -len(ending)] + ending)

    def _is_same_file(self, path: str, other: str) -> bool:
        try:
            return (self.root / path).samefile(self.root / other)
        except OSError:
            return False

    def _could_start_there(self, candidate: str, path: str) -> bool:
        """Whether the runner could print `candidate` as `path`: the folder that is left off holds its settings."""
        folder = candidate[: -len(path)]
        return not folder or any(folder + name in self.tree for each in self._formats for name in each.root_files)
