"""The edits to a type that alter what unchanged code does.

Each is given as what takes it back in the new type. The places count from the type's start.
"""

import re
from collections.abc import Iterator

from tree_sitter import Node

from redproof.languages.go.outline import fields_of
from redproof.languages.treesitter.nodes import source_of
from redproof.languages.treesitter.outline import Declaration
from redproof.model.variant import Replacement

_NUMBER = re.compile(rb"u?int(8|16|32|64)?|float(32|64)|byte|rune")
_ALIASES = {b"byte": b"uint8", b"rune": b"int32"}


def old_tags(old: Declaration, new: Declaration) -> list[Replacement]:
    """A field's tag decides how it is encoded."""
    start, replacements = new.core.start_byte, set()
    for before, after in _kept_fields(old, new):
        old_tag, type_node = source_of(before.child_by_field_name("tag")), after.child_by_field_name("type")
        if type_node and old_tag != source_of(after.child_by_field_name("tag")):
            replacements.add(Replacement("", type_node.end_byte - start, after.end_byte - start, b" " + old_tag))
    return list(replacements)


def old_number_types(old: Declaration, new: Declaration) -> list[Replacement]:
    """The type of a number decides where it overflows, and how it is divided."""
    start, replacements = new.core.start_byte, {}
    for before, after in [(old.core, new.core), *_kept_fields(old, new)]:
        old_type, node = source_of(before.child_by_field_name("type")), after.child_by_field_name("type")
        types = {_ALIASES.get(name, name) for name in (old_type, source_of(node))}
        if node and len(types) == 2 and all(map(_NUMBER.fullmatch, types)):
            replacements[node] = Replacement("", node.start_byte - start, node.end_byte - start, old_type)
    return list(replacements.values())


def _kept_fields(old: Declaration, new: Declaration) -> Iterator[tuple[Node, Node]]:
    before = fields_of(old.core)
    return ((before[name], field) for name, field in fields_of(new.core).items() if name in before)
