"""Small faults to put into one statement, the most telling first."""

import ast
import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from redproof.languages.python.mutants.equivalence import (
    following,
    is_a_clamp,
    is_a_shortcut,
    is_implied,
    jumps_nowhere,
    only_fills_a_cache,
    returns_either_side,
)
from redproof.languages.python.mutants.noise import is_never_meant_to_run, is_tuning, quiet_nodes
from redproof.languages.python.mutants.other_values import other_constant, other_results
from redproof.languages.python.mutants.outline import Part
from redproof.languages.python.syntax.fingerprint import fingerprint
from redproof.languages.python.syntax.module import Function, last_name, targets
from redproof.languages.python.syntax.source_file import PythonFile, end_of, start_of, text_between, text_of
from redproof.model.variant import Replacement, Variant

MOST_FAULTS = 8
_LONGEST_QUOTE = 40
# The order in which faults are tried.
_BOUNDARY, _OPERAND, _CONDITION, _DROP, _OPERATOR, _RESULT, _CONSTANT, _ARGUMENT = range(8)

_BOUNDARIES = {ast.Lt: ("<", "<="), ast.LtE: ("<=", "<"), ast.Gt: (">", ">="), ast.GtE: (">=", ">")}
_OPPOSITES = {
    ast.Eq: ("==", "!="),
    ast.NotEq: ("!=", "=="),
    ast.In: ("in", "not in"),
    ast.NotIn: ("not in", "in"),
    ast.Is: ("is", "is not"),
    ast.IsNot: ("is not", "is"),
}
_OPERATORS = {
    ast.Add: ("+", "-"),
    ast.Sub: ("-", "+"),
    ast.Mult: ("*", "+"),
    ast.Div: ("/", "*"),
    ast.FloorDiv: ("//", "*"),
    ast.Mod: ("%", "//"),
    ast.Pow: ("**", "*"),
    ast.BitOr: ("|", "&"),
    ast.BitAnd: ("&", "|"),
    ast.LShift: ("<<", ">>"),
    ast.RShift: (">>", "<<"),
}
_OTHER_FUNCTION = {"min": "max", "max": "min", "any": "all", "all": "any", "sorted": "list", "reversed": "list"}
_NORMALISERS = frozenset({"strip", "lstrip", "rstrip", "lower", "upper", "casefold", "removeprefix", "removesuffix"})
_ROUTINE_KEYWORDS = frozenset({"encoding", "errors", "strict", "repr", "exist_ok", "parents", "daemon", "slots"})
_LOOSELY_BOUND = ast.BoolOp | ast.IfExp | ast.Lambda | ast.NamedExpr | ast.Tuple | ast.Yield | ast.YieldFrom


class Fault(NamedTuple):
    rank: int
    replacement: Replacement
    description: str
    advice: str

    @property
    def variant(self) -> Variant:
        return Variant(
            kind="mutant", replacements=(self.replacement,), description=self.description, advice=self.advice
        )


def quoted(code: str) -> str:
    """Code for a sentence: on one line, and cut short."""
    code = " ".join(code.split())
    return f"`{code}`" if len(code) <= _LONGEST_QUOTE else f"`{code[: _LONGEST_QUOTE - 1]}…`"


class FaultFinder:
    """Finds the faults of one statement. What its `predecessor` in the base already had is left alone."""

    def __init__(
        self,
        file: PythonFile,
        part: Part,
        predecessor: Part | None,
        function: Function | None,
        bound: Collection[str],
        exempt_lines: Collection[int],
    ) -> None:
        self._exempt_lines = exempt_lines
        self._file, self._part, self._bound = file, part, bound  # the names that are bound before the statement
        outer = (outer.node for outer in part.ancestors())
        self._function = next((node for node in outer if isinstance(node, Function)), function)
        self._quiet = quiet_nodes(part)
        old_nodes = predecessor.walk() if predecessor else ()
        self._old = {fingerprint(node, typed=False) for node in old_nodes if isinstance(node, ast.expr | ast.keyword)}

    def faults(self) -> list[Fault]:
        faults = list(self._of_the_statement())
        for node in self._part.own_nodes:
            faults += self._within(node, self._part.node)
        return sorted(faults, key=lambda fault: fault.rank)[:MOST_FAULTS]

    # The statement as a whole

    def _of_the_statement(self) -> Iterator[Fault]:
        match node := self._part.node:
            case ast.If():
                yield from self._of_a_branch(node)
            case ast.While(test=test):
                yield from self._forced(test, (False,))
            case ast.For(iter=items):
                yield from self._shorter_loops(items)
            case ast.Return() | ast.Continue():
                yield from self._of_a_jump(node)
            case ast.Break():
                yield self._dropped("Test a case where the loop must stop here.")
            case ast.Raise():
                yield self._dropped("Check that this error is raised.")
            case ast.Expr() | ast.Delete() | ast.AugAssign() if not _is_bare_super_call(node):
                yield self._dropped(f"Check the effect of {quoted(self._text(node))}.")
            case ast.Assign(value=value) | ast.AnnAssign(value=ast.expr() as value):
                yield from self._of_an_assignment(node, value)

    def _of_a_branch(self, node: ast.If) -> Iterator[Fault]:
        """To force a condition asks for a test of the other branch, so that branch must be meant to run."""
        test = node.test
        if is_a_shortcut(self._part):
            yield self._changed(_CONDITION, test, f"not ({self._text(test)})", "Check what this branch does.")
            return
        skipped = {True: node.orelse or following(self._part), False: node.body}
        yield from self._forced(test, tuple(value for value in skipped if not self._is_exempt(skipped[value])))

    def _is_exempt(self, block: list[ast.stmt]) -> bool:
        return bool(block) and all(node.lineno in self._exempt_lines or is_never_meant_to_run(node) for node in block)

    def _of_a_jump(self, node: ast.Return | ast.Continue) -> Iterator[Fault]:
        value = node.value if isinstance(node, ast.Return) else None
        if value and not _is_none(value):
            yield from self._other_results(value)
        elif not jumps_nowhere(self._part):
            yield self._dropped(f"Test a case where what follows {quoted(self._text(node))} must not run.")
        elif value and self._has_results:
            yield self._changed(_RESULT, value, "object()", "Check that it returns None here.")

    def _of_an_assignment(self, node: ast.stmt, value: ast.expr) -> Iterator[Fault]:
        target = targets(node)[0]
        name = self._text(target)
        if only_fills_a_cache(self._part) or is_tuning(last_name(target)) or name == "__slots__":
            return
        is_first_value = name not in self._bound if isinstance(target, ast.Name) else self._is_in_a_constructor
        if not is_first_value and not isinstance(target, ast.Tuple):
            yield self._dropped(f"Check what depends on {quoted(name)} being set here.")
        elif other_constant(value) is None and not _is_none(value):
            yield self._changed(_RESULT, value, "None", f"Check what depends on {quoted(name)}.")

    @property
    def _has_results(self) -> bool:
        returns = (node for node in ast.walk(self._function or self._part.node) if isinstance(node, ast.Return))
        return any(node.value and not _is_none(node.value) for node in returns)

    @property
    def _is_in_a_constructor(self) -> bool:
        return self._function is not None and self._function.name in ("__init__", "__new__") and not self._part.parent

    def _forced(self, test: ast.expr, values: tuple[bool, ...]) -> Iterator[Fault]:
        text = self._text(test)
        binds_a_name = any(isinstance(node, ast.NamedExpr) for node in ast.walk(test))
        for value in values if not isinstance(test, ast.Constant) else ():
            forced = f"({text}) {'or' if value else 'and'} {value}" if binds_a_name else str(value)
            advice = f"Test a case where {quoted(text)} is {str(not value).lower()}, and check the outcome."
            description = f"if {quoted(text)} is {'always' if value else 'never'} true"
            yield Fault(_CONDITION, self._file.replace(test, forced), description, advice)

    def _shorter_loops(self, items: ast.expr) -> Iterator[Fault]:
        text = self._text(items)
        yield Fault(_DROP, self._file.replace(items, "[]"), "if this loop never runs", "Check what the loop does.")
        if not isinstance(items, ast.Tuple) and last_name(items) not in ("count", "cycle", "repeat"):
            advice = f"Test it with several items in {quoted(text)}."
            yield Fault(_RESULT, self._file.replace(items, f"list({text})[:1]"), "if this loop runs only once", advice)

    def _other_results(self, value: ast.expr) -> Iterator[Fault]:
        for other in other_results(value, self._function):
            advice = {"True": "Test a case where it returns False.", "False": "Test a case where it returns True."}
            description = f"with `return {other}` here"
            replacement = self._file.replace(value, other)
            yield Fault(_RESULT, replacement, description, advice.get(other, "Check the value that it returns."))

    def _dropped(self, advice: str) -> Fault:
        node = self._part.node
        return Fault(_DROP, self._file.replace(node, "pass"), f"without {quoted(self._text(node))}", advice)

    # The expressions in it

    def _within(self, node: ast.AST, parent: ast.AST) -> Iterator[Fault]:
        is_old = isinstance(node, ast.expr | ast.keyword) and self._old and fingerprint(node, typed=False) in self._old
        if is_old or node in self._quiet or isinstance(node, ast.JoinedStr) or _is_an_annotation(node, parent):
            return
        yield from self._of_an_expression(node, parent)
        for child in ast.iter_child_nodes(node):
            yield from self._within(child, node)

    def _of_an_expression(self, node: ast.AST, parent: ast.AST) -> Iterator[Fault]:
        match node:
            case ast.Compare():
                yield from self._of_a_comparison(node, parent)
            case ast.BoolOp():
                yield from self._without_an_operand(node)
            case ast.IfExp(test=test):
                yield from self._forced(test, (True, False))
            case ast.comprehension(ifs=tests):
                yield from (fault for test in tests for fault in self._forced(test, (True,)))
            case ast.UnaryOp(op=ast.Not() | ast.USub(), operand=operand) if not _is_a_condition(node, parent):
                yield self._changed(_OPERATOR, node, self._operand(operand), "Check the value that this gives.")
            case ast.BinOp() | ast.AugAssign():
                yield from self._of_arithmetic(node)
            case ast.Constant() if not _is_a_key(node, parent) and (other := other_constant(node)) is not None:
                if isinstance(node.value, bool | int | float) or not isinstance(parent, ast.Call | ast.keyword):
                    yield self._changed(_CONSTANT, node, other, f"Check what depends on {quoted(self._text(node))}.")
            case ast.Call():
                yield from self._of_a_call(node)

    def _of_a_comparison(self, node: ast.Compare, parent: ast.AST) -> Iterator[Fault]:
        operands = [node.left, *node.comparators]
        for left, operator, right in zip(operands, node.ops, operands[1:], strict=False):
            if spellings := _BOUNDARIES.get(type(operator)):
                if not is_a_clamp(node, parent) and not returns_either_side(node, self._part):
                    yield from self._respelled(_BOUNDARY, left, right, spellings, self._on_the_boundary(left, right))
            elif not _is_a_condition(node, parent) and not isinstance(parent, ast.Return | ast.BoolOp):
                advice = f"Check what depends on {quoted(self._text(node))}."
                yield from self._respelled(_OPERATOR, left, right, _OPPOSITES[type(operator)], advice)

    def _on_the_boundary(self, left: ast.expr, right: ast.expr) -> str:
        if isinstance(left, ast.Constant):
            left, right = right, left
        relation = "is exactly" if isinstance(right, ast.Constant) else "equals"
        return f"Test the case where {quoted(self._text(left))} {relation} {quoted(self._text(right))}."

    def _without_an_operand(self, node: ast.BoolOp) -> Iterator[Fault]:
        word, decisive = ("and", "false") if isinstance(node.op, ast.And) else ("or", "true")
        for operand in node.values:
            if (self._old and fingerprint(operand, typed=False) in self._old) or is_implied(operand, node):
                continue
            rest = f" {word} ".join(self._operand(other) for other in node.values if other is not operand)
            text = quoted(self._text(operand))
            advice = f"Test a case where only {text} is {decisive}."
            if isinstance(operand, ast.Constant | ast.List | ast.Dict | ast.Tuple):
                advice = f"Test a case that falls back on {text}."
            yield Fault(_OPERAND, self._file.replace(node, rest), f"without {text}", advice)

    def _of_arithmetic(self, node: ast.BinOp | ast.AugAssign) -> Iterator[Fault]:
        left, right = (node.left, node.right) if isinstance(node, ast.BinOp) else (node.target, node.value)
        advice = f"Check the exact value of {quoted(self._text(node if isinstance(node, ast.BinOp) else left))}."
        if not any(map(_is_a_sequence, (left, right))):
            if spellings := _OPERATORS.get(type(node.op)):
                yield from self._respelled(_OPERATOR, left, right, spellings, advice)
        elif isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
            kept = right if _is_a_sequence(left) and not _is_a_sequence(right) else left
            yield self._changed(_OPERATOR, node, self._operand(kept), advice)

    def _of_a_call(self, node: ast.Call) -> Iterator[Fault]:
        match node:
            case ast.Call(func=ast.Name(id=name)) if name in _OTHER_FUNCTION and not node.keywords:
                advice = f"Test a case where it matters that this is `{name}`."
                yield self._changed(_OPERATOR, node.func, _OTHER_FUNCTION[name], advice)
            case ast.Call(func=ast.Name(id="abs" | "round" as name), args=[value, *_]):
                yield self._without(node, value, name)
            case ast.Call(func=ast.Attribute(value=value, attr=name)) if name in _NORMALISERS:
                yield self._without(node, value, name)
        for keyword in node.keywords:
            if self._is_worth_dropping(keyword):
                yield self._without_keyword(node, keyword)

    def _without(self, call: ast.Call, value: ast.expr, name: str) -> Fault:
        replacement = self._file.replace(call, self._operand(value, tightly=True))
        return Fault(_OPERATOR, replacement, f"without `{name}`", f"Test a value that `{name}` alters.")

    def _is_worth_dropping(self, keyword: ast.keyword) -> bool:
        """A constant has a fault of its own, and may only spell out the default."""
        if keyword.arg is None or keyword.arg in _ROUTINE_KEYWORDS or is_tuning(keyword.arg):
            return False
        is_new = fingerprint(keyword, typed=False) not in self._old
        return is_new and keyword.value not in self._quiet and not isinstance(keyword.value, ast.Constant)

    def _without_keyword(self, call: ast.Call, keyword: ast.keyword) -> Fault:
        after = text_between(self._file.module, end_of(keyword), end_of(call))
        comma = re.match(r" *, *", after)
        line, column = end_of(keyword)
        replacement = self._file.replace_between(start_of(keyword), (line, column + (comma.end() if comma else 0)), "")
        advice = f"Test a case where passing on `{keyword.arg}` makes a difference."
        return Fault(_ARGUMENT, replacement, f"without {quoted(self._text(keyword))}", advice)

    # Text

    def _text(self, node: ast.AST) -> str:
        return text_of(self._file.module, node)

    def _operand(self, node: ast.expr, tightly: bool = False) -> str:
        """The text of an expression, with brackets if it needs them in another's place."""
        text = self._text(node)
        is_loose = isinstance(node, _LOOSELY_BOUND) or (tightly and isinstance(node, ast.BinOp | ast.UnaryOp))
        return f"({text})" if is_loose or "\n" in text else text

    def _changed(self, rank: int, node: ast.AST, text: str, advice: str) -> Fault:
        description = f"with {quoted(text)} in place of {quoted(self._text(node))}"
        return Fault(rank, self._file.replace(node, text), description, advice)

    def _respelled(
        self, rank: int, left: ast.expr, right: ast.expr, spellings: tuple[str, str], advice: str
    ) -> Iterator[Fault]:
        """The fault with another operator between two operands."""
        between = text_between(self._file.module, end_of(left), start_of(right))
        old, new = spellings
        if "#" not in between and old in between:
            replacement = self._file.replace_between(end_of(left), start_of(right), between.replace(old, new, 1))
            yield Fault(rank, replacement, f"with `{new}` in place of `{old}`", advice)


def _is_none(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and node.value is None


def _is_bare_super_call(node: ast.AST) -> bool:
    """`super().__init__()`, which is often there for subclasses alone."""
    match node:
        case ast.Expr(
            value=ast.Call(func=ast.Attribute(value=ast.Call(func=ast.Name(id="super"))), args=[], keywords=[])
        ):
            return True
    return False


def _is_an_annotation(node: ast.AST, parent: ast.AST) -> bool:
    is_the_type_of_a_cast = isinstance(parent, ast.Call) and last_name(parent) == "cast" and parent.args[:1] == [node]
    return is_the_type_of_a_cast or node is getattr(parent, "annotation", None)


def _is_a_condition(node: ast.AST, parent: ast.AST) -> bool:
    """Whether it is forced either way by other faults."""
    return node is getattr(parent, "test", None) or node in getattr(parent, "ifs", ())


def _is_a_key(node: ast.Constant, parent: ast.AST) -> bool:
    """With another key the code only misses a name. `while True` and `x[0]` are idioms."""
    if isinstance(parent, ast.Dict):
        return node in parent.keys
    return isinstance(parent, ast.While) or (isinstance(parent, ast.Subscript) and isinstance(node.value, str))


def _is_a_sequence(node: ast.expr) -> bool:
    if isinstance(node, ast.BinOp):
        return _is_a_sequence(node.left) or _is_a_sequence(node.right)
    is_text = isinstance(node, ast.Constant) and isinstance(node.value, str | bytes)
    return is_text or isinstance(node, ast.JoinedStr | ast.List | ast.Tuple | ast.ListComp)
