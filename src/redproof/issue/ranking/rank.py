"""Weighing the signals into one order of files, each with its reason."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from math import log
from posixpath import splitext
from typing import NamedTuple

from redproof.issue.ranking import signals
from redproof.issue.ranking.clues import Clues
from redproof.issue.ranking.corpus import Corpus
from redproof.issue.ranking.history import History
from redproof.issue.ranking.passages import Passages
from redproof.issue.ranking.signals import Hit
from redproof.model.conventions import Conventions
from redproof.model.scan import PastChange, Role

_WORDS, _DEFINES, _PATH, _PASSAGE = "shares the words {}", "defines {}", "its path matches {}", "has like words in {}"
# signal -> (its weight, how it is put into words). benchmarks/ranking.py measures any change to these.
SIGNALS = {
    "path": (3.5, "the issue names this file"),
    "module": (1.5, "the issue names the module {}"),
    "frame": (2.0, "in the traceback ({})"),
    "member": (1.0, _DEFINES),
    "title_name": (1.5, _DEFINES),
    "name": (1.75, _DEFINES),
    "symbol": (0.5, "uses {}"),
    "message": (1.5, "holds the message {}"),
    "quoted_code": (1.0, "holds the quoted line {}"),
    "code": (1.75, _WORDS),
    "prose": (1.25, _WORDS),
    "title_passage": (1.25, _PASSAGE),
    "prose_passage": (1.0, _PASSAGE),
    "namesake": (0.75, _PATH),
    "file_name": (0.5, _PATH),
    "folder": (0.75, _PATH),
    "history": (0.5, "changed by commits about {}"),
}
_READ_CLOSELY = 30  # files
_GENERATED_FOLDER = re.compile(r"(?:^|/)(?:migrations/\d|locales?/[a-z]{2,3}(?:_\w+)?/)")
_NOTABLE_NAME = 0.45
_SIZE_WEIGHT, _ACTIVITY_WEIGHT = 0.15, 1.25
_PACKAGE_PENALTY = 2.0
_ASIDE_PENALTY = 2.0
_OTHER_LANGUAGE_PENALTY = 1.0


class RankedFile(NamedTuple):
    """A file, how likely the issue is to concern it, and why."""

    path: str
    score: float
    why: str
    names: tuple[str, ...] = ()  # what it defines, of the names in the issue


def _hits_by_signal(
    clues: Clues, corpus: Corpus, roles: Mapping[str, Role], history: History
) -> dict[str, Iterable[Hit]]:
    words = clues.spellings
    return {
        "path": signals.named_paths(clues, corpus, {path for path, role in roles.items() if role == "code"}),
        "module": signals.named_modules(clues.dotted, corpus),
        "frame": signals.traceback_frames(clues, corpus),
        "member": signals.named_members(clues, corpus),
        "title_name": signals.defined_names(clues.title_names, corpus),
        "name": signals.defined_names(clues.names, corpus),
        "symbol": signals.used_symbols(clues, corpus),
        "message": signals.quoted(clues.phrases, corpus),
        "quoted_code": signals.quoted(clues.code_lines, corpus),
        "code": signals.shared_terms(clues.terms, corpus.code, words, 2),
        "prose": signals.shared_terms(clues.prose_terms, corpus.text, words, 2),
        "namesake": signals.namesakes(clues, corpus),
        "file_name": signals.shared_terms(clues.title_terms, corpus.file_names, words, 1),
        "folder": signals.shared_terms(clues.terms, corpus.folders, words, 1),
        "history": history.similar_changes(clues),
    }


def rank(
    clues: Clues,
    roles: Mapping[str, Role],
    contents: Mapping[str, bytes],
    limit: int,
    conventions: Conventions,
    changes: Iterable[PastChange] = (),
) -> list[RankedFile]:
    """The likeliest of the files in `roles`. One without content is judged by its path."""
    corpus = Corpus(roles.keys(), contents, clues, conventions)
    history = History(changes, corpus)
    tally = _Tally()
    tally.add(_hits_by_signal(clues, corpus, roles, history))
    for path, prior in _priors(roles, corpus, history.activity(), conventions).items():
        if path in tally.scores:
            tally.scores[path] += prior
    passages = Passages(tally.best(_READ_CLOSELY), corpus)
    tally.add({"title_passage": passages.best(clues.title_terms), "prose_passage": passages.best(clues.prose_terms)})
    return [RankedFile(path, tally.scores[path], tally.explain(path), tally.names(path)) for path in tally.best(limit)]


def _priors(
    roles: Mapping[str, Role], corpus: Corpus, activity: Mapping[str, float], conventions: Conventions
) -> dict[str, float]:
    """Each file's score before any clue. It favours large, busy files of the product, in its main language."""
    languages = Counter(splitext(path)[1] for path, role in roles.items() if role in ("code", "test"))
    commonest = max(languages.values(), default=1)
    size_weight = _SIZE_WEIGHT if activity else 2 * _SIZE_WEIGHT  # with no history, size stands in for it
    priors = {}
    for path, role in roles.items():
        prior = size_weight * log(1 + len(corpus.contents.get(path, b"")) / 2000)
        prior += _ACTIVITY_WEIGHT * activity.get(path, 0)
        if corpus.only_exports(path):
            prior -= _PACKAGE_PENALTY
        if role == "aside" or _GENERATED_FOLDER.search(path) or path.endswith(conventions.generated_endings):
            prior -= _ASIDE_PENALTY
        priors[path] = prior - _OTHER_LANGUAGE_PENALTY * (1 - languages[splitext(path)[1]] / commonest)
    return priors


class _Tally:
    """Each file's score, and what each clue added to it."""

    def __init__(self) -> None:
        self.scores: dict[str, float] = defaultdict(float)
        self._shares: dict[str, list[tuple[str, str, float]]] = defaultdict(list)

    def add(self, hits: Mapping[str, Iterable[Hit]]) -> None:
        for signal, signal_hits in hits.items():
            weight, wording = SIGNALS[signal]
            for hit in signal_hits:
                self.scores[hit.path] += weight * hit.strength
                self._shares[hit.path].append((wording, hit.clue, weight * hit.strength))

    def best(self, limit: int) -> list[str]:
        return sorted(self.scores, key=lambda path: (-round(self.scores[path], 9), path))[:limit]

    def names(self, path: str) -> tuple[str, ...]:
        """The issue's names that the file defines, if they added much to its score."""
        defined = self._reasons(path).get(_DEFINES, {})
        return tuple(name for name in _strongest_clues(defined) if "." not in name and defined[name] >= _NOTABLE_NAME)

    def explain(self, path: str) -> str:
        """The two strongest reasons. Shared words say the least to a reader, so they come last."""
        reasons = self._reasons(path)
        totals = {wording: sum(clues.values()) for wording, clues in reasons.items()}
        worth_saying = [wording for wording in totals if totals[wording] >= 0.15 * max(totals.values())]
        strongest = sorted(
            worth_saying, key=lambda wording: (wording in (_WORDS, _PASSAGE), -round(totals[wording], 9))
        )[:2]
        return "; ".join(wording.format(as_code_list(_strongest_clues(reasons[wording]))) for wording in strongest)

    def _reasons(self, path: str) -> Mapping[str, Mapping[str, float]]:
        """Wording -> clue -> what it added to the file's score."""
        reasons: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
        for wording, clue, share in self._shares[path]:
            reasons[wording][clue] += share
        return reasons


def as_code_list(names: Iterable[str]) -> str:
    """The names in backticks, parted by commas."""
    return ", ".join(f"`{name}`" for name in names)


def _strongest_clues(clues: Mapping[str, float]) -> list[str]:
    """Up to three of the strongest clues, less any that is far behind the first."""
    strongest = sorted(clues, key=lambda clue: (-round(clues[clue], 9), clue))[:3]
    return [clue for clue in strongest if clues[clue] >= 0.3 * clues[strongest[0]]]
