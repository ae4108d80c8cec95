"""Records as JSON, and their JSON Schemas."""

import json
from typing import TypeVar

import msgspec

_T = TypeVar("_T")


def as_json(record: object) -> str:
    """A record as indented JSON, in ASCII."""
    # The standard encoder escapes what a terminal would obey, and file names that are not valid UTF-8.
    text = json.dumps(msgspec.to_builtins(record))
    try:  # the standard indenting is slow, and holds every token of a large trace in memory
        return msgspec.json.format(text, indent=2)
    except msgspec.DecodeError:  # msgspec refuses the escapes of those file names
        return json.dumps(json.loads(text), indent=2)


def from_json(document: str, record_type: type[_T]) -> _T:
    """The record that `as_json` wrote. The standard parser reads it, as it accepts any file name."""
    return msgspec.convert(json.loads(document), record_type)


def schema_of(record_type: type) -> str:
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return json.dumps(dialect | msgspec.json.schema(record_type), indent=2)
