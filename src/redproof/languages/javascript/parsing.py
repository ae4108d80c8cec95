"""Parsing valid code that tree-sitter's grammars refuse.

Each such construct is disguised as one of the same length that they accept. The tree keeps the real text.
"""

import re
from collections.abc import Callable

from tree_sitter import Language, Node, Parser


def _blank(text: bytes) -> bytes:
    return re.sub(rb"[^\r\n]", b" ", text)


def _as_a_name(text: bytes) -> bytes:
    return b"_" + _blank(text[1:])


_IMPORT_TYPE = rb"""(import\(\s*["'][^"'\n]*["']\s*\))"""
_STYLED = rb"\b(?:styled(?:\.\w+|\([\w.\"']*\))|css|keyframes|createGlobalStyle)"

# The first group of each pattern is what gets disguised.
_DISGUISES: tuple[tuple[bytes, Callable[[bytes], bytes]], ...] = (
    (rb"\btypeof\s+" + _IMPORT_TYPE, _as_a_name),  # importOriginal<typeof import("./cart")>()
    (rb"\b" + _IMPORT_TYPE + rb"\.[A-Z]", _as_a_name),  # import("./cart").Item[]
    (rb"(?<!&)(&)(?!&|#?\w+;)", lambda _: b"|"),  # <p>Terms & conditions</p>; code can have `|` wherever it has `&`
    (rb"\\([ux])", lambda _: b"_"),  # String.raw`C:\users`
    (_STYLED + rb"(<[^`]*>)`", _blank),  # styled.div<{ wide: boolean }>`…`
    (rb"\bexport\s+(type)\s*\*", _blank),
    (rb"[<,]\s*(in\s+out|in|out)\s+[A-Z]", _blank),  # interface Box<in out T>
    (rb"""\bexport\b[^;"'()=]*\bfrom\s*["'][^"'\n]*["'][ \t]*(with\s*\{[^}]*\})""", _blank),
)


def parse(language: Language, content: bytes) -> Node:
    root = Parser(language).parse(content).root_node
    if not root.has_error:
        return root
    text = bytearray(content)
    for pattern, disguise in _DISGUISES:
        for match in re.finditer(pattern, content):
            text[match.start(1) : match.end(1)] = disguise(match[1])
    root = Parser(language).parse(text).root_node
    text[:] = content  # a node reads its text from this buffer
    return root
