"""Records as compact JSON."""

import json

import msgspec


def as_bytes(record: object) -> bytes:
    """Text that is not valid Unicode, as a file name or a test's output can be, gets question marks."""
    try:
        return msgspec.json.encode(record)
    except UnicodeEncodeError:
        return json.dumps(msgspec.to_builtins(record), ensure_ascii=False).encode(errors="replace")
