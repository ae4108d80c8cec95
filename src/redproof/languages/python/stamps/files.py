"""The tests of a tree: their files' facts, and their stamps."""

import contextlib
import os
import sys
from collections.abc import Collection, Iterator
from functools import cached_property
from posixpath import dirname, join, normpath

import msgspec

from redproof.git.tree import SYMLINK
from redproof.languages.python.layout import Layout
from redproof.languages.python.reach.resolver import Resolver, SymbolId
from redproof.languages.python.stamps.digests import digested, short_digest
from redproof.languages.python.stamps.facts import FORMAT, FileFacts, examples_digest, facts_of
from redproof.languages.python.syntax.module import parse
from redproof.languages.python.tests.discovery import DOCTEST
from redproof.model.events import Stamp
from redproof.model.test_ids import TestId
from redproof.project.paths import ancestors
from redproof.storage.cache import Cache, digest

_DECODER = msgspec.msgpack.Decoder(FileFacts)
_MOST_IDS_TO_SEARCH_FOR = 200


def code_digest(layout: Layout, cache: Cache, path: str) -> str:
    """Of a file's code, or of its bytes where it is not Python; "" if the tree does not hold it."""
    entry = layout.tree.entries.get(path)
    if entry is None or not path.endswith(".py"):
        return short_digest(entry.oid) if entry else ""
    key = digest(FORMAT, "code", sys.version, entry.oid)
    if known := cache.load(key):
        return known.decode(errors="replace")
    found = _digest_of(layout.tree.read(path))
    if found is None:  # not cached: next time, a newer Python may be at hand
        return short_digest(entry.oid)
    cache.store(key, found.encode())
    return found


def _digest_of(source: bytes | None) -> str | None:
    module = parse(source)
    return digested([module.tree]).digest if module else None


class TestFiles:
    """`is_on_disk` says that the tree is the working tree, where pytest also loads what git ignores."""

    def __init__(self, layout: Layout, cache: Cache, is_on_disk: bool = False) -> None:
        self.layout, self.tree, self.cache, self.is_on_disk = layout, layout.tree, cache, is_on_disk
        self._facts: dict[tuple[str, str], FileFacts] = {}
        self._conftests: dict[str, str] = {}

    @cached_property
    def _resolver(self) -> Resolver:
        return Resolver(self.layout, self.cache)

    def facts(self, path: str, oid: str = "") -> FileFacts:
        """Of the tree's file, or of the version `oid` of it."""
        if not path.endswith(".py"):
            return FileFacts()
        oid = oid or self.tree.entries[path].oid
        if (path, oid) not in self._facts:
            self._facts[path, oid] = self._load(path, oid)
        return self._facts[path, oid]

    def _load(self, path: str, oid: str) -> FileFacts:
        config = self.layout.config_for(path)
        naming = [config.words(option) for option in ("python_functions", "python_classes")]
        key = digest(FORMAT, sys.version, oid, repr(naming))
        with contextlib.suppress(msgspec.MsgspecError, UnicodeError):
            return _DECODER.decode(self.cache.load(key) or b"")
        facts = facts_of(parse(self.tree.repository.blob(oid)), config)
        if facts.parsed:
            self.cache.store(key, msgspec.msgpack.encode(facts))
        return facts

    def tests_in(self, path: str) -> list[str]:
        """The names of the tests that the file itself defines."""
        return [name for name, defined in self.facts(path).functions.items() if not defined.problem]

    def tests_under(self, holder: str) -> list[str]:
        """The ids of the tests in the file or class that an id names; none for any other id."""
        path, _, name = holder.partition("::")
        if path not in self.tree or (name and name not in self.facts(path).classes):
            return []
        return [f"{path}::{own}" for own in self.tests_in(path) if not name or own.startswith(f"{name}::")]

    def selector(self, function: str) -> TestId:
        """What a check must collect to run it. A text file's doctest is the whole file."""
        path, _, name = function.partition("::")
        if not path.endswith(".py"):
            return TestId(path)
        inner = None if name in self.facts(path).functions else self.doctest_name(path, name)
        return TestId(path, name if inner is None else DOCTEST + inner)

    def stamp(self, path: str, name: str) -> Stamp | None:
        """None where the tree has no such file, or it cannot be parsed."""
        if path not in self.tree or not self.facts(path).parsed:
            return None
        body, context = self._body_and_context(path, name)
        return Stamp(body=body, context=short_digest(context, self._conftests_of(path)))

    def read_ahead(self, path: str) -> object:
        """Parses what the stamps of a file's tests will need."""
        return path in self.tree and (self.facts(path), self._conftests_of(path))

    def _body_and_context(self, path: str, name: str) -> tuple[str, str]:
        facts = self.facts(path)
        if defined := facts.functions.get(name):
            return defined.body, defined.context
        if doctest := self.doctest(path, name):
            return doctest, ""
        owner = facts.classes.get(name.rpartition("::")[0])
        context = short_digest(owner.body, owner.context) if owner else facts.shared
        # Nothing says which code makes a generated test, so all of its file stands for it.
        return self.inherited(path, name) or code_digest(self.layout, self.cache, path), context

    def doctest(self, path: str, name: str) -> str | None:
        """The digest of the examples that pytest runs under this name."""
        if not path.endswith(".py"):
            text = self.tree.skim(path).decode(errors="replace")
            return examples_digest(text) if ">>>" in text else None
        inner = self.doctest_name(path, name)
        return None if inner is None else self.facts(path).doctests[inner]

    def doctest_name(self, path: str, name: str) -> str | None:
        """pytest's name for a doctest starts with its module's; this is the rest."""
        module = path.removesuffix(".py").removesuffix("/__init__").rpartition("/")[2]
        parts = name.split(".")
        inner = (".".join(parts[index + 1 :]) for index, part in enumerate(parts) if part == module)
        return next((own for own in inner if own in self.facts(path).doctests), None)

    def inherited(self, path: str, name: str) -> str | None:
        """The digest of the method that a class of this file inherits under that name."""
        owner, _, method = name.rpartition("::")
        if owner not in self.facts(path).classes:
            return None
        origin = self._resolver.member(SymbolId(path, owner.replace("::", ".")), method)
        defined = self.facts(origin.path).functions.get(origin.name.replace(".", "::")) if origin else None
        return defined.body if defined else None

    def _conftests_of(self, path: str) -> str:
        if path not in self._conftests:
            digests = (self._conftest(join(folder, "conftest.py")) for folder in ancestors(path))
            self._conftests[path] = " ".join(filter(None, digests))
        return self._conftests[path]

    def _conftest(self, file: str) -> str:
        if file in self.tree and self.tree.entries[file].mode == SYMLINK:
            file = normpath(join(dirname(file), os.fsdecode(self.tree.read(file) or b"")))
        if file in self.tree or not self.is_on_disk:
            return code_digest(self.layout, self.cache, file)
        try:
            content = (self.tree.repository.root / file).read_bytes()
        except OSError:
            return ""
        return _digest_of(content) or short_digest(content)

    def citing(self, criteria: Collection[str]) -> Iterator[tuple[str, str]]:
        """Each criterion that a test cites, with the id of that test."""
        if len(criteria) > _MOST_IDS_TO_SEARCH_FOR:
            paths = self.layout.python_files
        else:
            paths = sorted(self.tree.mentions({word for own in criteria for word in (own, own.replace("-", "_"))}))
        for path in filter(self.layout.is_test_module, paths):
            for name, defined in self.facts(path).functions.items():
                if not defined.problem or defined.problem[0] == "ambiguous":
                    yield from ((cited, f"{path}::{name}") for cited in defined.cites if cited in criteria)
