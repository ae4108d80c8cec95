"""Reading a project's TOML manifest, for what `init` needs to know of it."""

import tomllib
from typing import Any


def parse_manifest(content: bytes) -> dict[str, Any]:
    """The manifest's tables. Empty if it is broken; whichever tool needs the file will say so."""
    try:
        return tomllib.loads(content.decode("utf-8-sig"))
    except ValueError:
        return {}


def has_entry(manifest: dict[str, Any], *keys: str) -> bool:
    """Whether the nested tables hold this key, as in `has_entry(manifest, "tool", "redproof")`."""
    value: object = manifest
    for key in keys:
        if not isinstance(value, dict) or key not in value:
            return False
        value = value[key]
    return True
