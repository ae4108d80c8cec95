"""Claims of tests whose names are sentences, as in `cart.test.ts::total::adds the fee`."""

import re
from collections.abc import Callable, Iterator

_MOST_WORDS = 40
_CLOSING = {"`": "`", '"': '"', "“": "”"}
_TITLE_IS_COMPUTED = re.compile(r"\.(each|for)\b|\b(it|test|describe)\(\s*(`[^`]*\$\{|[^\s'\"`])")


def written_after(line: str, path: str, mention: str) -> Iterator[tuple[str, bool]]:
    """What follows `path::` wherever a line has the mention, and whether a closing quote shows where the name ends."""
    for match in re.finditer(re.escape(mention), line):
        before, after = line[: match.start()], line[match.start() :].partition(f"{path}::")[2]
        closing = _CLOSING.get(before[-1:])
        yield (after.partition(closing)[0], True) if closing and closing in after else (after, False)


def title_in(written: str, is_whole: bool, is_defined: Callable[[str], bool]) -> str | None:
    """The longest start of the text that names a test. If the text `is_whole`, all of it has to."""
    return next(filter(is_defined, [written] if is_whole else _starts(written)), None)


def _starts(text: str) -> Iterator[str]:
    ends = [word.end() for word in re.finditer(r"\S+", text)][:_MOST_WORDS]
    for end in reversed(ends):
        yield from dict.fromkeys((text[:end], text[:end].rstrip(".,;:!?)*")))


def may_hold(source: str, written: str) -> bool:
    """Whether a file could have the test under a title that its source does not spell out in full."""
    return written.rpartition("::")[2] in source or bool(_TITLE_IS_COMPUTED.search(source))
