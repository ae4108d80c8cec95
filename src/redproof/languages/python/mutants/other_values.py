"""Wrong values of the right type, so that a test which only checks the type does not notice them."""

import ast

from redproof.languages.python.syntax.module import Function, last_name

_OTHERS = {
    "bool": ["True", "False"],
    "int": ["0"],
    "float": ["0.0"],
    "str": ['""'],
    "bytes": ['b""'],
    "list": ["[]"],
    "dict": ["{}"],
    "set": ["set()"],
    "tuple": ["()"],
}
_TYPE_OF_NODE = {
    ast.Compare: "bool",
    ast.JoinedStr: "str",
    ast.List: "list",
    ast.ListComp: "list",
    ast.Dict: "dict",
    ast.DictComp: "dict",
    ast.Set: "set",
    ast.SetComp: "set",
}
_TYPE_OF_CALL = {
    **{name: name for name in _OTHERS},
    **dict.fromkeys(
        ("all", "any", "callable", "endswith", "hasattr", "isinstance", "issubclass", "startswith"), "bool"
    ),
    **dict.fromkeys(("abs", "count", "len", "round", "sum"), "int"),
    **dict.fromkeys(("format", "join", "lower", "repr", "strip", "title", "upper"), "str"),
    **dict.fromkeys(("sorted", "split", "splitlines"), "list"),
}
_UNUSED_RESULTS = ("__exit__", "__aexit__", "__hash__", "__length_hint__", "__sizeof__")


def other_constant(node: ast.expr) -> str | None:
    """The text of another value for a number, a truth value or a word. None for prose and all else."""
    value = node.value if isinstance(node, ast.Constant) else None
    if isinstance(value, bool):
        return str(not value)
    if isinstance(value, int | float):
        return repr(value + 1) if value + 1 != value else None
    if isinstance(value, str) and " " not in value and "\n" not in value:
        return repr(f"{value}x")
    return None


def other_results(value: ast.expr, function: Function | None) -> list[str]:
    """What to return instead. Where the type is not known: nothing, and then something that is not nothing."""
    declared = function.returns if function else None
    is_a_procedure = isinstance(declared, ast.Constant) and declared.value is None
    if other_constant(value) is not None or (function and function.name in _UNUSED_RESULTS):
        return []
    if is_a_procedure or last_name(value) == "NotImplemented":
        return ["None"]
    others = _OTHERS.get(_type_of(value) or (last_name(declared).lower() if declared else ""))
    if others is None:
        return ["None", "object()"]
    is_empty_already = not any(isinstance(child, ast.expr) for child in ast.iter_child_nodes(value))
    return ["None"] if is_empty_already and isinstance(value, ast.List | ast.Dict | ast.Tuple) else others


def _type_of(value: ast.expr) -> str | None:
    match value:
        case ast.UnaryOp(op=ast.Not()):
            return "bool"
        case ast.BoolOp(values=values) if all(_type_of(operand) == "bool" for operand in values):
            return "bool"
        case ast.Constant(value=constant):
            return type(constant).__name__
        case ast.Call():
            return _TYPE_OF_CALL.get(last_name(value))
    return _TYPE_OF_NODE.get(type(value))
