"""The syntax of JavaScript and TypeScript, as a `Grammar`."""

import re
from collections.abc import Iterable
from functools import cache

from tree_sitter import Language, Node

from redproof.languages.javascript import parsing, syntax
from redproof.languages.javascript.declarations import DEFAULT, declarations_in
from redproof.languages.javascript.find_tests import TestFinder
from redproof.languages.javascript.imports import imports_in, other_imports
from redproof.languages.javascript.packages import SUFFIXES
from redproof.languages.javascript.syntax import chain_of, field, is_directive
from redproof.languages.treesitter.grammar import Grammar
from redproof.languages.treesitter.nodes import parts, source_of, text_of
from redproof.languages.treesitter.outline import Declaration, Outline
from redproof.model.observation import SideName

_PARAMETERS = ("required_parameter", "optional_parameter")
_TYPE_KEYWORDS = frozenset({"readonly", "declare", "abstract", "?", "!"})
_TYPED_HOLDERS = frozenset(
    """optional_parameter public_field_definition method_definition abstract_class_declaration
    variable_declarator""".split()
)
_WITH_OPTIONAL_BRACES = syntax.LOOPS | {"if_statement", "else_clause"}
_EMPTY_VALUES = {"array": b"[]", "object": b"{}", "jsx_element": b"null", "jsx_self_closing_element": b"null"}

# When a stub does nothing. The runner says which phase it is; `Object(…)` has the type `any` in TypeScript.
_PHASE = "Object(globalThis).__redproof?.phase()"
_ONCE_LOADED, _IN_THE_TEST = f'{_PHASE} !== "load"', f'{_PHASE} !== "load" && {_PHASE} !== "setup"'
_WHEN_IDLE = {
    SideName.STUBS_ON_IMPORT: "Object(true)",
    SideName.STUBS_IN_TEST: _IN_THE_TEST,
    SideName.STUBS_IN_TEST_OPAQUE: _IN_THE_TEST,
}


@cache
def _dialect(suffix: str) -> Language:
    if suffix in ("ts", "mts", "cts", "tsx"):
        import tree_sitter_typescript as typescript

        return Language(typescript.language_tsx() if suffix == "tsx" else typescript.language_typescript())
    import tree_sitter_javascript

    return Language(tree_sitter_javascript.language())


class JavaScriptGrammar(Grammar):
    suffixes = SUFFIXES

    blocks = frozenset({"statement_block", "switch_body", "class_body"})
    statements = syntax.STATEMENTS
    droppable = frozenset({"expression_statement", "throw_statement", "break_statement", "continue_statement"})
    conditionals = frozenset({"if_statement", "ternary_expression"})
    loops = syntax.LOOPS
    exits = frozenset({"return_statement", "break_statement", "continue_statement"})
    names = frozenset(
        """identifier property_identifier private_property_identifier shorthand_property_identifier
        shorthand_property_identifier_pattern type_identifier""".split()
    )
    numbers = frozenset({"number"})
    strings = syntax.STRINGS
    calls = frozenset({"call_expression", "new_expression"})
    wrappers = syntax.WRAPPERS
    types = syntax.TYPE_DECLARATIONS | frozenset(
        """type_annotation type_arguments type_parameters type_predicate_annotation asserts_annotation
        implements_clause override_modifier accessibility_modifier empty_statement""".split()
    )

    logging_call = re.compile(r"console\.\w+|debug|(.*\.)?(_?log(ger)?|consola)\.(log|trace|debug|info|warn|error)")
    message_call = re.compile(r"(\w+\.)?\w*(Error|Exception)|invariant")
    harmful_call = re.compile(
        r"(.*\.)?(rm|rmdir|unlink|rename|truncate|writeFile|emptyDir|spawn|fork|execFile|kill|sendMail)(Sync)?"
        r"|(.*\.)?execSync|(child_?[pP]rocess\.|cp\.)?exec|execa\w*|rimraf(\.?[sS]ync)?|del|fse?\.remove(Sync)?"
        r"|fetch|(axios|got|ky|https?|request)(\.(post|put|patch|delete|request))?"
    )
    tuning_call = re.compile(r"(.*\.)?(setTimeout|setInterval|sleep|delay|debounce|throttle)")
    pragma = re.compile(
        r"pragma: no (?:cover|mutate)|(?:istanbul|c8|v8) ignore(?: next)?|Stryker disable(?: next-line)?"
    )

    # Reading

    def language_for(self, path: str) -> Language:
        return _dialect(path.rpartition(".")[2])

    def parse(self, path: str, content: bytes) -> Node:
        return parsing.parse(self.language_for(path), content)

    def outline(self, path: str, root: Node, is_test_side: bool) -> Outline:
        code = [statement for statement in parts(root) if not is_directive(statement)]
        outline = Outline(imports_at=code[0].start_byte if code else root.end_byte)
        for statement in code:
            imports = imports_in(statement)
            outline.imports += imports
            if not imports and not is_test_side and text_of(field(statement, "condition")) != "(import.meta.vitest)":
                outline.declarations += declarations_in(statement)
        outline.imports += other_imports(root, outline.imports)
        if is_test_side:
            TestFinder(root, self.fingerprint).add_to(outline)
        return outline

    def is_check(self, node: Node) -> bool:
        if node.type != "call_expression" or (node.parent and field(node.parent, "object", "function") == node):
            return False
        first, *rest = chain_of(node)
        is_a_matcher = first == "expect" and bool(rest) and field(field(node, "function"), "object") is not None
        is_a_pattern = first == "expect" and node.parent is not None and node.parent.type in ("arguments", "pair")
        return first == "assert" or (is_a_matcher and not is_a_pattern)

    def is_ignored(self, node: Node) -> bool:
        holder = node.parent.type if node.type in _TYPE_KEYWORDS | {"accessibility_modifier"} and node.parent else ""
        if holder in _PARAMETERS and node.type != "?":  # it makes a property of a constructor's parameter
            return False
        if node.type == "jsx_text":
            return not self.leaf(node)
        return holder in _TYPED_HOLDERS or super().is_ignored(node)

    def leaf(self, node: Node) -> bytes:
        """JSX drops the white space around a line break."""
        if node.type != "jsx_text":
            return super().leaf(node)
        return re.sub(rb"\s*\n\s*", b" ", re.sub(rb"\A\s*\n\s*|\s*\n\s*\Z", b"", source_of(node)))

    def unwrapped(self, node: Node) -> Node:
        """Also a parameter without its type, and a single statement without its braces."""
        node = super().unwrapped(node)
        has_optional_braces = (
            node.type == "statement_block" and node.parent and node.parent.type in _WITH_OPTIONAL_BRACES
        )
        if has_optional_braces or node.type in (*_PARAMETERS, "formal_parameters"):
            inner = [child for child in node.children if not self.is_ignored(child) and child.type not in "{}"]
            if len(inner) == 1:
                return self.unwrapped(inner[0])
        return node

    def is_statement(self, node: Node) -> bool:
        if node.type not in self.statements:
            return False
        return not (node.parent and node.parent.type == "for_statement" and field(node.parent, "body") != node)

    def is_body(self, node: Node) -> bool:
        return node.type in self.blocks or self.is_statement(node)

    def alters_behaviour(self, old: Declaration, new: Declaration) -> bool:
        """An export that keeps its name and now stands for something else."""
        return new.kind == "export"

    # Writing

    def empty_body(self, function: Declaration, side: SideName) -> bytes:
        """The body with an early return. So its lines stay, and every name that it uses is still used."""
        body = function.body
        assert body
        is_opaque = side in (SideName.STUBS_OPAQUE, SideName.STUBS_IN_TEST_OPAQUE)
        result = " Object()" if is_opaque else " Object().nothing"
        if function.name.endswith(".constructor") or any(child.type == "set" for child in function.core.children):
            result = ""
        guard = f";if ({_WHEN_IDLE.get(side, _ONCE_LOADED)}) return{result};".encode()
        text = source_of(body)
        if body.type != "statement_block":
            return b"{" + guard + b" return (" + text + b"); }"
        first = [each for each in parts(body) if syntax.is_super_call(each) or is_directive(each)]
        place = syntax.end_of(first[-1]) - body.start_byte if first else 1
        return text[:place] + guard + text[place:]

    def put_back(self, old: Declaration, new: Declaration) -> bytes | None:
        text, holder = source_of(old.core), new.core.parent
        is_default = holder is not None and any(child.type == DEFAULT for child in holder.children)
        needs_a_statement = new.core.type in syntax.FUNCTION_DECLARATIONS and not is_default
        if needs_a_statement and old.core.type not in syntax.FUNCTION_DECLARATIONS:
            return b"const " + new.name.encode() + b" = " + text + b";"
        return text + b";" if old.core.type.endswith("field_definition") and new.core.type != old.core.type else text

    def standalone(self, declaration: Declaration) -> bytes:
        node, core = declaration.node, declaration.core
        if declaration.owner:
            return source_of(node) + (b"," if node.parent and node.parent.type == "object" else b";")
        if core.type == "export_specifier":
            source = field(node, "source")
            return b";export { " + source_of(core) + (b" } from " + source_of(source) if source else b" }") + b";"
        if declaration.kind == "export" and node == core and node.type != "export_statement":
            return b""  # the name in `export default function name`, which comes back with its function
        declarator = core if core.type == "variable_declarator" else core.parent
        if declarator and declarator.type == "variable_declarator" and declarator.parent:  # it may have neighbours
            keywords = source_of(node)[: parts(declarator.parent)[0].start_byte - node.start_byte]
            return b";" + keywords + source_of(declarator) + b";"
        return b";" + source_of(node)

    def dropped(self, statement: Node) -> bytes | None:
        if statement.type in syntax.VARIABLES or syntax.is_super_call(statement):
            return None
        if statement.type in ("switch_case", "switch_default"):
            return b""
        if statement.type not in self.statements:
            return None
        return b"{}" if statement.parent and statement.parent.type in _WITH_OPTIONAL_BRACES else b";"

    def in_place_of(self, expression: Node, value: bytes) -> bytes:
        is_a_body = expression.parent is not None and expression.parent.type == "arrow_function"
        return b"(" + value + b")" if is_a_body and value.startswith(b"{") else value

    def other_results(self, value: Node) -> Iterable[bytes]:
        if value.type in ("null", "undefined"):
            return ()
        other = _EMPTY_VALUES.get(value.type, b"undefined")
        return () if b"".join(source_of(value).split()) == other else (other,)


GRAMMAR = JavaScriptGrammar()
