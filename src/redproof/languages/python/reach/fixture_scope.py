"""Which code can ask for a fixture by its name.

`def test_total(cart)` in `tests/api/test_cart.py` can get `cart` from `tests/conftest.py`. It cannot get it from
`tests/ui/conftest.py`, nor from `tests/conftest.py` if its own file defines a `cart` too.
"""

from posixpath import basename, dirname

from redproof.languages.python.reach.resolver import Resolver, SymbolId
from redproof.project.paths import is_within


def sees_fixture(resolver: Resolver, user: SymbolId, fixture: SymbolId) -> bool:
    """Whether `user` may get this very fixture when it asks for one of that name."""
    symbol, layout = resolver.symbol(fixture), resolver.layout
    if not symbol or not symbol.fixture or not layout.is_test_side(user.path):
        return False
    in_same_file, can_be_inherited = user.path == fixture.path, bool(symbol.owner)
    if nearest := resolver.nearest_fixture(user, symbol.fixture):
        return nearest == fixture or (can_be_inherited and in_same_file)
    if basename(fixture.path) == "conftest.py":
        return is_within(user.path, dirname(fixture.path))
    if can_be_inherited or symbol.name in resolver.outline(user.path).imports or in_same_file:
        return True
    return not layout.is_test_module(fixture.path)  # any other module may be loaded as a plugin
