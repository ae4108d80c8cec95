"""Of the tests that can reach a change, which are likeliest to run it."""

import re
from collections import Counter
from collections.abc import Mapping
from posixpath import basename

from redproof.languages.python.reach.links import module_word
from redproof.languages.python.reach.resolver import Key
from redproof.languages.python.tests.discovery import Suite
from redproof.model.change import Change
from redproof.model.test_ids import TestId

_WORDS = re.compile(r"[A-Z]?[a-z]{3,}|[A-Z]{2,}(?![a-z])")
_PHRASES = re.compile(r"[A-Za-z][A-Za-z' ]{6,}[a-z]")
FAR = 30  # the cost for a test that is not seen to use the method's class
CROWDING = 0.6  # neighbours in a file tend to take the same path, so each further one tells less


def _stems(text: str) -> set[str]:
    return {word.lower()[:5] for word in _WORDS.findall(text)} - {"modul", "init", "get"}


def _share(stems: set[str], text: str) -> float:
    return sum(stem in text for stem in stems) / (len(stems) or 1)


class Ranking:
    def __init__(self, suite: Suite) -> None:
        self.suite = suite
        self._texts: dict[TestId, tuple[str, str]] = {}

    def _text(self, test: TestId) -> tuple[str, str]:
        """A test's id, and the names and strings in its code."""
        if test not in self._texts:
            key = self.suite.tests_in(test.path).get(test) if test.name else None
            symbol = self.suite.resolver.symbol(key) if key else None
            self._texts[test] = (
                test.id.lower(),
                f"{' '.join(symbol.refs)} {symbol.keywords} {symbol.strings}".lower() if symbol else "",
            )
        return self._texts[test]

    def order(
        self, change: Change, costs: Mapping[TestId, float], to_class: Mapping[TestId, float] | None
    ) -> list[TestId]:
        """By the cost of the path, and of the path to a method's class; less for sharing the change's words."""
        *owners, name = change.name.split(".")
        own = _stems(" ".join([name, *change.names]))
        around = _stems(" ".join(owners)) - own
        symbol = self.suite.resolver.symbol(Key(change.path, change.name)) if change.kind == "function" else None
        phrases = {phrase.lower() for phrase in _PHRASES.findall(symbol.strings) if " " in phrase} if symbol else set()
        module = module_word(change.path).strip("_")

        def score(test: TestId) -> float:
            test_id, code = self._text(test)
            distance = costs[test] if to_class is None else (costs[test] + to_class.get(test, FAR)) * 0.6
            by_name = 5 * _share(own, test_id) + 3 * _share(around, test_id) + 2 * (module in basename(test.path))
            return distance - by_name - 3 * _share(own, code) - 8 * any(phrase in code for phrase in phrases)

        scores = {test: score(test) for test in costs}
        ahead: Counter[tuple[str, str]] = Counter()
        for test in sorted(scores, key=lambda test: (scores[test], test)):
            group = test.path, test.name.rpartition("::")[0]
            scores[test] += CROWDING * ahead[group]
            ahead[group] += 1
        return sorted(scores, key=lambda test: (scores[test], test))
