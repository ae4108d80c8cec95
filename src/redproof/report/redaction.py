"""Taking home paths and the environment's secrets out of what will be shared."""

import contextlib
import functools
import json
import os
import pwd
import re
from collections.abc import Iterable
from typing import Any, TypeVar, get_args
from urllib.parse import quote, quote_plus

import msgspec

from redproof.model.secrets import secrets_in

Record = TypeVar("Record", bound=msgspec.Struct)
MASK = "***"
_SHORTEST_PIECE = 6
_CUT = re.compile(r"(\n[\[\]])?\.\.\.|…|\Z")  # what follows a cut, reading in either direction
# Not within another path; but a letter stands before it in `-I/home`, in a repr's `\n/home`, and after a colour code.
_START_OF_A_PATH = r"(?:(?<![\w~])|(?<=-[A-Za-z])|(?<=\\[nrt])|(?<=[\d\[]m))"
# These spell what stands in the repository, and must go on matching it. Only a test's parameters can hold more.
_NAMING_FIELDS = frozenset({"id", "subject", "path", "test", "tests", "pinned_by", "callers", "changes", "log"})


class Redactor:
    def __init__(self, secrets: Iterable[str], homes: Iterable[str]) -> None:
        self._secrets = sorted({own for value in secrets for own in _spellings(value)}, key=len, reverse=True)
        folders = sorted({home.rstrip("/") for home in homes if home.strip("/")}, key=len, reverse=True)
        self._home = re.compile(rf"{_START_OF_A_PATH}(?:{'|'.join(map(re.escape, folders)) or '(?!)'})(?![\w-])")

    @classmethod
    def of_this_process(cls) -> "Redactor":
        homes = [os.path.expanduser("~")]
        with contextlib.suppress(KeyError):
            homes.append(pwd.getpwuid(os.getuid()).pw_dir)
        return cls(secrets_in(os.environ), [*homes, *map(os.path.realpath, homes)])

    def text(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, MASK)
        for secret in self._secrets:  # pytest shortens a long value to its two ends, and long texts are cut
            if secret[:_SHORTEST_PIECE] in text or secret[-_SHORTEST_PIECE:] in text:
                text = _without_start(_without_start(text, secret)[::-1], secret[::-1])[::-1]
        return self._home.sub("~", text)

    def lines(self, text: str) -> str:
        return "\n".join(map(self.text, text.split("\n"))) if self.text(text) != text else text

    def record(self, record: Record) -> Record:
        changes = {name: self.value(getattr(record, name), name) for name in _fields_with_text(type(record))}
        return msgspec.structs.replace(record, **changes)

    def value(self, value: Any, field: str = "") -> Any:
        """Any part of a document. `field` is the name that it stands under."""
        if isinstance(value, str) and field in _NAMING_FIELDS:
            name, bracket, parameters = value.partition("[")
            return self._home.sub("~", name) + self.text(bracket + parameters)
        if isinstance(value, str):
            return self.text(value)
        if isinstance(value, dict):
            return {self.value(key, "id"): self.value(item, str(key)) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return type(value)(self.value(item, field) for item in value)
        return self.record(value) if isinstance(value, msgspec.Struct) else value


def redacted(record: Record) -> Record:
    return Redactor.of_this_process().record(record)


def _spellings(value: str) -> set[str]:
    """As it is, and as a repr, JSON or a URL shows it."""
    raw = os.fsencode(value)
    literals = (repr(value), ascii(value), repr(raw)[1:], repr(f'"{value}')[1:], json.dumps(value))
    return {value, quote(raw), quote(raw, safe=""), quote_plus(raw), *(literal[1:-1] for literal in literals)}


def _without_start(text: str, secret: str) -> str:
    """Masks each beginning of the secret that ends where the text was cut."""
    start = text.find(secret[:_SHORTEST_PIECE])
    while start >= 0:
        end = start + next((n for n, own in enumerate(secret) if not text.startswith(own, start + n)), len(secret))
        if _CUT.match(text, end) or text.startswith("...", end - 1):
            text = text[:start] + MASK + text[end:]
        start = text.find(secret[:_SHORTEST_PIECE], start + 1)
    return text


@functools.cache
def _fields_with_text(kind: type[msgspec.Struct]) -> list[str]:
    """Leaves out the fields that hold one of redproof's own words."""
    return [field.name for field in msgspec.structs.fields(kind) if _holds_text(field.type)]


def _holds_text(kind: object) -> bool:
    is_record = isinstance(kind, type) and issubclass(kind, msgspec.Struct)
    return kind in (str, object, Any) or is_record or any(map(_holds_text, get_args(kind)))
