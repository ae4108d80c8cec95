"""A file's best function. Words that meet in one function say more than the same words strewn over a long file."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from math import log

from redproof.issue.ranking.corpus import Corpus, words_in
from redproof.issue.ranking.signals import Hit, inverse_frequency, scaled

_OPENING = re.compile(rb"\n(?=( {0,4}|\t)(?:async def|def|class) (\w+))")
_USUAL_WORDS = 150  # in a function


class Passages:
    """The functions and classes of a few files."""

    def __init__(self, paths: Iterable[str], corpus: Corpus) -> None:
        self._corpus = corpus
        self._places: dict[str, tuple[str, str]] = {}
        words = {}
        for path in paths:
            for number, (name, text) in enumerate(_passages(corpus.contents.get(path, b""))):
                self._places[f"{path}:{number}"] = path, name
                words[f"{path}:{number}"] = words_in(text)
        self._field = corpus.field(words)

    def best(self, terms: Mapping[str, float]) -> Iterator[Hit]:
        """The best passage of each file, by BM25. A term is as rare as it is among all files."""
        size = len(self._corpus.contents)
        scores: dict[str, float] = defaultdict(float)
        for term, weight in terms.items():
            rarity = inverse_frequency(len(self._corpus.text.counts.get(term, ())), size)
            for key, count in self._field.counts.get(term, {}).items():
                scores[key] += weight * rarity * count / (count + 0.5 + 0.5 * self._field.lengths[key] / _USUAL_WORDS)
        best: dict[str, Hit] = {}
        for key in sorted(scores, key=lambda key: (round(scores[key], 9), key)):
            path, name = self._places[key]
            best[path] = Hit(path, scores[key], name)
        return scaled(best.values(), floor=log(2 + size) / 3)


def _passages(content: bytes) -> Iterator[tuple[str, bytes]]:
    """Each function and class, by name. A method is read together with the name of its class."""
    owner = b""
    _, *parts = _OPENING.split(b"\n" + content)
    for indent, name, text in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        owner = owner if indent else name
        yield (b"%b.%b" % (owner, name) if indent and owner else name).decode(), owner + b" " + text
