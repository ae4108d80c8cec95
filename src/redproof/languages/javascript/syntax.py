"""Small questions about JavaScript's and TypeScript's syntax trees."""

import re

from tree_sitter import Node

from redproof.languages.treesitter.nodes import parts, text_of, walk

FUNCTION_DECLARATIONS = frozenset({"function_declaration", "generator_function_declaration"})
FUNCTION_EXPRESSIONS = frozenset({"arrow_function", "function_expression", "generator_function"})
FUNCTIONS = FUNCTION_DECLARATIONS | FUNCTION_EXPRESSIONS | {"method_definition"}
CLASSES = frozenset({"class", "class_declaration", "abstract_class_declaration"})
VARIABLES = frozenset({"lexical_declaration", "variable_declaration"})
LOOPS = frozenset({"for_statement", "for_in_statement", "while_statement", "do_statement"})
STRINGS = frozenset({"string", "template_string"})
WRAPPERS = frozenset(
    {"parenthesized_expression", "as_expression", "satisfies_expression", "non_null_expression", "type_assertion"}
)
TYPE_DECLARATIONS = frozenset(
    """interface_declaration type_alias_declaration ambient_declaration function_signature method_signature
    abstract_method_signature index_signature""".split()
)
STATEMENTS = (
    LOOPS
    | VARIABLES
    | frozenset(
        """expression_statement return_statement if_statement switch_statement switch_case switch_default try_statement
        throw_statement break_statement continue_statement""".split()
    )
)

_ESCAPE = re.compile(r"\\(u\{[0-9a-fA-F]+\}|u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|\r?\n|.)")
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "v": "\v", "0": "\0", "\n": "", "\r\n": ""}


def field(node: Node | None, *names: str) -> Node | None:
    """The child under the first of these field names that the node has."""
    return next(filter(None, map(node.child_by_field_name, names)), None) if node else None


def bare(node: Node) -> Node:
    """An expression without its parentheses and casts."""
    while node.type in WRAPPERS and (inner := [part for part in parts(node) if part.type != "type_arguments"]):
        node = inner[0]
    return node


def string_value(node: Node | None) -> str | None:
    """The text of a string literal. None for anything else, and for a template with a substitution."""
    if node is None or node.type not in STRINGS or any(part.type == "template_substitution" for part in parts(node)):
        return None
    text = _ESCAPE.sub(_unescaped, text_of(node)[1:-1])
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # this joins surrogate pairs


def _unescaped(escape: re.Match[str]) -> str:
    code = escape[1]
    if len(code) > 2 and code[0] in "ux":
        return chr(min(int(code[1:].strip("{}"), 16), 0x10FFFF))
    return _ESCAPED.get(code, code)


def key_of(node: Node | None) -> str:
    """The name of a property, however it is spelt."""
    return string_value(node) or text_of(node)


def arguments_of(call: Node) -> list[Node]:
    arguments = field(call, "arguments")
    return parts(arguments) if arguments and arguments.type == "arguments" else []


def chain_of(node: Node) -> list[str]:
    """The names in a chain of calls and properties: `it.only.each([1])("x")` gives it, only, each."""
    names: list[str] = []
    while node.type in ("call_expression", "member_expression") and (inner := field(node, "function", "object")):
        if node.type == "member_expression":
            names.append(text_of(field(node, "property")))
        node = bare(inner)
    return [text_of(node) if node.type in ("identifier", "this") else "", *reversed(names)]


def names_bound_by(pattern: Node | None) -> tuple[str, ...]:
    """The variables that a name or a destructuring pattern declares."""
    if pattern is None:
        return ()
    nodes = walk(pattern, skip=lambda node: node.parent is not None and field(node.parent, "right") == node)
    return tuple(
        text_of(node) for node in nodes if node.type in ("identifier", "shorthand_property_identifier_pattern")
    )


def has_type_keyword(node: Node) -> bool:
    """Whether an import or an export, or one of its names, is marked as being only a type."""
    return any(child.type == "type" for child in node.children)


def is_directive(statement: Node) -> bool:
    """Whether it is a line such as `"use strict"`, which must stay first."""
    is_a_string = statement.type == "expression_statement" and parts(statement)[0].type == "string"
    return is_a_string or statement.type == "hash_bang_line"


def is_super_call(statement: Node) -> bool:
    called = field(parts(statement)[0], "function") if statement.type == "expression_statement" else None
    return called is not None and called.type == "super"


def end_of(node: Node) -> int:
    """The byte after the node's last token. A comment behind a statement without a semicolon can be a part of it."""
    while tokens := [child for child in node.children if not child.is_extra]:
        node = tokens[-1]
    return node.end_byte
