"""The kinds of link from a symbol to the code that uses it, and what each costs.

If `checkout` calls `total` in the same file, `total` has the use `SymbolUse(user=checkout, method="call")`.
"""

from posixpath import basename
from typing import NamedTuple

from redproof.languages.python.reach.resolver import SymbolId

# What one step costs, by its method. The nearest tests are those with the cheapest route, so guesses cost more than
# facts. Reports show these words.
COSTS = {
    "alias": 0,  # `from shop import total as sum_up`
    "constructor": 0,  # from `Cart.__init__` to `Cart`
    "member": 1,  # from the class attribute `Cart.LIMIT` to `Cart`
    "call": 2,  # `total`, named in its own file
    "import": 2,  # `total`, named in another file
    "self": 2,  # `self.total`
    "super": 2,  # `super().total`
    "instance": 2,  # `Cart().total`
    "fixture": 2,  # `def test_it(cart)`
    "base class": 2,  # `class Trolley(Cart)`
    "decorator": 3,  # `@cached`
    "override": 4,  # `Cart().total`, which may run a subclass's `total`
    "name": 5,  # `anything.total`, on an object of unknown type
    "implicit": 6,  # Python or a framework makes the call
    "string": 6,  # "shop.cart:total"
    "on import": 12,  # it runs, or is registered, when its module is imported
}


class SymbolUse(NamedTuple):
    """One use of a symbol: whose code uses it, and how."""

    user: SymbolId
    method: str  # a key of `COSTS`


def module_word(path: str) -> str:
    """The word by which other files name a module: `cart` for `shop/cart.py`, `shop` for `shop/__init__.py`."""
    return basename(path.removesuffix(".py").removesuffix("/__init__").removesuffix("/__main__"))
