"""Finding thousands of whole words in a text, in one pass."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable

_TOKEN = re.compile(rb"\w+")


class WordSet:
    """Words to look for. One may also be a phrase or a file's name, such as `class Cart` or `rates.csv`."""

    def __init__(self, words: Iterable[str]) -> None:
        self._words = {os.fsencode(word): word for word in words}
        # A phrase is tried only on a text that has its rarest token. Phrases without a token are under b"".
        tokens = {word: _TOKEN.findall(word) for word in self._words if not _TOKEN.fullmatch(word)}
        counts = Counter(token for parts in tokens.values() for token in parts)
        self._phrases: dict[bytes, list[bytes]] = defaultdict(list)
        for phrase, parts in tokens.items():
            self._phrases[min(parts, key=counts.__getitem__, default=b"")].append(phrase)

    def found_in(self, content: bytes) -> set[str]:
        tokens = set(_TOKEN.findall(content))
        phrases = (phrase for token in (b"", *tokens) for phrase in self._phrases.get(token, ()))
        found = [token for token in tokens if token in self._words]
        found += [phrase for phrase in phrases if _has_whole(content, phrase)]
        return {self._words[word] for word in found}


def _has_whole(content: bytes, phrase: bytes) -> bool:
    return phrase in content and bool(re.search(rb"(?<!\w)" + re.escape(phrase) + rb"(?!\w)", content))
