"""Who uses a symbol. git says which files mention its name, and only those are read."""

import re
from collections.abc import Iterator
from functools import partial
from posixpath import basename, commonpath, dirname
from typing import NamedTuple

from redproof.model.change import MODULE
from redproof.source.outline import Symbol
from redproof.source.paths import in_script_folder, is_within
from redproof.source.resolver import Key, Meaning, Resolver
from redproof.source.search import Search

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
LOOK_AHEAD = 60
COMMON = 6  # unread files that mention a name, in a large repository
_CONSTRUCTORS = frozenset({"__init__", "__new__", "__post_init__", "__attrs_post_init__"})
# The standard library calls these on whatever it is handed.
_PROTOCOL_METHODS = frozenset(
    "close detach fileno flush isatty items keys peek read read1 readable readinto readline readlines seek seekable "
    "tell writable write writelines find_spec exec_module create_module filter utcoffset".split()
)
_PLAIN_DECORATORS = frozenset(
    (
        "abstractmethod asynccontextmanager cache cached_property classmethod contextmanager dataclass define deleter "
        "deprecated final frozen lru_cache overload override property setter staticmethod total_ordering wraps"
    ).split()
)


class Use(NamedTuple):
    user: Key
    method: str


def module_word(path: str) -> str:
    return basename(path.removesuffix(".py").removesuffix("/__init__").removesuffix("/__main__"))


class Users:
    def __init__(self, resolver: Resolver, search: Search) -> None:
        self.resolver, self.layout, self.search = resolver, resolver.layout, search
        self.uses: dict[Key, list[Use]] = {}
        self.partial: set[Key] = set()  # a file that mentions these could not be read
        self.in_text: set[Key] = set()  # methods that a string names, as a template or generated code would

    def words(self, key: Key) -> set[str]:
        """What code that uses a symbol has to mention."""
        if key.name in (MODULE, "__main__"):
            return {module_word(key.path)}
        symbol, name = self.resolver.symbol(key), key.name.rpartition(".")[2]
        if "." in key.name and _is_special(name):
            return set()  # `__init__` is in nearly every file, and its class's users tell as much
        return {name, symbol.fixture or name} if symbol else {name}

    def prepare(self, keys: list[Key]) -> None:
        """Search for these symbols at once, and for those in their files that lead to them, as each search is slow."""
        ahead = list(keys)
        for key in ahead:
            if len(ahead) < len(keys) + LOOK_AHEAD and not self.layout.is_test_side(key.path):
                users = self.resolver.outline(key.path).words.get(key.name.rpartition(".")[2], [])
                owner = key.name.rpartition(".")[0]
                ahead += [
                    own for name in (*users, owner) if name and (own := Key(key.path, name)) not in ahead[-LOOK_AHEAD:]
                ]
        fixtures = (symbol.fixture for key in keys if (symbol := self.resolver.symbol(key)) and symbol.fixture)
        self.search.files_with(fixtures, everywhere=True)  # a test can use one without importing anything
        self.search.files_with(word for key in ahead for word in self.words(key))

    def find(self, keys: list[Key], share: float, sparingly: bool) -> None:
        """Fill in `uses` for these symbols, reading at most that share of what is left of the budget."""
        searched = {key: self.words(key) for key in keys}
        files = self.search.files_with(word for words in searched.values() for word in words)
        candidates = {key: sorted({path for word in words for path in files[word]}) for key, words in searched.items()}
        self._read(candidates, share, sparingly)
        for key, paths in candidates.items():
            read = [path for path in paths if path in self.resolver.outlines]
            if len(read) < len(paths) or not all(self.resolver.outline(path).parsed for path in read):
                self.partial.add(key)
            uses = [use for path in read for word in searched[key] for use in self._uses_in(path, word, key)]
            if in_script_folder(key.path):  # nobody is handed an example's objects by accident
                uses = [use for use in uses if use.method != "name" or dirname(use.user.path) == dirname(key.path)]
            dearest_first = sorted([*uses, *self._implied(key)], key=lambda use: (-COSTS[use.method], use.method))
            self.uses[key] = [use for use in {use.user: use for use in dearest_first}.values() if use.user != key]

    def _read(self, candidates: dict[Key, list[str]], share: float, sparingly: bool) -> None:
        """Each symbol's likeliest file first, then each one's second, until the share is spent."""
        floor = self.resolver.budget * (1 - share) if share < 1 else 0
        queue = []
        for key, paths in candidates.items() if self.resolver.budget > floor else ():
            unread = [path for path in paths if path not in self.resolver.outlines]
            unread.sort(key=partial(self._closeness, key.path), reverse=True)
            if sparingly and len(unread) > COMMON:  # it could use up the budget, and still not be followed whole
                named = (path for path in unread if module_word(key.path).strip("_") in basename(path))
                unread = [path for path in named if self.layout.is_test_side(path)][:2]
            queue += [(rank, len(paths), path) for rank, path in enumerate(unread)]
        for _, _, path in sorted(queue):
            if self.resolver.budget <= floor:
                break
            self.resolver.outline(path)

    def _closeness(self, path: str, other: str) -> float:
        shared = commonpath([dirname(path), dirname(other)])
        is_test = self.layout.is_test_side(other)
        return (
            shared.count("/") + bool(shared) + is_test * (1.5 + 2 * (module_word(path).strip("_") in basename(other)))
        )

    def _uses_in(self, path: str, word: str, target: Key) -> Iterator[Use]:
        outline, symbol = self.resolver.outline(path), self.resolver.symbol(target)
        if target.name in (MODULE, "__main__"):
            if target.name == MODULE and self._imports(path, word, target.path):
                yield Use(Key(path, MODULE), "on import")
            if self.layout.is_test_side(path):
                yield from self.mentions(
                    path, re.compile(rf"\0([\w.]+\.|[^\0]*(-m |import |/))?{re.escape(word)}(\.py)?(?![\w.])")
                )
            return
        for name in outline.words.get(word, ()):
            user = Key(path, name)
            for chain in outline.symbols[name].refs:
                if word in chain and (method := self._link(user, outline.symbols[name], chain, word, target)):
                    yield Use(user, method)
        if symbol is None and self._imports_name(path, word, target):
            yield Use(Key(path, MODULE), "import")
        if not any(word in own.strings for own in outline.symbols.values()):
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

    def _implied(self, key: Key) -> Iterator[Use]:
        """The uses that name nobody: Python, a framework or a registry makes the call."""
        symbol, module = self.resolver.symbol(key), Key(key.path, MODULE)
        if symbol is None or symbol.kind in ("module", "alias") or symbol.name == "__main__":
            return
        owner, name = Key(key.path, symbol.owner), symbol.short_name
        decorators = [chain for chain in symbol.decorators if not _is_plain(chain)]
        if symbol.owner:
            if name in _CONSTRUCTORS:
                yield Use(owner, "constructor")
            elif symbol.kind != "function":
                yield Use(owner, "member")
            elif _is_special(name) or decorators or name in _PROTOCOL_METHODS or self.resolver.lineage(owner)[1]:
                yield Use(owner, "implicit")
        elif decorators or name in ("__getattr__", "__dir__") or name.startswith("pytest_"):
            for head in (chain.partition(".")[0] for chain in decorators if "." in chain):
                meanings = self.resolver.meanings(key, head)
                yield from (Use(meaning.key, "decorator") for meaning in meanings if meaning.kind == "symbol")
            yield Use(module, "on import")
        elif symbol.kind == "value" and any(chain.endswith("()") for chain in symbol.refs):
            yield Use(module, "on import")
        yield from self._dispatchers(key, symbol)

    def _dispatchers(self, key: Key, symbol: Symbol) -> Iterator[Use]:
        """Code that looks names up as it runs, as in `getattr(self, "visit_" + kind)`."""
        family = self.resolver.lineage(Key(key.path, symbol.owner))[0] if symbol.owner else []
        for path in dict.fromkeys([key.path, *(cls.path for cls in family)]):
            words = self.resolver.outline(path).words
            patterns = [f"{symbol.short_name[:end]}*" for end in range(len(symbol.short_name))]
            for pattern in filter(words.__contains__, [*patterns, "globals"]):
                for user in words[pattern]:
                    refs = self.resolver.outline(path).symbols[user].refs
                    on_self = f"self.{pattern}" in refs or f"self.{pattern}()" in refs
                    in_family = on_self and Key(path, user.rpartition(".")[0]) in family
                    is_hook = user.endswith(("__getattr__", "__init_subclass__"))  # these fetch, and do not call
                    if (in_family or pattern != "*") and (pattern != "globals" or not symbol.owner) and not is_hook:
                        yield Use(Key(path, user), "implicit")


def _is_special(name: str) -> bool:
    return name.startswith("__") and name.endswith("__")


def _is_plain(decorator: str) -> bool:
    """Whether it is known not to register what it decorates."""
    return (
        decorator.removesuffix("()").rpartition(".")[2] in _PLAIN_DECORATORS
        or "pytest" in decorator
        or "fixture" in decorator
    )
