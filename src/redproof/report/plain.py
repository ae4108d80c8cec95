"""Showing users' text literally, so that neither a terminal nor Markdown acts on it."""

import re

# Control characters could move the cursor or recolour a terminal; bidirectional marks could reorder a line.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """The text on one line, with anything that a terminal would obey spelled out."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def code_span(text: str) -> str:
    """Markdown that shows the text literally, on one line."""
    text = printable(text)
    fence = "`" * (_longest_backticks(text) + 1)
    padding = " " if "`" in text else ""
    return f"{fence}{padding}{text}{padding}{fence}"


def code_block(text: str, language: str = "") -> str:
    """Markdown that shows the text literally, in a fence that the text cannot close."""
    fence = "`" * max(3, _longest_backticks(text) + 1)
    return "\n".join([fence + language, *(printable(line.expandtabs(4)) for line in text.splitlines()), fence])


def _longest_backticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)
