"""Go's syntax, as a `Grammar`."""

import re
from collections.abc import Sequence

import tree_sitter_go
from tree_sitter import Language, Node, Parser

from redproof.languages.go.outline import import_of, import_specs, outline_of
from redproof.languages.go.signatures import adapted, has_the_same_types, parameters_of, zero_body, zero_of
from redproof.languages.go.type_edits import old_number_types, old_tags
from redproof.languages.go.unused import is_last_use_of_a_variable, qualifiers, without_unused_imports
from redproof.languages.treesitter.grammar import Grammar
from redproof.languages.treesitter.nodes import parents, parts, source_of, text_of
from redproof.languages.treesitter.outline import Declaration, Import, Outline
from redproof.model.observation import SideName

_LANGUAGE = Language(tree_sitter_go.language())
_FUNCTIONS = ("function_declaration", "method_declaration", "func_literal")
CLAUSES = frozenset({"expression_case", "type_case", "communication_case"})
_DECLARING = frozenset({"short_var_declaration", "var_declaration"})
_REPORTS_A_FAILURE = re.compile(r"(?!fmt\.|errors\.)[\w.()]+\.(Errorf?|Fatalf?|Fail|FailNow)|panic")
_SKIPS = re.compile(r"[\w.()]+\.Skip(f|Now)?")
_CHECKS = re.compile(r"(assert|require|is|qt|c)\.[A-Z]\w*|.*\bExpect\(.*|(?i:assert|check|expect|require|verify)\w*")


class GoGrammar(Grammar):
    suffixes = (".go",)
    blocks = frozenset({"block"})
    droppable = frozenset(
        "expression_statement assignment_statement inc_statement dec_statement send_statement defer_statement "
        "go_statement break_statement continue_statement".split()
    )
    statements = (
        droppable
        | CLAUSES
        | _DECLARING
        | frozenset(
            "return_statement if_statement for_statement expression_switch_statement type_switch_statement "
            "select_statement goto_statement fallthrough_statement const_declaration".split()
        )
    )
    conditionals = frozenset({"if_statement"})
    loops = frozenset({"for_statement"})
    exits = frozenset({"return_statement", "continue_statement", "break_statement"})
    names = frozenset({"identifier", "type_identifier", "field_identifier", "package_identifier"})
    numbers = frozenset({"int_literal", "float_literal"})
    strings = frozenset({"interpreted_string_literal", "raw_string_literal"})
    punctuation = frozenset({",", ";", "(", ")", "\n", "\0"})

    logging_call = re.compile(r"(?i:([\w.()]*\.)?([sgk]?log|logger|logrus|zap))(\(\))?\.(?!Fatal|Panic|Set|New).+")
    message_call = re.compile(r"(fmt|x?errors|status)\.(Errorf?|New|Wrapf?)|panic|\w+\.(Errorf?|Fatalf?|Logf?|Panicf?)")
    harmful_call = re.compile(
        r"os\.(Remove|RemoveAll|Rename|Truncate|WriteFile|Create|OpenFile|Chmod|Chown|StartProcess)|ioutil\.WriteFile"
        r"|(exec|syscall|unix|smtp)\.\w+|http\.(Get|Head|Post\w*)|net\.Dial\w*"
        r"|.+\.(Kill|Signal|RemoveAll|Exec|ExecContext|RoundTrip|Publish)|.*[cC]lient\.(Do|Get|Post\w*)"
    )
    tuning_call = re.compile(
        r"time\.(Sleep|After|NewTimer|NewTicker|Tick)|context\.WithTimeout|.+\.Grow|bufio\.\w+Size"
    )
    display_function = re.compile(r".+\.GoString")

    def language_for(self, path: str) -> Language:
        return _LANGUAGE

    def outline(self, path: str, root: Node, is_test_side: bool) -> Outline:
        return outline_of(path, root, is_test_side)

    def is_ignored(self, node: Node) -> bool:
        if node.type == ";" and node.parent and node.parent.type == "for_clause":
            return False  # it tells the first part from the last
        return super().is_ignored(node)

    def is_statement(self, node: Node) -> bool:
        """What stands in the header of an `if`, a `for` or a `switch` is a part of that."""
        if node.type not in self.statements or node.parent is None:
            return False
        is_listed = node.parent.type in ("statement_list", "labeled_statement")
        return is_listed or node.type in CLAUSES or node.type == "if_statement"

    def is_body(self, node: Node) -> bool:
        return node.type in ("block", "statement_list", "default_case") or self.is_statement(node)

    def is_exit(self, node: Node) -> bool:
        calls = parts(node) if node.type == "expression_statement" else []
        return super().is_exit(node) or any(_SKIPS.fullmatch(self.callee(call)) for call in calls)

    def is_check(self, node: Node) -> bool:
        if node.type == "if_statement":
            block = node.child_by_field_name("consequence")
            return any(self._reports(statement) for each in parts(block) for statement in parts(each))
        return node.type == "expression_statement" and any(map(self._checks, parts(node)))

    def _checks(self, call: Node) -> bool:
        """By its name, or as a helper that gets the test and something to look at: `equal(t, got, 3)`."""
        arguments = list(map(text_of, parts(call.child_by_field_name("arguments"))))
        return bool(_CHECKS.fullmatch(self.callee(call))) or (len(arguments) > 1 and arguments[0] in ("t", "tb"))

    def _reports(self, statement: Node) -> bool:
        calls = parts(statement) if statement.type == "expression_statement" else []
        return any(_REPORTS_A_FAILURE.fullmatch(self.callee(call)) for call in calls)

    def claim_of(self, check: Node) -> Sequence[Node]:
        if check.type != "if_statement":
            return parts(check)
        return [part for field in ("initializer", "condition") if (part := check.child_by_field_name(field))]

    def returned(self, statement: Node) -> Sequence[Node]:
        return [value for values in super().returned(statement) for value in parts(values)]

    def is_incidental(self, node: Node) -> bool:
        """What is returned beside an error or a `false`, and the capacity that `make` is given."""
        holder = node.parent
        if holder is None or holder.parent is None:
            return False
        siblings = parts(holder)
        if holder.parent.type == "return_statement" and node != siblings[-1]:
            last_type, last_value = _result_type(siblings[-1]), text_of(siblings[-1])
            return last_value == "false" or (last_type == "error" and last_value != "nil" and self.is_literal(node))
        is_capacity = node in siblings[2:] or (node in siblings[1:] and siblings[0].type == "map_type")
        return is_capacity and self.callee(holder.parent) == "make"

    def alters_behaviour(self, old: Declaration, new: Declaration) -> bool:
        return bool(old_tags(old, new) or old_number_types(old, new))

    def empty_body(self, function: Declaration, side: SideName) -> bytes:
        assert function.body and function.body.parent
        return zero_body(function.body.parent)

    def put_back(self, old: Declaration, new: Declaration) -> bytes | None:
        if old.core.type != new.core.type or set(new.binds) != set(old.binds):
            return None  # the new names have to stay
        if new.core.type in _FUNCTIONS and not has_the_same_types(old.core, new.core):
            return adapted(old.core, new.core)
        return source_of(old.core)

    def standalone(self, declaration: Declaration) -> bytes:
        keywords = {"var_spec": b"var ", "const_spec": b"const ", "type_spec": b"type ", "type_alias": b"type "}
        return keywords.get(declaration.node.type, b"") + source_of(declaration.node)

    def with_imports(self, imports: Sequence[Import]) -> bytes:
        return b"".join(b"; " + each.statement for each in imports)

    def tidied(self, path: str, original: bytes, rewritten: bytes) -> bytes:
        before, after = (Parser(_LANGUAGE).parse(content).root_node for content in (original, rewritten))
        had, has = ({import_of(spec).name for spec in import_specs(root)} for root in (before, after))
        return without_unused_imports(rewritten, after, qualifiers(before) | (has - had))

    def dropped(self, statement: Node) -> bytes | None:
        if statement.type in _DECLARING or statement.type == "const_declaration":
            return None
        if statement.parent and statement.parent.type == "if_statement":  # an `else if`
            return source_of(statement.child_by_field_name("alternative")) or b"{}"
        if statement.type == "return_statement" and _ends_its_function(statement):
            return None
        if statement.type not in CLAUSES and is_last_use_of_a_variable(statement):
            return b"if false { " + source_of(statement) + b" }"
        return b""

    def in_place_of(self, expression: Node, value: bytes) -> bytes:
        if not is_last_use_of_a_variable(expression, kept=b"" if value in (b"true", b"false") else value):
            return value
        whole = b"(" + source_of(expression) + b")"
        if value in (b"true", b"false"):
            return value + (b" || " if value == b"true" else b" && ") + whole
        return b"(" + value + b" || false && " + whole + b")"

    def other_results(self, value: Node) -> list[bytes]:
        result_type = _result_type(value)
        if result_type == "bool":
            return [b"false", b"true"]
        zero = zero_of(result_type)
        return [] if zero in (None, text_of(value)) or is_last_use_of_a_variable(value) else [str(zero).encode()]


GO_GRAMMAR = GoGrammar()


def _result_type(value: Node) -> str:
    """The declared type of a returned value. "" if one call gives all results."""
    function = next((parent for parent in parents(value) if parent.type in _FUNCTIONS), None)
    results, values = parameters_of(function, "result") if function else [], parts(value.parent)
    return results[values.index(value)].type if len(results) == len(values) and value in values else ""


def _ends_its_function(statement: Node) -> bool:
    block = statement.parent.parent if statement.parent else None
    return bool(block and block.parent and block.parent.type in _FUNCTIONS)
