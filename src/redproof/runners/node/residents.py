"""What stays with a snapshot between sessions: a running host, and the runner's cache.

Neither may carry one side's code to another. So both go when the snapshot holds another side, with one exception that
makes variants cheap: the head and its variants differ only in files that a traced run showed the host not to keep.
"""

import tempfile
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from redproof.interfaces.side import Side
from redproof.model.observation import SideName
from redproof.runners.node.host import Host
from redproof.system.disk import remove_tree

_HEAD_AND_VARIANTS = (SideName.NEW, SideName.MUTANT, SideName.UNDONE)


@dataclass
class Resident:
    side: Side
    cache: Path
    host: Host | None = None

    def leave(self) -> None:
        if self.host:
            self.host.close()
        remove_tree(self.cache)


class Residents:
    def __init__(self, scratch: Path) -> None:
        self._scratch = scratch
        self._by_root: dict[Path, Resident] = {}
        self._reloaded: Collection[str] = ()  # the changed files that a host reads anew in each session
        self._keeps_code = False

    def learn(self, instrumented: Mapping[str, bytes], may_keep_code: bool) -> None:
        """Take in what a traced session on the head showed. A compiler copies a `const enum` into its users."""
        self._keeps_code |= may_keep_code
        self._reloaded = {path for path, content in instrumented.items() if b"const enum" not in content}

    def of(self, side: Side, root: Path) -> Resident:
        resident = self._by_root.get(root)
        if resident and not self._may_serve(resident.side, side):
            resident.leave()
            resident = None
        if resident is None:
            resident = self._by_root[root] = Resident(side, Path(tempfile.mkdtemp(prefix="cache-", dir=self._scratch)))
        resident.side = side
        return resident

    def _may_serve(self, last: Side, side: Side) -> bool:
        if last.files is side.files:
            return True
        if self._keeps_code or last.name not in _HEAD_AND_VARIANTS or side.name not in _HEAD_AND_VARIANTS:
            return False
        if last.files.keys() != side.files.keys():
            return False
        return all(source.key == last.files[path].key or path in self._reloaded for path, source in side.files.items())

    def close(self) -> None:
        for resident in self._by_root.values():
            resident.leave()
