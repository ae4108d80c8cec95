"""Which tests a symbol of a test-side file stands for."""

import re
import sys
from collections.abc import Iterable, Iterator
from posixpath import basename, dirname

from redproof.languages.python.reach.callers import Users
from redproof.languages.python.reach.grep import SMALL_ENOUGH_TO_SEARCH_WHOLE
from redproof.languages.python.reach.outline import Symbol
from redproof.languages.python.reach.resolver import Key
from redproof.model.change import MODULE
from redproof.model.test_ids import TestId

DOCTEST = "doctest:"
MOST_SEARCHES = 4  # in a large repository
_SET_UP = re.compile(r"(async)?(set_?up|tear_?down)(_?(module|class|method|function|TestData))?", re.IGNORECASE)
_FOR_ALL = ("pytestmark", "pytest_generate_tests")


def selector_of(key: Key) -> TestId:
    return TestId(key.path, key.name.replace(".", "::"))


class Suite:
    def __init__(self, users: Users) -> None:
        self.users, self.resolver, self.layout = users, users.resolver, users.layout
        self._in_file: dict[str, dict[TestId, Key]] = {}
        self._heirs: dict[Key, list[Key]] = {}

    def tests_in(self, path: str) -> dict[TestId, Key]:
        """The file's tests, inherited ones too, each with the function that defines it."""
        if path not in self._in_file:
            self._in_file[path] = dict(self._find_tests(path)) if self.layout.is_test_module(path) else {}
        return self._in_file[path]

    def spelled_out(self, selectors: Iterable[TestId]) -> list[TestId]:
        """The selectors with each whole file replaced by its tests, where they can be told."""
        return [test for own in selectors for test in (not own.name and list(self.tests_in(own.path))) or [own]]

    def _find_tests(self, path: str) -> Iterator[tuple[TestId, Key]]:
        config = self.layout.config_for(path)
        for symbol in self.resolver.outline(path).symbols.values():
            key = Key(path, symbol.name)
            if not symbol.owner and symbol.kind in ("function", "value") and not symbol.fixture:
                is_built = symbol.kind == "value" and (symbol.value.endswith(("()", "TestCase")))
                if ((symbol.kind == "function" or is_built) and config.names_a_test(symbol.name)) or (
                    is_built and config.names_a_test_class(symbol.name)
                ):
                    yield selector_of(key), key
            elif symbol.kind == "class" and self._is_test_class(key):
                for name, origin in self._test_methods(key).items():
                    yield selector_of(Key(path, f"{symbol.name}.{name}")), origin

    def _is_test_class(self, key: Key) -> bool:
        config = self.layout.config_for(key.path)
        by_name = all(map(config.names_a_test_class, key.name.split(".")))
        return by_name or any("Test" in base for base in self.resolver.lineage(key)[1])

    def _test_methods(self, cls: Key) -> dict[str, Key]:
        config, found = self.layout.config_for(cls.path), {}
        for owner in reversed(self.resolver.lineage(cls)[0]):
            for symbol in self.resolver.outline(owner.path).symbols.values():
                if symbol.kind == "function" and symbol.owner == owner.name and not symbol.fixture:
                    if config.names_a_test(symbol.short_name) or symbol.short_name.startswith("test"):
                        found[symbol.short_name] = Key(owner.path, symbol.name)
        return found

    def is_test(self, key: Key) -> bool:
        symbol = self.resolver.symbol(key)
        if not symbol or symbol.kind != "function" or symbol.fixture or not self.layout.is_test_side(key.path):
            return False
        can_be_collected = symbol.owner or self.layout.is_test_module(key.path)
        return bool(can_be_collected) and self.layout.config_for(key.path).names_a_test(symbol.short_name)

    def affects_its_scope(self, symbol: Symbol) -> bool:
        """Whether every test of the class, file or folder depends on it without naming it."""
        return symbol.autouse or symbol.short_name in _FOR_ALL or bool(_SET_UP.fullmatch(symbol.short_name))

    def heirs(self, cls: Key) -> list[Key]:
        """A class and the subclasses that have been found."""
        if cls not in self._heirs:
            self._heirs[cls] = [cls]
            for use in self.users.uses.get(cls, ()):
                if use.method in ("base class", "alias"):
                    self._heirs[cls] += self.heirs(use.user)
        return self._heirs[cls]

    def tests_of(self, key: Key) -> list[TestId]:
        """The tests that run this symbol because of what it is, not because they refer to it."""
        symbol, path = self.resolver.symbol(key), key.path
        if symbol is None:
            return []
        found = []
        if symbol.has_doctest and self.layout.config_for(path).has_doctest_modules:
            found.append(TestId(path, DOCTEST + symbol.name.removeprefix(MODULE)))
        if not self.layout.is_test_side(path) and not symbol.owner:
            return found
        for_all = self.affects_its_scope(symbol)
        if symbol.kind == "class" or (symbol.owner and for_all):
            classes = [key] if symbol.kind == "class" else self.heirs(Key(path, symbol.owner))
            return found + [
                test for cls in classes for test in self.tests_in(cls.path) if selector_of(cls).covers(test)
            ]
        if symbol.owner:
            tests = (
                selector_of(Key(cls.path, f"{cls.name}.{symbol.short_name}"))
                for cls in self.heirs(Key(path, symbol.owner))
            )
            return found + [test for test in tests if self.tests_in(test.path).get(test) == key]
        if for_all or symbol.kind == "module":
            paths = self.layout.test_modules_in(dirname(path)) if basename(path) == "conftest.py" else [path]
            return found + [test for own in paths for test in self._whole_file(own)]
        return found + [test for test in [selector_of(key)] if test in self.tests_in(path)]

    def _whole_file(self, path: str) -> list[TestId]:
        if not self.layout.is_test_module(path):
            return []
        readable = self.resolver.can_read(path) and self.resolver.outline(path).parsed
        return list(self.tests_in(path)) if readable else [TestId(path)]

    def explore(self, seeds: list[Key], follow: frozenset[str], share: float = 1.0) -> None:
        """Find the seeds' users, and theirs, level by level, by links of the kinds in `follow`."""
        seen, waiting = set(seeds), list(dict.fromkeys(seeds))
        is_large = share < 1 and len(self.layout.python_files) > SMALL_ENOUGH_TO_SEARCH_WHOLE
        for _ in range(MOST_SEARCHES if is_large else sys.maxsize):
            # A test has no callers. Like any method, it can be inherited, so its class is followed too.
            self.users.prepare([key for key in waiting if not self._is_only_a_test(key)])
            while level := [
                key for key in waiting if self._is_only_a_test(key) or self.users.search.knows(self.users.words(key))
            ]:
                self.users.uses |= {key: [] for key in level if self._is_only_a_test(key)}
                sparingly = is_large and seen != set(seeds)
                self.users.find([key for key in level if key not in self.users.uses], share, sparingly)
                found = [use.user for key in level for use in self.users.uses[key] if use.method in follow]
                found += [Key(key.path, key.name.rpartition(".")[0]) for key in level if "." in key.name]
                waiting = [key for key in waiting if key not in self.users.uses]
                waiting += [key for key in dict.fromkeys(found) if key not in seen]
                seen.update(waiting)
            if not waiting or self.resolver.budget <= 0:
                break
        self.users.partial.update(waiting)
        self._heirs.clear()

    def _is_only_a_test(self, key: Key) -> bool:
        return self.is_test(key) and key.name.rpartition(".")[2] not in self.resolver.outline(key.path).words
