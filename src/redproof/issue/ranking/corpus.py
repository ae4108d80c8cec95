"""An index of a repository's files, holding only what one issue asks about. Nothing is parsed."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from math import log
from posixpath import splitext

from redproof.issue.ranking.clues import Clues
from redproof.issue.ranking.words import terms_of
from redproof.model.conventions import Conventions

_SPACES_BETWEEN_WORDS = bytes(byte if byte > 127 or chr(byte).isalnum() or byte == 95 else 32 for byte in range(256))
_FEWEST_FUNCTIONS = 5  # in a package's own file, for it to count as code
_DEFINITION = re.compile(
    rb"\n([ \t]*)(?:(?:async|export|default|pub|public|private|abstract|static|final|cdef) )*"
    rb"(?:def|class|function|fn|func(?: \([^)\n]*\))?|struct|enum|trait|interface) (\w+)"
    rb"|\n(?:export )?(?:const )?([A-Za-z_]\w\w+)(?:: [^=\n]+)? = "
)


class _Terms(dict[bytes, list[str]]):
    """Maps any word to those of the issue's terms that it holds, computed on first use."""

    def __init__(self, wanted: Collection[str]) -> None:
        self._wanted = wanted

    def __missing__(self, word: bytes) -> list[str]:
        terms = [] if word[:1].isdigit() else terms_of(word.decode(errors="ignore"))
        return self.setdefault(word, [term for term in terms if term in self._wanted])


class TermCounts:
    """How often each of the issue's terms occurs in one part of each file."""

    def __init__(self, words: Mapping[str, Mapping[bytes, int]], terms: _Terms) -> None:
        self.lengths = {path: sum(counts.values()) for path, counts in words.items()}
        self.counts: dict[str, Counter[str]] = defaultdict(Counter)
        relevant = {word for word in set[bytes]().union(*words.values()) if terms[word]}
        for path, counts in words.items():
            for word in relevant.intersection(counts):
                for term in terms[word]:
                    self.counts[term][path] += counts[word]

    def include(self, other: "TermCounts") -> None:
        for path, length in other.lengths.items():
            self.lengths[path] += length
        for term, counts in other.counts.items():
            self.counts[term].update(counts)


class Corpus:
    """The files to rank: their words, what they define, and their names. `contents` may lack some of `paths`."""

    def __init__(
        self, paths: Collection[str], contents: Mapping[str, bytes], clues: Clues, conventions: Conventions
    ) -> None:
        self._package_marker = conventions.package_marker
        self.paths, self.contents = paths, contents
        parts = {path: _code_and_docstrings(text) for path, text in contents.items()}
        self._code = {path: code for path, (code, _) in parts.items()}
        self._docstrings = {path: docstrings for path, (_, docstrings) in parts.items()}
        # name -> the files that define it -> whether they do so at the top level
        self.definers: dict[str, dict[str, bool]] = defaultdict(dict)
        for path, text in contents.items():
            self._note_definitions(path, text)
        self._spellings: dict[str, list[str]] = defaultdict(list)
        for name in self.definers:
            self._spellings[loose_spelling(name)].append(name)
        self._terms = _Terms(clues.terms)
        self.code = self.field(self._code)
        self.text = self.field(self._docstrings)  # code and docstrings together
        self.text.include(self.code)
        self.file_names = TermCounts({path: _path_words([module_parts(path)[-1]]) for path in paths}, self._terms)
        self.folders = TermCounts({path: _path_words(module_parts(path)[:-1]) for path in paths}, self._terms)
        self._by_name: dict[str, list[str]] = defaultdict(list)
        for path in paths:
            self._by_name[module_parts(path)[-1]].append(path)

    def field(self, words: Mapping[str, Mapping[bytes, int]]) -> TermCounts:
        """The counts of the issue's terms, given the words of each file."""
        return TermCounts(words, self._terms)

    def _note_definitions(self, path: str, text: bytes) -> None:
        for indent, name, variable in _definitions_in(text):
            places = self.definers[(name or variable).decode()]
            places[path] = places.get(path, False) or not indent

    def modules_named(self, name: str) -> list[str]:
        """The files that are the module of this name, in any folder."""
        return self._by_name.get(name, [])

    def defined_like(self, name: str) -> list[str]:
        """The defined names that it may be a loose spelling of: `Queryset`, `query_set` and `QuerySets`."""
        spelling = loose_spelling(name)
        return self._spellings.get(spelling) or self._spellings.get(spelling.removesuffix("s"), [])

    def uses(self, symbol: str) -> dict[str, int]:
        """How often each file's code holds exactly this name. An option is a string, or a name with underscores."""
        word = symbol.strip("-").replace("-", "_").encode(errors="ignore")
        if "-" not in symbol:
            return {path: code[word] for path, code in self._code.items() if word in code}
        strings = re.compile(rb"%b(?<=[-'\"]%b)['\"]" % (symbol.encode(), symbol.encode()))
        counts = {
            path: len(strings.findall(self.contents[path])) + (code[word] if b"_" in word else 0)
            for path, code in self._code.items()
            if word.rpartition(b"_")[2] in code or word in code
        }
        return {path: count for path, count in counts.items() if count}

    def rarity(self, name: str) -> float:
        """How rare a name is: near 1 if one file uses it, near 0 if all do."""
        word = name.encode(errors="ignore")
        users = sum(word in code or word in self._docstrings[path] for path, code in self._code.items())
        return log((len(self._code) + 2) / (users + 0.5)) / log((len(self._code) + 2) / 1.5)

    def only_exports(self, path: str) -> bool:
        """Whether it is a package's own file that passes names on, and has next to no code."""
        return path.endswith(self._package_marker) and self.contents.get(path, b"").count(b"def ") < _FEWEST_FUNCTIONS


def loose_spelling(name: str) -> str:
    """The name without case, underscores and hyphens."""
    return name.lower().replace("_", "").replace("-", "")


def words_in(text: bytes) -> Counter[bytes]:
    return Counter(text.translate(_SPACES_BETWEEN_WORDS).split())


def _code_and_docstrings(text: bytes) -> tuple[Counter[bytes], Counter[bytes]]:
    """The words of a file's code, and those of its docstrings.

    They are kept apart because examples in docstrings look like an issue's example, whichever file is at fault.
    """
    parts = text.split(b'"""')
    return words_in(b" ".join(parts[::2])), words_in(b" ".join(parts[1::2]))


def _definitions_in(text: bytes) -> list[tuple[bytes, bytes, bytes]]:
    """Each definition's indentation, and its name as a function or class, or else as a variable."""
    return _DEFINITION.findall(b"\n" + text)


def module_parts(path: str) -> list[str]:
    """The folders and name of a module: `shop/cart.js` and `shop/cart/index.js` both give shop, cart."""
    parts = splitext(path)[0].split("/")
    return parts[:-1] if len(parts) > 1 and parts[-1] in ("__init__", "index", "mod") else parts


def _path_words(parts: list[str]) -> Counter[bytes]:
    return Counter(part.encode(errors="ignore") for part in parts)
