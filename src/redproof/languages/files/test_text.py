"""Finding a test's own lines in a file of any language, by its name and by indentation."""

import re
from typing import NamedTuple

_ATTACHED_ABOVE = ("@", "#[", "[", "//", "# ")  # annotations and comments
_CLOSES = re.compile(r"\s*([)\]}{]|end\b)")
_PARAMETERS = re.compile(r"(?<=\w)(\(.*|\[.*|\{.*)$| #\d+$")  # as in `total(int)[2]`, and the number of a namesake


class TestText(NamedTuple):
    """The lines of a test, with the annotations and comments above it. `line` counts from 1."""

    line: int
    text: str


def find_test(source: str, name: str) -> TestText | None:
    """The test whose title stands in quotes in the source, or whose function is defined there."""
    title = name.rpartition("::")[2]
    spellings = [spelling for spelling in dict.fromkeys((title, _PARAMETERS.sub("", title))) if spelling]
    for spelling in spellings:
        start = _start_of(source, spelling) if spelling in source else None
        if start is not None:
            return _block_at(source.split("\n"), source.count("\n", 0, start))
    return None


def _start_of(source: str, title: str) -> int | None:
    escaped = re.escape(title)
    defined = rf"^[^\n=(.]*?(?<![\w.]){escaped}\s*\([^\n;]*$"
    quoted = rf"""["'`]{escaped}["'`]"""
    for pattern in (rf"^[^\n(]*\(?\s*{quoted}", defined, quoted):
        if match := re.search(pattern, source, re.MULTILINE):
            return match.start()
    return None


def _block_at(lines: list[str], start: int) -> TestText:
    first, last, depth = start, start, _indentation(lines[start])
    while first and lines[first - 1].strip().startswith(_ATTACHED_ABOVE):
        first -= 1
    for number in range(start + 1, len(lines)):
        line = lines[number]
        if not line.strip():
            continue
        if _indentation(line) < depth or (_indentation(line) == depth and not _CLOSES.match(line)):
            break
        last = number
    return TestText(first + 1, "\n".join(lines[first : last + 1]))


def _indentation(line: str) -> int:
    return len(line) - len(line.lstrip())
