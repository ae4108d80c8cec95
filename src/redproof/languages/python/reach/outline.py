"""One file's symbols and what each refers to: all that the search for callers needs, small enough to cache.

    from shop import Cart                   imports: {"Cart": ["shop:Cart"]}

    def test_total(prices):                 symbols: "test_total", with the refs @prices, Cart() and Cart().total()
        cart = Cart()
        assert cart.total(prices)           words:   {"Cart": ["test_total"], "total": ["test_total"], ...}

A reference is stored as a *chain*: names joined by dots, with `()` after each one that is called. It starts with a
global name, `self`, `super()`, or one of these:

    @name       a parameter, which may be a fixture
    ?           a value of unknown type
    =name       the original name of an alias

A name that is computed ends in `*`. So `getattr(self, "visit_" + kind)` is the chain `self.visit_*`.
"""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

MAIN_BLOCK = "__main__"  # the name of the symbol that holds the code under `if __name__ == "__main__":`


def words_in(chains: Iterable[str]) -> set[str]:
    """The names in some chains."""
    return {step.strip("@=()") for chain in chains for step in chain.split(".")}


class Symbol(Struct, array_like=True):
    """A function, class, variable or import alias (`from a import b as c`), or a module's own statements."""

    name: str  # with its enclosing classes, as in `Cart.total`
    kind: Literal["function", "class", "value", "alias", "module"]
    refs: list[str] = []  # the chains in its code
    strings: str = ""  # its string literals, each preceded by a NUL, so that one regex can search them all
    keywords: str = ""  # the names of the keyword arguments that it passes
    decorators: list[str] = []
    bases: list[str] = []
    value: str = ""  # the chain that a variable is given, or that a function returns
    fixture: str = ""  # the name by which tests ask for it, if it is a fixture
    autouse: bool = False
    has_doctest: bool = False
    is_abstract: bool = False
    has_metaclass: bool = False
    types: list[str] = []  # the names in `refs` that it only uses as types: in an annotation, or in `isinstance`

    @property
    def short_name(self) -> str:
        return self.name.rpartition(".")[2]

    @property
    def owner(self) -> str:
        """The name of the class that holds it, or "" at the top level."""
        return self.name.rpartition(".")[0]


class ModuleOutline(Struct, array_like=True):
    """The symbols and imports of one file."""

    size: int  # of the source, in bytes
    parsed: bool = True
    for_windows: bool = False  # it cannot be imported anywhere else
    symbols: dict[str, Symbol] = {}
    imports: dict[str, list[str]] = {}  # from a name to `module` or `module:attribute`; `*` has the star imports
    words: dict[str, list[str]] = {}  # for each name in a chain, the symbols that hold it
