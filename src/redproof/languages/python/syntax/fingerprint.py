"""Code reduced to what it does: without layout, comments and docstrings and, on request, without typing."""

import ast
from collections.abc import Hashable, Iterable

from redproof.languages.python.syntax.module import Definition, Function, blocks, is_docstring, last_name

_IGNORED_FIELDS = frozenset({"ctx", "kind", "type_comment"})
_TYPING_FIELDS = frozenset({"annotation", "returns", "type_params"})
_TYPING_DECORATORS = frozenset({"final", "override", "no_type_check", "dataclass_transform", "type_check_only"})
_TYPING_FACTORIES = frozenset({"TypeVar", "ParamSpec", "TypeVarTuple", "NewType"})
_GENERICS = frozenset(
    (
        "Annotated Callable Dict Iterable Iterator List Literal Mapping MutableMapping Optional Sequence Set Tuple "
        "Type Union dict frozenset list set tuple type"
    ).split()
)
_OLD_SPELLINGS = {
    "Dict": "dict",
    "FrozenSet": "frozenset",
    "List": "list",
    "Set": "set",
    "Tuple": "tuple",
    "Type": "type",
}


def _is_type_expression(node: ast.AST | None) -> bool:
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitOr):
        return any(
            _is_type_expression(side) or last_name(side) in ("str", "int", "bytes") for side in (node.left, node.right)
        )
    return isinstance(node, ast.Subscript) and last_name(node) in _GENERICS


def is_typing_only(node: ast.AST) -> bool:
    """Whether a statement is there for type checkers alone."""
    if isinstance(node, Function):
        return any(last_name(decorator) == "overload" for decorator in node.decorator_list)
    if isinstance(node, ast.ClassDef):
        bodies = (part.body for part in node.body if isinstance(part, Function))
        only_declares = all(_is_filler(statement) for body in bodies for statement in body)
        return any(last_name(base) == "Protocol" for base in node.bases) and not node.decorator_list and only_declares
    if isinstance(node, ast.If):
        return last_name(node.test) == "TYPE_CHECKING" and not node.orelse
    if isinstance(node, ast.AnnAssign):
        return node.value is None or last_name(node.annotation) == "TypeAlias"
    if isinstance(node, ast.Assign):
        is_factory = isinstance(node.value, ast.Call) and last_name(node.value) in _TYPING_FACTORIES
        return is_factory or _is_type_expression(node.value)
    return type(node).__name__ == "TypeAlias"


def _is_filler(node: object) -> bool:
    return isinstance(node, ast.Pass) or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))


def _annotation(node: ast.AST | None) -> Hashable:
    """`Optional[List[int]]` and `list[int] | None` come out the same."""
    if isinstance(node, ast.Constant) and isinstance(node.value, str) and node.value.isidentifier():
        return node.value
    if isinstance(node, ast.Name | ast.Attribute):
        return _OLD_SPELLINGS.get(last_name(node), last_name(node))
    if isinstance(node, ast.BinOp):
        return _union([node.left, node.right])
    if not isinstance(node, ast.Subscript):
        return fingerprint(node)
    parts = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
    if last_name(node) in ("Optional", "Union"):
        return _union([*parts, ast.Constant(None)] if last_name(node) == "Optional" else parts)
    return _annotation(node.value), tuple(map(_annotation, parts))


def _union(members: Iterable[ast.expr]) -> Hashable:
    parts = map(_annotation, members)
    return frozenset(member for part in parts for member in (part if isinstance(part, frozenset) else [part]))


def fingerprint(node: object, typed: bool = True, outline: bool = False) -> Hashable:
    """Equal for code that does the same. With `outline`, the definitions inside count for nothing."""
    if isinstance(node, list):
        kept = (part for part in node if not _is_filler(part) and (typed or not is_typing_only(part)))
        return tuple(
            fingerprint(part, typed, outline) for part in kept if not (outline and isinstance(part, Definition))
        )
    if not isinstance(node, ast.AST):
        return repr(node)
    if not typed:
        node = _without_typing(node)
    if isinstance(node, ast.JoinedStr) and all(isinstance(part, ast.Constant) for part in node.values):
        node = node.values[0] if node.values else ast.Constant("")
    fields = (name for name in node._fields if name not in _IGNORED_FIELDS and (typed or name not in _TYPING_FIELDS))
    return type(node).__name__, *(_field(node, name, typed, outline) for name in fields)


def _field(node: ast.AST, name: str, typed: bool, outline: bool) -> Hashable:
    value = getattr(node, name, None)
    if name in ("annotation", "returns"):
        return _annotation(value)
    if name == "decorator_list" and not typed:
        value = [decorator for decorator in value or () if last_name(decorator) not in _TYPING_DECORATORS]
    return fingerprint(value, typed, outline)


def _without_typing(node: ast.AST) -> ast.AST:
    while (
        isinstance(node, ast.Call) and last_name(node.func) == "cast" and len(node.args) == 2 and _is_typing_cast(node)
    ):
        node = node.args[1]
    if isinstance(node, ast.AnnAssign) and node.value:
        return ast.Assign([node.target], node.value)
    return node


def _is_typing_cast(call: ast.Call) -> bool:
    """Other libraries have a `cast` too, with the value first."""
    if isinstance(call.func, ast.Attribute):
        return last_name(call.func.value) in ("t", "ty", "typing", "typing_extensions")
    return not last_name(call.args[1])[:1].isupper() or isinstance(call.args[1], ast.Call)


def class_header(node: ast.ClassDef, typed: bool = True) -> Hashable:
    bases = node.bases
    if not typed:
        bases = [base.value if isinstance(base, ast.Subscript) else base for base in bases]
        bases = [base for base in bases if last_name(base) not in ("Generic", "object")]
    return fingerprint([*bases, *node.keywords]), _field(node, "decorator_list", typed, False)


def steps(body: list[ast.stmt]) -> list[tuple[Hashable, int, int]]:
    """Each statement that can be seen to run, without those inside it: its fingerprint, first and last line."""
    found: list[tuple[Hashable, int, int]] = []
    for statement in body:
        if is_docstring(statement) or is_typing_only(statement) or isinstance(statement, ast.Global | ast.Nonlocal):
            continue
        inner = list(blocks(statement))
        own = [value for _, value in ast.iter_fields(statement) if not _holds_statements(value)]
        last = max(statement.lineno, inner[0][0].lineno - 1) if inner else statement.end_lineno or statement.lineno
        if not _is_filler(statement) and not isinstance(statement, ast.Try):
            found.append((fingerprint(own if inner else statement, typed=False), statement.lineno, last))
        for block in inner:
            found += steps(block)
    return found


def _holds_statements(value: object) -> bool:
    clauses = ast.stmt | ast.ExceptHandler | ast.match_case
    return isinstance(value, list) and any(isinstance(part, clauses) for part in value)
