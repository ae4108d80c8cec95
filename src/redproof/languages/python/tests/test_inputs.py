"""What a test asks of the product: what it calls, and with which values. What it expects back is no part of that."""

import ast
import builtins
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from redproof.languages.python.syntax.module import Function, Module, bound_names, flatten, last_line, last_name
from redproof.languages.python.tests.assertions import is_check

Source = tuple[Module, Function]
SHARE_OF_INPUTS = 0.75


class Question(NamedTuple):
    subjects: frozenset[str]
    inputs: frozenset[str]

    def shares_subjects_with(self, other: "Question") -> bool:
        return 2 * len(self.subjects & other.subjects) >= max(len(self.subjects), 1)

    def is_asked_by(self, other: "Question") -> bool:
        """A test of the same function with other values is another test, however alike the two look."""
        if not self.inputs:
            return self.shares_subjects_with(other) and not other.inputs
        shared = len(self.inputs & other.inputs)
        return self.shares_subjects_with(other) and shared >= SHARE_OF_INPUTS * len(self.inputs)


def is_subject(node: ast.AST) -> bool:
    """Whether it calls what a test is about: not a builtin or an assertion."""
    return isinstance(node, ast.Call) and not hasattr(builtins, last_name(node)) and not is_check(node)


def question_of(source: Source, up_to: int | None = None, case_id: str = "") -> Question:
    """With `up_to` and `case_id`, only what one case does on its way to that line."""
    statements = source[1].body
    if up_to is not None:
        statements = [
            part
            for part in statements
            if part.lineno <= up_to and (up_to <= last_line(part) or not is_check(getattr(part, "value", part)))
        ]
    calls = [node for part in statements for node in ast.walk(part) if isinstance(node, ast.Call) and is_subject(node)]
    arguments = [argument for call in calls for argument in (*call.args, *call.keywords)]
    parameters = "-" + case_id.partition("[")[2].removesuffix("]") + "-"
    inputs: set[str] = set()
    for value in with_values_of_names(arguments, source):
        found = set(literals(value))
        inputs |= {literal for literal in found if f"-{literal}-" in parameters} or found
    return Question(frozenset(map(last_name, calls)), frozenset(inputs))


def looks_at_the_same(old: Source, line: int, new: Source) -> bool:
    """Whether the new test uses most of the calls and attributes that the old one uses on a line."""

    def words(statements: Iterable[ast.stmt]) -> set[str]:
        nodes = [node for part in statements for node in ast.walk(part)]
        checks = {last_name(node) for node in nodes if isinstance(node, ast.Call) and is_check(node)}
        return {last_name(node) for node in nodes if isinstance(node, ast.Attribute) or is_subject(node)} - checks

    own = words([part for part in flatten(old[1].body) if part.lineno <= line <= last_line(part)][-1:])
    return not own or 2 * len(own & words(new[1].body)) > len(own)


def literals(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.Constant):
        yield str(node.value)
    elif isinstance(node, ast.UnaryOp) and isinstance(node.operand, ast.Constant):
        yield ast.unparse(node)
    else:
        for child in ast.iter_child_nodes(node):
            yield from literals(child)


def with_values_of_names(nodes: Iterable[ast.AST], source: Source) -> list[ast.AST]:
    """The nodes, and what the test or its module gives the names in them."""
    found, followed = list(nodes), set()
    for node in found:
        for name in (inner.id for inner in ast.walk(node) if isinstance(inner, ast.Name)):
            if name not in followed:
                followed.add(name)
                found += _values_of(name, source)
    return found


def _values_of(name: str, source: Source) -> Iterator[ast.AST]:
    module, function = source
    for statement in flatten([*function.body, *module.tree.body]):
        if isinstance(statement, ast.Assign | ast.AnnAssign) and statement.value and name in bound_names([statement]):
            yield statement.value
        elif isinstance(statement, ast.For):
            names = [last_name(target) for target in getattr(statement.target, "elts", [statement.target])]
            yield from _column(name, names, statement.iter, module)
    for mark in function.decorator_list:
        if isinstance(mark, ast.Call) and last_name(mark) == "parametrize" and len(mark.args) > 1:
            yield from _column(name, " ".join(literals(mark.args[0])).replace(",", " ").split(), mark.args[1], module)


def _column(name: str, names: list[str], table: ast.expr, module: Module) -> Iterator[ast.AST]:
    """The values that one of `names` takes, or the whole table where its rows are not spelled out."""
    if name not in names:
        return
    assignments = (part for part in module.tree.body if isinstance(part, ast.Assign))
    table = next((part.value for part in assignments if last_name(part.targets[0]) == last_name(table)), table)
    rows = [getattr(row, "elts", None) or getattr(row, "args", ()) for row in getattr(table, "elts", ())]
    if len(names) > 1 and rows and all(len(row) == len(names) for row in rows):
        yield ast.List([row[names.index(name)] for row in rows])
    else:
        yield table
