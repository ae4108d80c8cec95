"""Records as JSON, and their JSON Schemas."""

import json

import msgspec


def as_json(record: object) -> str:
    # The standard encoder escapes what a terminal would obey, and file names that are not valid UTF-8.
    return json.dumps(msgspec.to_builtins(record), indent=2)


def schema_of(record_type: type) -> str:
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return json.dumps(dialect | msgspec.json.schema(record_type), indent=2)
