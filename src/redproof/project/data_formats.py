"""Whether two versions of a data file differ only in comments and layout."""

import json
import tomllib
from collections.abc import Callable
from posixpath import splitext


def _yaml_events(content: bytes) -> list[tuple[object, ...]]:
    """What a YAML parser reports, without positions and styles.

    Values are not built: that would fail on an application's own tags, and readers disagree on what `no` or `010` is.
    For the same reason, adding or removing quotes always counts, while changing their kind does not.
    """
    import yaml

    loader = yaml.CSafeLoader if yaml.__with_libyaml__ else yaml.SafeLoader
    meaningful = ("value", "tag", "anchor", "version")
    events = []
    try:
        for event in yaml.parse(content, loader):
            is_unquoted = isinstance(event, yaml.ScalarEvent) and not event.style
            events.append((type(event), is_unquoted, *(getattr(event, field, None) for field in meaningful)))
    except yaml.YAMLError as error:
        raise ValueError("not YAML") from error
    return events


def _toml_values(content: bytes) -> object:
    return tomllib.loads(content.decode())


def _ini_lines(content: bytes) -> list[str]:
    lines = content.decode().splitlines()
    return [line.rstrip() for line in lines if line.strip() and not line.startswith(("#", ";"))]


_READERS: dict[str, Callable[[bytes], object]] = {
    ".json": json.loads,
    ".toml": _toml_values,
    ".yaml": _yaml_events,
    ".yml": _yaml_events,
    ".ini": _ini_lines,
    ".cfg": _ini_lines,
}


def is_comparable(path: str) -> bool:
    """Whether `same_data` knows the file's format."""
    return splitext(path)[1] in _READERS


def same_data(path: str, old: bytes, new: bytes) -> bool:
    """Whether a program would read the same from both versions. An empty or malformed version is never the same."""
    if not old or not new:
        return False
    read = _READERS[splitext(path)[1]]
    try:
        # `==` would not tell 1 from 1.0, or one order of keys from another. A program can.
        return repr(read(old)) == repr(read(new))
    except (ValueError, RecursionError):
        return False
