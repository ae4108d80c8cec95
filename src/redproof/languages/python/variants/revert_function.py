"""Choosing what stands in place of a changed function of the head. The first row that fits decides.

A function is undone in one of four ways:

    in the base it was                 example                         it becomes
    a function, under any name         def fee(n): return n            the old body under the new signature
    an import or a value               from math import prod           that statement
    something its class did without    no `__eq__`; `self.size = 1`    `pass`
    nothing                                                            an empty function
"""

import ast
import copy
from collections.abc import Iterator
from typing import NamedTuple

from redproof.languages.python.reach.resolver import SymbolId
from redproof.languages.python.syntax.fingerprint import fingerprint
from redproof.languages.python.syntax.module import (
    Function,
    Import,
    Module,
    attributes_set,
    bound_names,
    decorator_names,
    evaluated_on_import,
    flatten,
    free_names,
    identifiers,
    parameter_names,
    parameters,
    qualify,
)
from redproof.languages.python.variants.adapt_calls import with_named_arguments, with_renamed_keywords
from redproof.languages.python.variants.aligned_base import AlignedBase
from redproof.languages.python.variants.empty_function import NEVER_EMPTIED, emptied, emptied_decorator
from redproof.languages.python.variants.put_back import guarded
from redproof.languages.python.variants.restore_function import restored


class StubStyle(NamedTuple):
    """How new code is emptied."""

    opaque: bool = False  # return a truthy value that equals nothing, instead of None
    on_import: bool = False  # be empty even while modules are being imported
    in_fixtures: bool = True  # be empty in fixtures, `setUp` and their clean-up too
    values: bool = False  # give other values to new top-level constants and class attributes
    spared: frozenset[str] = frozenset()  # the names that keep their values all the same


class FunctionReverter:
    """Undoes the functions of one file."""

    def __init__(self, base: AlignedBase, path: str, style: StubStyle) -> None:
        self.base, self.path, self.style = base, path, style
        self.old, self.new = base.editable_pair(path)

    def revert(self, scope: str, function: Function) -> ast.stmt:
        """The statement that stands in place of one of the head's functions."""
        if restored_function := self._restored(scope, function):
            return restored_function
        for statement in reversed(self.old.own_statements(scope)):
            if function.name in bound_names([statement]):
                return next(guarded(statement, {function.name}))
        if scope in self.old.classes and self._class_did_without(scope, function.name):
            return ast.Pass()
        return self._emptied(scope, function)

    def _restored(self, scope: str, function: Function) -> Function | None:
        """The function with its old body, or None if the base has no version of it."""
        key = SymbolId(self.path, qualify(scope, function.name))
        origin = key if key.name in self.old.functions else self.base.origins.get(key)
        if origin is None:
            return None
        old_definitions = self.base.editable_pair(origin.path).old.functions[origin.name]
        old = _counterpart(function, self.new.functions[key.name], old_definitions)
        if old is None:
            return None
        old = with_renamed_keywords(old, self.base.renamed_keywords)
        old = with_named_arguments(old, self.base.shifted_parameters)
        if origin.path != self.path and not self._can_be_defined_here(scope, old):
            old = _without_decorators_and_defaults(old, function)
        return restored(old, function, list(self._imports_for(old, origin.path)))

    def _can_be_defined_here(self, scope: str, old: Function) -> bool:
        """Whether this file has all the names in the decorators and defaults of a function from another file."""
        return free_names(evaluated_on_import(old)) <= bound_names([*self.new.tree.body, *self.new.scopes[scope]])

    def _imports_for(self, old: Function, old_path: str) -> Iterator[ast.stmt]:
        """The base's absolute imports that an old body must repeat for itself.

        One reason is that the head imports the name in the other form: `import datetime` became
        `from datetime import datetime`. The other is that the function moved to a file that lacks the name.
        """
        bound_by = {
            name: type(statement) for statement in flatten(self.new.tree.body) for name in bound_names([statement])
        }
        used = identifiers(old.body) - parameter_names(old.args)
        missing = used - bound_by.keys() if old_path != self.path else set()
        for statement in _absolute_imports(self.base.editable_pair(old_path).old):
            other_form = ast.Import if isinstance(statement, ast.ImportFrom) else ast.ImportFrom
            names = bound_names([statement]) & used
            if wanted := {name for name in names if name in missing or bound_by.get(name) is other_form}:
                yield from guarded(statement, wanted)

    def _class_did_without(self, class_name: str, method: str) -> bool:
        """Whether the old class worked without this new method, so that leaving it out undoes it.

        Python has its own behaviour where a special method is absent, and a property may have been an attribute.
        """
        if method.startswith("__") and method.endswith("__"):
            return not is_first_constructor(self.old, class_name, method)
        return method in attributes_set(self.old.source(self.old.classes[class_name]))

    def _emptied(self, scope: str, function: Function) -> Function:
        if function.name in NEVER_EMPTIED:
            return function
        decorators, style = self.base.decorators, self.style
        if function.name in decorators.used:
            is_method = bool(scope) and "staticmethod" not in decorator_names(function)
            return emptied_decorator(function, is_method, is_used_bare=function.name in decorators.used_bare)
        return emptied(function, opaque=style.opaque, on_import=style.on_import, in_fixtures=style.in_fixtures)


def is_first_constructor(old: Module, class_name: str, method: str) -> bool:
    """Whether a new method is the `__init__` of an old class that had none to inherit or generate.

    It is emptied rather than left out, so that the class still takes the head's arguments.
    """
    return method == "__init__" and not any(node.bases or node.decorator_list for node in old.classes[class_name])


def _counterpart(
    function: Function, new_definitions: list[Function], old_definitions: list[Function]
) -> Function | None:
    """Of the base's definitions of one name, the one with the function's role and its position in that role."""
    role = _role(function)
    if "overload" in role:
        return function  # it never runs, so there is nothing to undo
    new_peers = [definition for definition in new_definitions if _role(definition) == role]
    old_peers = [definition for definition in old_definitions if _role(definition) == role]
    if not old_peers:
        return None
    return old_peers[min(new_peers.index(function), len(old_peers) - 1)]


def _role(function: Function) -> set[object]:
    """What tells a definition from others of its name: being an overload, a setter or a deleter.

    The cases of a `singledispatch` are all called `_`, and are told apart by the type that they are registered for.
    """
    if function.name == "_":
        annotations = [parameter.annotation for parameter in parameters(function.args)[:2]]
        return {fingerprint([*function.decorator_list, *annotations])}
    return {name for name in decorator_names(function) if name in ("overload", "setter", "deleter")}


def _without_decorators_and_defaults(old: Function, new: Function) -> Function:
    """A copy of the old function with no defaults, and with the new one's decorators in place of its own."""
    result = copy.copy(old)
    result.decorator_list = new.decorator_list
    result.args = copy.copy(old.args)
    result.args.defaults = []
    result.args.kw_defaults = [None for _ in old.args.kwonlyargs]
    return result


def _absolute_imports(module: Module) -> list[Import]:
    return [node for node in module.tree.body if isinstance(node, Import) and not getattr(node, "level", 0)]
