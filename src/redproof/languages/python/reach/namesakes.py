"""Which files may use which of many symbols that share a name.

Where 2,000 changed modules each define `run`, asking each file about each `run` would take four million steps. So each
file is asked once what it means by the word.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from redproof.languages.python.reach.resolver import UNKNOWN, Resolver, SymbolId


class Namesakes:
    """An index of the files that mention one word. It leaves out only files that cannot use a symbol."""

    def __init__(self, resolver: Resolver, word: str, paths: Iterable[str]) -> None:
        self._resolver, self._word = resolver, word
        self._undecided: set[str] = set()  # these may mean any of them
        self._by_symbol: dict[SymbolId, set[str]] = defaultdict(set)  # also under each base of a receiver's class
        self._by_receiver: dict[SymbolId, set[str]] = defaultdict(set)
        self._on_any_object: set[str] = set()
        for path in paths:
            self._add(path)

    def files_for(self, key: SymbolId) -> list[str]:
        """The files that may use a symbol that exists and is no fixture."""
        if not key.is_member:
            return sorted(self._undecided | self._by_symbol[key])
        through_bases = (self._by_receiver[cls] for cls in self._resolver.lineage(key.owner).classes)
        paths = self._undecided | self._on_any_object | self._by_symbol[key] | self._by_symbol[key.owner]
        return sorted(paths.union(*through_bases))

    def _add(self, path: str) -> None:
        outline, word = self._resolver.outline(path), self._word
        for symbol in outline.symbols.values():
            if word in symbol.strings or f"={word}" in symbol.refs:
                self._undecided.add(path)
        for name in outline.words.get(word, ()):
            for receiver_chain in _chains_before(word, outline.symbols[name].refs):
                self._add_use(SymbolId(path, name), receiver_chain)

    def _add_use(self, user: SymbolId, receiver_chain: str) -> None:
        resolver = self._resolver
        for meaning in resolver.meanings(user, f"{receiver_chain}.{self._word}".lstrip(".")):
            paths = self._undecided if meaning == UNKNOWN else self._by_symbol[meaning.key]
            paths.add(user.path)
        for receiver in resolver.receivers_of(user, receiver_chain) if receiver_chain else ():
            if receiver.kind in ("instance", "super"):
                lineage = resolver.lineage(receiver.key)
                self._by_receiver[receiver.key].add(user.path)
                for cls in lineage.classes:
                    self._by_symbol[cls].add(user.path)
                if "Protocol" in lineage.foreign_bases:
                    self._on_any_object.add(user.path)


def _chains_before(word: str, chains: list[str]) -> Iterator[str]:
    """`Cart()` for the word `total` in `Cart().total()`, and "" where the word stands first."""
    for chain in chains:
        steps = chain.split(".")
        yield from (".".join(steps[:place]) for place, step in enumerate(steps) if step.partition("(")[0] == word)
