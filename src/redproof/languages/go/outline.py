"""The declarations, imports and tests of a Go file."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from redproof.languages.treesitter.nodes import first_line, last_line, parts, source_of, text_of, walk
from redproof.languages.treesitter.outline import Declaration, Import, Outline, TestSpan

_TEST_NAME = re.compile(r"(Test|Fuzz|Example)(.?)")
_OUTPUT = re.compile(r"(//|/\*)\s*(unordered )?output:", re.IGNORECASE)
_DIRECTIVE = re.compile(r"//(go:(?!generate|build|fix)|export )")
_MAJOR_VERSION = re.compile(r"/v\d+$|\.v\d+$")


def outline_of(path: str, root: Node, is_test_side: bool) -> Outline:
    outline = Outline(directives=_file_directives(root))
    for node in parts(root):
        if node.type == "package_clause":
            outline.imports_at = node.end_byte
        elif node.type == "import_declaration":
            outline.imports += map(import_of, import_specs(node))
        elif node.type == "function_declaration" and is_test_side and (test := _test(path, node)):
            outline.tests.append(test)
        elif node.type in ("function_declaration", "method_declaration"):
            outline.declarations.append(_function(node, is_test_side))
        elif node.type == "type_declaration":
            outline.declarations += (_type(spec, is_test_side) for spec in parts(node))
        elif node.type in ("var_declaration", "const_declaration"):
            outline.declarations += _values(node)
    return outline


def package_name(root: Node) -> str:
    clause = next((node for node in parts(root) if node.type == "package_clause"), None)
    return "".join(map(text_of, parts(clause)))


def import_specs(node: Node) -> list[Node]:
    """The single imports of a file, or of one `import`."""
    holders = ("import_declaration", "import_spec_list", "import_spec")
    return [part for part in walk(node, skip=lambda part: part.type not in holders) if part.type == "import_spec"]


def import_of(spec: Node) -> Import:
    """Without an alias, the name is a guess: only the package itself says what it is called."""
    source, alias = text_of(spec.child_by_field_name("path"))[1:-1], text_of(spec.child_by_field_name("name"))
    last_part = _MAJOR_VERSION.sub("", source).rpartition("/")[2]
    name = alias or re.sub(r"^go-|[-.]go$|-", "", last_part)
    return Import("" if name == "_" else name, source, b"import " + source_of(spec))


def receiver_type(method: Node) -> str:
    receiver = method.child_by_field_name("receiver")
    return next((text_of(node) for node in walk(receiver) if node.type == "type_identifier"), "") if receiver else ""


def fields_of(spec: Node) -> dict[str, Node]:
    """The declarations of a struct's fields, by their names."""
    declarations = (node for node in walk(spec) if node.type == "field_declaration")
    return {text_of(name): node for node in declarations for name in node.children_by_field_name("name")}


def _file_directives(root: Node) -> str:
    """The build constraint, and the C code above `import "C"`."""
    found = [" ".join(text_of(node).split()) for node in root.children if _is_comment_with(node, b"//go:build")]
    for node in root.children:
        if node.type == "import_declaration" and source_of(node).endswith(b'"C"'):
            found += map(text_of, _comments_above(node))
    return "\n".join(found)


def _is_comment_with(node: Node, start: bytes) -> bool:
    return node.type == "comment" and source_of(node).startswith(start)


def _comments_above(node: Node) -> Iterator[Node]:
    while (above := node.prev_named_sibling) and above.type == "comment" and last_line(above) >= first_line(node) - 2:
        yield above
        node = above


def _directives(*nodes: Node) -> str:
    comments = (text_of(comment).strip() for node in nodes for comment in _comments_above(node))
    return "\n".join(filter(_DIRECTIVE.match, comments))


def _test(path: str, function: Node) -> TestSpan | None:
    name, body = text_of(function.child_by_field_name("name")), function.child_by_field_name("body")
    match = _TEST_NAME.match(name)
    if not match or match[2].islower() or not body or not path.endswith("_test.go"):
        return None
    if match[1] != "Example":
        is_main = name == "TestMain" and not text_of(function.child_by_field_name("parameters")).endswith("T)")
        return None if is_main else TestSpan(name, function, body)
    comments = [text_of(node).strip() for node in walk(body) if node.type == "comment"]
    starts = [index for index, comment in enumerate(comments) if _OUTPUT.match(comment)]
    return TestSpan(name, function, body, "\n".join(comments[starts[-1] :])) if starts else None  # else it never runs


def _function(node: Node, is_test_side: bool) -> Declaration:
    name, receiver = text_of(node.child_by_field_name("name")), receiver_type(node)
    binds: tuple[str, ...] = (receiver if receiver and is_test_side else name,)
    if not receiver and (name == "init" or (name == "TestMain" and is_test_side)):
        binds = ()  # it runs unasked
    qualified, body = f"{receiver}.{name}" if receiver else name, node.child_by_field_name("body")
    return Declaration("function", qualified, node, node, body, binds, directives=_directives(node))


def _type(spec: Node, is_test_side: bool) -> Declaration:
    name = text_of(spec.child_by_field_name("name"))
    return Declaration("type", name, spec, spec, binds=(name,) if is_test_side else (name, *fields_of(spec)))


def _values(declaration: Node) -> Iterator[Declaration]:
    """One for each line of a `var` or `const`, unless the constants count on from each other."""
    specs = [spec for part in parts(declaration) for spec in (parts(part) if part.type == "var_spec_list" else [part])]
    if any(node.type == "iota" for node in walk(declaration)) or any(map(_repeats_the_line_above, specs)):
        names = tuple(name for spec in specs for name in _names(spec))
        yield Declaration("value", "".join(names[:1]), declaration, declaration, binds=names)
        return
    for spec in specs:
        names, values = _names(spec), parts(spec.child_by_field_name("value"))
        if not names:  # `var _ Shape = Circle{}` only asks the compiler; `var _ = register()` runs
            yield Declaration("type" if spec.child_by_field_name("type") else "value", "", spec, spec)
        elif [value.type for value in values] == ["func_literal"]:
            yield Declaration("function", names[0], spec, spec, values[0].child_by_field_name("body"), names)
        else:
            yield Declaration("value", names[0], spec, spec, binds=names, directives=_directives(spec, declaration))


def _repeats_the_line_above(spec: Node) -> bool:
    return spec.type == "const_spec" and spec.child_by_field_name("value") is None


def _names(spec: Node) -> tuple[str, ...]:
    names = (text_of(name) for name in spec.children_by_field_name("name") if name.is_named)
    return tuple(name for name in names if name != "_")
