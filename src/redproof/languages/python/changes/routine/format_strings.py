"""`%` and `str.format` as f-strings, where that gives the same text for any values.

    "%s of %r" % (a, b)     f"{a} of {b!r}"
    "{:>4}".format(a)       f"{a:>4}"
    "%s" % a                stays: `a` may be a tuple
    "%d" % (a,)             stays: it cuts 2.5 to 2

`%s` asks an object for `str()`, and `{}` for `format()`. By convention those agree. `percent_s` is the
conversion that `%s` gets, and so says whether to rely on that.
"""

import ast
import re
from string import Formatter

PLAIN, AS_STR = -1, ord("s")  # the conversions of `{x}` and `{x!s}`
_PERCENT_FIELD = re.compile(r"(%.?)", re.DOTALL)
_NEVER_GIVE_A_TUPLE = ("len", "repr", "str", "int")


def is_text(node: ast.AST) -> bool:
    return isinstance(node, ast.Constant) and isinstance(node.value, str)


def text_of(node: ast.AST) -> str:
    """The value of a string literal, or "" for any other node."""
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""


def as_f_string(node: ast.AST, percent_s: int) -> ast.expr | None:
    """The f-string that means the same as the node, or None."""
    match node:
        case ast.BinOp(op=ast.Mod(), left=ast.Constant(value=str(template))):
            return _from_percent(template, node.right, percent_s)
        case ast.Call(func=ast.Attribute(attr="format", value=ast.Constant(value=str(template)))):
            return _from_format(template, node)
    return None


def joined(parts: list[ast.expr]) -> ast.JoinedStr:
    """An f-string of the parts, with neighbouring texts merged as the parser does."""
    values: list[ast.expr] = []
    for part in parts:
        if values and is_text(part) and is_text(values[-1]):
            values[-1] = ast.Constant(text_of(values[-1]) + text_of(part))
        elif not is_text(part) or text_of(part):
            values.append(part)
    return ast.JoinedStr(values)


def _builtin_called(node: ast.AST) -> str:
    """In a canonical copy, only a builtin has a bare name."""
    return node.func.id if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) else ""


def _has_no_effect(node: ast.expr) -> bool:
    """Whether it only looks values up. `%` evaluates all values before it shows any, and an f-string takes turns."""
    acting = (part for part in ast.walk(node) if isinstance(part, ast.Call | ast.Await | ast.Yield | ast.NamedExpr))
    return all(_builtin_called(part) in _NEVER_GIVE_A_TUPLE for part in acting)


def _values_after_percent(node: ast.expr) -> list[ast.expr] | None:
    if isinstance(node, ast.Tuple):
        is_plain = not any(isinstance(value, ast.Starred) for value in node.elts)
        return list(node.elts) if is_plain and all(map(_has_no_effect, node.elts[1:])) else None
    is_one_value = isinstance(node, ast.Constant | ast.JoinedStr) or _builtin_called(node) in _NEVER_GIVE_A_TUPLE
    return [node] if is_one_value else None


def _from_percent(template: str, operand: ast.expr, percent_s: int) -> ast.expr | None:
    values = _values_after_percent(operand)
    if values is None:
        return None
    parts: list[ast.expr] = []
    for piece in _PERCENT_FIELD.split(template):
        if piece == "%%" or not piece.startswith("%"):
            parts.append(ast.Constant(piece.replace("%%", "%")))
        elif values and piece in ("%s", "%r", "%a"):
            parts.append(ast.FormattedValue(values.pop(0), percent_s if piece == "%s" else ord(piece[1]), None))
        elif values and piece == "%d" and _builtin_called(values[0]) in ("len", "int"):
            parts.append(ast.FormattedValue(values.pop(0), PLAIN, None))
        else:
            return None
    return None if values else joined(parts)


def _from_format(template: str, call: ast.Call) -> ast.expr | None:
    try:
        pieces = list(Formatter().parse(template))
    except ValueError:
        return None
    values = _values_of_fields([name for _, name, _, _ in pieces if name is not None], call)
    if values is None or any("{" in (spec or "") for _, _, spec, _ in pieces):
        return None
    parts: list[ast.expr] = []
    for text, name, spec, conversion in pieces:
        parts.append(ast.Constant(text))
        if name is not None:
            format_spec = ast.JoinedStr([ast.Constant(spec)]) if spec else None
            parts.append(ast.FormattedValue(values.pop(0), ord(conversion) if conversion else PLAIN, format_spec))
    return joined(parts)


def _values_of_fields(fields: list[str], call: ast.Call) -> list[ast.expr] | None:
    """The argument for each field; None unless each argument is used, and the order of evaluation cannot matter."""
    arguments = {str(index): value for index, value in enumerate(call.args)}
    arguments |= {keyword.arg or "**": keyword.value for keyword in call.keywords}
    if "" in fields and not any(map(str.isdigit, fields)):
        numbers = iter(range(len(fields)))
        fields = [field or str(next(numbers)) for field in fields]
    if set(fields) != arguments.keys() or any(isinstance(value, ast.Starred) for value in call.args):
        return None
    values = [arguments[field] for field in fields]
    is_in_order = fields == list(arguments)
    return values if all(map(_has_no_effect, values[1:] if is_in_order else values)) else None
