"""One file's symbols and what each refers to: all that the search for callers needs, small enough to cache.

A reference is a dotted chain such as `shop.Cart().total`. It starts with a global name, or with `self`,
`super()`, `@name` (a parameter, which may be a fixture), or `?` (a value of unknown type).
"""

from typing import Literal

from msgspec import Struct


class Symbol(Struct, array_like=True):
    """`value` is the chain that gives a value, or a function's result. An `alias` is `import a as b`."""

    name: str
    kind: Literal["function", "class", "value", "alias", "module"]
    refs: list[str] = []
    strings: str = ""
    keywords: str = ""  # the names of the keyword arguments that it passes
    decorators: list[str] = []
    bases: list[str] = []
    value: str = ""
    fixture: str = ""
    autouse: bool = False
    has_doctest: bool = False
    is_abstract: bool = False
    has_metaclass: bool = False

    @property
    def short_name(self) -> str:
        return self.name.rpartition(".")[2]

    @property
    def owner(self) -> str:
        return self.name.rpartition(".")[0]


class Outline(Struct, array_like=True):
    """`imports` maps a name to `module` or `module:attribute`; `*` holds the modules of star imports."""

    size: int
    parsed: bool = True
    for_windows: bool = False  # it cannot be imported anywhere else
    symbols: dict[str, Symbol] = {}
    imports: dict[str, list[str]] = {}
    words: dict[str, list[str]] = {}  # for each name in a chain, the symbols that hold it
