"""Measuring, padding, cutting and wrapping text by terminal columns: `注` takes two, and a combining accent none.

`wcwidth` is imported only for text that needs it, so that the usual report does not pay for loading its tables.
"""

import re
import textwrap
from typing import Any

# Anything but ASCII and the marks that redproof itself writes, each of which takes one column.
_OF_UNKNOWN_WIDTH = re.compile("[^\x00-\x7f→…×·“”⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏]")


def width_of(text: str) -> int:
    """The number of columns that printable text takes."""
    if not _OF_UNKNOWN_WIDTH.search(text):
        return len(text)
    import wcwidth

    return wcwidth.width(text)


def padded(text: str, width: int) -> str:
    """The text, with spaces added on its right up to `width` columns."""
    return text + " " * (width - width_of(text))


def clipped(text: str, width: int) -> str:
    """As much of the text's start as fits in `width` columns."""
    if not _OF_UNKNOWN_WIDTH.search(text):
        return text[:width]
    import wcwidth

    return wcwidth.clip(text, 0, width, fillchar="")


def wrapped(text: str, width: int, **options: Any) -> list[str]:
    """The text in lines of at most `width` columns. It takes the options of `textwrap.wrap`."""
    if not _OF_UNKNOWN_WIDTH.search(text):
        return textwrap.wrap(text, width, **options)
    import wcwidth

    return wcwidth.wrap(text, width, **options)
