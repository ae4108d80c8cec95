"""Which symbols a test can really get to. A method runs only if something makes an object that has it."""

from collections import defaultdict
from collections.abc import Iterable

from redproof.languages.python.reach.links import Use
from redproof.languages.python.reach.resolver import Key
from redproof.languages.python.tests.discovery import Suite
from redproof.model.change import MODULE
from redproof.model.test_ids import TestId


class Liveness:
    def __init__(self, suite: Suite) -> None:
        self.suite, self.users, self.resolver = suite, suite.users, suite.resolver
        self.tests: dict[Key, list[TestId]] = {
            key: suite.tests_of(key) for key in [*self.users.uses, *sorted(self.users.partial)]
        }
        self._hosts: dict[Key, list[Key]] = {}
        self._live: set[Key] = set()
        self._made: set[Key] = set()
        self._spread()

    def hosts(self, key: Key) -> list[Key] | None:
        """For a product's method, the classes that have it and do not override it."""
        if key not in self._hosts:
            symbol = self.resolver.symbol(key)
            if not symbol or symbol.kind != "function" or not symbol.owner or self.suite.layout.is_test_side(key.path):
                return None
            heirs = self.suite.heirs(Key(key.path, symbol.owner))
            # An abstract method is there to be overridden; a test has to ask for its error to mean it.
            hosts = [cls for cls in heirs if self.resolver.member(cls, symbol.short_name) in (key, None)]
            is_overridden = symbol.is_abstract and hosts != heirs
            self._hosts[key] = [] if is_overridden and not self._expects_abstract_error(hosts) else hosts
        return self._hosts[key]

    def _expects_abstract_error(self, classes: list[Key]) -> bool:
        users = (use.user for cls in classes for use in self.users.uses.get(cls, ()))
        symbols = (self.resolver.symbol(user) for user in users if self.suite.layout.is_test_side(user.path))
        return any(symbol and "NotImplementedError" in symbol.refs for symbol in symbols)

    def uses(self, key: Key) -> Iterable[Use]:
        """The uses by which a test can get to a symbol."""
        if self.is_for_another_platform(key.path):
            return ()
        has_object = not self.is_ruled_out(key)
        return (
            use
            for use in self.users.uses.get(key, ())
            if use.user in self._live and (has_object or use.method == "super")
        )

    def is_ruled_out(self, key: Key) -> bool:
        """Whether no call by name, however it is made, could get to it."""
        hosts = self.hosts(key)
        has_no_object = hosts is not None and self._made.isdisjoint(hosts) and not self._may_have_unseen_heirs(key)
        return has_no_object or self.is_for_another_platform(key.path)

    def is_for_another_platform(self, path: str) -> bool:
        return self.resolver.outline(path).for_windows

    def _may_have_unseen_heirs(self, method: Key) -> bool:
        heirs = self.suite.heirs(Key(method.path, method.name.rpartition(".")[0]))
        return any(cls in self.users.partial or cls not in self.users.uses for cls in heirs)

    def _is_entry(self, key: Key) -> bool:
        """A test, or a place that one might get to in a way that the source does not show."""
        is_open = key not in self.users.uses or key in self.users.partial or key in self.users.links.in_text
        return bool(self.tests.get(key)) or is_open or is_entry_point(key) or key.name == MODULE

    def _spread(self) -> None:
        used: dict[Key, list[tuple[Key, str]]] = defaultdict(list)
        methods: dict[Key, list[Key]] = defaultdict(list)
        for key, uses in self.users.uses.items():
            for user, method in uses:
                used[user].append((key, method))
            for host in self.hosts(key) or ():
                methods[host].append(key)
        queue = [
            key
            for key in {*used, *self.users.uses}
            if self._is_entry(key) and not self.is_for_another_platform(key.path)
        ]
        self._live.update(queue)
        self._made.update(queue)
        while queue:
            for key, method in used[queue.pop()]:
                candidates = [key]
                if method != "base class" and key not in self._made:
                    self._made.add(key)
                    candidates += methods[key]
                fresh = [own for own in candidates if own not in self._live and any(self.uses(own))]
                self._live.update(fresh)
                queue += fresh


def is_entry_point(key: Key) -> bool:
    return key.name in ("__main__", "main", "cli") or key.path.endswith("__main__.py")
