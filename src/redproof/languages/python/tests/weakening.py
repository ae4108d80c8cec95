"""What an edit did to the check that a test fails at."""

import ast
import re
from collections import Counter
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from redproof.languages.python.syntax.fingerprint import fingerprint
from redproof.languages.python.syntax.module import (
    Definition,
    blocks,
    flatten,
    identifiers,
    last_line,
    last_name,
    own_nodes,
)
from redproof.languages.python.tests.assertions import checks_in, is_check
from redproof.languages.python.tests.test_inputs import Source, is_subject, literals, with_values_of_names
from redproof.model.change import Weakening

# Their arguments say what is expected, as in `text.startswith("a")`; any other call's say what is tried.
_COMPARES = re.compile(r"approx|\w*close|(full)?match|search|(starts|ends)with|count|is(sub|super)set")
_MEANT_TO_FAIL = "raises(AssertionError)"


class _Check(NamedTuple):
    """`form` leaves out the names of variables and the inputs, and `outline` the expected values too."""

    lines: range
    text: Hashable
    form: Hashable
    outline: Hashable
    conditions: frozenset[Hashable]  # whatever can keep it from running, or swallow its failure
    rows: int  # the size of the tables that it loops over

    def runs_as_often_as(self, other: "_Check") -> bool:
        return self.conditions <= other.conditions and self.rows >= other.rows


def weakening_of(old: Source, new: Source, failing_line: int, asserted: bool) -> Weakening | None:
    """None if the new version still makes that check, whatever it does to prepare for it."""
    # A call is a check too if an assertion failed inside it, or if not raising is all that the test asks.
    delegates = _calls_at(old, failing_line) if asserted or not any(checks_in(*old)) else set()
    before, after = list(_checks(old, delegates)), list(_checks(new, delegates))
    failing = [check for check in before if failing_line in check.lines]
    had, has = Counter(check.text for check in before), Counter(check.text for check in after)
    if has < had and any(check.text in had - has for check in failing or before):
        return "stripped"
    for check in failing or before:  # a failure on the way to the checks can be hidden only by going round them
        spare = Counter(other.text for other in after)
        spare -= Counter(other.text for other in before if other.text != check.text)
        rivals = [other for other in after if other.text in spare]
        alike = [other for other in rivals if other.form == check.form]
        if alike and not any(other.runs_as_often_as(check) for other in alike):
            return "stripped" if all(_MEANT_TO_FAIL in other.conditions for other in alike) else "bypassed"
        if failing and not alike:
            return "retuned" if any(other.outline == check.outline for other in rivals) else "replaced"
    return None


def _calls_at(source: Source, line: int) -> set[str]:
    statements = (part for part in flatten(source[1].body) if part.lineno <= line <= last_line(part))
    return {last_name(part.value) for part in statements if isinstance(part, ast.Expr)}


def _checks(source: Source, delegates: set[str]) -> Iterator[_Check]:
    function = source[1]
    nodes = {node: None for node in checks_in(*source) if not isinstance(node, ast.With | ast.AsyncWith)}
    nodes |= {node: None for node in own_nodes(function) if isinstance(node, ast.Call) and last_name(node) in delegates}
    end = next((part.lineno for part in function.body if isinstance(part, ast.Return)), last_line(function))
    exits = [node for node in own_nodes(function) if isinstance(node, ast.Return | ast.Continue | ast.Break)]
    for node in (node for node in nodes if node.lineno <= end):
        claim = node.test if isinstance(node, ast.Assert) else node
        around = list(_blocks_around(function.body, node.lineno))
        before_exits = (
            part for exit in exits if exit.lineno < node.lineno for part in _blocks_around(function.body, exit.lineno)
        )
        tables = with_values_of_names((part.iter for part in around if isinstance(part, ast.For)), source)
        yield _Check(
            range(node.lineno, last_line(node) + 1),
            fingerprint(claim) if is_check(node) else last_name(node),
            _form(claim, [], values=True) if is_check(node) else last_name(node),
            _form(claim, [], values=False) if is_check(node) else last_name(node),
            frozenset(condition for part in (*around, *before_exits) for condition in _conditions(part)),
            sum(1 for table in tables for _ in literals(table)),
        )


def _blocks_around(body: list[ast.stmt], line: int) -> Iterator[ast.stmt]:
    for part in body:
        for block in blocks(part):
            if block[0].lineno <= line <= last_line(block[-1]):
                yield from [part] * (not isinstance(part, Definition))
                yield from _blocks_around(block, line)


def _conditions(statement: ast.stmt) -> Iterator[Hashable]:
    if isinstance(statement, ast.If | ast.While):
        yield fingerprint(statement.test)
    elif isinstance(statement, ast.Try):
        yield from (fingerprint(handler.type) for handler in statement.handlers)
    elif isinstance(statement, ast.With):
        for manager in (item.context_expr for item in statement.items):
            if last_name(manager) in ("suppress", "raises", "assertRaises"):
                yield _MEANT_TO_FAIL if "AssertionError" in identifiers([manager]) else fingerprint(manager)


def _form(node: object, operands: list[Hashable], values: bool) -> Hashable:
    """Each variable and each call of the product is only a number, so `f(1) == 2` is `result == 2`."""
    if isinstance(node, list):
        return tuple(_form(part, operands, values) for part in node)
    if not isinstance(node, ast.AST):
        return repr(node)
    if isinstance(node, ast.Constant):
        return repr(node.value) if values else None
    if isinstance(node, ast.Call) and last_name(node) in ("list", "tuple") and len(node.args) == 1:
        return _form(node.args[0], operands, values)  # spelling out a generator loses nothing
    is_variable = isinstance(node, ast.Name) and not node.id[:1].isupper()
    if is_variable or (is_subject(node) and not _COMPARES.fullmatch(last_name(node))):
        operands.append(fingerprint(node))
        return operands.index(operands[-1])
    if isinstance(node, ast.Call):
        owner = getattr(node.func, "value", None)
        return last_name(node), _form([owner, *node.args, *node.keywords], operands, values)
    return type(node).__name__, *(_form(value, operands, values) for _, value in ast.iter_fields(node))
