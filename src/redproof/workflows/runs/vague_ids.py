"""Matching a bare, dotted or partial test id against full ones."""

import re

from redproof.languages.registry import SUFFIXES
from redproof.model.test_ids import function_of

MODULE_SUFFIX = SUFFIXES["python"][0]  # only Python spells a file without its suffix, as in `tests.test_cart`


def words_of(test_id: str) -> list[str]:
    """The folders, module, classes and function of an id, however they were joined."""
    return re.findall(r"[^./\\:]+", function_of(test_id).replace(f"{MODULE_SUFFIX}::", "::")) or [test_id]


def words_of_group(test_id: str) -> list[str]:
    """Like `words_of`, for an id that may also be just a file's path."""
    return words_of(test_id.removesuffix(MODULE_SUFFIX))


def could_mean(vague: str, full: str) -> bool:
    """Whether a vague id, such as `TestCart.test_total`, could be one of the test `full`."""
    some, whole = words_of(vague), words_of(full)
    return some[-1] == whole[-1] and (set(some) <= set(whole) or some[-len(whole) :] == whole)


def could_hold(vague: str, full: str) -> bool:
    """Whether a vague id could mean the test, or a class, file or folder around it. A lone `test_x` is a function."""
    if vague.isidentifier() and vague[0].islower():
        return could_mean(vague, full)
    group, words = "::".join(words_of_group(vague)), words_of(full)
    return any(could_mean(group, "::".join(words[: end + 1])) for end in range(len(words)))
