"""Uses that no reference shows."""

from collections.abc import Iterator

from redproof.languages.python.reach.links import Use
from redproof.languages.python.reach.outline import Symbol
from redproof.languages.python.reach.resolver import Key, Resolver
from redproof.model.change import MODULE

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


def implied_uses(resolver: Resolver, key: Key) -> Iterator[Use]:
    """The uses that name nobody: Python, a framework or a registry makes the call."""
    symbol, module = resolver.symbol(key), Key(key.path, MODULE)
    if symbol is None or symbol.kind in ("module", "alias") or symbol.name == "__main__":
        return
    owner, name = Key(key.path, symbol.owner), symbol.short_name
    decorators = [chain for chain in symbol.decorators if not _is_plain(chain)]
    if symbol.owner:
        if name in _CONSTRUCTORS:
            yield Use(owner, "constructor")
        elif symbol.kind != "function":
            yield Use(owner, "member")
        elif _is_hook(name) or decorators or name in _PROTOCOL_METHODS or resolver.lineage(owner)[1]:
            yield Use(owner, "implicit")
    elif (
        decorators
        or _is_registered_by_a_base(resolver, key)
        or name in ("__getattr__", "__dir__")
        or name.startswith("pytest_")
    ):
        for head in (chain.partition(".")[0] for chain in decorators if "." in chain):
            meanings = resolver.meanings(key, head)
            yield from (Use(meaning.key, "decorator") for meaning in meanings if meaning.kind == "symbol")
        yield Use(module, "on import")
    elif symbol.kind == "value" and any(chain.endswith("()") for chain in symbol.refs):
        yield Use(module, "on import")
    yield from _dispatchers(resolver, key, symbol)


def _dispatchers(resolver: Resolver, key: Key, symbol: Symbol) -> Iterator[Use]:
    """Code that looks names up as it runs, as in `getattr(self, "visit_" + kind)`."""
    family = resolver.lineage(Key(key.path, symbol.owner))[0] if symbol.owner else []
    for path in dict.fromkeys([key.path, *(cls.path for cls in family)]):
        words = resolver.outline(path).words
        patterns = [f"{symbol.short_name[:end]}*" for end in range(len(symbol.short_name))]
        for pattern in filter(words.__contains__, [*patterns, "globals"]):
            for user in words[pattern]:
                refs = resolver.outline(path).symbols[user].refs
                on_self = f"self.{pattern}" in refs or f"self.{pattern}()" in refs
                in_family = on_self and Key(path, user.rpartition(".")[0]) in family
                is_hook = user.endswith(("__getattr__", "__init_subclass__"))  # these fetch, and do not call
                if (in_family or pattern != "*") and (pattern != "globals" or not symbol.owner) and not is_hook:
                    yield Use(Key(path, user), "implicit")


def is_special(name: str) -> bool:
    return name.startswith("__") and name.endswith("__")


def _is_hook(name: str) -> bool:
    """Also `_missing_` and `_repr_html_`: libraries spell the names that they call in this way."""
    return name.startswith("_") and name.endswith("_")


def _is_registered_by_a_base(resolver: Resolver, cls: Key) -> bool:
    """`__init_subclass__` and a metaclass are handed each class that derives from theirs."""
    symbol = resolver.symbol(cls)
    if not symbol or symbol.kind != "class":
        return False
    symbols = filter(None, map(resolver.symbol, resolver.lineage(cls)[0]))
    has_metaclass = any(own.has_metaclass for own in symbols)
    return has_metaclass or bool(resolver.member(cls, "__init_subclass__", inherited_only=True))


def _is_plain(decorator: str) -> bool:
    """Whether it is known not to register what it decorates."""
    return (
        decorator.removesuffix("()").rpartition(".")[2] in _PLAIN_DECORATORS
        or "pytest" in decorator
        or "fixture" in decorator
    )
