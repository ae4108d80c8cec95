"""Syntax trees as plain data, and the program with which another version of Python parses and writes them for us.

That Python runs this file's text, so it imports only the standard library.

A tree can hold what the Python that rebuilds it has no class for. It then gets *stand-ins* with the same names:

    type Id = int       a new subclass of `ast.stmt`, named `TypeAlias`
    def first[T](): ... a subclass of `ast.FunctionDef`, with the further field `type_params`
    def last(): ...     a plain `ast.FunctionDef`, just as our own parser makes it
"""

import ast
import functools
import marshal
import sys
import warnings
from collections.abc import Callable
from typing import IO, Any

GREETING = b"redproof's parser is ready\n"
_MARSHAL_VERSION = 4  # every Python 3 that we may meet reads it
_POSITIONS = ("lineno", "col_offset", "end_lineno", "end_col_offset")

PlainNode = tuple[str, str, dict[str, Any], dict[str, int]]
"""A node's class, the kind of that class (such as `stmt`), its fields and its position.

In the fields, `(7,)` stands for the tree's node number 7. So a tree is a flat list, however deeply it nests.
"""


def to_plain(root: ast.AST) -> list[PlainNode]:
    """The nodes of a tree, with the root first."""
    nodes, plain_nodes = [root], []

    def plain(value: object) -> object:
        if isinstance(value, ast.AST):
            nodes.append(value)
            return (len(nodes) - 1,)
        return list(map(plain, value)) if isinstance(value, list) else value

    for node in nodes:  # the list grows meanwhile
        fields = {name: plain(value) for name, value in ast.iter_fields(node)}
        position = {name: getattr(node, name) for name in _POSITIONS if hasattr(node, name)}
        plain_nodes.append((type(node).__name__, type(node).__mro__[1].__name__, fields, position))
    return plain_nodes


def from_plain(plain_nodes: list[PlainNode]) -> ast.AST:
    """The tree that `to_plain` was given, made of this Python's classes as far as it has them."""
    classes = [_class_for(name, kind, fields) for name, kind, fields, _ in plain_nodes]
    nodes = [node_class.__new__(node_class) for node_class in classes]

    def rebuilt(value: object) -> object:
        if isinstance(value, tuple):
            return nodes[value[0]]
        return list(map(rebuilt, value)) if isinstance(value, list) else value

    for node, (_, _, fields, position) in zip(nodes, plain_nodes, strict=True):
        vars(node).update(position)
        for name in node._fields:
            # Where the other Python lacks a field, it is empty: None if the class says so, and otherwise a list.
            setattr(node, name, rebuilt(fields[name]) if name in fields else getattr(node, name, []))
    return nodes[0]


class StandIn:
    """Marks the nodes that this Python's own `ast.unparse` would write wrongly, or not at all."""


def _class_for(name: str, kind: str, fields: dict[str, Any]) -> type[ast.AST]:
    native: Any = getattr(ast, name, None)
    if native is None:
        return _stand_in(name, getattr(ast, kind, ast.AST), tuple(fields))
    further_fields = tuple(field for field, value in fields.items() if value and field not in native._fields)
    return _stand_in(name, native, (*native._fields, *further_fields)) if further_fields else native


@functools.cache
def _stand_in(name: str, base: type, fields: tuple[str, ...]) -> type[ast.AST]:
    return type(name, (base, StandIn), {"_fields": fields})


def send(stream: IO[bytes], message: Any) -> None:
    content = marshal.dumps(message, _MARSHAL_VERSION)
    stream.write(b"%d\n%b" % (len(content), content))
    stream.flush()


def receive(stream: IO[bytes]) -> Any:
    """The next message. Raises `EOFError` if the other side has gone."""
    return marshal.loads(stream.read(int(stream.readline() or 0)))


def _check(text: str) -> None:
    ast.parse(text)


_OPERATIONS: dict[str, Callable[[Any], object]] = {
    "check": _check,
    "parse": lambda text: to_plain(ast.parse(text)),
    "unparse": lambda plain_nodes: ast.unparse(from_plain(plain_nodes)),
}


def _answer(operation: str, argument: object) -> tuple[str, object]:
    try:
        return "done", _OPERATIONS[operation](argument)
    except SyntaxError as error:
        return "syntax error", (error.msg, error.lineno)
    except (RecursionError, MemoryError):
        return "too deep", None


def _serve(requests: IO[bytes], answers: IO[bytes]) -> None:
    """Say which Python this is, and then answer until redproof closes the pipe."""
    warnings.simplefilter("ignore")
    answers.write(GREETING)
    send(answers, tuple(sys.version_info[:2]))
    while True:
        try:
            operation, argument = receive(requests)
        except EOFError:
            return
        send(answers, _answer(operation, argument))


if __name__ == "__main__":
    _serve(sys.stdin.buffer, sys.stdout.buffer)
