"""Whether two versions of a data file differ only in comments and layout."""

import contextlib
import json
import re
import tomllib
from collections.abc import Callable, Iterator
from posixpath import splitext

_QUOTED = r"""(?:"(?:[^"\\]|\\.)*"|'[^']*')"""
_BEFORE_A_COMMENT = re.compile(rf"""((?:{_QUOTED}|[^"'])*?)(?:(?:^|\s+)#.*|\s*)""")
_OPENS_A_BLOCK = re.compile(r"(?:^|\s)[|>][-+\d]*(?:\s+#.*|\s*)$")
_OPENS_A_QUOTE = re.compile(r"""(?:^|[-:\[{,])\s*["']""")


def _yaml_lines(text: str) -> Iterator[str]:
    """Without comments and blank lines. Where a `#` may be text, it stays."""
    lines, block, blanks = iter(text.splitlines()), None, 0
    for line in lines:
        indent = len(line) - len(line.lstrip())
        if block is not None and (indent > block or not line.strip()):
            yield line
            continue
        block = indent if _OPENS_A_BLOCK.search(line) and not line.lstrip().startswith("#") else None
        plain = _BEFORE_A_COMMENT.fullmatch(line)
        content = plain[1] if plain else line
        if not plain and _OPENS_A_QUOTE.search(line):  # a string that may go on for several lines
            yield from (line, *lines)
        elif content:
            continues_a_text = not re.search(r"^\s*-|:(\s|$)", content)
            yield "\n" * blanks * continues_a_text + content
        blanks = 0 if content else blanks + (not line.strip())


def _ini_lines(text: str) -> list[str]:
    return [line.rstrip() for line in text.splitlines() if line.strip() and not line.startswith(("#", ";"))]


# Compared as text, since a reader can tell 1 from 1.0, and one order of keys from another.
_READERS: dict[str, Callable[[bytes], object]] = {
    ".json": json.loads,
    ".toml": lambda content: tomllib.loads(content.decode()),
    **dict.fromkeys((".yaml", ".yml"), lambda content: list(_yaml_lines(content.decode()))),
    **dict.fromkeys((".ini", ".cfg"), lambda content: _ini_lines(content.decode())),
}


def is_comparable(path: str) -> bool:
    return splitext(path)[1] in _READERS


def same_data(path: str, old: bytes, new: bytes) -> bool:
    read = _READERS[splitext(path)[1]]
    with contextlib.suppress(ValueError, RecursionError):
        return bool(old and new) and repr(read(old)) == repr(read(new))
    return False
