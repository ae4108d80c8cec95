"""What the tests of one session touch of the change.

The changed source files are instrumented in the snapshot, so this needs no coverage package and no source map.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from redproof.interfaces.side import Side
from redproof.languages.javascript.instrument import Probe, instrument
from redproof.model.observation import Footprint, SideName
from redproof.runners.node.events import Hits, Opened, Stringified

_TRACED_SIDES = (SideName.NEW, SideName.OLD, SideName.BASE, SideName.OLD_TESTS)


@dataclass
class TouchedCode:
    """What a part of a run reported: the numbers of probes, and absolute paths."""

    probes: set[int] = field(default_factory=set)
    loaded: set[str] = field(default_factory=set)
    read: set[str] = field(default_factory=set)  # by the project's own code
    stringified: bool = False

    def add(self, event: Hits | Opened | Stringified) -> None:
        if isinstance(event, Hits):
            self.probes.update(event.probes)
        elif isinstance(event, Opened):
            (self.read if event.as_text else self.loaded).add(event.path)
        else:
            self.stringified = True

    def __or__(self, other: "TouchedCode") -> "TouchedCode":
        return TouchedCode(
            self.probes | other.probes,
            self.loaded | other.loaded,
            self.read | other.read,
            self.stringified or other.stringified,
        )


def is_traced(side: Side, number: int) -> bool:
    return number == 0 and side.name in _TRACED_SIDES


class ProbeTracer:
    """`sources` are the product's changed source files, and `other_files` its other changed files."""

    def __init__(self, root: Path, side: Side, sources: Sequence[str], other_files: Sequence[str]) -> None:
        self._root, self._side = root, side
        self._sources = [path for path in sources if path in side.files and not (root / path).is_symlink()]
        self._other_files = frozenset(other_files)
        self._probes: list[tuple[str, Probe]] = []
        self.originals: dict[str, bytes] = {}
        self.is_on = False
        self.ran_in_the_host = False  # then any test may depend on changed code that it does not run itself

    def start(self) -> None:
        self.is_on = True
        for path in self._sources:
            original = (self._root / path).read_bytes()
            if instrumented := instrument(path, original, first_number=len(self._probes)):
                self.originals[path] = original
                self._probes += [(path, probe) for probe in instrumented.probes]
                (self._root / path).write_bytes(instrumented.content)

    def stop(self) -> None:
        """Put the files back as they were."""
        for path, original in self.originals.items():
            (self._root / path).write_bytes(original)
        self.is_on = False

    @property
    def watched(self) -> list[str]:
        """Regular expressions for the paths whose use matters."""
        paths = (*self._sources, *self._other_files, *self._side.test_files)
        return [f"^{re.escape(str(self._root / path))}$" for path in paths]

    def saw_probes(self, touched: TouchedCode) -> bool:
        """Whether a test looked at instrumented text, so that it may have failed for that."""
        return self.is_on and (touched.stringified or not self._relative(touched.read).isdisjoint(self.originals))

    def sources_in(self, touched: TouchedCode) -> set[str]:
        """The changed source files that were loaded from the snapshot."""
        by_probes = {self._probes[number][0] for number in touched.probes if self.is_on}
        return by_probes | self._relative(touched.loaded).intersection(self._sources)

    def footprint(self, touched: TouchedCode, is_complete: bool = True) -> Footprint:
        if not self.is_on:
            return Footprint(complete=False)
        ran, lines = set[str](), defaultdict[str, set[int]](set)
        opened = self._relative(touched.loaded | touched.read)
        # A compiler also opens a source file for its types. Only a probe shows that it was loaded.
        loaded = opened & (self._other_files | set(self._sources) - self.originals.keys())
        is_complete = is_complete and not self.ran_in_the_host and loaded.isdisjoint(self._sources)
        for number in touched.probes:
            path, probe = self._probes[number]
            loaded.add(path)
            lines[path].update(probe.lines)
            if probe.in_function:
                ran |= self._changes_at(path, probe.lines[0])
        return Footprint(
            ran=frozenset(ran),
            lines={path: frozenset(numbers) for path, numbers in lines.items()},
            loaded=frozenset(loaded),
            test_files=frozenset(opened.intersection(self._side.test_files)),
            read_source=touched.stringified or not self._relative(touched.read).isdisjoint(self._sources),
            complete=is_complete,
        )

    def _changes_at(self, path: str, line: int) -> set[str]:
        return {span.change for span in self._side.spans.get(path, ()) if span.first <= line <= span.last}

    def _relative(self, files: Iterable[str]) -> set[str]:
        return {file.removeprefix(f"{self._root}/") for file in files}
