"""What a grammar finds in one file: its declarations, imports and tests."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from tree_sitter import Node

DeclarationKind = Literal["function", "class", "value", "type", "export", "statement"]
"""What a declaration is.

- `function`: also a method, an arrow function in a constant, or `exports.total = function () {}`.
- `class`: only its heading counts. Its members are declarations of their own, with the class as their `owner`.
- `value`: a constant, a variable or a field.
- `type`, `export`: not judged, unless `Grammar.alters_behaviour` says so.
- `statement`: anything else that runs on loading. Among tests it is set-up, such as `beforeEach(...)`.
"""


@dataclass(frozen=True, eq=False)
class Declaration:
    """One part of a file, outside any function or test.

    In `export const total = (cart) => { ... };`, `node` is all of it, `core` the arrow function and `body` the braces.
    Only the core is compared and put back, so that a variant keeps what the head exports.
    """

    kind: DeclarationKind
    name: str  # qualified, as in `Cart.total`; "" for a statement
    node: Node
    core: Node
    body: Node | None = None  # of a function or a class
    binds: tuple[str, ...] = ()  # the words by which other code refers to it: `total`
    owner: str = ""  # the class whose body holds it
    group: str = ""  # among tests, the group whose tests it serves, as in `Cart::totals`; "" for the whole file
    directives: str = ""  # comments outside it that a compiler obeys, such as `//go:embed`


class Import(NamedTuple):
    """One imported name. An import that is only there for its effect has the name ""."""

    name: str
    source: str  # as the file spells it: `./cart`, `net/http`
    statement: bytes  # a statement that imports this name alone
    member: str = ""  # its name in the source, if it is not the whole module
    only_types: bool = False


@dataclass(frozen=True, eq=False)
class TestSpan:
    """One test. `name` is that of its `TestId`, with its groups: `Cart::totals::is zero when empty`."""

    __test__ = False  # test runners take a class called `Test…` for one of theirs

    name: str
    node: Node
    body: Node | None = None  # what stays the same when the test is only renamed
    directives: str = ""  # what else decides its result: an example's `// Output:`, a `describe.skip` around it
    is_certain: bool = True  # False if the runner may list it under other names, or rightly not at all
    around: tuple[Node, ...] = ()  # the code that makes its cases, such as the heading of a loop that it stands in


@dataclass
class Outline:
    """The parts of a file, each in the order of the source."""

    declarations: list[Declaration] = field(default_factory=list)
    imports: list[Import] = field(default_factory=list)
    tests: list[TestSpan] = field(default_factory=list)
    imports_at: int = 0  # the byte at which further imports can be put in
    directives: str = ""  # what applies to the whole file, such as `//go:build`
