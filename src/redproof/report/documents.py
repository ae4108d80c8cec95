"""Records as JSON, and their JSON Schemas."""

import json

import msgspec


def as_json(record: object) -> str:
    # The standard encoder escapes what a terminal would obey, and file names that are not valid UTF-8.
    text = json.dumps(msgspec.to_builtins(record))
    try:  # its own indenting is slow, and holds every token of a large trace in memory
        return msgspec.json.format(text, indent=2)
    except msgspec.DecodeError:  # for those file names
        return json.dumps(json.loads(text), indent=2)


def schema_of(record_type: type) -> str:
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return json.dumps(dialect | msgspec.json.schema(record_type), indent=2)
