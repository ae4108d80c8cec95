"""Reading from an exception what it says does not exist."""

import re
from collections.abc import Iterator

from redproof.model.observation import MissingName

_CALLABLE = r"(?:[\w<>.]+?\.)??(?P<owner>\w+?)(?:\.__(?:init|new)__)?\(\)"
_PATTERNS: dict[str, list[tuple[str, re.Pattern[str]]]] = {
    error: [(kind, re.compile(pattern)) for kind, pattern in patterns]
    for errors, patterns in {
        "ImportError ModuleNotFoundError": [
            ("module", r"No module named '(?P<name>[\w.]+)'"),
            ("name", r"cannot import name '(?P<name>\w+)' from (?:partially initialized module )?'(?P<owner>[\w.]+)'"),
        ],
        "NameError UnboundLocalError": [("name", r"(?:name|variable) '(?P<name>\w+)'")],
        "AttributeError": [
            ("name", r"module '(?P<owner>[\w.]+)' has no attribute '(?P<name>\w+)'"),
            ("attribute", r"^(?!'NoneType'|'_Opaque').*(?:has no|does not have the) attribute '(?P<name>\w+)'"),
            ("attribute", r"^(?P<name>\w+)$"),  # as enums and many a `__getattr__` put it
        ],
        "AssertionError": [("attribute", r"where False = hasattr\(.*, '(?P<name>\w+)'\)")],
        "TypeError": [
            ("arguments", r"^(?:type )?'(?P<owner>\w+)' is not subscriptable"),
            ("parameter", _CALLABLE + r" got (?:an unexpected keyword|multiple values for) argument '(?P<name>\w+)'"),
            (
                "arguments",
                _CALLABLE + r" (?:takes .*(?:positional arg|no arg)|missing \d+ required|got some positional)",
            ),
        ],
    }.items()
    for error in errors.split()
}


def lacks_in(error: str, message: str) -> Iterator[MissingName]:
    for kind, pattern in _PATTERNS.get(error, ()):
        if match := pattern.search(message):
            parts = match.groupdict()
            yield MissingName(kind, parts.get("name") or "", parts.get("owner") or "")  # type: ignore[arg-type]
            return
