"""What a test asks of the product: what it calls, and with which values. What it expects back is no part of that.

    def test_total():
        prices = [1, 2]
        assert total(prices) == 3           the call is `total`, and the inputs are 1 and 2

A new test that makes the same calls with the same inputs may be an old test under another name.
"""

import ast
import builtins
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from redproof.languages.python.syntax.module import Function, Module, bound_names, flatten, last_line, last_name
from redproof.languages.python.syntax.parser import unparse
from redproof.languages.python.tests.assertions import is_check
from redproof.model.test_ids import TestId

_SHARE_OF_INPUTS = 0.75  # that another test has to repeat


class FunctionSource(NamedTuple):
    """A test or a helper, with the module that defines it."""

    module: Module
    function: Function

    def statements_at(self, line: int) -> list[ast.stmt]:
        """The function's statements that span a line, the outermost first."""
        return [part for part in flatten(self.function.body) if part.lineno <= line <= last_line(part)]


class ProductCalls(NamedTuple):
    """The names that a test calls, and the literals that it passes to them."""

    names: frozenset[str]
    inputs: frozenset[str]

    def shares_names_with(self, other: "ProductCalls") -> bool:
        """Whether the other test calls at least half of these names."""
        return 2 * len(self.names & other.names) >= max(len(self.names), 1)

    def are_repeated_by(self, other: "ProductCalls") -> bool:
        """Whether the other test makes much the same calls with much the same inputs.

        A test of the same function with other values is another test, however alike the two look.
        """
        if not self.shares_names_with(other):
            return False
        if not self.inputs:
            return not other.inputs
        return len(self.inputs & other.inputs) >= _SHARE_OF_INPUTS * len(self.inputs)


def is_product_call(node: ast.AST) -> bool:
    """Whether it may call what a test is about: it is a call, and not of a builtin or an assertion."""
    return isinstance(node, ast.Call) and not hasattr(builtins, last_name(node)) and not is_check(node)


def product_calls_of(source: FunctionSource, up_to: int | None = None, case_id: str = "") -> ProductCalls:
    """The calls that a test makes. With `up_to` and `case_id`, only those of one case on its way to that line."""
    statements = source.function.body
    if up_to is not None:
        statements = [statement for statement in statements if _leads_to_line(statement, up_to)]
    nodes = (node for statement in statements for node in ast.walk(statement))
    calls = [node for node in nodes if isinstance(node, ast.Call) and is_product_call(node)]
    arguments = [argument for call in calls for argument in (*call.args, *call.keywords)]
    case_parameters = TestId.parse(case_id).case[1:-1]
    inputs: set[str] = set()
    for value in with_values_of_names(arguments, source):
        inputs |= _literals_of_case(value, case_parameters)
    return ProductCalls(frozenset(map(last_name, calls)), frozenset(inputs))


def _leads_to_line(statement: ast.stmt, line: int) -> bool:
    """Whether it holds the line, or prepares for it. An earlier check prepares nothing."""
    if statement.lineno > line:
        return False
    return line <= last_line(statement) or not is_check(getattr(statement, "value", statement))


def _literals_of_case(value: ast.AST, case_parameters: str) -> set[str]:
    """The literals that the case's id spells, such as 2 of `[1, 2, 3]` for "2-kg". All of them if it spells none."""
    all_literals = set(literals(value))
    return {literal for literal in all_literals if f"-{literal}-" in f"-{case_parameters}-"} or all_literals


def looks_at_the_same(old: FunctionSource, line: int, new: FunctionSource) -> bool:
    """Whether the new test uses most of the calls and attributes that the old one uses on a line."""
    old_names = _calls_and_attributes(old.statements_at(line)[-1:])
    return not old_names or 2 * len(old_names & _calls_and_attributes(new.function.body)) > len(old_names)


def _calls_and_attributes(statements: Iterable[ast.stmt]) -> set[str]:
    nodes = [node for statement in statements for node in ast.walk(statement)]
    checks = {last_name(node) for node in nodes if isinstance(node, ast.Call) and is_check(node)}
    return {last_name(node) for node in nodes if isinstance(node, ast.Attribute) or is_product_call(node)} - checks


def literals(node: ast.AST) -> Iterator[str]:
    """The text of each constant in the node. `-1` is one constant."""
    if isinstance(node, ast.Constant):
        yield str(node.value)
    elif isinstance(node, ast.UnaryOp) and isinstance(node.operand, ast.Constant):
        yield unparse(node)
    else:
        for child in ast.iter_child_nodes(node):
            yield from literals(child)


def with_values_of_names(nodes: Iterable[ast.AST], source: FunctionSource) -> list[ast.AST]:
    """The nodes, and what the test or its module gives the names in them."""
    queue, followed = list(nodes), set()
    for node in queue:
        for name in (inner.id for inner in ast.walk(node) if isinstance(inner, ast.Name)):
            if name not in followed:
                followed.add(name)
                queue += _values_of(name, source)
    return queue


def _values_of(name: str, source: FunctionSource) -> Iterator[ast.AST]:
    """What a name is given by an assignment, a `for` loop or `parametrize`."""
    module, function = source
    for statement in flatten([*function.body, *module.tree.body]):
        if isinstance(statement, ast.Assign | ast.AnnAssign) and statement.value and name in bound_names([statement]):
            yield statement.value
        elif isinstance(statement, ast.For):
            columns = [last_name(target) for target in getattr(statement.target, "elts", [statement.target])]
            yield from _column(name, columns, statement.iter, module)
    for mark in function.decorator_list:
        if isinstance(mark, ast.Call) and last_name(mark) == "parametrize" and len(mark.args) > 1:
            columns = " ".join(literals(mark.args[0])).replace(",", " ").split()
            yield from _column(name, columns, mark.args[1], module)


def _column(name: str, columns: list[str], table: ast.expr, module: Module) -> Iterator[ast.AST]:
    """The values in one column of a table, or the whole table where its rows are not spelled out.

    With the columns `kilos, heavy` and the table `[(1, False), (50, True)]`, `kilos` has `[1, 50]`.
    """
    if name not in columns:
        return
    table = _module_constant(module, last_name(table)) or table
    rows = [getattr(row, "elts", None) or getattr(row, "args", ()) for row in getattr(table, "elts", ())]
    if len(columns) > 1 and rows and all(len(row) == len(columns) for row in rows):
        yield ast.List([row[columns.index(name)] for row in rows])
    else:
        yield table


def _module_constant(module: Module, name: str) -> ast.expr | None:
    assignments = (statement for statement in module.tree.body if isinstance(statement, ast.Assign))
    return next((assignment.value for assignment in assignments if last_name(assignment.targets[0]) == name), None)
