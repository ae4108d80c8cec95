"""A base body's calls to functions whose parameters the head has moved."""

import ast
import copy
from collections.abc import Iterator, Mapping

from redproof.languages.python.syntax.module import Function, last_name, parameters
from redproof.languages.python.variants.match_functions import substitutions

Parameters = Mapping[str, list[str] | None]
"""By a function's bare name, the base's positional parameters; None where they cannot be given by name."""


def positional(arguments: ast.arguments) -> list[str]:
    return [part.arg for part in (*arguments.posonlyargs, *arguments.args)]


def renamed_parameters(old: Function, new: Function) -> dict[str, str]:
    """By how the bodies use them or else, for those that are left, by their place."""
    names = [{part.arg for part in parameters(node.args)} for node in (old, new)]
    before, after = names[0] - names[1], names[1] - names[0]
    if not (before and after):
        return {}
    by_place = [*zip(positional(old.args), positional(new.args), strict=False)]
    by_place += [(a.arg, b.arg) for a, b in zip(old.args.kwonlyargs, new.args.kwonlyargs, strict=False)]
    stars = ((old.args.vararg, new.args.vararg), (old.args.kwarg, new.args.kwarg))
    by_place += [(a.arg, b.arg) for a, b in stars if a and b]
    renamed: dict[str, str] = {}
    for one, other in (*substitutions(old.body, new.body, before, after), *by_place):
        if one in before - renamed.keys() and other in after - set(renamed.values()):
            renamed[one] = other
    return renamed


def shifts_arguments(old: Function, new: Function) -> bool:
    """Whether a call written for the old signature would give its arguments to the wrong parameters."""
    renamed = renamed_parameters(old, new)
    before, after = [renamed.get(name, name) for name in positional(old.args)], positional(new.args)
    return any(name in after and after.index(name) != index for index, name in enumerate(before))


def _can_be_named(call: ast.Call, moved: Parameters) -> bool:
    """Only where the callee is sure: any other object may have a method of the same name."""
    names = moved[last_name(call.func)]
    is_sure = isinstance(call.func, ast.Name) or last_name(getattr(call.func, "value", call)) in (
        "self",
        "cls",
        "super",
    )
    is_plain = not any(isinstance(argument, ast.Starred) for argument in call.args)
    return is_sure and is_plain and names is not None and len(call.args) <= len(names)


def _calls(node: Function, moved: Parameters) -> Iterator[ast.Call]:
    calls = (
        part
        for part in ast.walk(node)
        if isinstance(part, ast.Call) and isinstance(part.func, ast.Name | ast.Attribute)
    )
    return (call for call in calls if call.args and last_name(call.func) in moved)


def with_named_arguments(node: Function, moved: Parameters) -> Function:
    if not any(_calls(node, moved)):
        return node
    node = copy.deepcopy(node)
    for call in list(_calls(node, moved)):
        if _can_be_named(call, moved):
            named = zip(moved[last_name(call.func)] or (), call.args, strict=False)
            call.args, call.keywords = [], [*(ast.keyword(name, value) for name, value in named), *call.keywords]
    return node


def with_renamed_keywords(node: Function, keywords: Mapping[str, Mapping[str, str]]) -> Function:
    """`keywords` holds the renamed parameters by their function's bare name."""
    node = copy.deepcopy(node) if keywords else node
    for call in (part for part in ast.walk(node) if isinstance(part, ast.Call) and last_name(part) in keywords):
        for keyword in call.keywords:
            keyword.arg = keyword.arg and keywords[last_name(call)].get(keyword.arg, keyword.arg)
    return node


def unmended_callees(node: Function, moved: Parameters) -> set[str]:
    return {last_name(call.func) for call in _calls(node, moved) if not _can_be_named(call, moved)}
