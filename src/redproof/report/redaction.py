"""Taking home paths and the environment's secrets out of what will be shared."""

import functools
import json
import os
import re
from collections.abc import Iterable
from typing import Any, TypeVar, get_args
from urllib.parse import quote, quote_plus

import msgspec

from redproof.model.secrets import secrets_in
from redproof.system.process import home_folders

_StructT = TypeVar("_StructT", bound=msgspec.Struct)
MASK = "***"
_SHORTEST_PIECE = 6
_CUT = re.compile(r"(\n[\[\]])?\.\.\.|…|\Z")  # what follows a cut, reading in either direction
# Not within another path; but a letter stands before it in `-I/home`, in a repr's `\n/home`, and after a colour code.
_START_OF_A_PATH = r"(?:(?<![\w~])|(?<=-[A-Za-z])|(?<=\\[nrt])|(?<=[\d\[]m))"
# These spell what stands in the repository, and must go on matching it. Only a test's parameters can hold more.
_NAMING_FIELDS = frozenset(
    {"id", "commit", "subject", "path", "test", "tests", "pinned_by", "callers", "change", "changes", "held_by", "log"}
)


class Redactor:
    """Replaces secrets with `***` and home folders with `~`, in text or throughout a record."""

    def __init__(self, secrets: Iterable[str], homes: Iterable[str]) -> None:
        self._secrets = sorted(
            {spelling for secret in secrets for spelling in _spellings(secret)}, key=len, reverse=True
        )
        folders = sorted({home.rstrip("/") for home in homes if home.strip("/")}, key=len, reverse=True)
        self._home = re.compile(rf"{_START_OF_A_PATH}(?:{'|'.join(map(re.escape, folders)) or '(?!)'})(?![\w-])")

    @classmethod
    def of_this_process(cls) -> "Redactor":
        """A redactor for the secrets in this process's environment, and for its user's home."""
        homes = home_folders()
        return cls(secrets_in(os.environ), [*homes, *map(os.path.realpath, homes)])

    def text(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, MASK)
        for secret in self._secrets:  # a test runner shortens a long value to its two ends, and long texts are cut
            if secret[:_SHORTEST_PIECE] in text or secret[-_SHORTEST_PIECE:] in text:
                text = _mask_cut_end(_mask_cut_start(text, secret), secret)
        return self._home.sub("~", text)

    def lines(self, text: str) -> str:
        """The text, redacted line by line, so that every line keeps its number."""
        return "\n".join(map(self.text, text.split("\n"))) if self.text(text) != text else text

    def record(self, record: _StructT) -> _StructT:
        """A redacted copy of a record."""
        changes = {name: self.value(getattr(record, name), name) for name in _fields_with_text(type(record))}
        return msgspec.structs.replace(record, **changes)

    def value(self, value: Any, field: str = "") -> Any:
        """A redacted copy of any part of a document. `field` is the name that it stands under."""
        if isinstance(value, str) and field in _NAMING_FIELDS:
            return self._name(value)
        if isinstance(value, str):
            return self.text(value)
        if isinstance(value, dict):
            return {self.value(key, "id"): self.value(item, str(key)) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return type(value)(self.value(item, field) for item in value)
        return self.record(value) if isinstance(value, msgspec.Struct) else value

    def _name(self, name: str) -> str:
        """An id, path or subject, with secrets masked only from its first bracket on, where a test's parameters start.

        This is wider than `TestId.case` on purpose: a name that is cut short, or is no test id, must be masked too.
        """
        start, bracket, rest = name.partition("[")
        return self._home.sub("~", start) + self.text(bracket + rest)


def redacted(record: _StructT) -> _StructT:
    """A copy of a record without this process's secrets and home folder."""
    return Redactor.of_this_process().record(record)


def _spellings(value: str) -> set[str]:
    """The ways a secret can appear: as it is, and as a repr, JSON or a URL shows it."""
    raw = os.fsencode(value)
    literals = (repr(value), ascii(value), repr(raw)[1:], repr(f'"{value}')[1:], json.dumps(value))
    return {value, quote(raw), quote(raw, safe=""), quote_plus(raw), *(literal[1:-1] for literal in literals)}


def _mask_cut_start(text: str, secret: str) -> str:
    """The text with each cut-off start of the secret masked: `tok_k3Zq...` becomes `***...`."""
    start = text.find(secret[:_SHORTEST_PIECE])
    while start >= 0:
        mismatches = (index for index, character in enumerate(secret) if not text.startswith(character, start + index))
        end = start + next(mismatches, len(secret))
        if _CUT.match(text, end) or text.startswith("...", end - 1):
            text = text[:start] + MASK + text[end:]
        start = text.find(secret[:_SHORTEST_PIECE], start + 1)
    return text


def _mask_cut_end(text: str, secret: str) -> str:
    """The text with each cut-off end of the secret masked: `...tail4Wd8` becomes `...***`."""
    return _mask_cut_start(text[::-1], secret[::-1])[::-1]


@functools.cache
def _fields_with_text(kind: type[msgspec.Struct]) -> list[str]:
    """The fields that can hold free text. Those with a fixed set of values, such as a verdict, are left out."""
    return [field.name for field in msgspec.structs.fields(kind) if _holds_text(field.type)]


def _holds_text(kind: object) -> bool:
    is_record = isinstance(kind, type) and issubclass(kind, msgspec.Struct)
    return kind in (str, object, Any) or is_record or any(map(_holds_text, get_args(kind)))
