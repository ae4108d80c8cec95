"""Go refuses an import or a local variable that nothing uses. A rewrite has to mind that."""

from collections.abc import Collection

from tree_sitter import Node

from redproof.languages.go.outline import import_of, import_specs
from redproof.languages.treesitter.nodes import parents, source_of, text_of, walk
from redproof.model.variant import Replacement, replaced


def qualifiers(root: Node) -> set[str]:
    """The names that stand before a dot."""
    fields = {"selector_expression": "operand", "qualified_type": "package"}
    before_dots = (node.child_by_field_name(fields[node.type]) for node in walk(root) if node.type in fields)
    return {text_of(node) for node in before_dots if node and not node.child_count}


def without_unused_imports(content: bytes, root: Node, used_before: Collection[str]) -> bytes:
    """The file with `_` for each import that has lost its last use. The package is still loaded."""
    unused = set(used_before) - qualifiers(root)
    specs = [spec for spec in import_specs(root) if import_of(spec).name in unused]
    return replaced(content, map(for_its_effect, specs))


def for_its_effect(spec: Node) -> Replacement:
    return Replacement("", spec.start_byte, spec.end_byte, b"_ " + source_of(spec.child_by_field_name("path")))


def is_last_use_of_a_variable(node: Node, kept: bytes = b"") -> bool:
    """Whether a local variable would be unused without this code, of which only the text `kept` remains."""
    bodies = [parent for parent in parents(node) if parent.type == "block"]
    if not bodies:
        return False
    inside = {part for part in walk(node) if part.type == "identifier"}
    wanted = {source_of(part) for part in inside if source_of(part) not in kept}
    outside = [part for part in walk(bodies[-1]) if part.type == "identifier" and part not in inside]
    for name in wanted:
        namesakes = [part for part in outside if source_of(part) == name]
        declared = [part for part in namesakes if is_declared(part) and part.start_byte < node.start_byte]
        if declared and not any(_is_read(part) and _is_in_scope(part, declared[-1], namesakes) for part in namesakes):
            return True
    return False


def _is_in_scope(use: Node, declaration: Node, namesakes: list[Node]) -> bool:
    """Whether the declaration is the last one before the use."""
    between = (part for part in namesakes if declaration.start_byte < part.start_byte < use.start_byte)
    return use.start_byte > declaration.start_byte and not any(map(is_declared, between))


def is_declared(name: Node) -> bool:
    holder = name.parent
    if holder and holder.type == "var_spec":
        return True
    declaring = ("short_var_declaration", "range_clause", "receive_statement", "type_switch_statement")
    return _is_on_the_left(name, declaring)


def _is_read(name: Node) -> bool:
    return not is_declared(name) and not _is_on_the_left(name, ("assignment_statement",))


def _is_on_the_left(name: Node, of: tuple[str, ...]) -> bool:
    statement = name.parent.parent if name.parent else None
    if statement is None or statement.type not in of:
        return False
    return name.parent in (statement.child_by_field_name("left"), statement.child_by_field_name("alias"))
