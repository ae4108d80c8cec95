"""Records as compact JSON."""

import json

import msgspec


def as_bytes(record: object) -> bytes:
    """The record as JSON. Invalid Unicode, which a file name or a test's output can hold, becomes `?`."""
    try:
        return msgspec.json.encode(record)
    except UnicodeEncodeError:
        return json.dumps(msgspec.to_builtins(record), ensure_ascii=False).encode(errors="replace")
