"""Adapting the calls in a base's body to functions whose parameters the head has moved or renamed.

A stubbed function keeps the head's signature, so an old call could give its arguments to the wrong parameters.

    base's signature    head's signature        old call         adapted call
    less(a, b)          less(log, a, b)         less(5, 1)       less(a=5, b=1)
    bump(n)             bump(count)             bump(n=1)        bump(count=1)
"""

import ast
import copy
from collections.abc import Iterator, Mapping

from redproof.languages.python.syntax.module import Function, last_name, parameter_names, positional_names
from redproof.languages.python.variants.match_functions import substitutions

ShiftedParameters = Mapping[str, list[str] | None]
"""By the name that a function is called as, the keyword for each old position; None if there are no such keywords."""


def renamed_parameters(old: Function, new: Function) -> dict[str, str]:
    """The new name of each renamed parameter.

    Parameters are matched by how the two bodies use them. Those that are left are matched by their place.
    """
    old_names, new_names = parameter_names(old.args), parameter_names(new.args)
    lost, gained = old_names - new_names, new_names - old_names
    if not lost or not gained:
        return {}
    renames: dict[str, str] = {}
    candidates = [*substitutions(old.body, new.body, lost, gained), *_in_the_same_place(old.args, new.args)]
    for old_name, new_name in candidates:
        if old_name in lost - renames.keys() and new_name in gained - set(renames.values()):
            renames[old_name] = new_name
    return renames


def _in_the_same_place(old: ast.arguments, new: ast.arguments) -> Iterator[tuple[str, str]]:
    """The names of each old and new parameter that have the same kind and position."""
    yield from zip(positional_names(old), positional_names(new), strict=False)
    keyword_only = zip(old.kwonlyargs, new.kwonlyargs, strict=False)
    for old_parameter, new_parameter in (*keyword_only, (old.vararg, new.vararg), (old.kwarg, new.kwarg)):
        if old_parameter and new_parameter:
            yield old_parameter.arg, new_parameter.arg


def shifts_arguments(old: Function, new: Function) -> bool:
    """Whether a call written for the old signature would give its arguments to the wrong parameters."""
    renames = renamed_parameters(old, new)
    old_order = [renames.get(name, name) for name in positional_names(old.args)]
    new_order = positional_names(new.args)
    return any(name in new_order and new_order.index(name) != index for index, name in enumerate(old_order))


def with_named_arguments(function: Function, shifted: ShiftedParameters) -> Function:
    """The function, with its calls to the shifted functions passing keywords where that is safe."""
    if not any(_calls_by_position(function, shifted)):
        return function
    function = copy.deepcopy(function)
    for call in list(_calls_by_position(function, shifted)):
        if keywords := _keywords_for(call, shifted):
            named = [ast.keyword(keyword, value) for keyword, value in zip(keywords, call.args, strict=False)]
            call.args, call.keywords = [], [*named, *call.keywords]
    return function


def unadapted_callees(function: Function, shifted: ShiftedParameters) -> set[str]:
    """The shifted functions that are still called by position after `with_named_arguments`."""
    return {last_name(call) for call in _calls_by_position(function, shifted) if not _keywords_for(call, shifted)}


def with_renamed_keywords(function: Function, renames_by_callee: Mapping[str, Mapping[str, str]]) -> Function:
    """The function, with its calls using the new names of renamed parameters."""
    if not renames_by_callee:
        return function
    function = copy.deepcopy(function)
    for call in ast.walk(function):
        if isinstance(call, ast.Call) and (renames := renames_by_callee.get(last_name(call))):
            for keyword in call.keywords:
                if keyword.arg:  # `**options` has no name
                    keyword.arg = renames.get(keyword.arg, keyword.arg)
    return function


def _calls_by_position(function: Function, shifted: ShiftedParameters) -> Iterator[ast.Call]:
    """The function's calls that give positional arguments to something with the name of a shifted function."""
    for node in ast.walk(function):
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Name | ast.Attribute):
            if node.args and last_name(node) in shifted:
                yield node


def _keywords_for(call: ast.Call, shifted: ShiftedParameters) -> list[str] | None:
    """The keywords for a call's positional arguments, or None if the call cannot safely be rewritten."""
    keywords = shifted[last_name(call)]
    if keywords is None or len(call.args) > len(keywords):
        return None
    has_star = any(isinstance(argument, ast.Starred) for argument in call.args)
    return keywords if _callee_is_sure(call) and not has_star else None


def _callee_is_sure(call: ast.Call) -> bool:
    """Whether it is `less(...)` or `self.less(...)`. Any other object may have a method of the same name."""
    if isinstance(call.func, ast.Attribute):
        return last_name(call.func.value) in ("self", "cls", "super")
    return True
