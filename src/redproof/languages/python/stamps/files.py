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
from redproof.languages.python.stamps.facts import FORMAT, FileFacts, examples_digest, facts_of
from redproof.languages.python.stamps.product import file_digest, source_digest
from redproof.languages.python.syntax.module import parse
from redproof.languages.python.tests.discovery import DOCTEST
from redproof.model.events import Stamp
from redproof.model.test_ids import TestId
from redproof.project.paths import ancestors
from redproof.storage.cache import Cache, digest
from redproof.storage.digests import short_digest

_DECODER = msgspec.msgpack.Decoder(FileFacts)
_MOST_IDS_TO_SEARCH_FOR = 200


class TestFiles:
    """The tests that a tree's files define, and their stamps.

    `is_on_disk` says that the tree is the working tree, where pytest also loads what git ignores.
    """

    def __init__(self, layout: Layout, cache: Cache, is_on_disk: bool = False) -> None:
        self.layout, self.tree, self.cache, self.is_on_disk = layout, layout.tree, cache, is_on_disk
        self._facts: dict[tuple[str, str], FileFacts] = {}
        self._conftests: dict[str, str] = {}

    @cached_property
    def _resolver(self) -> Resolver:
        return Resolver(self.layout, self.cache)

    def facts(self, path: str, oid: str = "") -> FileFacts:
        """The facts of the tree's file, or of the version `oid` of it."""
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
        if facts.parsed:  # otherwise a newer Python may be at hand next time
            self.cache.store(key, msgspec.msgpack.encode(facts))
        return facts

    def tests_in(self, path: str) -> list[str]:
        """The names of the tests that the file itself defines."""
        return [name for name, defined in self.facts(path).functions.items() if not defined.why_unlocated]

    def tests_under(self, holder: str) -> list[str]:
        """The ids of the tests in the file or class that an id names; none for any other id."""
        group = TestId.parse(holder)
        if group.case or group.path not in self.tree or (group.name and not self.is_class(group.path, group.name)):
            return []
        prefix = f"{group.name}::" if group.name else ""
        return [TestId(group.path, name).id for name in self.tests_in(group.path) if name.startswith(prefix)]

    def is_class(self, path: str, name: str) -> bool:
        return name in self.facts(path).classes

    def selector(self, function: str) -> TestId:
        """What a check must collect to run it. A text file's doctest is the whole file."""
        test = TestId.parse(function)
        path, name = test.path, test.name
        if not path.endswith(".py"):
            return TestId(path)
        inner = None if name in self.facts(path).functions else self.doctest_name(path, name)
        return TestId(path, name if inner is None else DOCTEST + inner)

    def stamp(self, path: str, name: str) -> Stamp | None:
        """The test's present stamp. None where the tree has no such file, or it cannot be parsed."""
        if path not in self.tree or not self.facts(path).parsed:
            return None
        body, context = self._body_and_context(path, name)
        return Stamp(body=body, context=short_digest(context, self._digest_of_conftests(path)))

    def read_ahead(self, path: str) -> None:
        """Parse what the stamps of a file's tests will need."""
        if path in self.tree:
            self.facts(path)
            self._digest_of_conftests(path)

    def _body_and_context(self, path: str, name: str) -> tuple[str, str]:
        facts = self.facts(path)
        if defined := facts.functions.get(name):
            return defined.body, defined.context
        if doctest := self.doctest_digest(path, name):
            return doctest, ""
        owner = facts.classes.get(TestId(path, name).parent.name)
        context = short_digest(owner.body, owner.context) if owner else facts.shared
        # Nothing says which code makes a generated test, so all of its file stands for it.
        return self.inherited_digest(path, name) or file_digest(self.tree, self.cache, path), context

    def doctest_digest(self, path: str, name: str) -> str | None:
        """The digest of the examples that pytest runs under this name."""
        if not path.endswith(".py"):
            text = self.tree.skim(path).decode(errors="replace")
            return examples_digest(text) if ">>>" in text else None
        inner = self.doctest_name(path, name)
        return None if inner is None else self.facts(path).doctests[inner]

    def doctest_name(self, path: str, name: str) -> str | None:
        """What pytest's name for a doctest adds to its module's: `Cart.total` for `shop.cart.Cart.total`."""
        module = path.removesuffix(".py").removesuffix("/__init__").rpartition("/")[2]
        parts = name.split(".")
        endings = (".".join(parts[index + 1 :]) for index, part in enumerate(parts) if part == module)
        return next((ending for ending in endings if ending in self.facts(path).doctests), None)

    def inherited_digest(self, path: str, name: str) -> str | None:
        """The digest of the method that a class of this file inherits under that name."""
        test = TestId(path, name)
        owner, method = test.parent.name, test.short_name
        if owner not in self.facts(path).classes:
            return None
        origin = self._resolver.member(SymbolId(path, owner.replace("::", ".")), method)
        defined = self.facts(origin.path).functions.get(origin.name.replace(".", "::")) if origin else None
        return defined.body if defined else None

    def _digest_of_conftests(self, path: str) -> str:
        if path not in self._conftests:
            digests = (self._digest_of_conftest(join(folder, "conftest.py")) for folder in ancestors(path))
            self._conftests[path] = " ".join(filter(None, digests))
        return self._conftests[path]

    def _digest_of_conftest(self, file: str) -> str:
        if file in self.tree and self.tree.entries[file].mode == SYMLINK:
            file = normpath(join(dirname(file), os.fsdecode(self.tree.read(file) or b"")))
        if file in self.tree or not self.is_on_disk:
            return file_digest(self.tree, self.cache, file)
        try:
            content = (self.tree.repository.root / file).read_bytes()
        except OSError:
            return ""
        return source_digest(content) or short_digest(content)

    def citing(self, criteria: Collection[str]) -> Iterator[tuple[str, str]]:
        """Each criterion that a test cites, with the id of that test."""
        if len(criteria) > _MOST_IDS_TO_SEARCH_FOR:
            paths = self.layout.python_files
        else:
            spellings = {word for criterion in criteria for word in (criterion, criterion.replace("-", "_"))}
            paths = sorted(self.tree.mentions(spellings, ["*.py"]))
        for path in filter(self.layout.is_test_module, paths):
            for name, defined in self.facts(path).functions.items():
                if not defined.why_unlocated or defined.why_unlocated.location == "ambiguous":
                    yield from ((cited, f"{path}::{name}") for cited in defined.cites if cited in criteria)
