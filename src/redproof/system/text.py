"""Reading a file that a user names, whatever editor saved it."""

import contextlib
import sys
from pathlib import Path

from redproof.model.errors import RedproofError

MOST_BYTES = 4 << 20
# What editors really save. On a short text, the rare encodings would often win by chance.
_ENCODINGS = (
    "utf_8 utf_16 utf_16_le utf_16_be utf_32 utf_32_le utf_32_be cp1250 cp1251 cp1252 cp1253 cp1254 cp1255 cp1256 "
    "koi8_r mac_roman cp932 euc_jp euc_kr gb18030 big5"
).split()
_DOCUMENT_SIGNATURES = ("%PDF-", "{\\rtf")


def read_bytes(name: str, what: str, most: int = MOST_BYTES) -> bytes:
    """The content of the file `name`, or of standard input for `-`, for a parser that knows its format's encoding.

    `what` names the file in errors: `--draft`, `the issue`. More than `most` bytes are refused.
    """
    label = _label(name, what)
    try:
        if name == "-":
            content = sys.stdin.buffer.read(most + 1)
        else:
            with Path(name).open("rb") as file:
                content = file.read(most + 1)
    except OSError as error:
        raise RedproofError("unreadable", f"cannot read {label}: {error.strerror}", "Name a text file.") from None
    _require_size(content, label, most)
    return content


def read_text(name: str, what: str, most: int = MOST_BYTES) -> str:
    """Like `read_bytes`, but decoded."""
    return text_of(read_bytes(name, what, most), _label(name, what), most)


def text_of(content: bytes, label: str, most: int = MOST_BYTES) -> str:
    """Like `decode`, with an error for what is too large or is not text."""
    _require_size(content, label, most)
    text = decode(content)
    if text is None or text.startswith(_DOCUMENT_SIGNATURES):
        raise RedproofError("not_text", f"{label} is not plain text", "Save it as Markdown or text, in UTF-8.")
    return text


def decode(content: bytes) -> str | None:
    """The text with `\\n` line endings and no byte order mark, or None for binary content."""
    text = _in_likeliest_encoding(content)
    if text is None or "\0" in text:
        return None
    return unix_lines(text.lstrip("\ufeff"))


def unix_lines(text: str) -> str:
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


def _label(name: str, what: str) -> str:
    return f"{what} on standard input" if name == "-" else f"{what} {name}"


def _require_size(content: bytes, label: str, most: int) -> None:
    if len(content) > most:
        raise RedproofError("too_large", f"{label} is larger than {most >> 20} MiB", "Leave out long logs.")


def _in_likeliest_encoding(content: bytes) -> str | None:
    if b"\0" not in content:  # English in UTF-16 is valid UTF-8 too, but full of NULs
        with contextlib.suppress(UnicodeDecodeError):
            return content.decode()
    from charset_normalizer import from_bytes

    guesses = from_bytes(content, cp_isolation=_ENCODINGS, preemptive_behaviour=False)
    best = guesses.best()
    if best is None:
        return None
    # A few accents fit several code pages equally well, and the library has no option to prefer one. Windows' Western
    # one is by far the commonest, so it wins a tie.
    western = (guess for guess in guesses if "cp1252" in guess.could_be_from_charset and guess.chaos <= best.chaos)
    return str(next(western, best))
