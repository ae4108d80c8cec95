"""Splitting prose and identifiers into comparable terms."""

import re
from functools import lru_cache

_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W\d_A-Za-z]+")
# Taken off one after the other, so that `filter`, `filters` and `filtering` meet, as do `validate` and `validation`.
_ENDINGS = (
    re.compile(r"(?<=\w{3})(?:ies|ied|ings?|ed|es|(?<=\w{4})ly|(?<![su])s)$"),
    re.compile(r"(?<=\w{3})(?:(?<=iz)ation|ion|(?<=\w{4})[eo]r|e|y)$"),
)
STOP_WORDS = frozenset(
    "a about actual actually after also am an and any are as at be because been before behavior behaviour "
    "being bug but by can cannot com could describe description did do does doesn don e example expect "
    "expected fix following for from g get github had has have here how however http https i if in instead "
    "into is isn issue it its just like ll m me more my no not now of on one only or org other our out please "
    "problem reproduce s same see seems self should so some steps such t than thanks that the their them then "
    "there these they think this those to up us use used using ve very want was way we were what when where "
    "which while who why will with work works would www you your acceptance criteria".split()
)


@lru_cache(maxsize=1 << 16)
def stem(word: str) -> str:
    """The word in lower case, without its inflection."""
    root = word.lower()
    for ending in _ENDINGS:
        root = ending.sub("", root)
    return root[:-1] if len(root) > 3 and root[-1] == root[-2] else root


def terms_of(identifier: str) -> list[str]:
    """The stems of a name's parts, then that of the whole: `parseHTTPDates` gives pars, http, dat, parsehttpdat."""
    parts = _PART.findall(identifier)
    terms = [stem(part) for part in parts if len(part) > 1 and part.lower() not in STOP_WORDS]
    return [*terms, stem("".join(parts))] if len(parts) > 1 else terms
