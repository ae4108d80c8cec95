"""A Python file split into the parts that can change on their own, and small questions about its syntax tree.

    RATE = 2                 scopes[""] holds this statement and the class
    class Cart:              classes["Cart"]
        limit = 9            scopes["Cart"] holds this statement and the method
        def total(self):     functions["Cart.total"]
            def add(): ...   only a part of `Cart.total`

A *scope* is the module, named "", or a class. Its *own statements* are all but its functions and classes.
"""

import ast
import builtins
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from importlib.util import decode_source
from typing import TypeGuard

from redproof.languages.python.syntax.parser import PARSE_ERRORS, parse_tree

Function = ast.FunctionDef | ast.AsyncFunctionDef
DefinitionNode = Function | ast.ClassDef
Import = ast.Import | ast.ImportFrom
_BLOCK_FIELDS = ("body", "handlers", "cases", "orelse", "finalbody")


def blocks(node: ast.AST) -> Iterator[list[ast.stmt]]:
    """The statement lists directly inside a compound statement."""
    for field in _BLOCK_FIELDS:
        block = getattr(node, field, None)
        if field in ("handlers", "cases"):
            yield from (clause.body for clause in block or ())
        elif isinstance(block, list) and block:
            yield block


def flatten(body: Iterable[ast.stmt]) -> Iterator[ast.stmt]:
    """The statements of one scope, including those under `if`, `try` and the like."""
    for statement in body:
        yield statement
        if not isinstance(statement, DefinitionNode):
            for block in blocks(statement):
                yield from flatten(block)


def own_nodes(node: ast.AST) -> Iterator[ast.AST]:
    """Every node of a function, except those inside the functions, lambdas and classes that it defines."""
    for child in ast.iter_child_nodes(node):
        yield child
        if not isinstance(child, DefinitionNode | ast.Lambda):
            yield from own_nodes(child)


def is_docstring(node: ast.AST) -> TypeGuard[ast.Expr]:
    """Whether the statement is a bare string, wherever it stands."""
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant) and isinstance(node.value.value, str)


def split_docstring(body: list[ast.stmt]) -> tuple[list[ast.stmt], list[ast.stmt]]:
    """A list of the body's docstring, empty if it has none, and the other statements."""
    return (body[:1], body[1:]) if is_docstring(body[0]) else ([], body)


def is_filler(node: object) -> bool:
    """Whether the statement does nothing: `pass`, `...`, a docstring or another bare constant."""
    return isinstance(node, ast.Pass) or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))


def last_name(node: ast.AST) -> str:
    """The name that an expression ends in, or "": `c` for `a.b.c`, `a.b.c(1)` and `a.b.c[T]`."""
    while isinstance(node, ast.Call | ast.Subscript):
        node = node.func if isinstance(node, ast.Call) else node.value
    if isinstance(node, ast.Attribute):
        return node.attr
    return node.id if isinstance(node, ast.Name) else ""


def decorator_names(definition: DefinitionNode) -> set[str]:
    """The last name of each decorator: `setter` for `@size.setter`, and `cache` for `@functools.cache`."""
    return {last_name(decorator) for decorator in definition.decorator_list}


def qualify(scope: str, name: str) -> str:
    """The dotted name of `name` in a scope: `Cart.total`, or just `total` in the module."""
    return f"{scope}.{name}" if scope else name


def first_line(node: ast.stmt) -> int:
    """The line on which a statement starts, counting its decorators."""
    return min([node.lineno, *(decorator.lineno for decorator in getattr(node, "decorator_list", ()))])


def last_line(node: ast.stmt | ast.expr) -> int:
    return node.end_lineno or node.lineno


def is_type_statement(node: ast.AST) -> bool:
    """Whether it is `type X = int`, for which `ast` has a class only from 3.12 on."""
    return type(node).__name__ == "TypeAlias"


def targets(statement: ast.stmt) -> list[ast.expr]:
    """The left-hand sides of an assignment or a `type` statement. Other statements have none."""
    if is_type_statement(statement):
        return [vars(statement)["name"]]
    if isinstance(statement, ast.Assign):
        return statement.targets
    return [statement.target] if isinstance(statement, ast.AnnAssign | ast.AugAssign) else []


def imported_name(alias: ast.alias) -> str:
    """The name that an import binds: `a` for `import a.b`, and `c` for `import a.b as c`."""
    return alias.asname or alias.name.partition(".")[0]


def bound_names(body: Iterable[ast.stmt]) -> set[str]:
    """The names that these statements define in their own scope."""
    names: set[str] = set()
    for statement in flatten(body):
        if isinstance(statement, DefinitionNode):
            names.add(statement.name)
        elif isinstance(statement, Import):
            names.update(map(imported_name, statement.names))
        elif not isinstance(statement, ast.AugAssign):
            stored = (node for target in targets(statement) for node in ast.walk(target) if isinstance(node, ast.Name))
            names.update(node.id for node in stored if isinstance(node.ctx, ast.Store))
    return names


def attributes_set(code: str) -> set[str]:
    """The attributes that the code assigns on `self`: `size` for `self.size = 1` and `self.size: int = 1`."""
    return set(re.findall(r"\bself\.(\w+)\s*(?::[^=\n]+)?=(?!=)", code))


def parameters(arguments: ast.arguments) -> list[ast.arg]:
    """All parameters of a signature, with `*args` and `**kwargs` last."""
    starred = [parameter for parameter in (arguments.vararg, arguments.kwarg) if parameter]
    return [*arguments.posonlyargs, *arguments.args, *arguments.kwonlyargs, *starred]


def parameter_names(arguments: ast.arguments) -> set[str]:
    return {parameter.arg for parameter in parameters(arguments)}


def positional_names(arguments: ast.arguments) -> list[str]:
    """The names of the parameters that can be given by position, in order."""
    return [parameter.arg for parameter in (*arguments.posonlyargs, *arguments.args)]


def evaluated_on_import(function: Function) -> list[ast.expr]:
    """The parts of a function that run when it is defined: its decorators and default values."""
    return [*function.decorator_list, *function.args.defaults, *filter(None, function.args.kw_defaults)]


def identifiers(nodes: Iterable[ast.AST]) -> set[str]:
    """Every variable and attribute name in the code: `a`, `b` and `c` for `a.b(c)`."""
    inner = (node for root in nodes for node in ast.walk(root))
    return {last_name(node) for node in inner if isinstance(node, ast.Name | ast.Attribute)}


def free_names(code: Iterable[ast.AST]) -> set[str]:
    """The names that the code reads and never assigns, except builtins."""
    names = [node for part in code for node in ast.walk(part) if isinstance(node, ast.Name)]
    stored = {node.id for node in names if isinstance(node.ctx, ast.Store)}
    return {node.id for node in names if node.id.isidentifier()} - stored - set(dir(builtins))


class Module:
    """A parsed file, with its functions, classes and scopes by qualified name.

    One name can have several definitions: overloads, a property's setter, or one for each platform.
    """

    def __init__(self, text: str, tree: ast.Module) -> None:
        self.text, self.tree = text, tree
        self.lines = text.split("\n")
        self.functions: dict[str, list[Function]] = {}
        self.classes: dict[str, list[ast.ClassDef]] = {}
        self.scopes: dict[str, list[ast.stmt]] = defaultdict(list)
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
        """The statements of a scope, except its functions and classes."""
        return [statement for statement in self.scopes.get(scope, ()) if not isinstance(statement, DefinitionNode)]


def parse(content: bytes | str | None) -> Module | None:
    """The parsed file, or None if it does not parse. An absent file (None) is an empty module."""
    try:
        text = content if isinstance(content, str) else decode_source(content or b"")
        return Module(text, parse_tree(text))
    except PARSE_ERRORS:
        return None
