"""The tests that a change adds or modifies, itself or through a fixture, helper, table or data file.

     @pytest.fixture
     def cart():
    -    return Cart(items=1)
    +    return Cart(items=2)

     def test_total(cart): ...      has changed, although its own text has not

`edited_symbols` and `data_files` say what each edited file touches. This module follows that to the tests.
"""

from posixpath import basename

from redproof.languages.python.reach.callers import UseIndex
from redproof.languages.python.reach.grep import WordSearch
from redproof.languages.python.reach.links import COSTS, SymbolUse
from redproof.languages.python.reach.resolver import Resolver, SymbolId
from redproof.languages.python.syntax.module import bound_names
from redproof.languages.python.tests.data_files import touched_by_data_file
from redproof.languages.python.tests.discovery import DOCTEST, Suite
from redproof.languages.python.tests.doctests import changed_examples, examples_in
from redproof.languages.python.tests.edited_symbols import EditedSymbols, Touched
from redproof.languages.python.tests.pytest_config import DEDICATED_FILES
from redproof.languages.python.trees import PythonTrees
from redproof.model.change import MODULE, ChangedTests
from redproof.model.test_ids import TestId
from redproof.storage.cache import Cache

MOST_DEPENDENT_TESTS = 100

# The links by which an edit changes a user. Importing an edited helper's module is not enough.
_DEPENDENCIES = frozenset(COSTS) - {"string", "on import"}


def suite_of(trees: PythonTrees, cache: Cache, at_base: bool = False) -> Suite:
    """The suite of the head, or of the base. It looks for users only in test-side files."""
    layout = trees.base_layout if at_base else trees.layout
    return Suite(UseIndex(Resolver(layout, cache), WordSearch(layout, cache, wanted=layout.is_test_side)))


def changed_tests(trees: PythonTrees, suite: Suite, base_suite: Suite) -> ChangedTests:
    """The head's changed tests, where a whole file may stand for its tests.

    A test has also changed if something that it used is gone, such as an autouse fixture. Only the base shows that.
    """
    tests = _ChangedTests(trees, suite, reverse=False).find()
    if any(_loses_something(trees, path) for path in trees.test_paths):
        at_base = _ChangedTests(trees, base_suite, reverse=True).find()
        for tier, base_tier in zip(tests, at_base, strict=True):
            tier += [test for test in base_suite.spelled_out(base_tier) if test in suite.tests_in(test.path)]
    return _without_overlap(tests, suite)


def changed_base_tests(trees: PythonTrees, base_suite: Suite) -> list[TestId]:
    """The base's tests that the change edits or removes, but for those that only share edited set-up."""
    tests = _without_overlap(_ChangedTests(trees, base_suite, reverse=True).find(), base_suite)
    return base_suite.spelled_out([*tests.edited, *tests.dependent])


def _loses_something(trees: PythonTrees, path: str) -> bool:
    """Whether the file is deleted, or no longer binds a name that it did."""
    if modules := trees.modules(path):
        old, new = modules
        return any(bound_names(body) - bound_names(new.scopes.get(scope, ())) for scope, body in old.scopes.items())
    return path not in trees.head


def _without_overlap(tests: ChangedTests, suite: Suite) -> ChangedTests:
    """Each test once, in its most direct tier. A helper that very many tests name is shared set-up."""
    edited = _uncovered(tests.edited, set())
    dependent = _uncovered(tests.dependent, set(edited))
    if len(suite.spelled_out(dependent)) > MOST_DEPENDENT_TESTS:
        return ChangedTests(edited, [], _uncovered([*dependent, *tests.shared], set(edited)))
    return ChangedTests(edited, dependent, _uncovered(tests.shared, {*edited, *dependent}))


def _uncovered(tests: list[TestId], covered: set[TestId]) -> list[TestId]:
    """The tests in order, without those that are `covered` or whose whole file is among them."""
    whole_files = {test.path for test in tests if not test.name}
    return sorted(
        {test for test in tests if (not test.name or test.path not in whole_files) and not test.is_among(covered)}
    )


class _ChangedTests:
    """Finds the changed tests of one suite: the head's, or with `reverse` the base's."""

    def __init__(self, trees: PythonTrees, suite: Suite, reverse: bool) -> None:
        self.trees, self.suite, self.layout, self.index = trees, suite, suite.layout, suite.index
        self.edits = EditedSymbols(trees, suite, reverse)

    def find(self) -> ChangedTests:
        seeds: list[SymbolId] = []
        tests = ChangedTests([], [], [])
        for path in self.trees.changed_paths:
            if path in self.layout.tree:
                tests.edited.extend(self._changed_doctests(path))
                touched = self._touched_by(path)
                seeds += touched.symbols
                for test in touched.tests:
                    (tests.edited if test.path == path else tests.dependent).append(test)
        self.suite.explore(seeds, _DEPENDENCIES)
        edited_symbols = set(seeds)
        for key in self._with_dependents(seeds):
            tier = self._tier(tests, key, is_edited=key in edited_symbols)
            # A doctest changes only with its examples.
            tier += [test for test in self.suite.tests_of(key) if DOCTEST not in test.name]
        return tests

    def _tier(self, tests: ChangedTests, key: SymbolId, is_edited: bool) -> list[TestId]:
        """The list for the tests that run this symbol."""
        symbol = self.suite.resolver.symbol(key)
        if symbol is None:
            return tests.dependent
        if not symbol.owner and (symbol.autouse or basename(key.path) == "conftest.py"):
            return tests.shared
        return tests.edited if is_edited and not self.suite.affects_its_scope(symbol) else tests.dependent

    def _touched_by(self, path: str) -> Touched:
        if path not in self.trees.test_paths or basename(path) in DEDICATED_FILES:
            return Touched([], [])
        if path.endswith(".py"):
            return self.edits.touched_in(path)
        if self.layout.is_doctest_file(path):
            return Touched([], [])
        return touched_by_data_file(self.suite, path)

    def _changed_doctests(self, path: str) -> list[TestId]:
        if not self.layout.is_in_suite(path):
            return []
        if self.layout.is_doctest_file(path):
            old, new = (tree.skim(path).decode(errors="replace") for tree in (self.trees.base, self.trees.head))
            return [TestId(path)] if examples_in(old) != examples_in(new) else []
        if self.layout.config_for(path).has_doctest_modules and (versions := self.edits.versions_of(path)):
            return [TestId(path, DOCTEST + name) for name in changed_examples(*versions)]
        return []

    def _with_dependents(self, seeds: list[SymbolId]) -> list[SymbolId]:
        """The seeds, and every symbol that depends on one, however indirectly."""
        queue, queued = list(dict.fromkeys(seeds)), set(seeds)
        for key in queue:
            for use in self.index.uses.get(key, ()):
                if self._is_dependency(key, use) and use.user not in queued:
                    queued.add(use.user)
                    queue.append(use.user)
        # What a conftest.py does on import is configuration, not part of any one test.
        return [key for key in queue if key.name != MODULE or self.layout.is_test_module(key.path)]

    def _is_dependency(self, key: SymbolId, use: SymbolUse) -> bool:
        """Whether an edit of the symbol changes this user."""
        if use.method == "implicit" and use.user.name == key.owner.name:
            # Any method of a `TestCase` counts as called by its base. That must not change all the class's tests.
            return not self.suite.tests_of(use.user)
        if use.method == "name":
            return self._may_get_an_instance(use.user.path, key)
        return use.method in _DEPENDENCIES

    def _may_get_an_instance(self, path: str, member: SymbolId) -> bool:
        """Whether a file's tests can get an object of the member's class: from the file, or from a shared module."""
        files = {use.user.path for cls in self.suite.heirs(member.owner) for use in self.index.uses.get(cls, ())}
        if path in files or path == member.path:
            return True
        providers = (file for file in files if file != member.path or basename(file) == "conftest.py")
        return any(not self.layout.is_test_module(file) for file in providers)
