"""Whether, and how, the code of one file refers to a symbol."""

import re
from collections.abc import Iterator
from posixpath import basename, dirname
from typing import NamedTuple

from redproof.languages.python.reach.outline import Symbol
from redproof.languages.python.reach.resolver import Key, Meaning, Resolver
from redproof.model.change import MODULE
from redproof.project.paths import is_within

# What one step costs. The nearest tests are those with the cheapest path, so guesses cost more than facts.
COSTS = {
    "alias": 0,
    "constructor": 0,
    "member": 1,
    "call": 2,
    "import": 2,
    "self": 2,
    "super": 2,
    "instance": 2,
    "fixture": 2,
    "base class": 2,
    "decorator": 3,
    "override": 4,
    "name": 5,
    "implicit": 6,
    "string": 6,
    "on import": 12,
}
SUBCLASSES = "__subclasses__"


class Use(NamedTuple):
    user: Key
    method: str


def module_word(path: str) -> str:
    return basename(path.removesuffix(".py").removesuffix("/__init__").removesuffix("/__main__"))


class Links:
    def __init__(self, resolver: Resolver) -> None:
        self.resolver, self.layout = resolver, resolver.layout
        self.in_text: set[Key] = set()  # methods that a string names, as a template or generated code would
        self._strings: dict[str, str] = {}

    def uses_in(self, path: str, word: str, target: Key) -> Iterator[Use]:
        outline, symbol = self.resolver.outline(path), self.resolver.symbol(target)
        if target.name in (MODULE, "__main__"):
            if target.name == MODULE and self._imports(path, word, target.path):
                yield Use(Key(path, MODULE), "on import")
            if self.layout.is_test_side(path):
                yield from self.mentions(
                    path, re.compile(rf"\0([\w.]+\.|[^\0]*(-m |import |/))?{re.escape(word)}(\.py)?(?![\w.])")
                )
            return
        name = target.name.rpartition(".")[2]
        if word != name and (word == SUBCLASSES or (word.endswith("_") and name.startswith(word))):
            yield from self._lookups(path, word, target)
            return
        for name in outline.words.get(word, ()):
            user = Key(path, name)
            for chain in outline.symbols[name].refs:
                if word in chain and (method := self._link(user, outline.symbols[name], chain, word, target)):
                    yield Use(user, method)
        if symbol is None and self._imports_name(path, word, target):
            yield Use(Key(path, MODULE), "import")
        if path not in self._strings:
            self._strings[path] = "".join(own.strings for own in outline.symbols.values())
        if word not in self._strings[path]:
            return
        if symbol and symbol.owner and any(self.mentions(path, re.compile(rf"(\w\.{word}\b|\0{word}(\0|$))"), word)):
            self.in_text.add(target)
        if symbol and symbol.fixture and self._sees_fixture(Key(path, ""), target):
            yield from (Use(use.user, "fixture") for use in self.mentions(path, re.compile(rf"\0{word}(\0|$)")))
        elif symbol and symbol.kind in ("function", "class"):
            in_code = rf"|\bimport\b[^\0]*\b{word}\b" if self.layout.is_test_side(path) else ""
            # A name alone in a string can only be looked up where the file calls what it looks up.
            lookups = [
                name
                for name in outline.words.get("*", ())
                if any("*(" in chain for chain in outline.symbols[name].refs)
            ]
            is_proxied = bool(symbol.owner) and any(
                own.endswith(("Proxy", "attrgetter", "methodcaller")) for own in outline.words
            )
            alone = "?" if lookups or is_proxied else ""
            pattern = re.compile(rf"\0([\w.]+[.:]){alone}{word}(\0|$){in_code}")
            patchers = {name for own in ("patch", "setattr") for name in outline.words.get(own, ())}
            yield from (use for use in self.mentions(path, pattern, word) if use.user.name not in patchers)

    def _lookups(self, path: str, word: str, target: Key) -> Iterator[Use]:
        """Code that gets at the target through `Base.__subclasses__()`, or `getattr(x, "prefix_" + kind)`."""
        outline, step = self.resolver.outline(path), word if word == SUBCLASSES else f"{word}*"
        for name in outline.words.get(step, ()):
            user = Key(path, name)
            for receiver in (chain.partition(f".{step}")[0] for chain in outline.symbols[name].refs if step in chain):
                owners = self.resolver.receivers_of(user, receiver)
                is_a_guess = any(of.kind == "unknown" for of in owners)
                if word == SUBCLASSES:
                    bases = self.resolver.lineage(target)[0][1:]
                    leads_there = any(of.key in bases for of in owners) or (is_a_guess and bool(bases))
                elif "." in target.name:
                    leads_there = bool(self._member_link(user, receiver, target.name.rpartition(".")[2], target))
                else:
                    leads_there = Meaning("module", Key(target.path, "")) in owners
                if leads_there and not (is_a_guess and self.layout.is_test_side(path)):  # a test's own class, mostly
                    yield Use(user, "name" if is_a_guess else "implicit")

    def mentions(self, path: str, pattern: re.Pattern[str], word: str = "") -> Iterator[Use]:
        for symbol in self.resolver.outline(path).symbols.values():
            if word in symbol.strings and pattern.search(symbol.strings):
                yield Use(Key(path, symbol.name), "string")

    def _imports(self, path: str, word: str, module: str) -> bool:
        package = dirname(module) if module.endswith("__init__.py") else None
        for targets in self.resolver.outline(path).imports.values():
            for target in targets:
                names = (target.partition(":")[0], target.replace(".:", ".").replace(":", "."))
                for found in filter(None, (self.resolver.module(path, name) for name in names if word in target)):
                    if found == module or (package and is_within(found, package)):
                        return True
        return False

    def _imports_name(self, path: str, word: str, target: Key) -> bool:
        sources = (source for sources in self.resolver.outline(path).imports.values() for source in sources)
        wanted = Meaning("symbol", target)
        return any(source.endswith(f":{word}") and wanted in self.resolver.imported(path, source) for source in sources)

    def _link(self, user: Key, symbol: Symbol, chain: str, word: str, target: Key) -> str | None:
        """How a chain that holds the word leads to the target, if it does."""
        if chain == f"={word}":
            return "alias" if Meaning("symbol", target) in self.resolver.global_name(*user) else None
        steps = chain.split(".")
        if steps[0].removesuffix("()") == f"@{word}":
            return "fixture" if self._sees_fixture(user, target) else None
        for position, step in enumerate(steps):
            if step.partition("(")[0] != word:
                continue
            receiver = ".".join(steps[:position])
            if receiver and "." in target.name:
                if method := self._member_link(user, receiver, word, target):
                    return method
                continue
            meanings = self.resolver.meanings(user, f"{receiver}.{word}".lstrip("."))
            if Meaning("symbol", target) in meanings:
                plain = "call" if user.path == target.path else "import"
                return "base class" if chain in symbol.bases else "decorator" if chain in symbol.decorators else plain
            if (
                Meaning("unknown") in meanings
                and "." not in target.name
                and self._may_be_module(user, receiver, target)
            ):
                return "name"
        return None

    def _may_be_module(self, user: Key, receiver: str, target: Key) -> bool:
        """`x.clear()` is hardly a module's function `clear`, unless `x` was imported in some roundabout way."""
        if not receiver or "import" in receiver or module_word(target.path) in receiver:
            return True
        return any(of.kind == "module" for of in self.resolver.receivers_of(user, receiver))

    def _member_link(self, user: Key, receiver: str, word: str, target: Key) -> str | None:
        owner = Key(target.path, target.name.rpartition(".")[0])
        methods = []
        for of in self.resolver.receivers_of(user, receiver):
            if of.kind not in ("instance", "super"):
                methods += ["name"] * (of.kind == "unknown")
                continue
            lineage, foreign = self.resolver.lineage(of.key)
            member = self.resolver.member(of.key, word, inherited_only=of.kind == "super")
            if member == target or (owner in lineage and self.resolver.symbol(target) is None):
                methods.append({"self": "self", "super()": "super"}.get(receiver, "instance"))
            elif of.kind == "instance" and of.key in self.resolver.lineage(owner)[0]:
                methods.append("override")
            elif "Protocol" in foreign or (member is None and (receiver == "self" or not foreign)):
                methods.append("name")  # a mixin, a proxy or a duck
        return min(methods, key=COSTS.__getitem__, default=None)

    def _sees_fixture(self, user: Key, fixture: Key) -> bool:
        symbol = self.resolver.symbol(fixture)
        if not symbol or not symbol.fixture or not self.layout.is_test_side(user.path):
            return False
        if nearest := self.resolver.fixture(user, symbol.fixture):
            return nearest == fixture or (bool(symbol.owner) and user.path == fixture.path)
        if basename(fixture.path) == "conftest.py":
            return is_within(user.path, dirname(fixture.path))
        shared = symbol.owner or symbol.name in self.resolver.outline(user.path).imports
        return bool(user.path == fixture.path or shared or not self.layout.is_test_module(fixture.path))
