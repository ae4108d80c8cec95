"""Outlines, cached by the file's content: a `cart.py` that is the same in ten commits is parsed once."""

import contextlib

import msgspec

from redproof.git.tree import Tree
from redproof.languages.python.cache_key import analysis_version
from redproof.languages.python.reach.build_outline import outline_of
from redproof.languages.python.reach.outline import ModuleOutline
from redproof.languages.python.syntax.module import parse
from redproof.model.errors import TooLarge
from redproof.storage.cache import Cache, digest

_DECODER = msgspec.msgpack.Decoder(ModuleOutline)


def load_outline(tree: Tree, path: str, cache: Cache) -> ModuleOutline:
    """The outline of a file. A file that the tree lacks counts as empty."""
    entry = tree.entries.get(path)
    if entry is None:
        return outline_of(parse(b""), 0)
    cache_key = digest("outline", analysis_version(), entry.oid)
    with contextlib.suppress(msgspec.MsgspecError, UnicodeError):
        return _DECODER.decode(cache.load(cache_key) or b"")
    try:
        content = tree.read(path) or b""
    except TooLarge:  # like any file that cannot be parsed, it makes reach unknown
        return outline_of(None, 0)
    outline = outline_of(parse(content), len(content))
    if not outline.parsed:  # next time, a newer Python may be at hand
        return outline
    for symbol in outline.symbols.values():
        symbol.strings = symbol.strings.encode(errors="replace").decode()  # msgpack cannot hold lone surrogates
    cache.store(cache_key, msgspec.msgpack.encode(outline))
    return outline
