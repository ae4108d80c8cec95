"""An index of a repository's files, holding only what one issue asks about. Nothing is parsed."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from math import log
from posixpath import splitext

from redproof.issue.ranking.clues import Clues
from redproof.issue.ranking.words import terms_of

_SPACES_BETWEEN_WORDS = bytes(byte if byte > 127 or chr(byte).isalnum() or byte == 95 else 32 for byte in range(256))
_DEFINITION = re.compile(
    rb"\n([ \t]*)(?:(?:async|export|default|pub|public|private|abstract|static|final|cdef) )*"
    rb"(?:def|class|function|fn|func(?: \([^)\n]*\))?|struct|enum|trait|interface) (\w+)"
    rb"|\n(?:export )?(?:const )?([A-Za-z_]\w\w+)(?:: [^=\n]+)? = "
)


class _Terms(dict[bytes, list[str]]):
    """For any word, those of the issue's terms that it holds."""

    def __init__(self, wanted: Collection[str]) -> None:
        self._wanted = wanted

    def __missing__(self, word: bytes) -> list[str]:
        found = [] if word[:1].isdigit() else terms_of(word.decode(errors="ignore"))
        return self.setdefault(word, [term for term in found if term in self._wanted])


class Field:
    """How often each of the issue's terms occurs in one part of each file."""

    def __init__(self, words: Mapping[str, Mapping[bytes, int]], terms: _Terms) -> None:
        self.lengths = {path: sum(counts.values()) for path, counts in words.items()}
        self.counts: dict[str, Counter[str]] = defaultdict(Counter)
        relevant = {word for word in set[bytes]().union(*words.values()) if terms[word]}
        for path, counts in words.items():
            for word in relevant.intersection(counts):
                for term in terms[word]:
                    self.counts[term][path] += counts[word]


class Corpus:
    def __init__(self, paths: Collection[str], contents: Mapping[str, bytes], clues: Clues) -> None:
        self.paths, self.contents = paths, contents
        self._words = {path: Counter(text.translate(_SPACES_BETWEEN_WORDS).split()) for path, text in contents.items()}
        # name -> the files that define it -> whether they do so at the top level
        self.definers: dict[str, dict[str, bool]] = defaultdict(dict)
        defined = {path: Counter(self._note_definitions(path, text)) for path, text in contents.items()}
        self._terms = _Terms(clues.terms)
        self.text = Field(self._words, self._terms)
        self.definitions = Field(defined, self._terms)
        self.file_names = Field({path: _path_words([module_parts(path)[-1]]) for path in paths}, self._terms)
        self.folders = Field({path: _path_words(module_parts(path)[:-1]) for path in paths}, self._terms)
        self._by_name: dict[str, list[str]] = defaultdict(list)
        for path in paths:
            self._by_name[module_parts(path)[-1]].append(path)

    def _note_definitions(self, path: str, text: bytes) -> Iterable[bytes]:
        for indent, name, variable in _DEFINITION.findall(b"\n" + text):
            places = self.definers[(name or variable).decode()]
            places[path] = places.get(path, False) or not indent
            yield name or variable

    def named(self, name: str) -> list[str]:
        """The files that are the module of this name, in any folder."""
        return self._by_name.get(name, [])

    def rarity(self, name: str) -> float:
        """Near 1 for a name that one file uses, near 0 for one that all do."""
        word = name.encode(errors="ignore")
        users = sum(word in words for words in self._words.values())
        return log((len(self._words) + 2) / (users + 0.5)) / log((len(self._words) + 2) / 1.5)


def module_parts(path: str) -> list[str]:
    """`shop/cart.py` and `shop/cart/__init__.py` are both shop, cart."""
    parts = splitext(path)[0].split("/")
    return parts[:-1] if len(parts) > 1 and parts[-1] in ("__init__", "index", "mod") else parts


def _path_words(parts: list[str]) -> Counter[bytes]:
    return Counter(part.encode(errors="ignore") for part in parts)
