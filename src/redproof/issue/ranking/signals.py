"""The separate reasons to think that an issue concerns a file. Each yields strengths of about 0 to 1."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping
from math import log
from typing import NamedTuple

from redproof.issue.ranking.clues import Clues
from redproof.issue.ranking.corpus import Corpus, TermCounts, loose_spelling, module_parts

_MOST_SYMBOLS = 60


class Hit(NamedTuple):
    """One reason to think that a file is concerned. `clue` is the part of the issue that points to it."""

    path: str
    strength: float
    clue: str


def files_meant(mention: str, corpus: Corpus) -> list[str]:
    """The files whose paths end most like the mention, which may be absolute, partial or a URL."""
    mention = mention.replace("\\", "/")
    parts = [part for part in mention.split("/") if part not in ("", ".")]
    shared = {path: _shared_ending(path.split("/"), parts) for path in corpus.modules_named(module_parts(mention)[-1])}
    longest = max(shared.values(), default=0)
    best = [path for path, length in shared.items() if length == longest]
    # The name alone is not enough: `/usr/lib/json/utils.js` is not this project's `shop/utils.js`.
    return [path for path in best if longest >= min(2, len(parts), path.count("/") + 1) > 0]


def _shared_ending(left: list[str], right: list[str]) -> int:
    """How many parts the two lists have in common at their ends."""
    pairs = list(zip(reversed(left), reversed(right), strict=False))
    return next((count for count, (one, other) in enumerate(pairs) if one != other), len(pairs))


def named_paths(clues: Clues, corpus: Corpus, product: Container[str]) -> Iterator[Hit]:
    """The files whose paths the issue names."""
    shares: dict[str, float] = defaultdict(float)
    for mention, place in clues.paths.items():
        paths = files_meant(mention, corpus)
        for path in paths:
            is_distinct = path in product or "/" in mention.strip("./")
            shares[path] = max(shares[path], _path_weight(place, is_distinct) / len(paths))
    return _damped_by_number([Hit(path, share, path) for path, share in shares.items()])


def _path_weight(place: str, is_distinct: bool) -> float:
    if place == "title":
        return 1
    weight = 1 if place == "prose" else 0.5
    # A `setup.cfg` or an `index.rst` named in passing is more often the reporter's own than the project's.
    return weight if is_distinct else weight * 0.25


def named_modules(names: Mapping[str, float], corpus: Corpus) -> Iterator[Hit]:
    """For each dotted name, the module that its longest leading part stands for."""
    hits: dict[str, Hit] = {}
    for dotted in sorted(names, key=names.__getitem__):
        parts = dotted.split(".")
        for end in range(len(parts), 1, -1):
            if paths := [
                path for path in corpus.modules_named(parts[end - 1]) if module_parts(path)[-end:] == parts[:end]
            ]:
                for path in paths:
                    share = names[dotted] * (0.3 if corpus.only_exports(path) else 1) / len(paths)
                    hits[path] = Hit(path, share, ".".join(parts[:end]))
                break
    return _damped_by_number(list(hits.values()))


def _damped_by_number(hits: list[Hit]) -> Iterator[Hit]:
    """The hits, weakened by their number: the more files an issue names, the less each is meant."""
    crowd = max(1, sum(hit.strength for hit in hits)) ** 0.5
    return (hit._replace(strength=hit.strength / crowd) for hit in hits)


def traceback_frames(clues: Clues, corpus: Corpus) -> Iterator[Hit]:
    """The files in a traceback. Those nearer to the error count for more."""
    hits: dict[str, Hit] = {}
    for frame in clues.frames:
        for path in files_meant(frame.path, corpus):
            hits.setdefault(path, Hit(path, 0.3 + 0.7 / (1 + len(hits)), frame.function or "a frame"))
    return iter(hits.values())


def named_members(clues: Clues, corpus: Corpus) -> Iterator[Hit]:
    """The files that define the last part of a dotted name.

    `Cart.total` is in the file that defines both, and `shop.Cart` in the file below `shop` that defines `Cart`.
    """
    hits: dict[str, Hit] = {}
    for dotted, weight in clues.dotted.items():
        *_, owner, member = dotted.split(".")
        classes = [owner] if owner in corpus.definers else corpus.defined_like(owner)
        paths = [
            path
            for path, is_top_level in corpus.definers.get(member, {}).items()
            if any(corpus.definers[name].get(path) for name in classes)
            or owner == module_parts(path)[-1]
            or (is_top_level and owner in module_parts(path))
        ]
        for path in paths:
            hit = Hit(path, weight / len(paths), f"{owner}.{member}")
            hits[path] = max(hit, hits.get(path, hit))
    return _damped_by_number(list(hits.values()))


def defined_names(names: Mapping[str, float], corpus: Corpus) -> Iterator[Hit]:
    """The files that define a name. A rare name counts for more, and so does a definition at the top level."""
    hits = []
    for name, weight in names.items():
        spellings = [name] if name in corpus.definers else corpus.defined_like(name)
        definitions = {
            path: Hit(path, 1 if is_top_level else 0.5, spelling)
            for spelling in spellings
            for path, is_top_level in corpus.definers[spelling].items()
        }.values()
        if definitions:
            rarity = min(map(corpus.rarity, {name, *spellings}))
            strength = weight * (0.2 + 0.8 * rarity) / max(1, sum(hit.strength for hit in definitions)) ** 0.7
            hits += [hit._replace(strength=strength * hit.strength) for hit in definitions]
    return scaled(hits, floor=0.5)


def used_symbols(clues: Clues, corpus: Corpus) -> Iterator[Hit]:
    """The files that use a parameter, setting, option or error code that the issue names.

    Such a name has no definition to look for. Few files use it, and the one at fault uses it most.
    """
    hits = []
    for symbol in sorted(clues.symbols, key=lambda symbol: -clues.symbols[symbol])[:_MOST_SYMBOLS]:
        uses = corpus.uses(symbol)
        for path, count in uses.items():
            hits.append(Hit(path, clues.symbols[symbol] * count / (count + 1.5) / len(uses) ** 0.5, symbol))
    return scaled(hits, floor=0.5)


def namesakes(clues: Clues, corpus: Corpus) -> Iterator[Hit]:
    """The files that are called like a name in the issue: `BlockMatrix` names the module `block_matrix`."""
    names = {loose_spelling(name): name for name in sorted(clues.names, key=clues.names.__getitem__)}
    for path in corpus.paths:
        module = module_parts(path)[-1]
        if name := names.get(loose_spelling(module)):
            yield Hit(path, clues.names[name] / len(corpus.modules_named(module)) ** 0.5, name)


def quoted(phrases: list[str], corpus: Corpus) -> Iterator[Hit]:
    """The files that hold a phrase word for word, unless many do."""
    hits = []
    for phrase in phrases:
        wanted = phrase.encode(errors="ignore")
        holders = [path for path, content in corpus.contents.items() if wanted in content]
        hits += [Hit(path, 1 / len(holders), phrase) for path in holders if len(holders) <= 5]
    return scaled(hits, floor=1)


def shared_terms(
    terms: Mapping[str, float], field: TermCounts, spellings: Mapping[str, str], saturation: float
) -> Iterator[Hit]:
    """The files that share terms with the issue, by BM25. The higher `saturation` (k1), the more repeats count."""
    hits = []
    size = len(field.lengths)
    average = sum(field.lengths.values()) / max(1, size) or 1
    for term, weight in terms.items():
        counts: Mapping[str, int] = field.counts.get(term, {})
        rarity = inverse_frequency(len(counts), size)
        for path, count in counts.items():
            damping = saturation * (0.4 + 0.6 * field.lengths[path] / average)
            hits.append(Hit(path, weight * rarity * count / (count + damping), spellings.get(term, term)))
    return scaled(hits, floor=log(2 + size) / 3)


def inverse_frequency(holders: int, size: int) -> float:
    return log(1 + (size - holders + 0.5) / (holders + 0.5))


def scaled(hits: Iterable[Hit], floor: float) -> Iterator[Hit]:
    """The hits, scaled so that the best file has 1, unless even that one is weaker than `floor`."""
    totals: dict[str, float] = defaultdict(float)
    for hit in hits:
        totals[hit.path] += hit.strength
    best = max([floor, *totals.values()])
    return (hit._replace(strength=hit.strength / best) for hit in hits)
