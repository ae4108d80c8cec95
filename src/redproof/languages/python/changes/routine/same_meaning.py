"""One spelling for code that can be written in several ways, in a canonical copy.

    not a in b                  a not in b
    "%r" % (a,)                 f"{a!r}"
    "a" + "b"                   "ab"
    dict(), list(), tuple()     {}, [], ()
    set([a, b])                 {a, b}
    return None                 return
    class A(object)             class A
    super(A, self)              super()
    if a: if b: ...             if a and b: ...
    if a: return; else: ...     if a: return; ...
    a = f(); return a           return f()

`not a == b` is not among them, since a class can define `!=` otherwise. Nor is `a = a + b`, which `+=` does in place.
"""

import ast
from collections import Counter

from redproof.languages.python.changes.routine.format_strings import as_f_string, is_text, joined
from redproof.languages.python.changes.routine.renamed_locals import reads_locals_by_name
from redproof.languages.python.changes.routine.unreachable import never_ends_normally
from redproof.languages.python.syntax.module import Function, blocks, positional_names

_OPPOSITES: dict[type[ast.cmpop], type[ast.cmpop]] = {
    ast.In: ast.NotIn,
    ast.NotIn: ast.In,
    ast.Is: ast.IsNot,
    ast.IsNot: ast.Is,
}
_EMPTY_LITERALS = {"dict": "{}", "list": "[]", "tuple": "()"}
_ASSIGNMENT_AND_RETURN = 2
_OWN_SCOPES = Function | ast.ClassDef | ast.Lambda | ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp


def respell(code: ast.Module, percent_s: int, class_identity: str) -> None:
    """Edits the copy. `class_identity` is the canonical name of the class whose methods these are, if any."""
    for method in code.body:
        if class_identity and isinstance(method, Function) and not method.decorator_list:
            _shorten_super(method, [class_identity, *positional_names(method.args)[:1]])
    _Respeller(percent_s).visit(code)
    nodes = list(ast.walk(code))
    mentions = Counter(() if reads_locals_by_name(code) else (node.id for node in nodes if isinstance(node, ast.Name)))
    for node in reversed(nodes):  # inner blocks first
        for block in blocks(node):
            block[:] = [part for statement in block for part in _without_needless_else(statement)]
            _return_directly(block, mentions)


def _return_directly(block: list[ast.stmt], mentions: Counter[str]) -> None:
    """Only for a local variable that is mentioned nowhere else, since a closure or a `finally` could read it."""
    match block[-2:]:
        case [
            ast.Assign(targets=[ast.Name(id=assigned)], value=value)
            | ast.AnnAssign(target=ast.Name(id=assigned), value=ast.expr() as value),
            ast.Return(value=ast.Name(id=returned)),
        ] if assigned == returned and "@" in assigned and mentions[assigned] == _ASSIGNMENT_AND_RETURN:
            block[-2:] = [ast.Return(value)]


def _shorten_super(node: ast.AST, implied: list[str]) -> None:
    for child in ast.iter_child_nodes(node):
        match child:
            case ast.Call(func=ast.Name(id="super"), args=[ast.Name(id=owner), ast.Name(id=instance)]):
                if [owner, instance] == implied:
                    child.args = []
        if not isinstance(child, _OWN_SCOPES):
            _shorten_super(child, implied)


def _without_needless_else(statement: ast.stmt) -> list[ast.stmt]:
    if isinstance(statement, ast.If) and never_ends_normally(statement.body):
        return [ast.If(statement.test, statement.body, []), *statement.orelse]
    return [statement]


def _conditions(test: ast.expr) -> list[ast.expr]:
    return test.values if isinstance(test, ast.BoolOp) and isinstance(test.op, ast.And) else [test]


class _Respeller(ast.NodeTransformer):
    def __init__(self, percent_s: int) -> None:
        self.percent_s = percent_s

    def visit(self, node: ast.AST) -> ast.AST:
        self.generic_visit(node)
        return as_f_string(node, self.percent_s) or _expression(node) or _statement(node)


def _expression(node: ast.AST) -> ast.expr | None:
    match node:
        case ast.UnaryOp(op=ast.Not(), operand=ast.Compare(ops=[operator]) as test) if type(operator) in _OPPOSITES:
            return ast.Compare(test.left, [_OPPOSITES[type(operator)]()], test.comparators)
        case ast.BinOp(op=ast.Add()):
            return _concatenated([node.left, node.right])
        case ast.Call(func=ast.Name(id=name), args=[], keywords=[]) if name in _EMPTY_LITERALS:
            return ast.parse(_EMPTY_LITERALS[name], mode="eval").body
        case ast.Call(func=ast.Name(id="set"), args=[ast.List(elts=items) | ast.Tuple(elts=items)], keywords=[]):
            return ast.Set(items) if items else None
    return None


def _concatenated(operands: list[ast.expr]) -> ast.expr | None:
    if not all(is_text(operand) or isinstance(operand, ast.JoinedStr) for operand in operands):
        return None
    return joined([part for operand in operands for part in getattr(operand, "values", [operand])])


def _statement(node: ast.AST) -> ast.AST:
    match node:
        case ast.Return(value=ast.Constant(value=None)):
            node.value = None
        case ast.ClassDef(bases=[ast.Name(id="object")]):
            node.bases = []
        case ast.If(body=[ast.If(orelse=[]) as inner], orelse=[]):
            return ast.If(ast.BoolOp(ast.And(), [*_conditions(node.test), *_conditions(inner.test)]), inner.body, [])
    return node
