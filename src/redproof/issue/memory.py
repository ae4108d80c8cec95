"""Files that are given, not read: a fixture's, or none at all."""

from collections.abc import Iterable, Mapping

from redproof.model.scan import PastChange


class GivenFiles:
    """`Files` that are held in memory. A path without an entry in `contents` exists, but cannot be read."""

    read_limit = None

    def __init__(self, origin: str, paths: Iterable[str], contents: Mapping[str, str], gaps: list[str]) -> None:
        self.origin, self.gaps, self._contents = origin, gaps, contents
        self.paths = frozenset([*paths, *contents])
        self.read_failures: list[str] = []
        self.notes: list[str] = []

    def history(self) -> list[PastChange]:
        return []

    def read(self, path: str) -> bytes | None:
        return self._contents[path].encode() if path in self._contents else None
