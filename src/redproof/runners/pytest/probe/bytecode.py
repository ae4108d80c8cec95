"""Caches bytecode by content. Runs in every process of the probe, from its first import on.

Python trusts a `.pyc` by its source's size and whole-second time, so a same-size edit can run the old code.
The probe's processes therefore write none, and keep what they compile under a hash of the source instead.
"""

from __future__ import annotations

import _imp
import marshal
import os
import sys
import warnings
from collections.abc import Callable
from functools import partial
from importlib.machinery import SourceFileLoader
from importlib.util import MAGIC_NUMBER
from io import FileIO
from os import getpid, replace
from types import CodeType
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .lines import Tracer

try:
    from _blake2 import blake2b  # hashlib would load OpenSSL into every child process
except ImportError:
    from hashlib import blake2b

FOLDER = os.environ.get("REDPROOF_BYTECODE", "")
_INTERPRETER = MAGIC_NUMBER + repr((sys.version, sys.flags.optimize, sys._xoptions)).encode()
_CHECKSUM_BYTES = 16


def _checksum(key: bytes, content: bytes) -> bytes:
    return blake2b(content, digest_size=_CHECKSUM_BYTES, key=key).digest()


def cached(flavour: str, source: bytes, path: str, compile_it: Callable[[], CodeType]) -> CodeType:
    """The stored code for `source`, or else that of `compile_it`. `flavour` names the way that it is compiled."""
    if not FOLDER:
        return compile_it()
    key = blake2b(_INTERPRETER + flavour.encode() + source, digest_size=16, person=b"with checksum")
    entry = f"{FOLDER}/{key.hexdigest()}"
    try:
        with FileIO(entry) as stored:
            checksum, content = stored.read(_CHECKSUM_BYTES), stored.readall()
        if checksum == _checksum(key.digest(), content):  # marshal would load damaged code, or crash on it
            code: CodeType = marshal.loads(content)
            _imp._fix_co_filename(code, path)  # type: ignore[attr-defined]
            return code
    except (OSError, EOFError, ValueError, TypeError):
        pass
    with warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always")
        code = compile_it()
    if warned:  # the project's filters decide what a warning means, cached or not
        return compile_it()
    try:
        with FileIO(f"{entry}.{getpid()}", "w") as unfinished:
            content = marshal.dumps(code)
            unfinished.write(_checksum(key.digest(), content) + content)
        replace(f"{entry}.{getpid()}", entry)
    except OSError:
        pass
    return code


def cache_imports() -> None:
    """Make ordinary imports use the cache."""
    original: Callable[..., CodeType] = SourceFileLoader.source_to_code

    def source_to_code(loader: SourceFileLoader, data: Any, path: Any, *args: Any, **options: Any) -> CodeType:
        compile_it = partial(original, loader, data, path, *args, **options)
        if options or type(data) is not bytes or type(path) is not str:
            return compile_it()
        return cached("import", data, path, compile_it)

    if FOLDER:
        SourceFileLoader.source_to_code = source_to_code  # type: ignore[method-assign,assignment]


def cache_rewritten_tests(tracer: Tracer) -> None:
    """Make pytest use the cache for the modules whose assertions it rewrites.

    The project's own plugins are among them, so `tracer` may mark them.
    """
    import pytest
    from _pytest.assertion import rewrite

    original = getattr(rewrite, "_rewrite_test", None)
    if original is None or not FOLDER:
        return

    def rewrite_test(path: Any, config: Any) -> Any:
        if not sys.dont_write_bytecode:
            return original(path, config)
        flavour = f"pytest {pytest.__version__} {config.getini('enable_assertion_pass_hook')}"
        source, filename = path.read_bytes(), str(path)

        def compile_tree(tree: Any) -> CodeType:
            rewrite.rewrite_asserts(tree, source, filename, config)
            return compile(tree, filename, "exec", dont_inherit=True)  # type: ignore[no-any-return,unused-ignore]

        marked = tracer.mark(source, filename, compile_tree, flavour)
        # The first value only serves to write a .pyc.
        return None, marked or cached(flavour, source, filename, lambda: original(path, config)[1])

    rewrite._rewrite_test = rewrite_test  # type: ignore[assignment]
