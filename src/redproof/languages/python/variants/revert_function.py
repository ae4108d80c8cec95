"""One function with its change undone: the base's body under the head's signature, or an empty body."""

import ast
import copy
from collections.abc import Sequence
from itertools import dropwhile
from typing import NamedTuple

from redproof.languages.python.syntax.module import Function, is_docstring, last_name, own_nodes, parameters
from redproof.languages.python.syntax.unparse import expression, statements
from redproof.languages.python.variants.adapt_calls import positional, renamed_parameters
from redproof.languages.python.variants.match_functions import tokens

HELPERS = "__import__('_redproof_probe.stubbed', fromlist=['_'])"
# These decide how a function is called, so they belong to its signature.
_SHAPES = frozenset(
    ("asynccontextmanager cached_property classmethod contextmanager property setter staticmethod").split()
)
# Python insists on a type for these, and would otherwise crash any test that comes near.
_SPECIAL_RESULTS = {
    "__bool__": ("False", "True"),
    "__bytes__": ("b''", "b'stub'"),
    "__float__": ("0.0", "1.0"),
    "__iter__": ("iter(())", "iter([{opaque}])"),
    **dict.fromkeys(("__len__", "__int__", "__index__", "__hash__"), ("0", "1")),
    **dict.fromkeys(("__str__", "__repr__", "__format__", "__fspath__"), ("''", "'stub'")),
    **dict.fromkeys(("__init__", "__exit__", "__aexit__"), ("None", "None")),
    **dict.fromkeys(("__enter__", "__aenter__", "__aiter__"), ("{first}", "{first}")),
    "__new__": ("super().__new__({first})",) * 2,
    "__setattr__": ("super().__setattr__(*[{rest}][:2])",) * 2,
}
_SPECIAL_ERRORS = {"__getattr__": "AttributeError", "__next__": "StopIteration", "__anext__": "StopAsyncIteration"}
_LEFT_ALONE = ("__getattribute__", "__class_getitem__", "__await__", "__dir__")


class StubStyle(NamedTuple):
    """How new code is emptied."""

    opaque: bool = False  # return a truthy value that equals nothing, not None
    on_import: bool = False  # also while modules are being imported
    in_fixtures: bool = True  # also in fixtures, `setUp` and their clean-up
    values: bool = False  # new top-level values and class attributes get other values
    spared: frozenset[str] = frozenset()  # but for these


def _split(body: list[ast.stmt]) -> tuple[list[ast.stmt], list[ast.stmt]]:
    """The docstring, if there is one, and the rest."""
    return (body[:1], body[1:]) if is_docstring(body[0]) else ([], body)


def emptied(node: Function, filling: StubStyle, is_method: bool, as_decorator: set[bool]) -> Function:
    """`as_decorator` holds True if it is used as `@name(…)`, and False if as `@name`."""
    if node.name in _LEFT_ALONE:
        return node
    result = copy.copy(node)
    docstring, rest = _split(node.body)
    if as_decorator:
        given = [*node.args.posonlyargs, *node.args.args][is_method:] if False in as_decorator else []
        result.body = docstring + statements(f"return {HELPERS}.unchanged({given[0].arg if given else ''})")
        return result
    condition = expression("True" if filling.on_import else f"{HELPERS}.is_empty({filling.in_fixtures})")
    result.body = [*docstring, ast.If(condition, statements(_empty_body(node, filling.opaque)), []), *rest]
    return result


def _empty_body(node: Function, opaque: bool) -> str:
    value = f"{HELPERS}.OPAQUE" if opaque else "None"
    if any(isinstance(part, ast.Yield | ast.YieldFrom) for part in own_nodes(node)):
        yields_once = any(last_name(part).endswith(("contextmanager", "fixture")) for part in node.decorator_list)
        return f"yield {value}; return" if opaque or yields_once else "return"
    if node.name in _SPECIAL_ERRORS:
        return f"raise {_SPECIAL_ERRORS[node.name]}"
    if node.name in _SPECIAL_RESULTS:
        first, *rest = [part.arg for part in parameters(node.args)] or ["None"]
        value = _SPECIAL_RESULTS[node.name][opaque].format(opaque=value, first=first, rest=", ".join(rest))
    return f"return {value}"


def other_value(value: ast.expr | None, is_enum_member: bool) -> ast.expr:
    """A number or a text keeps its type, so that merely using it is no red."""
    known = value.value if isinstance(value, ast.Constant) else None
    if isinstance(known, int | float) and not isinstance(known, bool):
        return ast.Constant(1 << 40 if is_enum_member else known + 1)  # a member must not equal the next one
    return ast.Constant("<stub>" if isinstance(known, str) else None)


def _defaults(arguments: ast.arguments) -> dict[str, ast.expr]:
    found = dict(zip(reversed(positional(arguments)), reversed(arguments.defaults), strict=False))
    keywords = zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True)
    return found | {part.arg: default for part, default in keywords if default}


def restored(old: Function, new: Function, imports: Sequence[ast.stmt] = ()) -> Function:
    result = copy.copy(new)
    shapes = [{last_name(part) for part in node.decorator_list} & _SHAPES for node in (old, new)]
    renamed = {} if _already_accepts(old, new) else renamed_parameters(old, new)
    # A decorator that names a parameter, as click's do, is part of the signature too.
    if shapes[0] == shapes[1] and not any(renamed.keys() & tokens(ast.unparse(part)) for part in old.decorator_list):
        result.decorator_list = old.decorator_list
    prologue = [*imports, *statements("\n".join(f"{before} = {after}" for before, after in renamed.items()))]
    result.args = old.args if _already_accepts(old, new) else _signature(old.args, new.args, renamed)
    result.body = [*_split(new.body)[0], *prologue, *_split(old.body)[1], ast.Pass()]
    if isinstance(old, ast.AsyncFunctionDef) and isinstance(new, ast.FunctionDef):
        return old  # its `await`s cannot stand in a plain function
    return result


def _already_accepts(old: Function, new: Function) -> bool:
    """Whether the base read the head's new parameters from `**kwargs`."""
    added = {part.arg for part in parameters(new.args)} - {part.arg for part in parameters(old.args)}
    texts = {node.value for node in ast.walk(old) if isinstance(node, ast.Constant) and isinstance(node.value, str)}
    return old.args.kwarg is not None and bool(added) and added <= texts


def _signature(old: ast.arguments, new: ast.arguments, renamed: dict[str, str]) -> ast.arguments:
    """The head's parameters with the base's defaults, widened so that the base's callers and body still work."""
    old_names, new_names = ({part.arg for part in parameters(arguments)} for arguments in (old, new))
    defaults = _defaults(new) | {renamed.get(name, name): value for name, value in _defaults(old).items()}
    dropped = old_names - new_names - renamed.keys()
    optional = dropped | (new_names - old_names - set(renamed.values()))

    result = copy.copy(new)
    tail = [ast.arg(name) for name in positional(old)[len(positional(new)) :] if name in dropped and not new.vararg]
    named = [part.arg for part in (*old.posonlyargs, *old.args, *old.kwonlyargs)]
    keywords = [ast.arg(name) for name in named if name in dropped - {part.arg for part in tail}]
    result.args, result.kwonlyargs = [*new.args, *tail], [*new.kwonlyargs, *keywords]
    result.vararg = new.vararg or (old.vararg if old.vararg and old.vararg.arg in dropped else None)
    result.kwarg = new.kwarg or (old.kwarg if old.kwarg and old.kwarg.arg in dropped else None)
    defaults = {name: ast.Constant(None) for name in optional} | defaults
    result.kw_defaults = [defaults.get(part.arg) for part in result.kwonlyargs]
    # Only the last parameters can have defaults, so one that the head put in front makes the others optional too.
    names = list(dropwhile(lambda name: name not in defaults, positional(result)))
    result.defaults = [defaults.get(name, ast.Constant(None)) for name in names]
    return result
