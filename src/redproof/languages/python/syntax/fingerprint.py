"""Code reduced to what it does, as a value that can be compared and hashed.

Layout, comments and docstrings never count. With `typed=False` nor does typing, and these two are then equal:

    def double(n):          @final
        "Twice n."          def double(n: int) -> int:
        return (n * 2)          return cast(int, n * 2)
"""

import ast
from collections.abc import Hashable, Iterable

from redproof.languages.python.syntax.module import (
    DefinitionNode,
    Function,
    decorator_names,
    is_filler,
    is_type_statement,
    last_name,
)

_IGNORED_FIELDS = frozenset({"ctx", "kind", "str", "type_comment"})  # `str` is the spelling of a t-string's field
_TYPING_FIELDS = frozenset({"annotation", "returns", "type_params"})
_TYPING_DECORATORS = frozenset({"final", "override", "no_type_check", "dataclass_transform", "type_check_only"})
_TYPING_FACTORIES = frozenset({"TypeVar", "ParamSpec", "TypeVarTuple", "NewType"})
_TYPING_MODULES = ("t", "ty", "typing", "typing_extensions")
_GENERICS = frozenset(
    (
        "Annotated Callable Dict Iterable Iterator List Literal Mapping MutableMapping Optional Sequence Set Tuple "
        "Type Union dict frozenset list set tuple type"
    ).split()
)
_MODERN_SPELLINGS = {
    "Dict": "dict",
    "FrozenSet": "frozenset",
    "List": "list",
    "Set": "set",
    "Tuple": "tuple",
    "Type": "type",
}


def fingerprint(node: object, typed: bool = True, outline: bool = False) -> Hashable:
    """A value that is equal for code that does the same. `node` is a node, a list of them, or a field's value.

    With `outline`, the functions and classes inside the node do not count.
    """
    if isinstance(node, list):
        return tuple(fingerprint(part, typed, outline) for part in node if _counts(part, typed, outline))
    if not isinstance(node, ast.AST):
        return repr(node)  # 1, 1.0 and True are equal as values
    if not typed:
        node = _without_typing(node)
    if isinstance(node, ast.JoinedStr):
        node = _plain_string_if_possible(node)
    fields = (name for name in node._fields if name not in _IGNORED_FIELDS and (typed or name not in _TYPING_FIELDS))
    return type(node).__name__, *(_field_fingerprint(node, name, typed, outline) for name in fields)


def class_header(node: ast.ClassDef, typed: bool = True) -> Hashable:
    """The fingerprint of a class's bases, keywords, type parameters and decorators.

    With `typed=False`, `class A(Base[T], Generic[T])` and `class A[T](Base)` are the same as `class A(Base)`.
    """
    bases, type_parameters = node.bases, getattr(node, "type_params", [])
    if not typed:
        type_parameters = []
        bases = [base.value if isinstance(base, ast.Subscript) else base for base in bases]
        bases = [base for base in bases if last_name(base) not in ("Generic", "object")]
    decorators = _field_fingerprint(node, "decorator_list", typed, outline=False)
    return fingerprint([*bases, *node.keywords, *type_parameters]), decorators


def is_typing_only(node: ast.AST) -> bool:
    """Whether a statement is there for type checkers alone: an overload, a type alias, `x: int` and the like."""
    if isinstance(node, Function):
        return "overload" in decorator_names(node)
    if isinstance(node, ast.ClassDef):
        return _is_bare_protocol(node)
    if isinstance(node, ast.If):
        return last_name(node.test) == "TYPE_CHECKING" and not node.orelse
    if isinstance(node, ast.AnnAssign):
        return node.value is None or last_name(node.annotation) == "TypeAlias"
    if isinstance(node, ast.Assign):
        is_factory = isinstance(node.value, ast.Call) and last_name(node.value) in _TYPING_FACTORIES
        return is_factory or _is_type_expression(node.value)
    return is_type_statement(node)


def _is_bare_protocol(node: ast.ClassDef) -> bool:
    """Whether it is a `Protocol` with no code to run: no method bodies, and no `@runtime_checkable` or the like."""
    bodies = (member.body for member in node.body if isinstance(member, Function))
    only_declares = all(is_filler(statement) for body in bodies for statement in body)
    return any(last_name(base) == "Protocol" for base in node.bases) and not node.decorator_list and only_declares


def _is_type_expression(node: ast.AST | None) -> bool:
    """Whether a value is surely a type: `list[int]` and `str | None` are, but `READ | WRITE` is not."""
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitOr):
        return any(
            _is_type_expression(side) or last_name(side) in ("str", "int", "bytes") for side in (node.left, node.right)
        )
    return isinstance(node, ast.Subscript) and last_name(node) in _GENERICS


def _counts(node: ast.AST, typed: bool, outline: bool) -> bool:
    """Whether an item of a list is part of the list's fingerprint."""
    if is_filler(node) or (outline and isinstance(node, DefinitionNode)):
        return False
    return typed or not is_typing_only(node)


def _plain_string_if_possible(node: ast.JoinedStr) -> ast.AST:
    """`"a"` for `f"a"`. An f-string with fields stays as it is."""
    if not all(isinstance(part, ast.Constant) for part in node.values):
        return node
    return node.values[0] if node.values else ast.Constant("")


def _field_fingerprint(node: ast.AST, name: str, typed: bool, outline: bool) -> Hashable:
    value = getattr(node, name, None)
    if name in ("annotation", "returns"):
        return _annotation_fingerprint(value)
    if name == "decorator_list" and not typed:
        value = [decorator for decorator in value or () if last_name(decorator) not in _TYPING_DECORATORS]
    return fingerprint(value, typed, outline)


def _annotation_fingerprint(node: ast.AST | None) -> Hashable:
    """A value that is equal for spellings of one type, such as `Optional[List[int]]` and `list[int] | None`."""
    if isinstance(node, ast.Constant) and isinstance(node.value, str) and node.value.isidentifier():
        return node.value  # a name in quotes
    if isinstance(node, ast.Name | ast.Attribute):
        return _MODERN_SPELLINGS.get(last_name(node), last_name(node))
    if isinstance(node, ast.BinOp):
        return _union_fingerprint([node.left, node.right])
    if not isinstance(node, ast.Subscript):
        return fingerprint(node)
    arguments = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
    if last_name(node) == "Optional":
        return _union_fingerprint([*arguments, ast.Constant(None)])
    if last_name(node) == "Union":
        return _union_fingerprint(arguments)
    return _annotation_fingerprint(node.value), tuple(map(_annotation_fingerprint, arguments))


def _union_fingerprint(members: Iterable[ast.expr]) -> Hashable:
    """The set of a union's members, with nested unions flattened."""
    flat: set[Hashable] = set()
    for member in map(_annotation_fingerprint, members):
        flat.update(member if isinstance(member, frozenset) else [member])
    return frozenset(flat)


def _without_typing(node: ast.AST) -> ast.AST:
    """`x` for `cast(int, x)`, and `x = 1` for `x: int = 1`."""
    while isinstance(node, ast.Call) and _is_typing_cast(node):
        node = node.args[1]
    if isinstance(node, ast.AnnAssign) and node.value:
        return ast.Assign([node.target], node.value)
    return node


def _is_typing_cast(call: ast.Call) -> bool:
    """Whether it is typing's `cast(Type, value)`, and not another library's `cast(value, Type)`."""
    if last_name(call.func) != "cast" or len(call.args) != 2:
        return False
    if isinstance(call.func, ast.Attribute):
        return last_name(call.func.value) in _TYPING_MODULES
    second = call.args[1]
    second_is_a_type = last_name(second)[:1].isupper() and not isinstance(second, ast.Call)
    return not second_is_a_type
