"""Reading from an exception's message what it says does not exist."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from redproof.model.observation import Failure

NameKind = Literal["module", "name", "attribute", "parameter", "arguments"]


class MissingName(NamedTuple):
    """Something that an exception says does not exist.

    The kind `arguments` has no name: it says that a call does not fit the signature of `owner`.
    """

    kind: NameKind
    name: str
    owner: str = ""


_CALLABLE = r"(?:[\w<>.]+?\.)??(?P<owner>\w+?)(?:\.__(?:init|new)__)?\(\)"
_IMPORT_MESSAGES: list[tuple[NameKind, str]] = [
    ("module", r"No module named '(?P<name>[\w.]+)'"),
    ("name", r"cannot import name '(?P<name>\w+)' from (?:partially initialized module )?'(?P<owner>[\w.]+)'"),
]
_NAME_MESSAGES: list[tuple[NameKind, str]] = [("name", r"(?:name|variable) '(?P<name>\w+)'")]
_MESSAGES: dict[str, list[tuple[NameKind, str]]] = {
    "ImportError": _IMPORT_MESSAGES,
    "ModuleNotFoundError": _IMPORT_MESSAGES,
    "NameError": _NAME_MESSAGES,
    "UnboundLocalError": _NAME_MESSAGES,
    "AttributeError": [
        ("name", r"module '(?P<owner>[\w.]+)' has no attribute '(?P<name>\w+)'"),
        # None and the probe's `_Opaque` are what a stub returns, so they lack every attribute.
        ("attribute", r"^(?!'NoneType'|'_Opaque').*(?:has no|does not have the) attribute '(?P<name>\w+)'"),
        ("attribute", r"^(?P<name>\w+)$"),  # as enums and many a `__getattr__` put it
    ],
    "AssertionError": [("attribute", r"where False = hasattr\(.*, '(?P<name>\w+)'\)")],
    "TypeError": [
        ("arguments", r"^(?:type )?'(?P<owner>\w+)' is not subscriptable"),
        ("parameter", _CALLABLE + r" got (?:an unexpected keyword|multiple values for) argument '(?P<name>\w+)'"),
        ("arguments", _CALLABLE + r" (?:takes .*(?:positional arg|no arg)|missing \d+ required|got some positional)"),
    ],
}


def missing_names(failure: Failure) -> list[MissingName]:
    """What a failure, and the errors that led to it, say is missing."""
    errors = ((failure.type, failure.message), *failure.causes)
    return [name for error, message in errors for name in missing_names_in(error, message)]


def missing_names_in(error: str, message: str) -> Iterator[MissingName]:
    """At most one name, from an exception's type and message."""
    for kind, pattern in _MESSAGES.get(error, ()):
        if match := re.search(pattern, message):
            parts = match.groupdict()
            yield MissingName(kind, parts.get("name") or "", parts.get("owner") or "")
            return
