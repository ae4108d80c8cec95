"""The tests of a tree, as far as its source tells, and which of them a symbol stands for.

For example:

    class Base:
        def setup_method(self): ...         stands for TestCart::test_empty and TestCart::test_total
        def test_empty(self): ...           stands for TestCart::test_empty

    class TestCart(Base):
        def test_total(self): ...           stands for TestCart::test_total
"""

import re
import sys
from collections.abc import Iterable, Iterator
from posixpath import basename, dirname

from redproof.languages.python.reach.callers import UseIndex
from redproof.languages.python.reach.grep import is_large_repository
from redproof.languages.python.reach.outline import Symbol
from redproof.languages.python.reach.resolver import SymbolId
from redproof.languages.python.tests.pytest_config import PytestConfig
from redproof.model.change import MODULE
from redproof.model.test_ids import TestId

DOCTEST = "doctest:"  # starts the name of a docstring's examples, as in `cart.py::doctest:Cart.total`
_MOST_SEARCHES = 4  # in a large repository
_SET_UP = re.compile(r"(async)?(set_?up|tear_?down)(_?(module|class|method|function|TestData))?", re.IGNORECASE)
_APPLIED_TO_ALL_TESTS = ("pytestmark", "pytest_generate_tests")


class Suite:
    """The tests of one tree. Subclasses in other files are known only once `explore` has found them."""

    def __init__(self, index: UseIndex) -> None:
        self.index, self.resolver, self.layout = index, index.resolver, index.layout
        self._tests_by_file: dict[str, dict[TestId, SymbolId]] = {}
        self._heirs: dict[SymbolId, list[SymbolId]] = {}

    # The tests in a file

    def tests_in(self, path: str) -> dict[TestId, SymbolId]:
        """The file's tests, inherited ones too, each with the function that defines it."""
        if path not in self._tests_by_file:
            self._tests_by_file[path] = dict(self._find_tests(path)) if self.layout.is_test_module(path) else {}
        return self._tests_by_file[path]

    def spelled_out(self, selectors: Iterable[TestId]) -> list[TestId]:
        """The selectors with each whole file replaced by its tests, where they can be told."""
        tests: list[TestId] = []
        for selector in selectors:
            if not selector.name and self.tests_in(selector.path):
                tests += self.tests_in(selector.path)
            else:
                tests.append(selector)
        return tests

    def _find_tests(self, path: str) -> Iterator[tuple[TestId, SymbolId]]:
        config = self.layout.config_for(path)
        for symbol in self.resolver.outline(path).symbols.values():
            key = SymbolId(path, symbol.name)
            if _is_top_level_test(symbol, config):
                yield _id_of(key), key
            elif symbol.kind == "class" and self._is_test_class(key):
                for name, definition in self._test_methods(key).items():
                    yield _id_of(SymbolId(path, f"{symbol.name}.{name}")), definition

    def _is_test_class(self, cls: SymbolId) -> bool:
        """Whether it is named as one, or derives from a library's class such as `TestCase`."""
        config = self.layout.config_for(cls.path)
        is_named_so = all(map(config.names_a_test_class, cls.name.split(".")))
        return is_named_so or any("Test" in base for base in self.resolver.lineage(cls).foreign_bases)

    def _test_methods(self, cls: SymbolId) -> dict[str, SymbolId]:
        config, methods = self.layout.config_for(cls.path), {}
        for owner in reversed(self.resolver.lineage(cls).classes):  # so that an override wins
            for symbol in self.resolver.outline(owner.path).symbols.values():
                if symbol.kind == "function" and symbol.owner == owner.name and not symbol.fixture:
                    if config.names_a_test(symbol.short_name) or symbol.short_name.startswith("test"):
                        methods[symbol.short_name] = SymbolId(owner.path, symbol.name)
        return methods

    # The tests that a symbol stands for

    def is_test(self, key: SymbolId) -> bool:
        """Whether it is a test function, or a test method that a class may have or inherit."""
        symbol = self.resolver.symbol(key)
        if not symbol or symbol.kind != "function" or symbol.fixture or not self.layout.is_test_side(key.path):
            return False
        can_be_collected = bool(symbol.owner) or self.layout.is_test_module(key.path)
        return can_be_collected and self.layout.config_for(key.path).names_a_test(symbol.short_name)

    def affects_its_scope(self, symbol: Symbol) -> bool:
        """Whether every test of the class, file or folder depends on it without naming it."""
        name = symbol.short_name
        return symbol.autouse or name in _APPLIED_TO_ALL_TESTS or bool(_SET_UP.fullmatch(name))

    def heirs(self, cls: SymbolId) -> list[SymbolId]:
        """A class and the subclasses that have been found."""
        if cls not in self._heirs:
            self._heirs[cls] = [cls]
            for use in self.index.uses.get(cls, ()):
                if use.method in ("base class", "alias"):
                    self._heirs[cls] += self.heirs(use.user)
        return self._heirs[cls]

    def tests_of(self, key: SymbolId) -> list[TestId]:
        """The tests that run this symbol because of what it is, not because they refer to it."""
        symbol = self.resolver.symbol(key)
        if symbol is None:
            return []
        tests = []
        if symbol.has_doctest and self.layout.config_for(key.path).has_doctest_modules:
            tests.append(TestId(key.path, DOCTEST + symbol.name.removeprefix(MODULE)))
        if symbol.owner:  # even in the product: a test class can inherit from any class
            tests += self._tests_of_member(key, symbol)
        elif self.layout.is_test_side(key.path):
            tests += self._tests_of_top_level(key, symbol)
        return tests

    def _tests_of_member(self, key: SymbolId, symbol: Symbol) -> list[TestId]:
        if symbol.kind == "class":
            return self._tests_in_class(key)
        classes = self.heirs(key.owner)
        if self.affects_its_scope(symbol):
            return [test for cls in classes for test in self._tests_in_class(cls)]
        candidates = (_id_of(SymbolId(cls.path, f"{cls.name}.{symbol.short_name}")) for cls in classes)
        return [test for test in candidates if self.tests_in(test.path).get(test) == key]

    def _tests_of_top_level(self, key: SymbolId, symbol: Symbol) -> list[TestId]:
        if symbol.kind == "class":
            return self._tests_in_class(key)
        if symbol.kind == "module" or self.affects_its_scope(symbol):
            is_conftest = basename(key.path) == "conftest.py"
            paths = self.layout.test_modules_in(dirname(key.path)) if is_conftest else [key.path]
            return [test for path in paths for test in self._tests_or_whole_file(path)]
        test = _id_of(key)
        return [test] if test in self.tests_in(key.path) else []

    def _tests_in_class(self, cls: SymbolId) -> list[TestId]:
        return list(filter(_id_of(cls).covers, self.tests_in(cls.path)))

    def _tests_or_whole_file(self, path: str) -> list[TestId]:
        if not self.layout.is_test_module(path):
            return []
        is_readable = self.resolver.can_read(path) and self.resolver.outline(path).parsed
        return list(self.tests_in(path)) if is_readable else [TestId(path)]

    # The search from symbols towards tests

    def explore(self, seeds: list[SymbolId], follow: frozenset[str], share: float = 1.0) -> None:
        """Finds the seeds' users, and theirs, level by level, by links of the kinds in `follow`.

        Each level may read that `share` of the budget that is left. One git search serves as many levels as it can.
        The symbols that were not dealt with in the end are marked as incomplete.
        """
        waiting, queued = list(dict.fromkeys(seeds)), set(seeds)
        seed_count = len(queued)
        is_large = share < 1 and is_large_repository(self.layout)
        for _ in range(_MOST_SEARCHES if is_large else sys.maxsize):
            self.index.search_ahead([key for key in waiting if not self._is_uncalled_test(key)])
            while level := list(filter(self._needs_no_search, waiting)):
                next_keys = self._explore_level(level, follow, share, sparingly=is_large and len(queued) > seed_count)
                waiting = [key for key in waiting if key not in self.index.uses]
                waiting += [key for key in next_keys if key not in queued]
                queued.update(waiting)
            if not waiting or self.resolver.budget <= 0:
                break
        self.index.incomplete.update(waiting)
        self._heirs.clear()

    def _explore_level(
        self, level: list[SymbolId], follow: frozenset[str], share: float, sparingly: bool
    ) -> list[SymbolId]:
        """Finds the uses of these symbols. Returns their users, and their classes, as a member can be inherited."""
        uses = self.index.uses
        uses |= {key: [] for key in level if self._is_uncalled_test(key)}
        self.index.find_uses([key for key in level if key not in uses], share, sparingly)
        users = [use.user for key in level for use in uses[key] if use.method in follow]
        classes = [key.owner for key in level if key.is_member]
        return list(dict.fromkeys(users + classes))

    def _needs_no_search(self, key: SymbolId) -> bool:
        return self._is_uncalled_test(key) or self.index.search.has_searched(self.index.words_for(key))

    def _is_uncalled_test(self, key: SymbolId) -> bool:
        """Whether it is a test that nothing in its file names. Other files are not searched for callers of a test."""
        return self.is_test(key) and key.short_name not in self.resolver.outline(key.path).words


def _id_of(key: SymbolId) -> TestId:
    return TestId(key.path, key.name.replace(".", "::"))


def _is_top_level_test(symbol: Symbol, config: PytestConfig) -> bool:
    """Whether it is a test function, or a test that is built: `test_x = make_test()`, `TestX = Machine.TestCase`."""
    if symbol.owner or symbol.fixture:
        return False
    if symbol.kind == "function":
        return config.names_a_test(symbol.name)
    is_built = symbol.kind == "value" and symbol.value.endswith(("()", "TestCase"))
    return is_built and (config.names_a_test(symbol.name) or config.names_a_test_class(symbol.name))
