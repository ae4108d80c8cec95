"""Which new declarations are old ones under another name, or in another place.

Without this, a renamed function would be new code, and any test that calls it would be red on its stub.
"""

from collections.abc import Sequence
from itertools import pairwise

from redproof.languages.treesitter.edits import Edit, Located

LEAST_LIKENESS = 0.6
_Shape = frozenset[tuple[bytes, bytes]]


def origins_of(edits: Sequence[Edit]) -> dict[Located, Located]:
    """For an added declaration, the old one that it is most like: a removed one, or a function that lost its body."""
    added = {new: _shape(new) for old, new in edits if new and not old}
    matches = []
    for edit in (edit for edit in edits if edit.old and added and not edit.is_same_code):
        assert edit.old
        kind, shape = edit.old.declaration.kind, _shape(edit.old)
        if edit.new and (kind != "function" or _likeness(shape, _shape(edit.new)) >= LEAST_LIKENESS):
            continue
        matches += [(_likeness(shape, added[new]), new, edit.old) for new in added if new.declaration.kind == kind]
    origins: dict[Located, Located] = {}
    for likeness, new, old in sorted(matches, key=lambda match: -match[0]):
        if likeness >= LEAST_LIKENESS and new not in origins and old not in origins.values():
            origins[new] = old
    return origins


def _shape(located: Located) -> _Shape:
    """The pairs of tokens that follow each other in a declaration, without its own names."""
    declaration, own = located.declaration, {b"'" + name.encode() for name in located.declaration.binds}
    tokens = located.file.grammar.tokens(declaration.body or declaration.core)
    words = (b"?" if token in own else token for token in tokens if token.startswith(b"'") and token[1:] not in b"{}")
    return frozenset(pairwise([b"", *words, b""]))


def _likeness(one: _Shape, other: _Shape) -> float:
    return 2 * len(one & other) / (len(one) + len(other))
