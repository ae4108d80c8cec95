"""Which symbols a test can really get to. A method runs only if something makes an object that has it.

    def render(shape):
        return shape.draw()         by name, this leads to `Circle.draw` and to `Square.draw`

    def test_render():
        render(Circle())            nothing makes a `Square`, so `Square.draw` is ruled out

The search for uses went backwards from the change. This goes forwards again over the uses that it found, starting from
the tests. A symbol is *live* if it is reached on the way.
"""

from collections import defaultdict
from collections.abc import Iterable

from redproof.languages.python.reach.links import SymbolUse
from redproof.languages.python.reach.outline import MAIN_BLOCK
from redproof.languages.python.reach.resolver import SymbolId
from redproof.languages.python.tests.discovery import Suite
from redproof.model.change import MODULE
from redproof.model.test_ids import TestId


class Liveness:
    """The live symbols among those that a suite has explored."""

    def __init__(self, suite: Suite) -> None:
        self.suite, self.index, self.resolver, self.layout = suite, suite.index, suite.resolver, suite.layout
        self.tests_of: dict[SymbolId, list[TestId]] = {
            key: suite.tests_of(key) for key in [*self.index.uses, *sorted(self.index.incomplete)]
        }
        self._classes_with: dict[SymbolId, list[SymbolId]] = {}
        self._live: set[SymbolId] = set()
        self._instantiated: set[SymbolId] = set()  # what live code uses other than as a base class
        self._spread_from_roots()

    def classes_with(self, method: SymbolId) -> list[SymbolId] | None:
        """The classes that have this method and do not override it. None unless it is a method of the product."""
        if method not in self._classes_with:
            symbol = self.resolver.symbol(method)
            if not symbol or symbol.kind != "function" or not symbol.owner or self.layout.is_test_side(method.path):
                return None
            heirs = self.suite.heirs(method.owner)
            classes = [cls for cls in heirs if self.resolver.member(cls, symbol.short_name) in (method, None)]
            # An abstract method is there to be overridden. It counts only if a test expects its error.
            if symbol.is_abstract and classes != heirs and not self._is_abstract_error_expected(classes):
                classes = []
            self._classes_with[method] = classes
        return self._classes_with[method]

    def _is_abstract_error_expected(self, classes: list[SymbolId]) -> bool:
        users = (use.user for cls in classes for use in self.index.uses.get(cls, ()))
        symbols = (self.resolver.symbol(user) for user in users if self.layout.is_test_side(user.path))
        return any(symbol and "NotImplementedError" in symbol.refs for symbol in symbols)

    def live_uses(self, key: SymbolId) -> Iterable[SymbolUse]:
        """The uses by which a test can get to a symbol. `super()` gets even to a method that is ruled out."""
        if self.is_for_another_platform(key.path):
            return ()
        can_be_called = not self.is_ruled_out(key)
        uses = self.index.uses.get(key, ())
        return (use for use in uses if use.user in self._live and (can_be_called or use.method == "super"))

    def is_ruled_out(self, key: SymbolId) -> bool:
        """Whether no call by name, however it is made, could get to it."""
        classes = self.classes_with(key)
        if classes is not None and self._instantiated.isdisjoint(classes) and not self._may_have_unseen_heirs(key):
            return True
        return self.is_for_another_platform(key.path)

    def is_for_another_platform(self, path: str) -> bool:
        return self.resolver.outline(path).for_windows

    def _may_have_unseen_heirs(self, method: SymbolId) -> bool:
        return any(map(self._may_have_unseen_uses, self.suite.heirs(method.owner)))

    def _may_have_unseen_uses(self, key: SymbolId) -> bool:
        return key not in self.index.uses or key in self.index.incomplete

    def _is_root(self, key: SymbolId) -> bool:
        """Whether it is live from the start: a test, or a place that one might get to unseen."""
        is_run_unseen = self._may_have_unseen_uses(key) or key in self.index.links.strings.named_in_text
        is_root = bool(self.tests_of.get(key)) or is_run_unseen or is_entry_point(key) or key.name == MODULE
        return is_root and not self.is_for_another_platform(key.path)

    def _spread_from_roots(self) -> None:
        used_by, methods_of = self._forward_links()
        queue = list(filter(self._is_root, {*used_by, *self.index.uses}))
        self._live.update(queue)
        self._instantiated.update(queue)
        while queue:
            for key, link_method in used_by[queue.pop()]:
                candidates = [key]
                if link_method != "base class" and key not in self._instantiated:
                    self._instantiated.add(key)
                    candidates += methods_of[key]  # calls to them that were passed over may count now
                newly_live = [other for other in candidates if other not in self._live and any(self.live_uses(other))]
                self._live.update(newly_live)
                queue += newly_live

    def _forward_links(self) -> tuple[dict[SymbolId, list[tuple[SymbolId, str]]], dict[SymbolId, list[SymbolId]]]:
        """What each symbol uses and how, and which methods each class has."""
        used_by: dict[SymbolId, list[tuple[SymbolId, str]]] = defaultdict(list)
        methods_of: dict[SymbolId, list[SymbolId]] = defaultdict(list)
        for key, uses in self.index.uses.items():
            for user, link_method in uses:
                used_by[user].append((key, link_method))
            for cls in self.classes_with(key) or ():
                methods_of[cls].append(key)
        return used_by, methods_of


def is_entry_point(key: SymbolId) -> bool:
    """Whether a program starts there."""
    return key.name in (MAIN_BLOCK, "main", "cli") or key.path.endswith("__main__.py")
