"""What a reference means, through imports, re-exports, aliases, base classes and fixtures."""

import builtins
import sys
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property
from posixpath import dirname, join
from typing import Literal, NamedTuple

import msgspec

from redproof.languages.python.cache_key import analysis_version
from redproof.languages.python.layout import Layout
from redproof.languages.python.reach.build_outline import outline_of
from redproof.languages.python.reach.outline import Outline, Symbol
from redproof.languages.python.syntax.module import parse, qualify
from redproof.model.errors import TooLarge
from redproof.project.paths import ancestors
from redproof.storage.cache import Cache, digest

_DECODER = msgspec.msgpack.Decoder(Outline)
_INERT_BASES = frozenset(["ABC", "Enum", "Exception", "Generic", "NamedTuple", "TypedDict", "Warning", "object"])


class Key(NamedTuple):
    path: str
    name: str

    @property
    def id(self) -> str:
        return f"{self.path}::{self.name}"


class Meaning(NamedTuple):
    """A `module` has a file, or a folder, as its path. An `instance` is one of that class or of a subclass."""

    kind: Literal["module", "symbol", "instance", "super", "unknown", "outside"]
    key: Key = Key("", "")


UNKNOWN, OUTSIDE = Meaning("unknown"), Meaning("outside")


class Resolver:
    """Reads files only as they are needed. Past `budget` bytes, what lies in an unread file is unknown."""

    def __init__(
        self, layout: Layout, cache: Cache, budget: float = float("inf"), removed: Collection[str] = ()
    ) -> None:
        self.layout, self.cache, self.budget = layout, cache, budget
        self.removed = frozenset(removed)  # files that the tree lacks, and whose importers are sought
        self.outlines: dict[str, Outline] = {}
        self._meanings: dict[tuple[str, str, str], list[Meaning]] = {}
        self._lineages: dict[Key, tuple[list[Key], list[str]]] = {}
        self._modules: dict[tuple[str, str], str | None] = {}
        self._globals: dict[tuple[str, str], list[Meaning]] = {}

    def outline(self, path: str) -> Outline:
        if path not in self.outlines:
            entry = self.layout.tree.entries.get(path)
            self.outlines[path] = self._load(path, entry.oid) if entry else outline_of(parse(b""), 0)
            self.budget -= self.outlines[path].size
        return self.outlines[path]

    def _load(self, path: str, oid: str) -> Outline:
        key = digest("outline", analysis_version(), oid)
        try:
            return _DECODER.decode(self.cache.load(key) or b"")
        except (msgspec.MsgspecError, UnicodeError):
            try:
                content = self.layout.tree.read(path) or b""
            except TooLarge:  # like any file that cannot be parsed, it makes reach unknown
                return outline_of(None, 0)
            outline = outline_of(parse(content), len(content))
        for symbol in outline.symbols.values():
            symbol.strings = symbol.strings.encode(errors="replace").decode()  # lone surrogates
        self.cache.store(key, msgspec.msgpack.encode(outline))
        return outline

    def can_read(self, path: str) -> bool:
        return path in self.outlines or self.budget > 0

    def symbol(self, key: Key) -> Symbol | None:
        return self.outline(key.path).symbols.get(key.name)

    @cached_property
    def _by_last_name(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in (*self.layout.python_files, *sorted(self.removed)):
            place = path.removesuffix(".py").removesuffix("/__init__")
            found[place.rpartition("/")[2]].append(place)
        return found

    def _module_at(self, place: str) -> str | None:
        files = (join(place, "__init__.py"), f"{place}.py")
        return next(
            (path for path in files if path in self.layout.tree or path in self.removed),
            place if self.layout.python_files_in(place) else None,
        )

    def module(self, importer: str, name: str) -> str | None:
        """The file (or, for a namespace package, the folder) that an import in `importer` loads."""
        memo = (dirname(importer), name)
        if memo not in self._modules:
            self._modules[memo] = self._find_module(importer, name)
        return self._modules[memo]

    def _find_module(self, importer: str, name: str) -> str | None:
        relative = name.lstrip(".").replace(".", "/")
        above = list(ancestors(importer))
        if dots := len(name) - len(name.lstrip(".")):
            return self._module_at(join(above[dots - 1], relative).rstrip("/")) if dots <= len(above) else None
        top = relative.partition("/")[0]
        roots = [folder for folder in above if not self.layout.is_package(folder)]
        roots += self.layout.import_roots(self.layout.project_of(importer))
        if top not in sys.stdlib_module_names:  # a sibling project, or a folder that is put on the path
            places = self._by_last_name.get(top, ())
            roots += [dirname(place) for place in places if not self.layout.is_package(dirname(place))]
            roots += [root for project in self.layout.projects for root in self.layout.import_roots(project)]
        found = [module for root in roots if (module := self._module_at(join(root, relative)))]
        files = [module for module in found if module.endswith(".py")]
        return next(iter(files or found), None) or self._renamed_package(top, relative)

    def _renamed_package(self, top: str, relative: str) -> str | None:
        """A package named as its project, which lives in a folder such as `lib`."""
        for project in self.layout.projects:
            folders = [folder for name in ("src", "lib") if self.layout.is_package(folder := join(project, name))]
            if folders and (self.layout.project_name(project) or "").replace("-", "_") == top:
                return self._module_at(folders[0] + relative[len(top) :])
        return None

    def imported(self, path: str, target: str) -> list[Meaning]:
        name, _, attribute = target.partition(":")
        module = self.module(path, name)
        if module is None:
            return [OUTSIDE]
        start = Meaning("module", Key(module, ""))
        return self.attribute(start, attribute) if attribute else [start]

    def global_name(self, path: str, name: str) -> list[Meaning]:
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
            yield Meaning("symbol", Key(path, name))
        for target in outline.imports.get(name, ()):
            yield from self.imported(path, target)
        if name not in outline.symbols and name not in outline.imports:
            # A name that no file defines any more still leads to the module that it was taken from.
            for module in filter(None, (self.module(path, star) for star in outline.imports.get("*", ()))):
                yield from self.global_name(module, name)

    def attribute(self, of: Meaning, name: str) -> list[Meaning]:
        if of.kind == "module":
            path = of.key.path
            is_package = not path.endswith(".py") or path.endswith("__init__.py")
            inner = self._module_at(join(path.removesuffix("__init__.py").rstrip("/"), name)) if is_package else None
            found = self.global_name(path, name) if path.endswith(".py") else []
            if inner:
                return [*found, Meaning("module", Key(inner, ""))]
            lazy = path.endswith(".py") and self.can_read(path) and "__getattr__" in self.outline(path).symbols
            return found or [Meaning("symbol", Key(path, name)), *[UNKNOWN] * lazy]
        if of.kind in ("instance", "super"):
            member = self.member(of.key, name, inherited_only=of.kind == "super")
            return [Meaning("symbol", member) if member else UNKNOWN]
        return [of]

    def receivers(self, meanings: list[Meaning]) -> list[Meaning]:
        """What attributes are looked up on: a class for itself, and a value for what it was given."""
        found = []
        for meaning in meanings:
            symbol = self.symbol(meaning.key) if meaning.kind == "symbol" else None
            if symbol is None:
                found.append(UNKNOWN if meaning.kind == "symbol" else meaning)
            elif symbol.kind == "class":
                found.append(Meaning("instance", meaning.key))
            elif symbol.kind == "value" or "property" in symbol.decorators:
                found += self._result(meaning.key, symbol)
            elif symbol.kind != "alias":
                found.append(UNKNOWN)
        return found

    def _result(self, key: Key, symbol: Symbol) -> list[Meaning]:
        inner = self.receivers_of(key, symbol.value) if symbol.value else [OUTSIDE]
        return inner or [UNKNOWN]

    def receivers_of(self, within: Key, chain: str) -> list[Meaning]:
        memo = (within.path, within.name.rpartition(".")[0], f"{chain}.")
        if memo not in self._meanings:
            self._meanings[memo] = [UNKNOWN]  # values can refer to each other
            self._meanings[memo] = self.receivers(self.meanings(within, chain))
        return self._meanings[memo]

    def meanings(self, within: Key, chain: str) -> list[Meaning]:
        """What a chain can mean in the code of the symbol `within`."""
        scope = within.name.rpartition(".")[0]
        memo = (within.path, scope, chain)
        if memo not in self._meanings:
            self._meanings[memo] = [UNKNOWN]
            self._meanings[memo] = list(dict.fromkeys(self._find_meanings(within, scope, chain)))
        return self._meanings[memo]

    def _find_meanings(self, within: Key, scope: str, chain: str) -> Iterator[Meaning]:
        receiver, dot, name = chain.rpartition(".")
        if chain in ("self", "super()"):
            yield Meaning("instance" if chain == "self" else "super", Key(within.path, scope)) if scope else UNKNOWN
        elif chain.endswith("()"):
            for callee in self.meanings(within, chain[:-2]):
                yield from self._called(callee)
        elif dot:
            for of in self.receivers_of(within, receiver):
                yield from self.attribute(of, name)
        elif chain.startswith("@"):
            fixture = self.fixture(within, chain[1:]) if self.layout.is_test_side(within.path) else None
            yield from self._called(Meaning("symbol", fixture)) if fixture else [UNKNOWN]
        else:
            if scope and qualify(scope, chain) in self.outline(within.path).symbols:
                yield Meaning("symbol", Key(within.path, qualify(scope, chain)))
            outer = self.global_name(within.path, chain) if chain != "?" else [UNKNOWN]
            yield from outer or [OUTSIDE if hasattr(builtins, chain) else Meaning("symbol", Key(within.path, chain))]

    def _called(self, callee: Meaning) -> list[Meaning]:
        symbol = self.symbol(callee.key) if callee.kind == "symbol" else None
        if symbol and symbol.kind == "alias":
            return []
        if symbol and symbol.kind == "class":
            return [Meaning("instance", callee.key)]
        if symbol and symbol.kind == "function" and (symbol.fixture or not symbol.decorators):
            return [UNKNOWN if result == OUTSIDE else result for result in self._result(callee.key, symbol)]
        return [UNKNOWN]

    def fixture(self, within: Key, name: str) -> Key | None:
        """The nearest fixture of that name, if the file or a conftest.py above it defines one."""
        conftests = (join(folder, "conftest.py") for folder in ancestors(within.path))
        scope = within.name.rpartition(".")[0]
        places = [Key(within.path, qualify(scope, name)), Key(within.path, name)]
        for key in places + [Key(path, name) for path in conftests if path in self.layout.tree]:
            symbol = self.symbol(key)
            if symbol and symbol.fixture == name and key != within:
                return key
        return None

    def lineage(self, cls: Key) -> tuple[list[Key], list[str]]:
        """A class and its bases in the repository, nearest first, and the names of the other bases that matter."""
        if cls not in self._lineages:
            own, foreign = self._lineages[cls] = [cls], []
            symbol = self.symbol(cls)
            for chain in symbol.bases if symbol else ():
                bases = [
                    base.key for base in self.receivers_of(cls, chain) if base.kind == "instance" and base.key != cls
                ]
                name = chain.rpartition(".")[2]
                if not bases and name not in _INERT_BASES and not name.endswith(("Error", "Warning")):
                    foreign.append(name)
                for inherited, names in map(self.lineage, bases):
                    own[:] = [key for key in own if key not in inherited or key == cls] + [
                        key for key in inherited if key != cls
                    ]
                    foreign += list(names)
        return self._lineages[cls]

    def member(self, cls: Key, name: str, inherited_only: bool = False) -> Key | None:
        keys = (Key(owner.path, f"{owner.name}.{name}") for owner in self.lineage(cls)[0][inherited_only:])
        return next(filter(self.symbol, keys), None)
