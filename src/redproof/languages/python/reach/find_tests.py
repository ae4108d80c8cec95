"""The tests that can reach each change, and its callers, without running anything."""

import contextlib
import heapq
import re
from collections.abc import Iterator, Sequence
from posixpath import basename, dirname, join, splitext
from typing import NamedTuple

import msgspec

from redproof.languages.python.cache_key import analysis_version
from redproof.languages.python.changes.scripts import names_file
from redproof.languages.python.layout import Layout
from redproof.languages.python.reach.callers import Users
from redproof.languages.python.reach.dynamic_lookups import Introspection
from redproof.languages.python.reach.grep import Search
from redproof.languages.python.reach.links import COSTS, Use
from redproof.languages.python.reach.liveness import Liveness, is_entry_point
from redproof.languages.python.reach.rank_tests import Ranking
from redproof.languages.python.reach.resolver import Key, Resolver
from redproof.languages.python.tests.discovery import Suite
from redproof.model.change import MODULE, Change, Reach, ReachingTest
from redproof.model.test_ids import TestId
from redproof.project.paths import ancestors, in_script_folder
from redproof.storage.cache import Cache, digest

# Keeps the work in proportion to the change. Counted in source bytes, so that the cache changes no result.
BUDGET = 2_500_000
BUDGET_PER_FILE = 100_000
MOST_LINKS_CACHED = 50_000
MOST_READERS = 20
SHARE_PER_LEVEL = 0.6
_DIRECT = frozenset({"call", "import", "self", "super", "instance", "fixture", "base class", "decorator", "override"})
_SEEN_THROUGH = frozenset({"alias", "constructor", "member"})
_SHOWING = ("str()", "format()", "print()", "pformat()", "pprint.pformat()")


class Route(NamedTuple):
    cost: int
    steps: int
    weakest: str  # the method of its least certain step


class Reacher:
    def __init__(self, layout: Layout, cache: Cache, changes: Sequence[Change]) -> None:
        self.layout = layout
        paths = {change.path for change in changes}
        self.resolver = Resolver(
            layout, cache, BUDGET + BUDGET_PER_FILE * len(paths), paths - layout.tree.entries.keys()
        )
        self.users = Users(self.resolver, Search(layout, cache))
        self.users.search.keep_to_the_neighbours_of(paths)
        self.suite = Suite(self.users)
        self._uses: dict[Key, list[Use]] = {}
        self._distances: dict[tuple[Key, ...], dict[TestId, float]] = {}
        files = [change.path for change in changes if not change.path.endswith(".py")]
        self.users.search.files_with(filter(None, (word for path in files for word in _words_for(path))))  # at once
        self._seeds = {change.id: dict(self._starts(change)) for change in changes}
        self.suite.explore([key for seeds in self._seeds.values() for key in seeds], frozenset(COSTS), SHARE_PER_LEVEL)
        self.liveness, self.ranking = Liveness(self.suite), Ranking(self.suite)
        self.introspection = Introspection(self.users)

    def _starts(self, change: Change) -> Iterator[tuple[Key, str]]:
        """The symbols that a change is, or that hold it, each with the method of that first step."""
        path = change.path
        if change.kind == "function":
            yield Key(path, change.name), ""
        elif change.kind == "values" and change.name != MODULE:
            yield from (
                (Key(path, name), "") for name in (change.name, *(f"{change.name}.{own}" for own in change.names))
            )
        elif path.endswith(".py"):
            outline = self.resolver.outline(path)
            for name in change.names:
                yield Key(path, name), ""
                yield from (
                    (Key(path, user), "call") for user in outline.words.get(name, ()) if name in outline.imports
                )
            yield Key(path, MODULE), "on import"
            yield from [(Key(path, "__main__"), "implicit")] * ("__main__" in outline.symbols)
        else:
            yield from self._readers(path) if change.at_import else self._readers_of_document(path)

    def _readers(self, path: str) -> Iterator[tuple[Key, str]]:
        for word in _words_for(path):
            pattern = re.compile(rf"[\0/]{re.escape(word)}(\0|/|$)")
            files = self.users.search.files_with([word])[word] if word else []
            if found := [use.user for file in files[:MOST_READERS] for use in self.users.links.mentions(file, pattern)]:
                yield from ((user, "string") for user in found)
                break
        packages = (folder for folder in ancestors(path) if self.layout.is_package(folder))
        yield from [(Key(join(package, "__init__.py"), MODULE), "on import") for package in packages][:1]

    def _readers_of_document(self, path: str) -> Iterator[tuple[Key, str]]:
        """Words such as "index" and "docs" are common, so it takes more to count as reading one."""
        words = [word for word in (basename(path), basename(dirname(path))) if word]
        pattern = re.compile(rf"[\0/]({'|'.join(map(re.escape, words))})(\0|/|$)")
        files = {file for own in self.users.search.files_with(words).values() for file in own[:MOST_READERS]}
        for file in sorted(files):
            if names_file(self.layout.tree.skim(file).decode(errors="replace"), path):
                yield from ((use.user, "string") for use in self.users.links.mentions(file, pattern))

    def of(self, change: Change) -> Reach:
        paths = self._shortest_paths(self._seeds[change.id])
        nearest = self._tests_on(paths)
        hosts = self.liveness.hosts(Key(change.path, change.name)) if change.kind == "function" else None
        to_class = self._distance_to(tuple(hosts)) if hosts else None
        ranked = self.ranking.order(change, {test: path.cost for test, path in nearest.items()}, to_class)
        if to_class is not None and change.name.endswith(".__repr__"):
            # Nearly any object is within reach of some `!r`, so that alone says nothing; a test that asks for it does.
            showing = [test for test in ranked if self._shows_an_object(test, to_class.get(test))]
            ranked = list(dict.fromkeys([*showing, *ranked])) if showing else []
            paths = {key: path for key, path in paths.items() if path.cost <= COSTS["implicit"]}
        complete = self.users.partial.isdisjoint(paths)
        links = [ReachingTest(test, nearest[test].weakest or "call", nearest[test].steps) for test in ranked]
        doubt = self._doubt(change, paths, complete)
        if not nearest and not doubt and not self.liveness.is_for_another_platform(change.path):
            doubt = self.introspection.doubt(list(self._seeds[change.id]))
        return Reach(links, self._callers(change), doubt, complete)

    def _tests_on(self, paths: dict[Key, Route]) -> dict[TestId, Route]:
        nearest: dict[TestId, Route] = {}
        for key, path in paths.items():  # cheapest first
            for test in self.liveness.tests.get(key, ()):
                nearest.setdefault(test, path)
        return nearest

    def _distance_to(self, classes: tuple[Key, ...]) -> dict[TestId, float]:
        if classes not in self._distances:
            paths = self._shortest_paths(dict.fromkeys(classes, ""), skip="base class")
            self._distances[classes] = {test: path.cost for test, path in self._tests_on(paths).items()}
        return self._distances[classes]

    def _shows_an_object(self, test: TestId, distance: float | None) -> bool:
        if distance is None:
            return False
        key = self.suite.tests_in(test.path).get(test)
        symbol = self.resolver.symbol(key) if key else None
        if symbol is None or re.search(r"(?<![a-z])repr(?![a-z])|Repr", test.name):
            return True
        if any(chain.partition("(")[0] == "repr" for chain in symbol.refs):
            return distance <= 2 * COSTS["call"]
        return any(chain.startswith(_SHOWING) for chain in symbol.refs) and distance <= COSTS["call"]

    def _shortest_paths(self, seeds: dict[Key, str], skip: str = "") -> dict[Key, Route]:
        """The cheapest path from each symbol that leads to a seed."""
        queue = sorted((Route(COSTS.get(method, 0), 0, method), key) for key, method in seeds.items())
        paths: dict[Key, Route] = {}
        while queue:
            path, key = heapq.heappop(queue)
            if key in paths:
                continue
            paths[key] = path
            if key not in self._uses:
                self._uses[key] = list(self.liveness.uses(key))
            for user, method in self._uses[key]:
                if user not in paths and method != skip:
                    step = COSTS[method]
                    weakest = method if step >= COSTS.get(path.weakest, 0) else path.weakest
                    heapq.heappush(queue, (Route(path.cost + step, path.steps + bool(step), weakest), user))
        return paths

    def _callers(self, change: Change) -> list[str]:
        """The product's definitions that use the change directly."""
        queue = [key for key, method in self._seeds[change.id].items() if not method]
        callers = {key for key, method in self._seeds[change.id].items() if method in ("call", "string")}
        for key in queue:
            for user, method in self.users.uses.get(key, ()):
                if method in _SEEN_THROUGH and user not in queue:
                    queue.append(user)
                elif method in _DIRECT:
                    callers.add(user)
        return sorted(key.id for key in callers if not self.layout.is_test_side(key.path) and key.id != change.id)

    def _is_aside(self, path: str) -> bool:
        """Tests name the scripts and helpers that they start, so an unnamed one gives no cause for doubt."""
        return self.layout.is_test_side(path) or (in_script_folder(path) and not self.layout.in_package(path))

    def _doubt(self, change: Change, paths: dict[Key, Route], complete: bool) -> str | None:
        if not change.path.endswith(".py"):
            return "which code reads this file cannot be told from the source"
        if not self.resolver.outline(change.path).parsed:
            return "redproof's Python cannot parse this file"
        if not complete:
            return "its users are too many to follow, or one of them cannot be parsed"
        if not self.users.links.in_text.isdisjoint(paths) and not self.liveness.is_ruled_out(
            Key(change.path, change.name)
        ):
            return "a string names it or its caller, so a template or generated code may call it"
        own = [key for key in paths if key.path == change.path or not self._is_aside(key.path)]
        if any(map(is_entry_point, own)):
            return "it is used by a program's entry point, which a test may start by name"
        if any(key.name == MODULE and not self.liveness.is_for_another_platform(key.path) for key in own):
            return "it is registered or run on import, and its module may be loaded by name"
        return None


def _words_for(path: str) -> tuple[str, str, str]:
    return basename(path), splitext(basename(path))[0], basename(dirname(path))


def reach_of(layout: Layout, cache: Cache, changes: Sequence[Change]) -> dict[str, Reach]:
    """By the id of each change. The answer follows from the tree alone, so it is cached like a parse."""
    if not changes:
        return {}
    key = digest("reach", analysis_version(), layout.tree.oid, ascii((layout.test_paths, changes)))
    with contextlib.suppress(msgspec.MsgspecError, UnicodeError):
        return msgspec.msgpack.decode(cache.load(key) or b"", type=dict[str, Reach])
    reacher = Reacher(layout, cache, changes)
    found = {change.id: reacher.of(change) for change in changes}
    if sum(len(reach.tests) for reach in found.values()) <= MOST_LINKS_CACHED:
        with contextlib.suppress(UnicodeError):
            cache.store(key, msgspec.msgpack.encode(found))
    return found
