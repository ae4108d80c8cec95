"""Digests of whole files, and the product files of two trees."""

import sys

from redproof.git.tree import Tree
from redproof.languages.python.stamps.digests import digested
from redproof.languages.python.stamps.facts import FORMAT
from redproof.languages.python.syntax.module import parse
from redproof.languages.python.trees import PythonTrees
from redproof.storage.cache import Cache, digest
from redproof.storage.digests import short_digest


class PythonProductFiles:
    """The product of a Python project, as `ProductFiles`."""

    def __init__(self, trees: PythonTrees, cache: Cache) -> None:
        self._trees, self._cache = trees, cache

    @property
    def changed_paths(self) -> list[str]:
        return self._trees.product_paths

    def is_in_package(self, path: str) -> bool:
        return self._trees.layout_with(path).in_package(path)

    def digest(self, tree: Tree, path: str) -> str:
        return file_digest(tree, self._cache, path)


def file_digest(tree: Tree, cache: Cache, path: str) -> str:
    """A digest of a file's code, or of its bytes if it is not Python. It is "" if the tree lacks the file."""
    entry = tree.entries.get(path)
    if entry is None:
        return ""
    if not path.endswith(".py"):
        return short_digest(entry.oid)
    key = digest(FORMAT, "code", sys.version, entry.oid)
    if cached := cache.load(key):
        return cached.decode(errors="replace")
    computed = source_digest(tree.read(path))
    if not computed:  # not cached: next time, a newer Python may be at hand
        return short_digest(entry.oid)
    cache.store(key, computed.encode())
    return computed


def source_digest(source: bytes | None) -> str | None:
    """A digest of a module's code, or None if it does not parse."""
    module = parse(source)
    return digested([module.tree]).digest if module else None
