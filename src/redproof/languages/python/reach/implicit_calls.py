"""Uses that no reference shows, because Python, a framework or a registry makes the call.

For example:

    class Cart:
        def __add__(self, other): ...       whoever uses `Cart` may run it

    @app.route("/cart")
    def show_cart(): ...                    whoever uses `app`, or imports the module, may run it
"""

from collections.abc import Iterator

from redproof.languages.python.reach.links import SymbolUse
from redproof.languages.python.reach.outline import MAIN_BLOCK, Symbol
from redproof.languages.python.reach.resolver import Resolver, SymbolId
from redproof.model.change import MODULE

_CONSTRUCTORS = frozenset({"__init__", "__new__", "__post_init__", "__attrs_post_init__"})
# The standard library calls these on whatever it is handed.
_PROTOCOL_METHODS = frozenset(
    "close detach fileno flush isatty items keys peek read read1 readable readinto readline readlines seek seekable "
    "tell writable write writelines find_spec exec_module create_module filter utcoffset".split()
)
# These are known not to register what they decorate.
_PLAIN_DECORATORS = frozenset(
    (
        "abstractmethod asynccontextmanager cache cached_property classmethod contextmanager dataclass define deleter "
        "deprecated final frozen lru_cache overload override property setter staticmethod total_ordering wraps"
    ).split()
)


def implicit_uses(resolver: Resolver, key: SymbolId) -> Iterator[SymbolUse]:
    """The uses of a symbol that do not spell its name."""
    symbol = resolver.symbol(key)
    if symbol is None or symbol.kind in ("module", "alias") or symbol.name == MAIN_BLOCK:
        return
    if symbol.owner:
        yield from _uses_through_its_class(resolver, key, symbol)
    else:
        yield from _uses_through_its_module(resolver, key, symbol)
    yield from _dispatchers(resolver, key, symbol)


def _uses_through_its_class(resolver: Resolver, key: SymbolId, symbol: Symbol) -> Iterator[SymbolUse]:
    name = symbol.short_name
    if name in _CONSTRUCTORS:
        yield SymbolUse(key.owner, "constructor")
    elif symbol.kind != "function":
        yield SymbolUse(key.owner, "member")
    elif _is_hook_name(name) or _registering_decorators(symbol) or resolver.lineage(key.owner).foreign_bases:
        yield SymbolUse(key.owner, "implicit")


def _uses_through_its_module(resolver: Resolver, key: SymbolId, symbol: Symbol) -> Iterator[SymbolUse]:
    decorators = _registering_decorators(symbol)
    for registry in (chain.partition(".")[0] for chain in decorators if "." in chain):  # the `app` of `@app.route`
        for meaning in resolver.meanings(key, registry):
            if meaning.kind == "symbol":
                yield SymbolUse(meaning.key, "decorator")
    is_registered = bool(decorators) or _is_registered_by_a_base(resolver, key, symbol)
    if is_registered or _is_module_hook(symbol.name) or _is_computed_on_import(symbol):
        yield SymbolUse(SymbolId(key.path, MODULE), "on import")


def _dispatchers(resolver: Resolver, key: SymbolId, symbol: Symbol) -> Iterator[SymbolUse]:
    """Code that looks names up as it runs, as in `getattr(self, "visit_" + kind)` or `globals()[name]`.

    Only the symbol's own file and those of its base classes are searched.
    """
    family = resolver.lineage(key.owner).classes if symbol.owner else []
    name = symbol.short_name
    lookups = [f"{name[:end]}*" for end in range(len(name))]  # `*`, `v*`, `vi*` and so on
    if not symbol.owner:
        lookups.append("globals")
    for path in dict.fromkeys([key.path, *(cls.path for cls in family)]):
        outline = resolver.outline(path)
        for lookup in filter(outline.words.__contains__, lookups):
            for user_name in outline.words[lookup]:
                user = SymbolId(path, user_name)
                if _may_dispatch(user, outline.symbols[user_name], lookup, family):
                    yield SymbolUse(user, "implicit")


def _may_dispatch(user: SymbolId, user_symbol: Symbol, lookup: str, family: list[SymbolId]) -> bool:
    if user.name.endswith(("__getattr__", "__init_subclass__")):  # these fetch, and do not call
        return False
    if lookup != "*":
        return True
    # A name without any known prefix could be anything. It counts only on `self`, in the symbol's class or a base.
    is_on_self = "self.*" in user_symbol.refs or "self.*()" in user_symbol.refs
    return is_on_self and user.owner in family


def _is_hook_name(name: str) -> bool:
    """Whether Python or a library calls a method of that name, such as `__add__`, `_repr_html_` or `write`."""
    return (name.startswith("_") and name.endswith("_")) or name in _PROTOCOL_METHODS


def _is_module_hook(name: str) -> bool:
    return name in ("__getattr__", "__dir__") or name.startswith("pytest_")


def _is_computed_on_import(symbol: Symbol) -> bool:
    """As `RATES = load_rates()` is."""
    return symbol.kind == "value" and any(chain.endswith("()") for chain in symbol.refs)


def _is_registered_by_a_base(resolver: Resolver, key: SymbolId, symbol: Symbol) -> bool:
    """Whether it is a class that is handed to a metaclass, or to a base's `__init_subclass__`."""
    if symbol.kind != "class":
        return False
    classes = filter(None, map(resolver.symbol, resolver.lineage(key).classes))
    has_metaclass = any(cls.has_metaclass for cls in classes)
    return has_metaclass or bool(resolver.member(key, "__init_subclass__", inherited_only=True))


def _registering_decorators(symbol: Symbol) -> list[str]:
    """The decorators that may store the symbol somewhere, to be called later."""
    return [chain for chain in symbol.decorators if not _is_plain_decorator(chain)]


def _is_plain_decorator(chain: str) -> bool:
    return chain.removesuffix("()").rpartition(".")[2] in _PLAIN_DECORATORS or "pytest" in chain or "fixture" in chain
