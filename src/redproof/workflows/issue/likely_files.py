"""Choosing which files to read for an issue, and ranking them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from redproof.issue.ranking.clues import Clues
from redproof.issue.ranking.history import focused
from redproof.issue.ranking.rank import RankedFile, rank
from redproof.issue.ranking.tests import rank_tests
from redproof.languages.registry import LANGUAGES
from redproof.model.scan import Files, Role
from redproof.project.roles import roles_of

MOST_FILES, MOST_TESTS = 8, 5
_MOST_BYTES = 200 << 20
_FAR_BEHIND = 0.3  # of the best score


@dataclass(frozen=True)
class LikelyFiles:
    """The files and the tests that an issue most likely concerns."""

    files: list[RankedFile]
    tests: list[RankedFile]
    roles: Mapping[str, Role]  # of every file in the repository
    read: frozenset[str]  # the paths whose content was read


def likely_files(clues: Clues, files: Files) -> LikelyFiles:
    """Rank a repository's files and tests. Where reads are limited, a ranking by path chooses what to read."""
    conventions = LANGUAGES["python"].conventions
    roles = roles_of(files.paths, conventions)
    candidates = {
        path: role for path, role in roles.items() if role in ("code", "aside") or _is_named(path, role, clues)
    }
    tests = sorted(path for path, role in roles.items() if role == "test")
    changes = focused(files.history())

    limit = files.read_limit
    test_limit = None if limit is None else min(limit // 4, len(tests))
    by_path = [] if limit is None else rank(clues, candidates, {}, limit, conventions)
    rest = sorted(candidates, key=lambda path: (candidates[path] != "code", path.count("/"), path))
    contents = _read(files, by_path, rest, None if limit is None else limit - (test_limit or 0))
    ranked = _close_to_best(rank(clues, candidates, contents, MOST_FILES, conventions, changes))

    by_path = [] if test_limit is None else rank_tests(clues, ranked, tests, {}, test_limit, conventions)
    test_contents = _read(files, by_path, tests, test_limit)
    ranked_tests = _close_to_best(rank_tests(clues, ranked, tests, test_contents, MOST_TESTS, conventions, changes))
    return LikelyFiles(ranked, ranked_tests, roles, frozenset([*contents, *test_contents]))


def _is_named(path: str, role: Role, clues: Clues) -> bool:
    """Whether it is a document, template or configuration file that the issue names. No other is a candidate."""
    return role == "other" and path.rpartition("/")[2] in clues.file_names


def _read(files: Files, first: list[RankedFile], others: Iterable[str], limit: int | None) -> dict[str, bytes]:
    """The contents of up to `limit` files, starting with `first`."""
    contents, size = {}, 0
    for path in list(dict.fromkeys([*(row.path for row in first), *others]))[:limit]:
        if size <= _MOST_BYTES and (content := files.read(path)) is not None:
            contents[path] = content
            size += len(content)
    return contents


def _close_to_best(ranked: list[RankedFile]) -> list[RankedFile]:
    return [row for row in ranked if row is ranked[0] or row.score >= _FAR_BEHIND * ranked[0].score]
