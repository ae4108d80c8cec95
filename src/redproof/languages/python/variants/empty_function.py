"""A new function made to do nothing, in a way that does not crash whatever comes near it.

    head                   emptied
    def tax(n):            def tax(n):
        return n / 5           if is_empty(...):
                                   return None
                               return n / 5

The real body stays for calls made while a module is being imported, where an empty one could break every test.
"""

import ast
import copy
from typing import NamedTuple

from redproof.languages.python.syntax.module import (
    Function,
    decorator_names,
    own_nodes,
    parameters,
    positional_names,
    split_docstring,
)
from redproof.languages.python.syntax.unparse import expression, statements

HELPERS = "__import__('_redproof_probe.stubbed', fromlist=['_'])"
"""An expression for the probe's module `stubbed`, which has what stubs call at run time. It binds no name."""
NEVER_EMPTIED = ("__getattribute__", "__class_getitem__", "__await__", "__dir__")
"""The special methods for which no empty body is harmless."""


class _Results(NamedTuple):
    """What an emptied special method returns, in the plain style and in the opaque one.

    `{first}` stands for its first parameter, `{rest}` for the others, and `{opaque}` for the opaque value.
    """

    plain: str
    opaque: str


# Python insists on a type for these, and would otherwise crash any test that comes near.
_SPECIAL_RESULTS = {
    "__bool__": _Results("False", "True"),
    "__bytes__": _Results("b''", "b'stub'"),
    "__complex__": _Results("0j", "1j"),
    "__float__": _Results("0.0", "1.0"),
    "__iter__": _Results("iter(())", "iter([{opaque}])"),
    **dict.fromkeys(("__len__", "__int__", "__index__", "__hash__"), _Results("0", "1")),
    **dict.fromkeys(("__str__", "__repr__", "__format__", "__fspath__"), _Results("''", "'stub'")),
    **dict.fromkeys(("__init__", "__exit__", "__aexit__"), _Results("None", "None")),
    **dict.fromkeys(("__enter__", "__aenter__", "__aiter__"), _Results("{first}", "{first}")),
    "__new__": _Results("super().__new__({first})", "super().__new__({first})"),
    "__setattr__": _Results("super().__setattr__(*[{rest}][:2])", "super().__setattr__(*[{rest}][:2])"),
}
# These say "nothing" by raising.
_SPECIAL_ERRORS = {"__getattr__": "AttributeError", "__next__": "StopIteration", "__anext__": "StopAsyncIteration"}


def emptied(function: Function, *, opaque: bool, on_import: bool, in_fixtures: bool) -> Function:
    """A copy of the function that returns at once: None or, if `opaque`, an object that is good for nothing.

    `StubStyle` in revert_function.py explains the other options.
    """
    condition = "True" if on_import else f"{HELPERS}.is_empty({in_fixtures})"
    early_exit = ast.If(expression(condition), statements(_empty_body(function, opaque)), [])
    docstring, body = split_docstring(function.body)
    result = copy.copy(function)
    result.body = [*docstring, early_exit, *body]
    return result


def emptied_decorator(function: Function, is_method: bool, is_used_bare: bool) -> Function:
    """A copy of a decorator that leaves what it decorates unchanged.

    Used bare, as `@name`, it gets what it decorates as its first argument. As `@name(...)` it gets that only later.
    """
    names = positional_names(function.args)
    if is_method:
        names = names[1:]
    decorated = names[0] if is_used_bare and names else ""
    docstring, _ = split_docstring(function.body)
    result = copy.copy(function)
    result.body = [*docstring, *statements(f"return {HELPERS}.unchanged({decorated})")]
    return result


def _empty_body(function: Function, opaque: bool) -> str:
    """The code that stands in for the function's body."""
    value = f"{HELPERS}.OPAQUE" if opaque else "None"
    if _is_generator(function):
        return f"yield {value}; return" if opaque or _must_yield_once(function) else "return"
    if function.name in _SPECIAL_ERRORS:
        return f"raise {_SPECIAL_ERRORS[function.name]}"
    if results := _SPECIAL_RESULTS.get(function.name):
        first, *rest = [parameter.arg for parameter in parameters(function.args)] or ["None"]
        template = results.opaque if opaque else results.plain
        value = template.format(opaque=value, first=first, rest=", ".join(rest))
    return f"return {value}"


def _is_generator(function: Function) -> bool:
    return any(isinstance(node, ast.Yield | ast.YieldFrom) for node in own_nodes(function))


def _must_yield_once(function: Function) -> bool:
    return any(name.endswith(("contextmanager", "fixture")) for name in decorator_names(function))
