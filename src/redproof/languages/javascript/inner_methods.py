"""Methods that are no declarations of their own, such as those of an object that a function returns."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from redproof.languages.javascript.declarations import body_of_value
from redproof.languages.javascript.syntax import FUNCTION_DECLARATIONS, bare, field, key_of
from redproof.languages.treesitter.edits import Edit
from redproof.languages.treesitter.nodes import text_of, walk
from redproof.languages.treesitter.outline import Declaration
from redproof.languages.treesitter.trees import SourceTrees


def added_inner_methods(trees: SourceTrees, edit: Edit) -> list[Declaration]:
    """The methods that an edited function or value gains, and that a changed test names.

    One that is a new function of the file has no `body` here, since it is a change of its own.
    """
    if not edit.old or not edit.new or edit.new.declaration.kind not in ("function", "value"):
        return []
    file, declaration = edit.new
    had = {key for key, _ in _properties_in(edit.old.declaration.core)}
    outer = {each.name for each in file.outline.declarations if each.kind == "function"}
    outer -= {each.name for each in edit.old.file.outline.declarations}
    inner = dict(_functions_in(declaration.core))
    methods = []
    for key, value in _properties_in(declaration.core):
        name = text_of(value) if value.type.endswith("identifier") else ""
        body = field(value, "body") if value.type == "method_definition" else inner.get(name) or body_of_value(value)
        if key not in had and (body or name in outer) and _is_in_a_changed_test(trees, key):
            methods.append(Declaration("function", f"{declaration.name}.{key}", value, value, body, (key,)))
    return methods


def _is_in_a_changed_test(trees: SourceTrees, name: str) -> bool:
    word = re.compile(rb"(?<![\w$])%s(?![\w$])" % re.escape(name.encode()))
    return any(word.search(trees.head.skim(path)) for path in trees.test_paths if trees.is_source(path))


def _properties_in(root: Node) -> Iterator[tuple[str, Node]]:
    """The name and the value of each property that the code gives to some object."""
    for node in walk(root):
        if node.type in ("method_definition", "shorthand_property_identifier"):
            yield key_of(field(node, "name") or node), node
        elif node.type == "pair" and (value := field(node, "value")):
            yield key_of(field(node, "key")), bare(value)
        elif node.type == "assignment_expression" and text_of(field(field(node, "left"), "object")) == "this":
            yield key_of(field(field(node, "left"), "property")), bare(field(node, "right") or node)


def _functions_in(root: Node) -> Iterator[tuple[str, Node]]:
    """The name and the body of each function that the code declares."""
    for node in walk(root):
        value = field(node, "value") if node.type == "variable_declarator" else None
        body = field(node, "body") if node.type in FUNCTION_DECLARATIONS else value and body_of_value(bare(value))
        if body:
            yield text_of(field(node, "name")), body
