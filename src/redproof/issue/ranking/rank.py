"""Weighing the signals into one order of files, each with its reason."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from math import log
from posixpath import splitext
from typing import NamedTuple

from redproof.issue.ranking import signals
from redproof.issue.ranking.clues import Clues
from redproof.issue.ranking.corpus import Corpus
from redproof.issue.ranking.signals import Hit
from redproof.model.scan import Role

_WORDS, _DEFINES = "shares the words {}", "defines {}"
_MODULE = "the issue names the module {}"
# signal -> (its weight, how it is put into words). benchmarks/ranking.py measures any change to these.
SIGNALS = {
    "path": (4.0, "the issue names this file"),
    "module": (0.6, _MODULE),
    "module_in_prose": (2.0, _MODULE),
    "frame": (2.6, "in the traceback ({})"),
    "member": (0.5, _DEFINES),
    "title_name": (2.0, _DEFINES),
    "name": (2.1, _DEFINES),
    "message": (1.6, "holds the message {}"),
    "code": (0.8, "holds the quoted line {}"),
    "text": (3.4, _WORDS),
    "title_text": (1.3, _WORDS),
    "definitions": (1.0, _WORDS),
    "title_definitions": (0.4, _WORDS),
    "file_name": (0.4, "its path matches {}"),
    "title_file_name": (0.7, "its path matches {}"),
    "folder": (0.8, "its path matches {}"),
}
_NOTABLE_NAME = 0.6
_SIZE_WEIGHT = 0.4
_PACKAGE_PENALTY = 2.0  # a small `__init__.py` only passes names on
_ASIDE_PENALTY = 2.0
_OTHER_LANGUAGE_PENALTY = 1.0


class Ranked(NamedTuple):
    path: str
    score: float
    why: str
    names: tuple[str, ...] = ()  # what it defines, of the names in the issue


def hits_by_signal(clues: Clues, corpus: Corpus) -> dict[str, Iterable[Hit]]:
    words = clues.spellings
    return {
        "path": signals.named_paths(clues, corpus),
        "module": signals.named_modules(clues.dotted, corpus),
        "module_in_prose": signals.named_modules(clues.dotted_in_prose, corpus),
        "frame": signals.traceback_frames(clues, corpus),
        "member": signals.named_members(clues, corpus),
        "title_name": signals.defined_names(clues.title_names, corpus),
        "name": signals.defined_names(clues.names, corpus),
        "message": signals.quoted(clues.phrases, corpus),
        "code": signals.quoted(clues.code_lines, corpus),
        "text": signals.shared_terms(clues.terms, corpus.text, words, 2),
        "title_text": signals.shared_terms(clues.title_terms, corpus.text, words, 2),
        "definitions": signals.shared_terms(clues.terms, corpus.definitions, words, 1),
        "title_definitions": signals.shared_terms(clues.title_terms, corpus.definitions, words, 1),
        "file_name": signals.shared_terms(clues.terms, corpus.file_names, words, 1),
        "title_file_name": signals.shared_terms(clues.title_terms, corpus.file_names, words, 1),
        "folder": signals.shared_terms(clues.terms, corpus.folders, words, 1),
    }


def rank(clues: Clues, roles: Mapping[str, Role], contents: Mapping[str, bytes], limit: int) -> list[Ranked]:
    """The likeliest of the files in `roles`. One without content is judged by its path."""
    corpus = Corpus(roles.keys(), contents, clues)
    tally = _Tally()
    tally.add(hits_by_signal(clues, corpus))
    for path, prior in _priors(roles, contents).items():
        if path in tally.scores:
            tally.scores[path] += prior
    return [Ranked(path, tally.scores[path], tally.explain(path), tally.names(path)) for path in tally.best(limit)]


def _priors(roles: Mapping[str, Role], contents: Mapping[str, bytes]) -> dict[str, float]:
    """Before any clue, a change is likeliest in a large file of the product, in its main language."""
    languages = Counter(splitext(path)[1] for path, role in roles.items() if role in ("code", "test"))
    commonest = max(languages.values(), default=1)
    return {
        path: _SIZE_WEIGHT * log(1 + len(contents.get(path, b"")) / 2000)
        - _PACKAGE_PENALTY * (path.endswith("__init__.py") and len(contents.get(path, b"")) < 2000)
        - _ASIDE_PENALTY * (role == "aside")
        - _OTHER_LANGUAGE_PENALTY * (1 - languages[splitext(path)[1]] / commonest)
        for path, role in roles.items()
    }


class _Tally:
    def __init__(self) -> None:
        self.scores: dict[str, float] = defaultdict(float)
        self._shares: dict[str, list[tuple[str, str, float]]] = defaultdict(list)

    def add(self, hits: Mapping[str, Iterable[Hit]]) -> None:
        for signal, found in hits.items():
            weight, wording = SIGNALS[signal]
            for hit in found:
                self.scores[hit.path] += weight * hit.strength
                self._shares[hit.path].append((wording, hit.clue, weight * hit.strength))

    def best(self, limit: int) -> list[str]:
        return sorted(self.scores, key=lambda path: (-round(self.scores[path], 9), path))[:limit]

    def names(self, path: str) -> tuple[str, ...]:
        defined = self._reasons(path).get(_DEFINES, {})
        return tuple(name for name in _telling(defined) if "." not in name and defined[name] >= _NOTABLE_NAME)

    def explain(self, path: str) -> str:
        """The two strongest reasons. Shared words say the least to a reader, so they come last."""
        reasons = self._reasons(path)
        totals = {wording: sum(clues.values()) for wording, clues in reasons.items()}
        worth_saying = [wording for wording in totals if totals[wording] >= 0.15 * max(totals.values())]
        strongest = sorted(worth_saying, key=lambda wording: (wording == _WORDS, -round(totals[wording], 9)))[:2]
        return "; ".join(w.format(", ".join(f"`{clue}`" for clue in _telling(reasons[w]))) for w in strongest)

    def _reasons(self, path: str) -> Mapping[str, Mapping[str, float]]:
        reasons: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
        for wording, clue, share in self._shares[path]:
            reasons[wording][clue] += share
        return reasons


def _telling(clues: Mapping[str, float]) -> list[str]:
    strongest = sorted(clues, key=lambda clue: (-round(clues[clue], 9), clue))[:3]
    return [clue for clue in strongest if clues[clue] >= 0.3 * clues[strongest[0]]]
