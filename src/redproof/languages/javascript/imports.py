"""What a file imports: by `import`, by `require`, and while it runs."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from redproof.languages.javascript.syntax import (
    VARIABLES,
    arguments_of,
    bare,
    field,
    has_type_keyword,
    key_of,
    string_value,
)
from redproof.languages.treesitter.nodes import parts, source_of, text_of
from redproof.languages.treesitter.outline import Import

_WHILE_RUNNING = re.compile(rb"""\b(?:require|import|requireActual|importActual)\s*\(\s*["'`]([^"'`$\n]+)["'`]""")


def imports_in(statement: Node) -> list[Import]:
    """The names that a statement at the top of a file imports. Empty unless that is all it does."""
    if statement.type == "import_statement":
        return list(_of_import(statement))
    if statement.type == "expression_statement" and (source := _required(parts(statement)[0])):
        return [Import("", source, source_of(statement))]
    if statement.type in VARIABLES:
        found = [list(_of_declarator(declarator)) for declarator in parts(statement)]
        return [each for names in found for each in names] if all(found) else []
    return []


def other_imports(root: Node, known: list[Import]) -> list[Import]:
    """The modules that a file loads without giving them a name at its top, such as in a function."""
    sources = [match.decode(errors="replace") for match in _WHILE_RUNNING.findall(source_of(root))]
    exports = (statement for statement in parts(root) if statement.type == "export_statement")
    sources += filter(None, (string_value(field(statement, "source")) for statement in exports))
    named = {each.source for each in known if not each.only_types}
    return [Import(f"import({source})", source, b"") for source in dict.fromkeys(sources) if source not in named]


def _of_import(statement: Node) -> Iterator[Import]:
    source_node = field(statement, "source")
    clause = next(
        (part for part in parts(statement) if part.type.startswith("import_") and "clause" in part.type), None
    )
    if clause is None:
        yield Import("", string_value(source_node) or "", source_of(statement))
        return
    if source_node is None:  # import name = require("source")
        yield Import(text_of(parts(clause)[0]), string_value(field(clause, "source")) or "", source_of(statement))
        return
    source, only_types = string_value(source_node) or "", has_type_keyword(statement)
    start = b"import type " if only_types else b"import "
    end = b" from " + source_of(statement)[source_node.start_byte - statement.start_byte :].rstrip(b";") + b";"
    for part in parts(clause):
        if part.type == "identifier":
            yield Import(text_of(part), source, start + source_of(part) + end, "default", only_types)
        elif part.type == "namespace_import":
            yield Import(text_of(parts(part)[0]), source, start + source_of(part) + end, "", only_types)
        for specifier in parts(part) if part.type == "named_imports" else ():
            name, member = text_of(field(specifier, "alias", "name")), key_of(field(specifier, "name"))
            alone = start + b"{ " + source_of(specifier) + b" }" + end
            yield Import(name, source, alone, member, only_types or has_type_keyword(specifier))


def _of_declarator(declarator: Node) -> Iterator[Import]:
    target, value = field(declarator, "name"), field(declarator, "value")
    if target is None or value is None:
        return
    member = ""
    module = bare(value)
    if module.type == "member_expression" and (owner := field(module, "object")):
        member, module = text_of(field(module, "property")), owner
    if not (source := _required(module)):
        return
    if target.type == "identifier":
        yield Import(text_of(target), source, b"const " + source_of(declarator) + b";", member)
    for part in parts(target) if target.type == "object_pattern" else ():
        alone = b"const { " + source_of(part) + b" } = " + source_of(value) + b";"
        name, key = field(part, "value", "left") or part, field(part, "key", "left") or part
        yield Import(text_of(name), source, alone, key_of(key))


def _required(node: Node) -> str | None:
    """The source in `require("source")`."""
    is_require = node.type == "call_expression" and text_of(field(node, "function")) == "require"
    return string_value(next(iter(arguments_of(node)), None)) if is_require else None
