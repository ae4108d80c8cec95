"""The separate reasons to think that an issue concerns a file. Each yields strengths of about 0 to 1."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping
from math import log
from typing import NamedTuple

from redproof.issue.ranking.clues import Clues
from redproof.issue.ranking.corpus import Corpus, Field, module_parts


class Hit(NamedTuple):
    path: str
    strength: float
    clue: str


def files_meant(mention: str, corpus: Corpus) -> list[str]:
    """The files whose paths end most like the mention, which may be absolute, partial or a URL."""
    mention = mention.replace("\\", "/")
    parts = [part for part in mention.split("/") if part not in ("", ".")]
    shared = {path: _shared_ending(path.split("/"), parts) for path in corpus.named(module_parts(mention)[-1])}
    longest = max(shared.values(), default=0)
    best = [path for path, length in shared.items() if length == longest]
    # `/usr/lib/json/utils.py` is not this project's `utils.py`.
    return [path for path in best if longest >= min(2, len(parts), path.count("/") + 1) > 0]


def _shared_ending(left: list[str], right: list[str]) -> int:
    pairs = list(zip(reversed(left), reversed(right), strict=False))
    return next((count for count, (one, other) in enumerate(pairs) if one != other), len(pairs))


def named_paths(clues: Clues, corpus: Corpus, product: Container[str]) -> Iterator[Hit]:
    """A `setup.cfg` or an `index.rst` named in passing is more often the reporter's own than the project's."""
    shares: dict[str, float] = defaultdict(float)
    for mention, kind in clues.paths.items():
        paths = files_meant(mention, corpus)
        for path in paths:
            is_distinct = path in product or "/" in mention.strip("./")
            weight = 1 if kind == "title" else (1 if kind == "prose" else 0.5) * (1 if is_distinct else 0.25)
            shares[path] = max(shares[path], weight / len(paths))
    crowd = max(1, sum(shares.values())) ** 0.5
    return (Hit(path, share / crowd, path) for path, share in shares.items())


def named_modules(names: list[str], corpus: Corpus) -> Iterator[Hit]:
    found: dict[str, Hit] = {}
    for dotted in names:
        parts = dotted.split(".")
        for end in range(len(parts), 1, -1):
            if paths := [path for path in corpus.named(parts[end - 1]) if module_parts(path)[-end:] == parts[:end]]:
                for path in paths:
                    share = (0.3 if corpus.only_exports(path) else 1) / len(paths)
                    found[path] = Hit(path, share, ".".join(parts[:end]))
                break
    return (hit._replace(strength=hit.strength / len(found) ** 0.5) for hit in found.values())


def traceback_frames(clues: Clues, corpus: Corpus) -> Iterator[Hit]:
    found: dict[str, Hit] = {}
    for frame in clues.frames:
        for path in files_meant(frame.path, corpus):
            found.setdefault(path, Hit(path, 0.3 + 0.7 / (1 + len(found)), frame.function or "a frame"))
    return iter(found.values())


def named_members(clues: Clues, corpus: Corpus) -> Iterator[Hit]:
    """`Cart.total`, in the file that defines both."""
    pairs = {pair for dotted in clues.dotted for pair in [tuple(dotted.split(".")[-2:])]}
    for owner, member in sorted(pairs):
        owners = {path for path, top_level in corpus.definers.get(owner, {}).items() if top_level}
        paths = owners.union(corpus.named(owner)).intersection(corpus.definers.get(member, ()))
        yield from (Hit(path, 1 / len(paths) / len(pairs) ** 0.25, f"{owner}.{member}") for path in paths)


def defined_names(names: Mapping[str, float], corpus: Corpus) -> Iterator[Hit]:
    hits = []
    for name, weight in names.items():
        places = corpus.definers.get(name) or corpus.definers.get(name.capitalize()) or {}
        shares = {path: 1 if top_level else 0.5 for path, top_level in places.items()}
        strength = weight * (0.2 + 0.8 * corpus.rarity(name)) / max(1, sum(shares.values())) ** 0.7 if places else 0
        hits += [Hit(path, strength * share, name) for path, share in shares.items()]
    return _scaled(hits, floor=0.5)


def namesakes(clues: Clues, corpus: Corpus) -> Iterator[Hit]:
    """`BlockMatrix`, `block_matrix` and `block-matrix` all name `blockmatrix.py`."""
    names = {_bare(name): name for name in sorted(clues.names, key=clues.names.__getitem__)}
    for path in corpus.paths:
        module = module_parts(path)[-1]
        if name := names.get(_bare(module)):
            yield Hit(path, clues.names[name] / len(corpus.named(module)) ** 0.5, name)


def _bare(name: str) -> str:
    return name.lower().replace("_", "").replace("-", "")


def quoted(phrases: list[str], corpus: Corpus) -> Iterator[Hit]:
    hits = []
    for phrase in phrases:
        wanted = phrase.encode(errors="ignore")
        holders = [path for path, content in corpus.contents.items() if wanted in content]
        hits += [Hit(path, 1 / len(holders), phrase) for path in holders if len(holders) <= 5]
    return _scaled(hits, floor=1)


def shared_terms(
    terms: Mapping[str, float], field: Field, spellings: Mapping[str, str], saturation: float
) -> Iterator[Hit]:
    """BM25. `saturation` is its k1: the higher, the more a repeated term counts."""
    hits = []
    size = len(field.lengths)
    average = sum(field.lengths.values()) / max(1, size) or 1
    for term, weight in terms.items():
        counts: Mapping[str, int] = field.counts.get(term, {})
        rarity = log(1 + (size - len(counts) + 0.5) / (len(counts) + 0.5))
        for path, count in counts.items():
            damping = saturation * (0.4 + 0.6 * field.lengths[path] / average)
            hits.append(Hit(path, weight * rarity * count / (count + damping), spellings.get(term, term)))
    return _scaled(hits, floor=log(2 + size) / 3)


def _scaled(hits: Iterable[Hit], floor: float) -> Iterator[Hit]:
    """Scaled so that the best file has 1, unless even that one is weaker than `floor`."""
    totals: dict[str, float] = defaultdict(float)
    for hit in hits:
        totals[hit.path] += hit.strength
    best = max([floor, *totals.values()])
    return (hit._replace(strength=hit.strength / best) for hit in hits)
