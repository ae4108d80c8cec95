"""The parameters that were renamed together with every call that passes them by keyword.

before                  after
def fee(n): ...         def fee(count): ...
fee(n=2)                fee(count=2)        consistent
fee(**options)          fee(**options)      not consistent: nobody can tell what `options` holds
"""

import ast
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from redproof.languages.python.changes.routine.check_renames import PLAIN_DECORATORS
from redproof.languages.python.changes.usage import BothUsages, Usage
from redproof.languages.python.reach.resolver import SymbolId
from redproof.languages.python.syntax.module import Function, decorator_names, last_name, parameter_names


class ParameterRenames(NamedTuple):
    """From old names to new ones."""

    by_function: dict[SymbolId, dict[str, str]]  # by the base's id
    by_callee: dict[str, dict[str, str]]  # by the name that the base's calls spell


class _Calls(NamedTuple):
    """How the product uses the functions of one name."""

    keywords: set[str]  # passed to them, or accepted by one of them
    has_unseen_arguments: bool


def passed_by_keyword(arguments: ast.arguments) -> list[str]:
    """The parameters that a call can name."""
    return [parameter.arg for parameter in (*arguments.args, *arguments.kwonlyargs)]


def renamed_parameters(usages: BothUsages, counterparts: Mapping[SymbolId, SymbolId]) -> ParameterRenames:
    """The consistent renames in these functions, which are given by the head's id and the base's."""
    guesses = {(old, new): names for new, old in counterparts.items() if (names := _guess(usages, old, new))}
    callees = {_called_as(key) for keys in guesses for key in keys}
    base_calls, head_calls = (_calls_of(usage, callees) for usage in usages)
    renames = ParameterRenames({}, {})
    for (old, new), names in guesses.items():
        before, after = base_calls[_called_as(old)], head_calls[_called_as(new)]
        is_followed = before.keywords.isdisjoint(names.values()) and after.keywords.isdisjoint(names)
        if is_followed and not before.has_unseen_arguments and not after.has_unseen_arguments:
            renames.by_function[old] = names
            renames.by_callee.setdefault(_called_as(old), {}).update(names)
    return renames


def _called_as(key: SymbolId) -> str:
    return key.name.removesuffix(".__init__").rpartition(".")[2]


def _function(usage: Usage, key: SymbolId) -> Function | None:
    module = usage.origins.module(key.path)
    return module.functions[key.name][-1] if module and key.name in module.functions else None


def _guess(usages: BothUsages, old: SymbolId, new: SymbolId) -> dict[str, str]:
    """The parameters with another name in the same position, unless a framework may pass them by name."""
    before, after = _function(usages.base, old), _function(usages.head, new)
    if not before or not after or not decorator_names(before) <= PLAIN_DECORATORS or _called_as(old) == "__call__":
        return {}
    old_names, new_names = passed_by_keyword(before.args), passed_by_keyword(after.args)
    if old_names == new_names or len(old_names) != len(new_names):
        return {}
    if old.is_member and usages.base.resolver.lineage(old.owner).foreign_bases:
        return {}
    return {old_name: new_name for old_name, new_name in zip(old_names, new_names, strict=True) if old_name != new_name}


def _calls_of(usage: Usage, callees: set[str]) -> dict[str, _Calls]:
    usage.look_up(callees)
    return {callee: _calls_in(list(_nodes_near(usage, callee)), callee) for callee in callees}


def _nodes_near(usage: Usage, word: str) -> Iterator[ast.AST | None]:
    """The nodes of the product's files that mention the word, and None for a file that does not parse."""
    for path in usage.product_files_with(word):
        module = usage.origins.module(path)
        yield from ast.walk(module.tree) if module else [None]


def _calls_in(nodes: list[ast.AST | None], callee: str) -> _Calls:
    spellings = _spellings_of(callee, nodes)
    calls = [node for node in nodes if isinstance(node, ast.Call) and last_name(node) in spellings]
    keywords = {keyword.arg or "**" for call in calls for keyword in call.keywords}
    for node in nodes:
        if isinstance(node, Function) and node.name == callee:
            keywords |= parameter_names(node.args)
    return _Calls(keywords, "**" in keywords or None in nodes or _is_handed_on(nodes, callee))


def _spellings_of(callee: str, nodes: list[ast.AST | None]) -> set[str]:
    """A class is also called as `cls(...)`, `type(self)(...)` and the like."""
    is_class = any(isinstance(node, ast.ClassDef) and node.name == callee for node in nodes)
    return {callee, "cls", "__init__", "__class__", "type"} if is_class else {callee}


def _is_handed_on(nodes: list[ast.AST | None], callee: str) -> bool:
    """Whether it can be called under another name: as a callback, an alias or a base class."""
    harmless: set[ast.AST] = set()
    for node in nodes:
        if isinstance(node, ast.alias) and node.name == callee and node.asname:
            return True
        harmless.update(_parts_that_hand_nothing_on(node))
    mentions = (node for node in nodes if isinstance(node, ast.Name | ast.Attribute) and last_name(node) == callee)
    return not harmless.issuperset(mentions)


def _parts_that_hand_nothing_on(node: ast.AST | None) -> Iterator[ast.AST]:
    if isinstance(node, ast.Call):
        yield from ast.walk(node) if last_name(node) in ("isinstance", "issubclass") else [node.func]
    elif isinstance(node, ast.Attribute):
        yield node.value
    elif isinstance(node, ast.ExceptHandler) and node.type:
        yield from ast.walk(node.type)
    elif annotation := getattr(node, "annotation", None) or getattr(node, "returns", None):
        yield from ast.walk(annotation)
