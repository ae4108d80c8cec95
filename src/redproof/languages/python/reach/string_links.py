"""Uses of a symbol that are spelled in a string.

    @pytest.mark.usefixtures("cart")            the fixture `cart`
    load_entry_point("shop.cart:total")         the function `total`
    subprocess.run(["python", "-m", "shop"])    the module `shop`

The patterns here search `Symbol.strings`, where a NUL stands before each string.
"""

import re
from collections.abc import Iterator

from redproof.languages.python.reach.fixture_scope import sees_fixture
from redproof.languages.python.reach.links import SymbolUse
from redproof.languages.python.reach.outline import ModuleOutline, Symbol
from redproof.languages.python.reach.resolver import Resolver, SymbolId


def path_part_pattern(*words: str) -> re.Pattern[str]:
    """Matches a string that is one of the words, or has it between slashes: `rates` in "data/rates/eu.csv"."""
    return re.compile(rf"[\0/]({'|'.join(map(re.escape, words))})(\0|/|$)")


class StringLinks:
    """Finds the symbols whose strings name a module or another symbol."""

    def __init__(self, resolver: Resolver) -> None:
        self.resolver, self.layout = resolver, resolver.layout
        self.named_in_text: set[SymbolId] = set()  # methods that a string names, as a template or generated code would
        self._strings_by_path: dict[str, str] = {}

    def symbols_matching(self, path: str, pattern: re.Pattern[str], word: str = "") -> Iterator[SymbolId]:
        """The file's symbols with a string that matches. `word` is a quick first test: a part of every match."""
        for symbol in self.resolver.outline(path).symbols.values():
            if word in symbol.strings and pattern.search(symbol.strings):
                yield SymbolId(path, symbol.name)

    def uses_of_module(self, path: str, word: str) -> Iterator[SymbolUse]:
        """For the word `cart`: "cart", "shop.cart", "python -m cart", "import cart" or "bin/cart.py"."""
        pattern = re.compile(rf"\0([\w.]+\.|[^\0]*(-m |import |/))?{re.escape(word)}(\.py)?(?![\w.])")
        return (SymbolUse(user, "string") for user in self.symbols_matching(path, pattern))

    def uses_of_symbol(self, path: str, word: str, target: SymbolId, symbol: Symbol) -> list[SymbolUse]:
        """The uses of `target`, whose symbol is `symbol`, in the file's strings. Also fills `named_in_text`."""
        if word not in self._all_strings(path):
            return []
        if symbol.owner and self._names_a_method(path, word):
            self.named_in_text.add(target)
        if symbol.fixture and sees_fixture(self.resolver, SymbolId(path, ""), target):
            return [SymbolUse(user, "fixture") for user in self.symbols_matching(path, re.compile(rf"\0{word}(\0|$)"))]
        if symbol.kind in ("function", "class"):
            return [SymbolUse(user, "string") for user in self._loaders_of(path, word, symbol)]
        return []

    def _all_strings(self, path: str) -> str:
        if path not in self._strings_by_path:
            symbols = self.resolver.outline(path).symbols.values()
            self._strings_by_path[path] = "".join(symbol.strings for symbol in symbols)
        return self._strings_by_path[path]

    def _names_a_method(self, path: str, word: str) -> bool:
        """As "{{ cart.total }}" or just "total" does."""
        return any(self.symbols_matching(path, re.compile(rf"(\w\.{word}\b|\0{word}(\0|$))"), word))

    def _loaders_of(self, path: str, word: str, symbol: Symbol) -> list[SymbolId]:
        """The symbols with a string by which a function or class can be loaded."""
        outline = self.resolver.outline(path)
        spellings = [rf"\0[\w.]+[.:]{word}(\0|$)"]  # "shop.cart.total" or "shop.cart:total"
        if _calls_computed_names(outline) or (symbol.owner and _forwards_by_name(outline)):
            spellings.append(rf"\0{word}(\0|$)")  # "total"
        if self.layout.is_test_side(path):
            spellings.append(rf"\bimport\b[^\0]*\b{word}\b")  # code for a subprocess: "from shop import total"
        # `patch("shop.cart.total")` replaces the function, and does not run it.
        patchers = {*outline.words.get("patch", ()), *outline.words.get("setattr", ())}
        users = self.symbols_matching(path, re.compile("|".join(spellings)), word)
        return [user for user in users if user.name not in patchers]


def _calls_computed_names(outline: ModuleOutline) -> bool:
    """Whether the file has a call such as `getattr(module, name)()`."""
    return any("*(" in chain for name in outline.words.get("*", ()) for chain in outline.symbols[name].refs)


def _forwards_by_name(outline: ModuleOutline) -> bool:
    """Whether the file uses something like `methodcaller("total")`."""
    return any(word.endswith(("Proxy", "attrgetter", "methodcaller")) for word in outline.words)
