"""What a chain means, through imports, re-exports, aliases, base classes and fixtures.

A chain is resolved step by step. In a test file with `import shop`:

    shop                    the module      shop/__init__.py
    shop.Cart               the symbol      shop/cart.py::Cart, which the package re-exports
    shop.Cart()             an instance of  shop/cart.py::Cart
    shop.Cart().total       the symbol      shop/base.py::Basket.total, which `Cart` inherits

Each answer is a list, because a name can be bound in several ways, as under `try` and `except ImportError`.
"""

import builtins
from collections.abc import Collection, Iterator
from posixpath import join
from typing import Literal, NamedTuple

from redproof.languages.python.layout import Layout
from redproof.languages.python.reach.find_module import ModuleFinder
from redproof.languages.python.reach.outline import ModuleOutline, Symbol
from redproof.languages.python.reach.outline_cache import load_outline
from redproof.languages.python.syntax.module import qualify
from redproof.project.paths import ancestors
from redproof.storage.cache import Cache

# Bases that are known not to call the methods of their subclasses.
_INERT_BASES = frozenset(["ABC", "Enum", "Exception", "Generic", "NamedTuple", "TypedDict", "Warning", "object"])


class SymbolId(NamedTuple):
    """Identifies a symbol by its file and its qualified name, such as `shop/cart.py` and `Cart.total`."""

    path: str
    name: str

    @property
    def id(self) -> str:
        return f"{self.path}::{self.name}"

    @property
    def short_name(self) -> str:
        return self.name.rpartition(".")[2]

    @property
    def is_member(self) -> bool:
        """Whether it lies in a class."""
        return "." in self.name

    @property
    def owner(self) -> "SymbolId":
        """The class that holds it. At the top level, the name is ""."""
        return SymbolId(self.path, self.name.rpartition(".")[0])


class Meaning(NamedTuple):
    """One thing that a chain can stand for.

    module      the file, or the folder of a namespace package, at `key.path`
    symbol      the symbol `key`, which need not exist: a removed name still has users
    instance    an object of the class `key`, or of a subclass
    super       `super()` in the class `key`
    unknown     anything at all
    outside     something that is not in the repository: a builtin, a literal or a library's
    """

    kind: Literal["module", "symbol", "instance", "super", "unknown", "outside"]
    key: SymbolId = SymbolId("", "")


UNKNOWN, OUTSIDE = Meaning("unknown"), Meaning("outside")


class Lineage(NamedTuple):
    """What a class derives from."""

    classes: list[SymbolId]  # the class itself, then its bases in the repository, nearest first
    foreign_bases: list[str]  # the names of its bases from libraries, which may call its methods


class Resolver:
    """Resolves chains in one tree, and reads files only as they are needed.

    Once `budget` bytes of source have been read, the names in any unread file are unknown. `removed` has the files
    that the tree lacks, and whose importers are sought.
    """

    def __init__(
        self, layout: Layout, cache: Cache, budget: float = float("inf"), removed: Collection[str] = ()
    ) -> None:
        self.layout, self.cache, self.budget = layout, cache, budget
        self.modules = ModuleFinder(layout, removed)
        self.outlines: dict[str, ModuleOutline] = {}  # of the files that have been read
        self._meanings: dict[tuple[str, str, str], list[Meaning]] = {}
        self._receivers: dict[tuple[str, str, str], list[Meaning]] = {}
        self._lineages: dict[SymbolId, Lineage] = {}
        self._globals: dict[tuple[str, str], list[Meaning]] = {}

    # Files

    def outline(self, path: str) -> ModuleOutline:
        """A file's outline. This reads the file even past the budget, so ask `can_read` first where that matters."""
        if path not in self.outlines:
            self.outlines[path] = load_outline(self.layout.tree, path, self.cache)
            self.budget -= self.outlines[path].size
        return self.outlines[path]

    def can_read(self, path: str) -> bool:
        return path in self.outlines or self.budget > 0

    def symbol(self, key: SymbolId) -> Symbol | None:
        return self.outline(key.path).symbols.get(key.name)

    # Global names and imports

    def imported(self, path: str, target: str) -> list[Meaning]:
        """What the file gets by importing `target`, which is `module` or `module:attribute`."""
        module_name, _, attribute = target.partition(":")
        module = self.modules.find(path, module_name)
        if module is None:
            return [OUTSIDE]
        return self._module_attribute(module, attribute) if attribute else [Meaning("module", SymbolId(module, ""))]

    def global_name(self, path: str, name: str) -> list[Meaning]:
        """What a name stands for at the top level of a file. Empty if the file neither defines nor imports it."""
        if (path, name) not in self._globals:
            self._globals[path, name] = []  # imports can go in circles
            self._globals[path, name] = list(dict.fromkeys(self._find_global(path, name)))
        return self._globals[path, name]

    def _find_global(self, path: str, name: str) -> Iterator[Meaning]:
        if not self.can_read(path):
            yield UNKNOWN
            return
        outline = self.outline(path)
        if name in outline.symbols or not outline.parsed:
            yield Meaning("symbol", SymbolId(path, name))
        for target in outline.imports.get(name, ()):
            yield from self.imported(path, target)
        if name not in outline.symbols and name not in outline.imports:
            for star_import in outline.imports.get("*", ()):
                if module := self.modules.find(path, star_import):
                    yield from self.global_name(module, name)

    def _module_attribute(self, module: str, name: str) -> list[Meaning]:
        """What `module.name` stands for: one of the module's globals, or a submodule."""
        is_file = module.endswith(".py")
        meanings = self.global_name(module, name) if is_file else []
        if not is_file or module.endswith("__init__.py"):
            folder = module.removesuffix("__init__.py").rstrip("/")
            if submodule := self.modules.module_at(join(folder, name)):
                return [*meanings, Meaning("module", SymbolId(submodule, ""))]
        if meanings:
            return meanings
        # A name that no file defines any more still leads to the module that it was taken from.
        missing = Meaning("symbol", SymbolId(module, name))
        has_lazy_names = is_file and self.can_read(module) and "__getattr__" in self.outline(module).symbols
        return [missing, UNKNOWN] if has_lazy_names else [missing]

    # Chains

    def meanings(self, within: SymbolId, chain: str) -> list[Meaning]:
        """What a chain can mean in the code of the symbol `within`."""
        scope = within.name.rpartition(".")[0]
        memo = (within.path, scope, chain)
        if memo not in self._meanings:
            self._meanings[memo] = [UNKNOWN]  # values can refer to each other
            self._meanings[memo] = list(dict.fromkeys(self._find_meanings(within, scope, chain)))
        return self._meanings[memo]

    def _find_meanings(self, within: SymbolId, scope: str, chain: str) -> Iterator[Meaning]:
        """Resolves the chain's last step, given what the steps before it mean."""
        receiver_chain, dot, name = chain.rpartition(".")
        if chain == "self":
            yield Meaning("instance", SymbolId(within.path, scope)) if scope else UNKNOWN
        elif chain == "super()":
            yield Meaning("super", SymbolId(within.path, scope)) if scope else UNKNOWN
        elif chain.endswith("()"):
            for callee in self.meanings(within, chain[:-2]):
                yield from self._result_of_calling(callee)
        elif dot:
            for receiver in self.receivers_of(within, receiver_chain):
                yield from self._attribute(receiver, name)
        elif chain.startswith("@"):
            yield from self._parameter(within, chain[1:])
        else:
            yield from self._bare_name(within.path, scope, chain)

    def _bare_name(self, path: str, scope: str, name: str) -> Iterator[Meaning]:
        """A name in the enclosing class, a global or a builtin. Failing those, a global that has been removed."""
        if scope and qualify(scope, name) in self.outline(path).symbols:
            yield Meaning("symbol", SymbolId(path, qualify(scope, name)))
        if name == "?":
            yield UNKNOWN
        elif meanings := self.global_name(path, name):
            yield from meanings
        else:
            yield OUTSIDE if hasattr(builtins, name) else Meaning("symbol", SymbolId(path, name))

    def _parameter(self, within: SymbolId, name: str) -> list[Meaning]:
        """In test code, a parameter is what the fixture of that name returns."""
        fixture = self.nearest_fixture(within, name) if self.layout.is_test_side(within.path) else None
        return self._result_of_calling(Meaning("symbol", fixture)) if fixture else [UNKNOWN]

    def _attribute(self, receiver: Meaning, name: str) -> list[Meaning]:
        if receiver.kind == "module":
            return self._module_attribute(receiver.key.path, name)
        if receiver.kind in ("instance", "super"):
            member = self.member(receiver.key, name, inherited_only=receiver.kind == "super")
            return [Meaning("symbol", member) if member else UNKNOWN]
        return [receiver]

    def _result_of_calling(self, callee: Meaning) -> list[Meaning]:
        symbol = self.symbol(callee.key) if callee.kind == "symbol" else None
        if symbol is None:
            return [UNKNOWN]
        if symbol.kind == "alias":
            return []  # what it is an alias of is among the callees too
        if symbol.kind == "class":
            return [Meaning("instance", callee.key)]
        if symbol.kind == "function" and (symbol.fixture or not symbol.decorators):  # a decorator can return anything
            return [UNKNOWN if result == OUTSIDE else result for result in self._value_of(callee.key, symbol)]
        return [UNKNOWN]

    def receivers_of(self, within: SymbolId, chain: str) -> list[Meaning]:
        """Where the `x` of `chain.x` is looked up: in a module, or on an instance of a class.

        A class counts as an instance of itself. A variable or a property counts as the value that it gives.
        """
        memo = (within.path, within.name.rpartition(".")[0], chain)
        if memo not in self._receivers:
            self._receivers[memo] = [UNKNOWN]  # values can refer to each other
            self._receivers[memo] = self._as_receivers(self.meanings(within, chain))
        return self._receivers[memo]

    def _as_receivers(self, meanings: list[Meaning]) -> list[Meaning]:
        receivers = []
        for meaning in meanings:
            if meaning.kind != "symbol":
                receivers.append(meaning)
            elif (symbol := self.symbol(meaning.key)) is None:
                receivers.append(UNKNOWN)
            elif symbol.kind == "class":
                receivers.append(Meaning("instance", meaning.key))
            elif symbol.kind == "value" or "property" in symbol.decorators:
                receivers += self._value_of(meaning.key, symbol)
            elif symbol.kind != "alias":
                receivers.append(UNKNOWN)
        return receivers

    def _value_of(self, key: SymbolId, symbol: Symbol) -> list[Meaning]:
        """What a variable holds or a function returns."""
        if not symbol.value:
            return [OUTSIDE]  # a literal
        return self.receivers_of(key, symbol.value) or [UNKNOWN]

    def nearest_fixture(self, within: SymbolId, name: str) -> SymbolId | None:
        """The fixture of that name in the same class, the same file, or the nearest conftest.py that has one."""
        conftests = (join(folder, "conftest.py") for folder in ancestors(within.path))
        candidates = [SymbolId(within.path, qualify(within.owner.name, name)), SymbolId(within.path, name)]
        candidates += [SymbolId(path, name) for path in conftests if path in self.layout.tree]
        for candidate in candidates:
            symbol = self.symbol(candidate)
            if symbol and symbol.fixture == name and candidate != within:  # a fixture can ask for one that it overrides
                return candidate
        return None

    # Classes

    def lineage(self, cls: SymbolId) -> Lineage:
        if cls not in self._lineages:
            lineage = self._lineages[cls] = Lineage([cls], [])  # stored before it is filled: bases can go in circles
            symbol = self.symbol(cls)
            for chain in symbol.bases if symbol else ():
                self._add_base(lineage, cls, chain)
        return self._lineages[cls]

    def _add_base(self, lineage: Lineage, cls: SymbolId, chain: str) -> None:
        bases = [base.key for base in self.receivers_of(cls, chain) if base.kind == "instance" and base.key != cls]
        name = chain.rpartition(".")[2]
        if not bases and not _is_inert_base(name):
            lineage.foreign_bases.append(name)
        for inherited in map(self.lineage, bases):
            # A class that two bases share moves behind both, as in Python's method resolution order.
            further = [key for key in inherited.classes if key != cls]
            lineage.classes[:] = [key for key in lineage.classes if key not in further] + further
            lineage.foreign_bases.extend(inherited.foreign_bases)

    def member(self, cls: SymbolId, name: str, inherited_only: bool = False) -> SymbolId | None:
        """The method or attribute of that name that the class defines or inherits."""
        classes = self.lineage(cls).classes
        for owner in classes[1:] if inherited_only else classes:
            candidate = SymbolId(owner.path, f"{owner.name}.{name}")
            if self.symbol(candidate):
                return candidate
        return None


def _is_inert_base(name: str) -> bool:
    return name in _INERT_BASES or name.endswith(("Error", "Warning"))
