"""The declarations that one statement at the top of a file makes."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from redproof.languages.javascript.syntax import (
    CLASSES,
    FUNCTION_DECLARATIONS,
    FUNCTION_EXPRESSIONS,
    TYPE_DECLARATIONS,
    VARIABLES,
    arguments_of,
    bare,
    field,
    has_type_keyword,
    is_directive,
    key_of,
    names_bound_by,
)
from redproof.languages.treesitter.nodes import parts, text_of
from redproof.languages.treesitter.outline import Declaration

DEFAULT = "default"
MODULE_EXPORTS = "module.exports"
EVERYTHING_FROM = "* from "  # the name of `export * from "./cart"` is this and `./cart`

_FIELDS = ("field_definition", "public_field_definition")
_PLAIN_REFERENCES = ("identifier", "shorthand_property_identifier")


def declarations_in(statement: Node) -> Iterator[Declaration]:
    if statement.type == "export_statement":
        yield from _of_export(statement)
    elif statement.type == "expression_statement" and parts(statement)[0].type == "assignment_expression":
        yield from _of_assignment(statement, parts(statement)[0])
    elif not is_directive(statement) and statement.type != "empty_statement":
        yield from _of_declaration(statement, statement)


def _of_export(statement: Node) -> Iterator[Declaration]:
    is_default = any(child.type in ("default", "=") for child in statement.children)
    if declaration := field(statement, "declaration"):
        yield from _of_declaration(statement, declaration)
        if is_default and (own_name := field(declaration, "name")):
            yield Declaration("export", DEFAULT, own_name, own_name, binds=(DEFAULT,))
    elif is_default:
        yield from _of_exported_value(statement, DEFAULT, parts(statement)[-1])
    elif (clause := parts(statement)[0]).type == "export_clause":
        for specifier in parts(clause):
            name = key_of(field(specifier, "alias", "name"))
            if has_type_keyword(statement) or has_type_keyword(specifier):
                yield Declaration("type", name, statement, specifier)
            else:
                yield Declaration("export", name, statement, specifier, binds=(name,))
    elif clause.type == "namespace_export":
        name = key_of(parts(clause)[0])
        yield Declaration("export", name, statement, clause, binds=(name,))
    else:
        yield Declaration("export", EVERYTHING_FROM + key_of(field(statement, "source")), statement, statement)


def _of_declaration(statement: Node, node: Node) -> Iterator[Declaration]:
    name = text_of(field(node, "name"))
    if node.type in FUNCTION_DECLARATIONS:
        yield Declaration("function", name, statement, node, field(node, "body"), (name,))
    elif node.type in CLASSES:
        yield from _of_class(statement, name, node)
    elif node.type in TYPE_DECLARATIONS:
        yield Declaration("type", name, statement, node)
    elif node.type == "enum_declaration":
        yield Declaration("value", name, statement, node, binds=(name,))
    elif node.type in VARIABLES:
        for declarator in parts(node):
            target, value = field(declarator, "name"), field(declarator, "value")
            if target and target.type == "identifier" and value:
                yield from _of_value(statement, text_of(target), value)
            else:
                names = names_bound_by(target)
                yield Declaration("value", ", ".join(names), statement, declarator, binds=names)
    else:
        yield Declaration("statement", "", statement, statement)


def _of_assignment(statement: Node, assignment: Node) -> Iterator[Declaration]:
    target, value = "".join(text_of(field(assignment, "left")).split()), field(assignment, "right")
    assert value
    if target == "exports" and value.type == "assignment_expression":  # exports = module.exports = value
        yield from _of_assignment(statement, value)
    elif target == MODULE_EXPORTS and bare(value).type == "object":
        yield from _of_object(statement, MODULE_EXPORTS, bare(value))
    elif target == MODULE_EXPORTS:
        yield from _of_exported_value(statement, DEFAULT, value)
    elif (name := target.removeprefix("module.").removeprefix("exports.")) != target and name.isidentifier():
        yield from _of_exported_value(statement, name, value)
    elif "." in target and bare(value).type in FUNCTION_EXPRESSIONS:
        name, body = target.replace(".prototype.", "."), field(bare(value), "body")
        yield Declaration("function", name, statement, value, body, (name.rpartition(".")[2],))
    elif re.fullmatch(r"[\w$]+\.[\w$]+", name := target.replace(".prototype.", ".")) and value.type == "identifier":
        yield Declaration("value", name, statement, value, binds=(name.rpartition(".")[2],))  # Card.Footer = Footer
    else:
        yield Declaration("statement", "", statement, statement)


def _of_exported_value(statement: Node, name: str, value: Node) -> Iterator[Declaration]:
    if bare(value).type == "identifier":
        yield Declaration("export", name, statement, value, binds=(name,))
    else:
        yield from _of_value(statement, name, value)


def _of_value(statement: Node, name: str, value: Node) -> Iterator[Declaration]:
    inner = bare(value)
    if inner.type in CLASSES:
        yield from _of_class(statement, name, inner)
    elif inner.type == "object" and any(map(_body_of_member, parts(inner))):
        yield from _of_object(statement, name, inner)
    elif body := body_of_value(inner):
        yield Declaration("function", name, statement, value, body, (name,))
    else:
        yield Declaration("value", name, statement, value, binds=(name,))


def _of_class(statement: Node, name: str, node: Node) -> Iterator[Declaration]:
    body = field(node, "body")
    yield Declaration("class", name, statement, node, body, (name,))
    for member in parts(body):
        yield _of_member(name, member)


def _of_object(statement: Node, name: str, node: Node) -> Iterator[Declaration]:
    """An object with methods is treated like a class, so that each of them is a change of its own."""
    yield Declaration("class", name, statement, node, node, () if name == MODULE_EXPORTS else (name,))
    for member in parts(node):
        if name == MODULE_EXPORTS and (field(member, "value") or member).type in _PLAIN_REFERENCES:
            key = key_of(field(member, "key") or member)
            yield Declaration("export", key, member, member, binds=(key,), owner=name)
        else:
            yield _of_member(name, member)


def _of_member(owner: str, member: Node) -> Declaration:
    key = key_of(field(member, "name", "property", "key") or (member if member.type in _PLAIN_REFERENCES else None))
    name = key if owner == MODULE_EXPORTS else f"{owner}.{key}"
    if member.type in TYPE_DECLARATIONS or (member.type in _FIELDS and not field(member, "value", "decorator")):
        return Declaration("type", name, member, member, owner=owner)
    if not key:  # a decorator, a static block or a spread
        return Declaration("statement", "", member, member, owner=owner)
    body = _body_of_member(member)
    binds = () if key == "constructor" else (key,)
    return Declaration("function" if body else "value", name, member, member, body, binds, owner)


def _body_of_member(member: Node) -> Node | None:
    if member.type == "method_definition":
        return field(member, "body")
    value = field(member, "value")
    return body_of_value(bare(value)) if value else None


def body_of_value(value: Node) -> Node | None:
    """The body of a function, also of one that is wrapped, as in `memo(forwardRef((props) => ...))`."""
    if value.type in FUNCTION_EXPRESSIONS:
        return field(value, "body")
    if value.type != "call_expression":
        return None
    called = field(value, "function")
    candidates = [*arguments_of(value), *([called] if called and called.type in ("parenthesized_expression",) else [])]
    bodies = [body for candidate in candidates if (body := body_of_value(bare(candidate)))]
    return bodies[0] if len(bodies) == 1 else None
