"""Reading a text that a user names, whatever editor saved it."""

import codecs
import sys
from pathlib import Path

from redproof.model.errors import RedproofError

MOST_BYTES = 4 << 20
_WESTERN = "cp1252"
# What editors really save. On a short text, the rare encodings would often win by chance.
_ENCODINGS = (
    "utf_8 utf_16 utf_16_le utf_16_be utf_32 utf_32_le utf_32_be cp1250 cp1251 cp1252 cp1253 cp1254 cp1255 cp1256 "
    "koi8_r mac_roman cp932 euc_jp euc_kr gb18030 big5"
).split()


def read_text(name: str, what: str, most: int = MOST_BYTES) -> str:
    """The text of the file `name`, or of standard input for `-`. `what` names it in errors: `--draft`, `the issue`."""
    label = f"{what} on standard input" if name == "-" else f"{what} {name}"
    try:
        if name == "-":
            content = sys.stdin.buffer.read(most + 1)
        else:
            with Path(name).open("rb") as file:
                content = file.read(most + 1)
    except OSError as error:
        raise RedproofError("unreadable", f"cannot read {label}: {error.strerror}", "Name a text file.") from None
    return text_of(content, label, most)


def text_of(content: bytes, label: str, most: int = MOST_BYTES) -> str:
    """Like `decode`, with an error for what is too large or is not text."""
    if len(content) > most:
        raise RedproofError("too_large", f"{label} is larger than {most >> 20} MiB", "Leave out long logs.")
    text = decode(content)
    if text is None or text.startswith(("%PDF-", "{\\rtf")):
        raise RedproofError("not_text", f"{label} is not plain text", "Save it as Markdown or text, in UTF-8.")
    return text


def decode(content: bytes) -> str | None:
    """The text with `\\n` line endings, or None for binary content."""
    text = _decode(content)
    return None if text is None or "\0" in text else unix_lines(text.lstrip("\ufeff"))


def unix_lines(text: str) -> str:
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


def _decode(content: bytes) -> str | None:
    if b"\0" not in content and not content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        try:
            return content.decode()
        except UnicodeDecodeError:
            pass
    from charset_normalizer import from_bytes

    guesses = from_bytes(content, cp_isolation=_ENCODINGS, preemptive_behaviour=False)
    best = guesses.best()
    # A few accents fit many code pages equally well; of those, Windows' Western one is by far the commonest.
    western = (g for g in guesses if best and _WESTERN in g.could_be_from_charset and g.chaos <= best.chaos)
    chosen = next(western, best)
    return None if chosen is None else str(chosen)
