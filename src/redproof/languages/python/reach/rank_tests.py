"""Of the tests that can reach a change, which are likeliest to run it.

A test's score is the cost of its route, less a bonus for each thing that it shares with the change. The lowest comes
first. For a change to `Cart.discount` in `cart.py`, `test_cart.py::test_discount` beats an equally near
`test_api.py::test_checkout`.
"""

import re
from collections import Counter
from collections.abc import Mapping
from posixpath import basename
from typing import NamedTuple

from redproof.languages.python.reach.links import module_word
from redproof.languages.python.reach.resolver import SymbolId
from redproof.languages.python.tests.discovery import Suite
from redproof.model.change import Change
from redproof.model.test_ids import TestId

_WORDS = re.compile(r"[A-Z]?[a-z]{3,}|[A-Z]{2,}(?![a-z])")
_PHRASES = re.compile(r"[A-Za-z][A-Za-z' ]{6,}[a-z]")
_STEM_LENGTH = 5
_MEANINGLESS_STEMS = frozenset({"modul", "init", "get"})

_NAME_IN_TEST_ID = 5
_CLASS_IN_TEST_ID = 3
_MODULE_IN_FILE_NAME = 2
_NAME_IN_CODE = 3
_PHRASE_IN_CODE = 8  # as when a test expects the function's error message
_NO_ROUTE_TO_CLASS = 30  # the cost for a test that is not seen to use the method's class
_WEIGHT_OF_TWO_ROUTES = 0.6  # a method has two: to itself and to its class
_CROWDING = 0.6  # neighbours in a class or file tend to take the same route, so each further one tells less


class _ChangeWords(NamedTuple):
    """What a test that is about a change is likely to spell."""

    name_stems: set[str]
    class_stems: set[str]
    phrases: set[str]  # from the changed function's strings
    module: str


class ReachRanking:
    """Orders the tests that reach a change."""

    def __init__(self, suite: Suite) -> None:
        self.suite = suite
        self._texts: dict[TestId, tuple[str, str]] = {}

    def order(
        self, change: Change, costs: Mapping[TestId, float], costs_to_class: Mapping[TestId, float] | None
    ) -> list[TestId]:
        """The tests in `costs`, likeliest first. For a method, `costs_to_class` has the routes to its classes."""
        words = self._words_of(change)
        scores = {}
        for test, cost in costs.items():
            if costs_to_class is not None:
                cost = (cost + costs_to_class.get(test, _NO_ROUTE_TO_CLASS)) * _WEIGHT_OF_TWO_ROUTES
            scores[test] = self._score(test, cost, words)
        neighbours_ahead: Counter[TestId] = Counter()
        for test in _lowest_first(scores):
            parent = test.parent
            scores[test] += _CROWDING * neighbours_ahead[parent]
            neighbours_ahead[parent] += 1
        return _lowest_first(scores)

    def _words_of(self, change: Change) -> _ChangeWords:
        *classes, name = change.name.split(".")
        name_stems = _stems(" ".join([name, *change.names]))
        symbol = self.suite.resolver.symbol(SymbolId(change.path, change.name)) if change.kind == "function" else None
        phrases = {phrase.lower() for phrase in _PHRASES.findall(symbol.strings) if " " in phrase} if symbol else set()
        class_stems = _stems(" ".join(classes)) - name_stems
        return _ChangeWords(name_stems, class_stems, phrases, module_word(change.path).strip("_"))

    def _score(self, test: TestId, cost: float, words: _ChangeWords) -> float:
        test_id, code = self._text_of(test)
        bonus_for_id = _NAME_IN_TEST_ID * _share_in(test_id, words.name_stems)
        bonus_for_id += _CLASS_IN_TEST_ID * _share_in(test_id, words.class_stems)
        if words.module in basename(test.path):
            bonus_for_id += _MODULE_IN_FILE_NAME
        score = cost - bonus_for_id - _NAME_IN_CODE * _share_in(code, words.name_stems)
        if any(phrase in code for phrase in words.phrases):
            score -= _PHRASE_IN_CODE
        return score

    def _text_of(self, test: TestId) -> tuple[str, str]:
        """A test's id, and the names and strings in its code, both in lower case."""
        if test not in self._texts:
            key = self.suite.tests_in(test.path).get(test) if test.name else None
            symbol = self.suite.resolver.symbol(key) if key else None
            code = f"{' '.join(symbol.refs)} {symbol.keywords} {symbol.strings}" if symbol else ""
            self._texts[test] = (test.id.lower(), code.lower())
        return self._texts[test]


def _stems(text: str) -> set[str]:
    """`{"apply", "disco"}` for `apply_discounts` or `ApplyDiscount`."""
    return {word.lower()[:_STEM_LENGTH] for word in _WORDS.findall(text)} - _MEANINGLESS_STEMS


def _share_in(text: str, stems: set[str]) -> float:
    """The share of the stems that the text holds."""
    return sum(stem in text for stem in stems) / (len(stems) or 1)


def _lowest_first(scores: Mapping[TestId, float]) -> list[TestId]:
    return sorted(scores, key=lambda test: (scores[test], test))
