"""An edited function with the base's body under the head's signature, so that old and new callers can both call it.

For example:

    base                       head                        restored
    def cost(kg, vat=0):       def cost(kilos, *, rush):   def cost(kilos, vat=0, *, rush=None):
        return kg + vat            return kilos * rush         kg = kilos
                                                               return kg + vat
"""

import ast
import copy
from collections.abc import Sequence
from itertools import dropwhile

from redproof.languages.python.syntax.module import (
    Function,
    decorator_names,
    parameter_names,
    positional_names,
    split_docstring,
)
from redproof.languages.python.syntax.parser import unparse
from redproof.languages.python.syntax.unparse import statements
from redproof.languages.python.variants.adapt_calls import renamed_parameters
from redproof.languages.python.variants.match_functions import tokens

# These decide how a function is called, so they belong to its signature.
_CALLING_DECORATORS = frozenset(
    ("asynccontextmanager cached_property classmethod contextmanager property setter staticmethod").split()
)


def restored(old: Function, new: Function, imports: Sequence[ast.stmt] = ()) -> Function:
    """A function that is called like `new` and behaves like `old`. Its body starts with `imports`."""
    if isinstance(old, ast.AsyncFunctionDef) and isinstance(new, ast.FunctionDef):
        return old  # its `await`s cannot stand in a plain function
    result = copy.copy(new)
    if _took_new_parameters_from_kwargs(old, new):
        renames = {}
        result.args = old.args
    else:
        renames = renamed_parameters(old, new)
        result.args = _merged_signature(old.args, new.args, renames)
    if _old_decorators_fit(old, new, renames):
        result.decorator_list = old.decorator_list
    new_docstring, _ = split_docstring(new.body)
    _, old_body = split_docstring(old.body)
    aliases = statements("\n".join(f"{old_name} = {new_name}" for old_name, new_name in renames.items()))
    result.body = [*new_docstring, *imports, *aliases, *old_body, ast.Pass()]
    return result


def _took_new_parameters_from_kwargs(old: Function, new: Function) -> bool:
    """Whether the base already read each of the head's new parameters, as `kwargs.get("rush")` reads `rush`."""
    added = parameter_names(new.args) - parameter_names(old.args)
    if old.args.kwarg is None or not added:
        return False
    strings = {node.value for node in ast.walk(old) if isinstance(node, ast.Constant) and isinstance(node.value, str)}
    return added <= strings


def _old_decorators_fit(old: Function, new: Function, renames: dict[str, str]) -> bool:
    """Whether the base's decorators work with the head's signature.

    They do not if they make the function be called in another way, or name a renamed parameter as click's do.
    """
    if decorator_names(old) & _CALLING_DECORATORS != decorator_names(new) & _CALLING_DECORATORS:
        return False
    return not any(renames.keys() & tokens(unparse(decorator)) for decorator in old.decorator_list)


def _merged_signature(old: ast.arguments, new: ast.arguments, renames: dict[str, str]) -> ast.arguments:
    """The head's parameters and those that it dropped, with the base's defaults.

    A parameter that only one version has is optional, since the other version's callers do not pass it.
    """
    dropped = parameter_names(old) - parameter_names(new) - renames.keys()
    added = parameter_names(new) - parameter_names(old) - set(renames.values())
    defaults: dict[str, ast.expr] = {name: ast.Constant(None) for name in dropped | added}
    defaults |= _defaults_by_name(new)
    defaults |= {renames.get(name, name): value for name, value in _defaults_by_name(old).items()}

    merged = _with_dropped_parameters(old, new, dropped)
    merged.kw_defaults = [defaults.get(parameter.arg) for parameter in merged.kwonlyargs]
    # Only the last parameters can have defaults, so one that the head put in front makes the others optional too.
    optional = dropwhile(lambda name: name not in defaults, positional_names(merged))
    merged.defaults = [defaults.get(name, ast.Constant(None)) for name in optional]
    return merged


def _with_dropped_parameters(old: ast.arguments, new: ast.arguments, dropped: set[str]) -> ast.arguments:
    """A copy of the head's parameters with the dropped ones: at the end if they stood there, or else keyword-only."""
    at_the_end = []
    if not new.vararg:
        at_the_end = [name for name in positional_names(old)[len(positional_names(new)) :] if name in dropped]
    old_names = [parameter.arg for parameter in (*old.posonlyargs, *old.args, *old.kwonlyargs)]
    keyword_only = [name for name in old_names if name in dropped and name not in at_the_end]

    def if_dropped(starred: ast.arg | None) -> ast.arg | None:
        return starred if starred and starred.arg in dropped else None

    result = copy.copy(new)
    result.args = [*new.args, *map(ast.arg, at_the_end)]
    result.kwonlyargs = [*new.kwonlyargs, *map(ast.arg, keyword_only)]
    result.vararg = new.vararg or if_dropped(old.vararg)
    result.kwarg = new.kwarg or if_dropped(old.kwarg)
    return result


def _defaults_by_name(arguments: ast.arguments) -> dict[str, ast.expr]:
    positional = dict(zip(reversed(positional_names(arguments)), reversed(arguments.defaults), strict=False))
    keyword_only = zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True)
    return positional | {parameter.arg: default for parameter, default in keyword_only if default}
