"""The tests that can reach each change, and its callers, without running anything."""

import heapq
import re
from collections.abc import Iterator, Sequence
from posixpath import basename, dirname, join, splitext

from redproof.model.change import MODULE, Change, Reach
from redproof.model.observation import Selector
from redproof.source.layout import Layout
from redproof.source.paths import ancestors
from redproof.source.resolver import Key, Resolver
from redproof.source.suite import Suite
from redproof.source.users import COSTS, Users, module_word
from redproof.storage.cache import Cache

# Keeps the work in proportion to the change. Counted in source bytes, so that the cache changes no result.
BUDGET = 2_000_000
BUDGET_PER_FILE = 100_000
SHARE_PER_LEVEL = 0.6
_DIRECT = frozenset({"call", "import", "self", "instance", "fixture", "base class", "decorator", "override"})
_SEEN_THROUGH = frozenset({"alias", "constructor", "member"})
_WORDS = re.compile(r"[A-Z]?[a-z]{3,}")


class Reacher:
    def __init__(self, layout: Layout, cache: Cache, changes: Sequence[Change]) -> None:
        self.layout = layout
        self.resolver = Resolver(layout, cache, BUDGET + BUDGET_PER_FILE * len({change.path for change in changes}))
        self.users = Users(self.resolver)
        self.suite = Suite(self.users)
        self._tests: dict[Key, list[Selector]] = {}
        self._seeds = {change.id: dict(self._starts(change)) for change in changes}
        self.suite.explore([key for seeds in self._seeds.values() for key in seeds], frozenset(COSTS), SHARE_PER_LEVEL)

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
            yield from self._readers(path)

    def _readers(self, path: str) -> Iterator[tuple[Key, str]]:
        for word in (basename(path), splitext(basename(path))[0], basename(dirname(path))):
            pattern = re.compile(rf"[\0/]{re.escape(word)}(\0|/|$)")
            files = self.users.files_with([word])[word] if word else []
            if found := [use.user for file in files[:20] for use in self.users.mentions(file, pattern)]:
                yield from ((user, "string") for user in found)
                break
        packages = (folder for folder in ancestors(path) if self.layout.is_package(folder))
        yield from [(Key(join(package, "__init__.py"), MODULE), "on import") for package in packages][:1]

    def of(self, change: Change) -> Reach:
        paths = self._shortest_paths(self._seeds[change.id])
        nearest: dict[Selector, tuple[float, str, int]] = {}
        affinity = _Affinity(change)
        for key, (cost, method, steps) in paths.items():
            if key not in self._tests:
                self._tests[key] = self.suite.tests_of(key)
            tests = self._tests[key]
            for test in tests:
                rank = cost + (len(tests) > 1) - affinity.of(test)
                if test not in nearest or rank < nearest[test][0]:
                    nearest[test] = (rank, method or "call", steps)
        ranked = sorted(nearest, key=lambda test: (nearest[test][0], test))
        complete = self.users.partial.isdisjoint(paths)
        doubt = self._doubt(change, paths, complete)
        return Reach([(test, *nearest[test][1:]) for test in ranked], self._callers(change), doubt, complete)

    def _shortest_paths(self, seeds: dict[Key, str]) -> dict[Key, tuple[int, str, int]]:
        """For each symbol that leads to a seed: the cheapest path's cost, its weakest link and its length."""
        queue = sorted((COSTS.get(method, 0), key, method, 0) for key, method in seeds.items())
        paths: dict[Key, tuple[int, str, int]] = {}
        while queue:
            cost, key, weakest, steps = heapq.heappop(queue)
            if key in paths:
                continue
            paths[key] = (cost, weakest, steps)
            for user, method in self.users.uses.get(key, ()):
                if user not in paths:
                    step = COSTS[method]
                    link = method if step >= COSTS.get(weakest, 0) else weakest
                    heapq.heappush(queue, (cost + step, user, link, steps + bool(step)))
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

    def _doubt(self, change: Change, paths: dict[Key, tuple[int, str, int]], complete: bool) -> str | None:
        if not change.path.endswith(".py"):
            return "which code reads this file cannot be told from the source"
        if not self.resolver.outline(change.path).parsed:
            return "redproof's Python cannot parse this file"
        if not complete:
            return "its users are too many to follow, or one of them cannot be parsed"
        if any(key.name in ("__main__", "main", "cli") or key.path.endswith("__main__.py") for key in paths):
            return "it is used by a program's entry point, which a test may start by name"
        if any(key.name == MODULE for key in paths):
            return "it is registered or run on import, and its module may be loaded by name"
        return None


class _Affinity:
    """Of equally near tests, one that is named after the change is likelier to run it."""

    def __init__(self, change: Change) -> None:
        self.module = module_word(change.path).strip("_")
        *owners, name = change.name.split(".")
        self.own = _stems(" ".join([name, *change.names]))
        self.owners = _stems(" ".join(owners)) - self.own

    def of(self, test: Selector) -> float:
        name = test.id.lower()
        own = sum(stem in name for stem in self.own) / (len(self.own) or 1)
        owners = sum(stem in name for stem in self.owners) / (len(self.owners) or 1)
        return 5 * own + 3 * owners + 2 * (self.module in basename(test.path))


def _stems(text: str) -> set[str]:
    return {word.lower()[:5] for word in _WORDS.findall(text)} - {"modul", "init", "get"}
