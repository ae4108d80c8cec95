"""A Python file, split into the parts that can change on their own."""

import ast
import builtins
import re
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator
from importlib.util import decode_source
from typing import TypeGuard

Function = ast.FunctionDef | ast.AsyncFunctionDef
Definition = Function | ast.ClassDef
Import = ast.Import | ast.ImportFrom
_BLOCKS = ("body", "handlers", "cases", "orelse", "finalbody")


def blocks(node: ast.AST) -> Iterator[list[ast.stmt]]:
    """The statement lists directly inside a compound statement."""
    for field in _BLOCKS:
        block = getattr(node, field, None)
        if field in ("handlers", "cases"):
            yield from (clause.body for clause in block or ())
        elif isinstance(block, list) and block:
            yield block


def flatten(body: Iterable[ast.stmt]) -> Iterator[ast.stmt]:
    """The statements of one scope, also those under `if`, `try` and the like."""
    for statement in body:
        yield statement
        if not isinstance(statement, Definition):
            for block in blocks(statement):
                yield from flatten(block)


def own_nodes(node: ast.AST) -> Iterator[ast.AST]:
    """Everything in a function, but for what is inside the functions and classes that it defines."""
    for child in ast.iter_child_nodes(node):
        yield child
        if not isinstance(child, Definition | ast.Lambda):
            yield from own_nodes(child)


def is_docstring(node: ast.AST) -> TypeGuard[ast.Expr]:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant) and isinstance(node.value.value, str)


def last_name(node: ast.AST) -> str:
    """`c` for `a.b.c`, `a.b.c(1)` and `a.b.c[T]`."""
    while isinstance(node, ast.Call | ast.Subscript):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.attr if isinstance(node, ast.Attribute) else node.id if isinstance(node, ast.Name) else ""


def qualify(scope: str, name: str) -> str:
    return f"{scope}.{name}" if scope else name


def first_line(node: ast.stmt) -> int:
    return min([node.lineno, *(decorator.lineno for decorator in getattr(node, "decorator_list", ()))])


def last_line(node: ast.stmt | ast.expr) -> int:
    return node.end_lineno or node.lineno


def targets(statement: ast.stmt) -> list[ast.expr]:
    if isinstance(statement, ast.Assign):
        return statement.targets
    return [statement.target] if isinstance(statement, ast.AnnAssign | ast.AugAssign) else []


def imported_name(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]


def bound_names(body: Iterable[ast.stmt]) -> set[str]:
    """The names that these statements define in their own scope."""
    names: set[str] = set()
    for statement in flatten(body):
        if isinstance(statement, Definition):
            names.add(statement.name)
        elif isinstance(statement, Import):
            names.update(map(imported_name, statement.names))
        elif not isinstance(statement, ast.AugAssign):
            stored = (node for target in targets(statement) for node in ast.walk(target) if isinstance(node, ast.Name))
            names.update(node.id for node in stored if isinstance(node.ctx, ast.Store))
    return names


def attributes_set(code: str) -> set[str]:
    return set(re.findall(r"\bself\.(\w+)\s*(?::[^=\n]+)?=(?!=)", code))


def parameters(arguments: ast.arguments) -> list[ast.arg]:
    rest = [argument for argument in (arguments.vararg, arguments.kwarg) if argument]
    return [*arguments.posonlyargs, *arguments.args, *arguments.kwonlyargs, *rest]


def identifiers(nodes: Iterable[ast.AST]) -> set[str]:
    inner = (node for root in nodes for node in ast.walk(root))
    return {last_name(node) for node in inner if isinstance(node, ast.Name | ast.Attribute)}


def free_names(code: Iterable[ast.AST]) -> set[str]:
    """The names that the code takes from around it, builtins aside."""
    names = [node for part in code for node in ast.walk(part) if isinstance(node, ast.Name)]
    stored = {node.id for node in names if isinstance(node.ctx, ast.Store)}
    return {node.id for node in names if node.id.isidentifier()} - stored - set(dir(builtins))


class Module:
    """Functions and classes by qualified name. A name can have several: overloads, a setter, one for each platform."""

    def __init__(self, text: str, tree: ast.Module) -> None:
        self.text, self.tree = text, tree
        self.lines = text.split("\n")
        self.functions: dict[str, list[Function]] = {}
        self.classes: dict[str, list[ast.ClassDef]] = {}
        self.scopes: dict[str, list[ast.stmt]] = defaultdict(list)  # "" is the module's own
        self._gather("", tree.body)

    def _gather(self, scope: str, body: list[ast.stmt]) -> None:
        self.scopes[scope] += body
        for statement in flatten(body):
            if isinstance(statement, Function):
                self.functions.setdefault(qualify(scope, statement.name), []).append(statement)
            elif isinstance(statement, ast.ClassDef):
                self.classes.setdefault(qualify(scope, statement.name), []).append(statement)
                self._gather(qualify(scope, statement.name), statement.body)

    def source(self, nodes: Iterable[ast.stmt]) -> str:
        """The whole lines that hold these statements."""
        return "\n".join(line for node in nodes for line in self.lines[first_line(node) - 1 : last_line(node)])

    def own_statements(self, scope: str) -> list[ast.stmt]:
        return [statement for statement in self.scopes.get(scope, ()) if not isinstance(statement, Definition)]


def parse(content: bytes | str | None) -> Module | None:
    """None where this interpreter cannot read the file. A file that does not exist is an empty module."""
    try:
        text = content if isinstance(content, str) else decode_source(content or b"")
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return Module(text, ast.parse(text))
    except (SyntaxError, ValueError, LookupError, RecursionError, MemoryError):
        return None
