"""What an edit did to the check that an old test fails at.

The old test fails on the new code at `assert total(cart) == 3`. The new version of the test has:

    no such line                                stripped
    if cart: assert total(cart) == 3            bypassed
    assert total(cart) == 4                     retuned
    assert total(cart) > 0                      replaced
    result = total(cart); assert result == 3    no weakening
"""

import ast
import re
from collections import Counter
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from redproof.languages.python.syntax.fingerprint import fingerprint
from redproof.languages.python.syntax.module import DefinitionNode, blocks, identifiers, last_line, last_name, own_nodes
from redproof.languages.python.tests.assertions import checks_in, is_check
from redproof.languages.python.tests.test_inputs import FunctionSource, is_product_call, literals, with_values_of_names
from redproof.model.change import Weakening

# Their arguments say what is expected, as in `text.startswith("a")`; any other call's say what is tried.
_COMPARING_CALL = re.compile(r"approx|\w*close|(full)?match|search|(starts|ends)with|count|is(sub|super)set")
_MEANT_TO_FAIL = "raises(AssertionError)"


class _Check(NamedTuple):
    """One check of a test, in three degrees of detail. The comments show them for `assert total(cart) == 3`."""

    lines: range
    whole: Hashable  # total(cart) == 3
    form: Hashable  # <something> == 3
    form_without_values: Hashable  # <something> == <value>
    conditions: frozenset[Hashable]  # whatever can keep it from running, or swallow its failure
    table_size: int  # the number of literals in the tables that it loops over

    def runs_as_often_as(self, other: "_Check") -> bool:
        return self.conditions <= other.conditions and self.table_size >= other.table_size


def weakening_of(old: FunctionSource, new: FunctionSource, failing_line: int, asserted: bool) -> Weakening | None:
    """How the new version weakens the check at which the old one fails. `asserted` says that an assertion failed.

    None if the new version still makes that check, whatever it does to prepare for it.
    """
    # A call is a check too if an assertion failed inside it, or if not raising is all that the test asks.
    checking_calls = _calls_at(old, failing_line) if asserted or not any(checks_in(*old)) else set()
    before, after = _checks_of(old, checking_calls), _checks_of(new, checking_calls)
    failing = [check for check in before if failing_line in check.lines]
    # A failure on the way to the checks can be hidden only by dropping them or going round them.
    suspects = failing or before
    if _is_any_simply_dropped(suspects, before, after):
        return "stripped"
    for check in suspects:
        if weakening := _weakening_of_check(check, _counterparts(check, before, after), is_failing=bool(failing)):
            return weakening
    return None


def _is_any_simply_dropped(suspects: list[_Check], before: list[_Check], after: list[_Check]) -> bool:
    """Whether one of the suspects is gone, and no check is new."""
    old_checks, new_checks = Counter(check.whole for check in before), Counter(check.whole for check in after)
    only_lost_checks = new_checks < old_checks  # a strict subset, counting repeats
    return only_lost_checks and any(check.whole in old_checks - new_checks for check in suspects)


def _counterparts(check: _Check, before: list[_Check], after: list[_Check]) -> list[_Check]:
    """The new checks that may stand for this one: all but those that repeat another old check."""
    unclaimed = Counter(other.whole for other in after)
    unclaimed -= Counter(other.whole for other in before if other.whole != check.whole)
    return [other for other in after if other.whole in unclaimed]


def _weakening_of_check(check: _Check, counterparts: list[_Check], is_failing: bool) -> Weakening | None:
    if alike := [other for other in counterparts if other.form == check.form]:
        if any(other.runs_as_often_as(check) for other in alike):
            return None
        return "stripped" if all(_MEANT_TO_FAIL in other.conditions for other in alike) else "bypassed"
    if not is_failing:
        return None
    only_values_differ = any(other.form_without_values == check.form_without_values for other in counterparts)
    return "retuned" if only_values_differ else "replaced"


def _calls_at(source: FunctionSource, line: int) -> set[str]:
    """The name of what the line calls, if the call is a statement of its own."""
    return {last_name(statement.value) for statement in source.statements_at(line) if isinstance(statement, ast.Expr)}


def _checks_of(source: FunctionSource, checking_calls: set[str]) -> list[_Check]:
    """The function's checks, and its calls of the names in `checking_calls`, up to an unconditional `return`."""
    function = source.function
    # A `with raises(...)` is represented by its call.
    nodes = [node for node in checks_in(*source) if not isinstance(node, ast.With | ast.AsyncWith)]
    nodes += [node for node in own_nodes(function) if isinstance(node, ast.Call) and last_name(node) in checking_calls]
    end = next((part.lineno for part in function.body if isinstance(part, ast.Return)), last_line(function))
    exits = [node.lineno for node in own_nodes(function) if isinstance(node, ast.Return | ast.Continue | ast.Break)]
    return [_describe(node, source, exits) for node in dict.fromkeys(nodes) if node.lineno <= end]


def _describe(node: ast.stmt | ast.expr, source: FunctionSource, exit_lines: list[int]) -> _Check:
    body = source.function.body
    enclosing = list(_statements_around(body, node.lineno))
    # `if empty: return` is a condition of every check after it.
    around_exits = [part for line in exit_lines if line < node.lineno for part in _statements_around(body, line)]
    conditions = frozenset(condition for part in enclosing + around_exits for condition in _conditions(part))
    tables = with_values_of_names((part.iter for part in enclosing if isinstance(part, ast.For)), source)
    table_size = sum(len(list(literals(table))) for table in tables)
    lines = range(node.lineno, last_line(node) + 1)
    if not is_check(node):  # a call of a helper is known only by its name
        name = last_name(node)
        return _Check(lines, name, name, name, conditions, table_size)
    claim = node.test if isinstance(node, ast.Assert) else node
    form, form_without_values = _form(claim, [], with_values=True), _form(claim, [], with_values=False)
    return _Check(lines, fingerprint(claim), form, form_without_values, conditions, table_size)


def _statements_around(body: list[ast.stmt], line: int) -> Iterator[ast.stmt]:
    """Each `if`, loop, `try` and `with` that has the line in one of its blocks, the outermost first."""
    for statement in body:
        for block in blocks(statement):
            if block[0].lineno <= line <= last_line(block[-1]):
                if not isinstance(statement, DefinitionNode):
                    yield statement
                yield from _statements_around(block, line)


def _conditions(statement: ast.stmt) -> Iterator[Hashable]:
    """What the statement tests before it runs its block, and which exceptions it catches."""
    if isinstance(statement, ast.If | ast.While):
        yield fingerprint(statement.test)
    elif isinstance(statement, ast.Try):
        yield from (fingerprint(handler.type) for handler in statement.handlers)
    elif isinstance(statement, ast.With):
        for manager in (item.context_expr for item in statement.items):
            if last_name(manager) in ("suppress", "raises", "assertRaises"):
                yield _MEANT_TO_FAIL if "AssertionError" in identifiers([manager]) else fingerprint(manager)


def _form(node: object, operands: list[Hashable], with_values: bool) -> Hashable:
    """The node with each operand replaced by a number, so that `f(1) == 2` and `result == 2` have the same form.

    `operands` collects those met so far. Equal ones get the same number, so `a == a` is not `a == b`.
    """
    if isinstance(node, list):
        return tuple(_form(part, operands, with_values) for part in node)
    if not isinstance(node, ast.AST):
        return repr(node)
    if isinstance(node, ast.Constant):
        return repr(node.value) if with_values else None
    if isinstance(node, ast.Call) and last_name(node) in ("list", "tuple") and len(node.args) == 1:
        return _form(node.args[0], operands, with_values)  # spelling out a generator loses nothing
    if _is_operand(node):
        operands.append(fingerprint(node))
        return operands.index(operands[-1])
    if isinstance(node, ast.Call):
        receiver = getattr(node.func, "value", None)
        return last_name(node), _form([receiver, *node.args, *node.keywords], operands, with_values)
    return type(node).__name__, *(_form(value, operands, with_values) for _, value in ast.iter_fields(node))


def _is_operand(node: ast.AST) -> bool:
    """Whether it is a thing that is checked, not an expectation: a variable, or a call of the product."""
    if isinstance(node, ast.Name):
        return not node.id[:1].isupper()  # a class or a constant is an expectation
    return is_product_call(node) and not _COMPARING_CALL.fullmatch(last_name(node))
