"""The tests that can reach each change, and its callers, without running anything.

    reach_of(layout, cache, changes)["shop/cart.py::total"]
        tests:      test_total (by `import`, in 1 step), test_checkout (by `import`, in 2 steps)
        callers:    shop/cart.py::checkout
        doubt:      None

The steps are: choose each change's seeds, find their users level by level, drop what no test can get to, take the
cheapest route to each test, and rank the tests. Where the source may hide a route, the answer carries a doubt.
"""

import contextlib
import heapq
import re
from collections.abc import Sequence
from typing import NamedTuple

import msgspec

from redproof.languages.python.cache_key import analysis_version
from redproof.languages.python.layout import Layout
from redproof.languages.python.reach.callers import UseIndex
from redproof.languages.python.reach.dynamic_lookups import DynamicLookups
from redproof.languages.python.reach.grep import WordSearch
from redproof.languages.python.reach.links import COSTS, SymbolUse
from redproof.languages.python.reach.liveness import Liveness, is_entry_point
from redproof.languages.python.reach.rank_tests import ReachRanking
from redproof.languages.python.reach.resolver import Resolver, SymbolId
from redproof.languages.python.reach.starting_points import IS_THE_CHANGE, Seeds, seeds_of
from redproof.languages.python.tests.discovery import Suite
from redproof.model.change import MODULE, Change, Reach, ReachingTest
from redproof.model.test_ids import TestId
from redproof.project.paths import in_script_folder
from redproof.storage.cache import Cache, digest

# Keeps the work in proportion to the change. Counted in source bytes, so that the cache changes no result.
_BUDGET = 2_500_000
_BUDGET_PER_CHANGED_FILE = 100_000
_BUDGET_SHARE_PER_LEVEL = 0.6
_MOST_TESTS_CACHED = 50_000
# The links that make a user a caller, and those that only lead on to callers: who calls `Cart()` calls `Cart.__init__`.
_DIRECT = frozenset({"call", "import", "self", "super", "instance", "fixture", "base class", "decorator", "override"})
_TRANSPARENT = frozenset({"alias", "constructor", "member"})
_CALLS_THAT_PRINT = ("str()", "format()", "print()", "pformat()", "pprint.pformat()")


def reach_of(layout: Layout, cache: Cache, changes: Sequence[Change]) -> dict[str, Reach]:
    """The reach of each change, by its id. The answer follows from the tree alone, so it is cached like a parse."""
    if not changes:
        return {}
    cache_key = digest("reach", analysis_version(), layout.tree.oid, ascii((layout.test_paths, changes)))
    with contextlib.suppress(msgspec.MsgspecError, UnicodeError):
        return msgspec.msgpack.decode(cache.load(cache_key) or b"", type=dict[str, Reach])
    finder = ReachFinder(layout, cache, changes)
    reaches = {change.id: finder.reach_of(change) for change in changes}
    all_parsed = all(outline.parsed for outline in finder.resolver.outlines.values())  # a newer Python may do better
    if all_parsed and sum(len(reach.tests) for reach in reaches.values()) <= _MOST_TESTS_CACHED:
        with contextlib.suppress(UnicodeError):
            cache.store(cache_key, msgspec.msgpack.encode(reaches))
    return reaches


class _Route(NamedTuple):
    """A series of uses that leads from a symbol to a change."""

    cost: int
    steps: int  # without those that cost nothing
    weakest: str  # the method of its least certain step


class ReachFinder:
    """Explores the users of all the changes when it is made, and then answers for each change."""

    def __init__(self, layout: Layout, cache: Cache, changes: Sequence[Change]) -> None:
        self.layout = layout
        paths = {change.path for change in changes}
        budget = _BUDGET + _BUDGET_PER_CHANGED_FILE * len(paths)
        self.resolver = Resolver(layout, cache, budget, removed=paths - layout.tree.entries.keys())
        self.index = UseIndex(self.resolver, WordSearch(layout, cache))
        self.index.search.skip_unrelated_packages(paths)
        self.suite = Suite(self.index)
        self._seeds = seeds_of(self.index, changes)
        all_seeds = [key for seeds in self._seeds.values() for key in seeds]
        self.suite.explore(all_seeds, frozenset(COSTS), _BUDGET_SHARE_PER_LEVEL)
        self.liveness = Liveness(self.suite)
        self.ranking = ReachRanking(self.suite)
        self.dynamic_lookups = DynamicLookups(self.index)
        self._live_uses: dict[SymbolId, list[SymbolUse]] = {}
        self._class_costs: dict[tuple[SymbolId, ...], dict[TestId, float]] = {}

    def reach_of(self, change: Change) -> Reach:
        """The reach of one of the changes that the finder was made for."""
        seeds = self._seeds[change.id]
        routes = self._cheapest_routes(seeds)
        test_routes = self._routes_of_tests(routes)
        costs_to_class = self._costs_to_class_of(change)
        ranked = self.ranking.order(change, {test: route.cost for test, route in test_routes.items()}, costs_to_class)
        if costs_to_class is not None and change.name.endswith(".__repr__"):
            ranked = self._ranked_for_repr(ranked, costs_to_class)
            # What lies beyond the class itself gives no cause for doubt either.
            routes = {key: route for key, route in routes.items() if route.cost <= COSTS["implicit"]}
        complete = self.index.incomplete.isdisjoint(routes)
        tests = [ReachingTest(test, test_routes[test].weakest or "call", test_routes[test].steps) for test in ranked]
        doubt = self._doubt(change, routes, complete)
        if not test_routes and not doubt and not self.liveness.is_for_another_platform(change.path):
            doubt = self.dynamic_lookups.doubt(list(seeds))
        return Reach(tests, self._callers(change), doubt, complete)

    # Routes

    def _cheapest_routes(self, seeds: Seeds, skipped_method: str = "") -> dict[SymbolId, _Route]:
        """The cheapest route from each symbol that leads to a seed, cheapest first (Dijkstra's algorithm)."""
        queue = sorted((_Route(COSTS.get(method, 0), 0, method), key) for key, method in seeds.items())
        routes: dict[SymbolId, _Route] = {}
        while queue:
            route, key = heapq.heappop(queue)
            if key in routes:
                continue
            routes[key] = route
            if key not in self._live_uses:
                self._live_uses[key] = list(self.liveness.live_uses(key))
            for user, method in self._live_uses[key]:
                if user not in routes and method != skipped_method:
                    cost = COSTS[method]
                    steps = route.steps + 1 if cost else route.steps
                    weakest = method if cost >= COSTS.get(route.weakest, 0) else route.weakest
                    heapq.heappush(queue, (_Route(route.cost + cost, steps, weakest), user))
        return routes

    def _routes_of_tests(self, routes: dict[SymbolId, _Route]) -> dict[TestId, _Route]:
        test_routes: dict[TestId, _Route] = {}
        for key, route in routes.items():  # cheapest first
            for test in self.liveness.tests_of.get(key, ()):
                test_routes.setdefault(test, route)
        return test_routes

    def _costs_to_class_of(self, change: Change) -> dict[TestId, float] | None:
        """For a changed method, what it costs each test to get to a class that has it. None for any other change."""
        if change.kind != "function":
            return None
        classes = tuple(self.liveness.classes_with(SymbolId(change.path, change.name)) or ())
        if not classes:
            return None
        if classes not in self._class_costs:
            routes = self._cheapest_routes(dict.fromkeys(classes, IS_THE_CHANGE), skipped_method="base class")
            self._class_costs[classes] = {test: route.cost for test, route in self._routes_of_tests(routes).items()}
        return self._class_costs[classes]

    # `__repr__`

    def _ranked_for_repr(self, ranked: list[TestId], costs_to_class: dict[TestId, float]) -> list[TestId]:
        """The ranking with the tests that ask for a repr in front, or no tests if none does.

        Nearly any object is within reach of some `!r`, so that alone says nothing.
        """
        asking = [test for test in ranked if test in costs_to_class and self._asks_for_repr(test, costs_to_class[test])]
        return list(dict.fromkeys([*asking, *ranked])) if asking else []

    def _asks_for_repr(self, test: TestId, cost_to_class: float) -> bool:
        """Whether it has "repr" in its name, calls `repr` near the class, or prints something right beside it."""
        key = self.suite.tests_in(test.path).get(test)
        symbol = self.resolver.symbol(key) if key else None
        if symbol is None or re.search(r"(?<![a-z])repr(?![a-z])|Repr", test.name):
            return True
        if any(chain.partition("(")[0] == "repr" for chain in symbol.refs):
            return cost_to_class <= 2 * COSTS["call"]
        return any(chain.startswith(_CALLS_THAT_PRINT) for chain in symbol.refs) and cost_to_class <= COSTS["call"]

    # Callers and doubts

    def _callers(self, change: Change) -> list[str]:
        """The ids of the product's definitions that use the change directly."""
        seeds = self._seeds[change.id]
        queue = [key for key, method in seeds.items() if method == IS_THE_CHANGE]
        callers = {key for key, method in seeds.items() if method in ("call", "string")}
        for key in queue:
            for user, method in self.index.uses.get(key, ()):
                if method in _TRANSPARENT and user not in queue:
                    queue.append(user)
                elif method in _DIRECT and not self._names_only_as_a_type(user, key):
                    callers.add(user)
        return sorted(key.id for key in callers if not self.layout.is_test_side(key.path) and key.id != change.id)

    def _names_only_as_a_type(self, user: SymbolId, key: SymbolId) -> bool:
        symbol = self.resolver.symbol(user)
        return symbol is not None and key.short_name in symbol.types and self._is_class_or_alias(key)

    def _is_class_or_alias(self, key: SymbolId) -> bool:
        """A variable that holds types, as in `isinstance(x, NUMBERS)`, is really used there."""
        symbol = self.resolver.symbol(key)
        return symbol is not None and symbol.kind in ("class", "alias")

    def _doubt(self, change: Change, routes: dict[SymbolId, _Route], complete: bool) -> str | None:
        """Why more tests may reach the change than were found, or None."""
        if not change.path.endswith(".py"):
            return "which code reads this file cannot be told from the source"
        if not self.resolver.outline(change.path).parsed:
            return "this file does not parse"
        if not complete:
            return "its users are too many to follow, or one of them cannot be parsed"
        is_named_in_text = not self.index.links.strings.named_in_text.isdisjoint(routes)
        if is_named_in_text and not self.liveness.is_ruled_out(SymbolId(change.path, change.name)):
            return "a string names it or its caller, so a template or generated code may call it"
        # Tests name the scripts and helpers that they start, so an unnamed one gives no cause for doubt.
        users = [key for key in routes if key.path == change.path or not self._is_script_or_test(key.path)]
        if any(map(is_entry_point, users)):
            return "it is used by a program's entry point, which a test may start by name"
        if any(key.name == MODULE and not self.liveness.is_for_another_platform(key.path) for key in users):
            return "it is registered or run on import, and its module may be loaded by name"
        return None

    def _is_script_or_test(self, path: str) -> bool:
        return self.layout.is_test_side(path) or (in_script_folder(path) and not self.layout.in_package(path))
