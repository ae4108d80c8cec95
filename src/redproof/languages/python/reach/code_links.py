"""Whether, and how, the code of one file refers to a symbol.

git has found the word `total` in a file. Is that our `Cart.total`? It depends on what stands before the dot:

    Cart().total()          yes, by the method `instance`
    Invoice().total()       no, if `Invoice` has a `total` of its own
    anything.total()        perhaps, by the method `name`
"""

from collections.abc import Iterator
from posixpath import dirname

from redproof.languages.python.reach.fixture_scope import sees_fixture
from redproof.languages.python.reach.links import COSTS, SymbolUse, module_word
from redproof.languages.python.reach.outline import MAIN_BLOCK, Symbol
from redproof.languages.python.reach.resolver import UNKNOWN, Meaning, Resolver, SymbolId
from redproof.languages.python.reach.string_links import StringLinks
from redproof.model.change import MODULE
from redproof.project.paths import is_within

SUBCLASSES = "__subclasses__"
_METHOD_BY_RECEIVER = {"self": "self", "super()": "super"}


class LinkFinder:
    """Finds the uses of a symbol, the `target`, in one file at a time."""

    def __init__(self, resolver: Resolver) -> None:
        self.resolver, self.layout = resolver, resolver.layout
        self.strings = StringLinks(resolver)

    def uses_in(self, path: str, word: str, target: SymbolId) -> Iterator[SymbolUse]:
        """The file's uses of the target that spell `word`, which is one of `UseIndex.words_for(target)`."""
        symbol = self.resolver.symbol(target)
        if target.name in (MODULE, MAIN_BLOCK):
            yield from self._uses_of_module(path, word, target)
        elif _is_computed_lookup(word, target):
            yield from self._computed_lookups(path, word, target)
        else:
            yield from self._uses_in_chains(path, word, target)
            if symbol:
                yield from self.strings.uses_of_symbol(path, word, target, symbol)
            elif self._imports_name(path, word, target):  # the target was removed, so the import alone fails
                yield SymbolUse(SymbolId(path, MODULE), "import")

    # Imports

    def _uses_of_module(self, path: str, word: str, target: SymbolId) -> Iterator[SymbolUse]:
        if target.name == MODULE and self._imports_module(path, word, target.path):
            yield SymbolUse(SymbolId(path, MODULE), "on import")
        if self.layout.is_test_side(path):
            yield from self.strings.uses_of_module(path, word)

    def _import_targets(self, path: str) -> Iterator[str]:
        return (target for targets in self.resolver.outline(path).imports.values() for target in targets)

    def _imports_module(self, path: str, word: str, module: str) -> bool:
        """Whether the file imports the module or, if that is a package, anything inside it."""
        package = dirname(module) if module.endswith("__init__.py") else None
        for target in self._import_targets(path):
            if word not in target:
                continue
            # `from a import b` loads `a`, and also `a.b` if that is a module.
            for name in (target.partition(":")[0], target.replace(".:", ".").replace(":", ".")):
                loaded = self.resolver.modules.find(path, name)
                if loaded and (loaded == module or (package and is_within(loaded, package))):
                    return True
        return False

    def _imports_name(self, path: str, word: str, target: SymbolId) -> bool:
        wanted = Meaning("symbol", target)
        return any(
            source.endswith(f":{word}") and wanted in self.resolver.imported(path, source)
            for source in self._import_targets(path)
        )

    # Lookups that do not spell the whole name

    def _computed_lookups(self, path: str, word: str, target: SymbolId) -> Iterator[SymbolUse]:
        """Code that gets at the target through `Base.__subclasses__()`, or `getattr(x, "prefix_" + kind)`."""
        outline = self.resolver.outline(path)
        step = word if word == SUBCLASSES else f"{word}*"
        for name in outline.words.get(step, ()):
            user = SymbolId(path, name)
            for chain in outline.symbols[name].refs:
                if step in chain and (
                    method := self._lookup_method(user, chain.partition(f".{step}")[0], word, target)
                ):
                    yield SymbolUse(user, method)

    def _lookup_method(self, user: SymbolId, receiver_chain: str, word: str, target: SymbolId) -> str | None:
        """How a computed lookup on that receiver leads to the target, if it can."""
        receivers = self.resolver.receivers_of(user, receiver_chain)
        is_a_guess = UNKNOWN in receivers
        if word == SUBCLASSES:
            bases = self.resolver.lineage(target).classes[1:]
            leads_there = any(receiver.key in bases for receiver in receivers) or (is_a_guess and bool(bases))
        elif target.is_member:
            leads_there = bool(self._member_method(user, receiver_chain, target.short_name, target))
        else:
            leads_there = Meaning("module", SymbolId(target.path, "")) in receivers
        if not leads_there:
            return None
        if is_a_guess:  # in a test, the unknown object is mostly of the test's own class
            return None if self.layout.is_test_side(user.path) else "name"
        return "implicit"

    # Chains that spell the name

    def _uses_in_chains(self, path: str, word: str, target: SymbolId) -> Iterator[SymbolUse]:
        outline = self.resolver.outline(path)
        for name in outline.words.get(word, ()):
            user, user_symbol = SymbolId(path, name), outline.symbols[name]
            for chain in user_symbol.refs:
                if word in chain and (method := self._chain_method(user, user_symbol, chain, word, target)):
                    yield SymbolUse(user, method)

    def _chain_method(self, user: SymbolId, user_symbol: Symbol, chain: str, word: str, target: SymbolId) -> str | None:
        """How a chain that holds the word leads to the target, if it does."""
        if chain == f"={word}":
            return "alias" if Meaning("symbol", target) in self.resolver.global_name(*user) else None
        steps = chain.split(".")
        if steps[0].removesuffix("()") == f"@{word}":
            return "fixture" if sees_fixture(self.resolver, user, target) else None
        for position, step in enumerate(steps):
            if step.partition("(")[0] != word:
                continue
            receiver_chain = ".".join(steps[:position])
            if receiver_chain and target.is_member:
                if method := self._member_method(user, receiver_chain, word, target):
                    return method
                continue
            meanings = self.resolver.meanings(user, f"{receiver_chain}.{word}".lstrip("."))
            if Meaning("symbol", target) in meanings:
                return _direct_method(user_symbol, chain, in_same_file=user.path == target.path)
            if UNKNOWN in meanings and self._may_be_its_module(user, receiver_chain, target):
                return "name"
        return None

    def _may_be_its_module(self, user: SymbolId, receiver_chain: str, target: SymbolId) -> bool:
        """Whether an unknown receiver may be the module that defines the target.

        `x.clear()` is hardly a module's function `clear`, unless `x` was imported in some roundabout way.
        """
        if target.is_member:
            return False
        if not receiver_chain or "import" in receiver_chain or module_word(target.path) in receiver_chain:
            return True
        return any(receiver.kind == "module" for receiver in self.resolver.receivers_of(user, receiver_chain))

    def _member_method(self, user: SymbolId, receiver_chain: str, word: str, target: SymbolId) -> str | None:
        """The most certain way in which `receiver.word` can be the target, which is a member of a class."""
        methods = []
        for receiver in self.resolver.receivers_of(user, receiver_chain):
            if receiver.kind == "unknown":
                methods.append("name")
            elif receiver.kind in ("instance", "super"):
                if method := self._method_on_instance(receiver, receiver_chain, word, target):
                    methods.append(method)
        return min(methods, key=COSTS.__getitem__, default=None)

    def _method_on_instance(self, receiver: Meaning, receiver_chain: str, word: str, target: SymbolId) -> str | None:
        resolver, owner = self.resolver, target.owner
        classes, foreign_bases = resolver.lineage(receiver.key)
        member = resolver.member(receiver.key, word, inherited_only=receiver.kind == "super")
        was_removed_from_its_class = owner in classes and resolver.symbol(target) is None
        if member == target or was_removed_from_its_class:
            return _METHOD_BY_RECEIVER.get(receiver_chain, "instance")
        if receiver.kind == "instance" and receiver.key in resolver.lineage(owner).classes:
            return "override"
        # The class lacks the member. A mixin gets it from its sibling, and a proxy from the object that it wraps.
        is_mixin_or_proxy = member is None and (receiver_chain == "self" or not foreign_bases)
        return "name" if is_mixin_or_proxy or "Protocol" in foreign_bases else None


def _is_computed_lookup(word: str, target: SymbolId) -> bool:
    """Whether the word is `__subclasses__`, or only a prefix of the target's name, as `visit_` is of `visit_leaf`."""
    if word != SUBCLASSES and not word.endswith("_"):
        return False
    name = target.short_name
    return word != name and (word == SUBCLASSES or name.startswith(word))


def _direct_method(user_symbol: Symbol, chain: str, in_same_file: bool) -> str:
    """The method for a chain that is known to mean the target."""
    if chain in user_symbol.bases:
        return "base class"
    if chain in user_symbol.decorators:
        return "decorator"
    return "call" if in_same_file else "import"
