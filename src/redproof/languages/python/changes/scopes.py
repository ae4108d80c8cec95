"""Which scope each variable of some code belongs to.

def total(prices):                          `prices` has depth 1
    return sum(p * RATE for p in prices)    `p` has depth 2, and `sum` and `RATE` are `GLOBAL`
"""

import ast
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from redproof.languages.python.syntax.module import DefinitionNode, Function, imported_name, parameter_names, parameters

GLOBAL, MEMBER = 0, -1  # a member is a name in a class's body
_Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp


class _Scope(NamedTuple):
    names: set[str]
    is_class: bool = False
    declared_global: Collection[str] = ()


def variable_of(node: ast.AST) -> str | None:
    """The variable that the node reads or binds, if any."""
    match node:
        case ast.Name(id=name) | ast.arg(arg=name):
            return name
        case ast.alias():
            return imported_name(node)
        case ast.MatchMapping():
            return node.rest
    return node.name if isinstance(node, DefinitionNode | ast.ExceptHandler | ast.MatchAs | ast.MatchStar) else None


def nodes_of_scope(code: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """The nodes of one scope: not the bodies of what it defines, nor the variables of its comprehensions."""
    for node in code:
        yield node
        if isinstance(node, DefinitionNode | ast.Lambda):
            yield from nodes_of_scope(_evaluated_outside(node))
        elif isinstance(node, ast.comprehension):
            yield from nodes_of_scope([node.iter, *node.ifs])
        else:
            yield from nodes_of_scope(ast.iter_child_nodes(node))


def variables_bound(code: Iterable[ast.AST], with_imports: bool = True) -> set[str]:
    """Every variable that the code binds in its own scope, also by `for`, `with`, `except` and `:=`."""
    binders = (node for node in nodes_of_scope(code) if not _is_read(node))
    return {name for node in binders if (name := variable_of(node)) and (with_imports or type(node) is not ast.alias)}


def variable_depths(code: Iterable[ast.AST], members: set[str] | None = None) -> dict[ast.AST, int]:
    """For each node with a variable, the depth of its scope. For code in a class, give the `members` bound so far."""
    depths: dict[ast.AST, int] = {}
    scopes = [] if members is None else [_Scope(set(members), is_class=True)]
    for node in code:
        _visit(node, scopes, depths)
    return depths


def _is_read(node: ast.AST) -> bool:
    return isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)


def _evaluated_outside(node: DefinitionNode | ast.Lambda) -> list[ast.AST]:
    if isinstance(node, ast.ClassDef):
        return [*node.decorator_list, *node.bases, *node.keywords]
    parts = [*node.args.defaults, *node.args.kw_defaults]
    if isinstance(node, Function):
        parts += [*node.decorator_list, node.returns, *(parameter.annotation for parameter in parameters(node.args))]
    return [part for part in parts if part]


def _visit(node: ast.AST, scopes: list[_Scope], depths: dict[ast.AST, int]) -> None:
    outside: Iterable[ast.AST]
    if isinstance(node, DefinitionNode | ast.Lambda):
        outside = _evaluated_outside(node)
        _visit_body(node, scopes, depths)
    elif isinstance(node, _Comprehension):
        outside = [node.generators[0].iter]
        _visit_comprehension(node, scopes, depths)
    else:  # an assignment's value goes first: in a class, `size = size` reads a global
        outside = [node.value, *node.targets] if isinstance(node, ast.Assign) else ast.iter_child_nodes(node)
    for part in outside:
        _visit(part, scopes, depths)
    if name := variable_of(node):
        if scopes and scopes[-1].is_class and not _is_read(node):
            scopes[-1].names.add(name)
        depths[node] = _depth_of(name, scopes)


def _visit_body(node: DefinitionNode | ast.Lambda, scopes: list[_Scope], depths: dict[ast.AST, int]) -> None:
    body: list[ast.AST] = [node.body] if isinstance(node, ast.Lambda) else list(node.body)
    if isinstance(node, ast.ClassDef):
        inner = [*scopes, _Scope(set(), is_class=True)]
    else:
        inner = [*scopes, _function_scope(node.args, body)]
        depths |= {parameter: _depth_of(parameter.arg, inner) for parameter in parameters(node.args)}
    for part in body:
        _visit(part, inner, depths)


def _function_scope(arguments: ast.arguments, body: list[ast.AST]) -> _Scope:
    declarations = [node for node in nodes_of_scope(body) if isinstance(node, ast.Global | ast.Nonlocal)]
    declared = {name for node in declarations for name in node.names}
    declared_global = {name for node in declarations if isinstance(node, ast.Global) for name in node.names}
    return _Scope(parameter_names(arguments) | (variables_bound(body) - declared), declared_global=declared_global)


def _visit_comprehension(node: _Comprehension, scopes: list[_Scope], depths: dict[ast.AST, int]) -> None:
    inner = [*scopes, _Scope(variables_bound(loop.target for loop in node.generators))]
    for child in ast.iter_child_nodes(node):
        for part in ast.iter_child_nodes(child) if isinstance(child, ast.comprehension) else [child]:
            if part is not node.generators[0].iter:
                _visit(part, inner, depths)


def _depth_of(name: str, scopes: list[_Scope]) -> int:
    if scopes and scopes[-1].is_class and name in scopes[-1].names:
        return MEMBER
    functions = [scope for scope in scopes if not scope.is_class]
    for depth, scope in reversed(list(enumerate(functions, start=1))):
        if name in scope.declared_global:
            break
        if name in scope.names:
            return depth
    return GLOBAL
