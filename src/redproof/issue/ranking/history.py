"""What past commits say: files that changed lately, or for a similar reason, tend to change again."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from math import log

from redproof.issue.ranking.clues import Clues
from redproof.issue.ranking.corpus import Corpus, words_in
from redproof.issue.ranking.signals import Hit, shared_terms
from redproof.model.scan import PastChange

_SWEEPING = 20  # files; a larger commit is a reformatting, an import or a shallow clone's root
_FEWEST_TO_COMPARE = 10  # commits to the busiest file


def focused(changes: Iterable[PastChange]) -> list[PastChange]:
    """The commits that touched few enough files to be about one thing."""
    return [change for change in changes if len(change.paths) <= _SWEEPING]


def companions(path: str, changes: Iterable[PastChange]) -> dict[str, float]:
    """For each other file, about what share of this file's commits touched it too. One commit shows nothing."""
    counts = Counter(other for change in changes if path in change.paths for other in change.paths)
    return {other: count / (counts[path] + 1) for other, count in counts.items() if count > 1 and other != path}


class History:
    """The subjects of the recent commits to each file of a corpus."""

    def __init__(self, changes: Iterable[PastChange], corpus: Corpus) -> None:
        self._corpus = corpus
        self._subjects: dict[str, list[str]] = defaultdict(list)
        for change in changes:
            for path in filter(corpus.paths.__contains__, change.paths):
                self._subjects[path].append(change.subject)

    def activity(self) -> Mapping[str, float]:
        """How busy each file is: from 0 if no commit touched it to 1 for the busiest."""
        most = max([_FEWEST_TO_COMPARE, *map(len, self._subjects.values())])
        return {path: log(1 + len(subjects), 1 + most) for path, subjects in self._subjects.items()}

    def similar_changes(self, clues: Clues) -> Iterator[Hit]:
        """The files whose commits' subjects share terms with the issue."""
        words: dict[str, Counter[bytes]] = {
            path: words_in(" ".join(subjects).encode(errors="ignore")) for path, subjects in self._subjects.items()
        }
        return shared_terms(clues.terms, self._corpus.field(words), clues.spellings, 1)
