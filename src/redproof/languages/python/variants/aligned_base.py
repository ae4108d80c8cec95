"""Both versions of each changed Python file of the product, and how their parts correspond.

The base is *aligned* with the head: it gets the head's names and places for what was only renamed or moved. What
still differs is what a stub has to undo.

    base                   head                        aligned base
    CAP = 5                LIMIT = 5                   LIMIT = 5
    def fits(n):           def fits(n):                def fits(n):
        if n: check(CAP)       if n: check(LIMIT)          if n: check(LIMIT)
        return n < CAP         return n <= LIMIT           return n < LIMIT
"""

import ast
import contextlib
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from redproof.languages.python.reach.resolver import SymbolId
from redproof.languages.python.syntax.module import (
    DefinitionNode,
    Function,
    bound_names,
    decorator_names,
    identifiers,
    last_name,
    positional_names,
)
from redproof.languages.python.syntax.statements import statement_edits
from redproof.languages.python.syntax.unparse import editable
from redproof.languages.python.trees import PythonTrees
from redproof.languages.python.variants.adapt_calls import ShiftedParameters, renamed_parameters, shifts_arguments
from redproof.languages.python.variants.match_functions import find_origins
from redproof.languages.python.variants.module_pair import ModulePair, PairsByPath
from redproof.languages.python.variants.moved_definitions import in_the_heads_places
from redproof.languages.python.variants.moved_files import with_moved_files
from redproof.languages.python.variants.renames import in_the_heads_names
from redproof.model.change import Change, Difference


class EditedFunction(NamedTuple):
    """A changed function that both the aligned base and the head have."""

    change: Change
    old: Function
    new: Function

    @property
    def called_as(self) -> str:
        """The name that a call spells: `total` for `Cart.total`, and `Cart` for `Cart.__init__`."""
        return self.change.name.removesuffix(".__init__").rpartition(".")[2]


class DecoratorNames(NamedTuple):
    """The names that are used as decorators, in any form, and those used as a bare `@name` without arguments."""

    used: set[str]
    used_bare: set[str]


class AlignedBase:
    """The product's changed Python files in both versions. With `aligned=False` the base is left as it is."""

    def __init__(self, trees: PythonTrees, difference: Difference, aligned: bool = True) -> None:
        self.trees, self.difference, self.aligned = trees, difference, aligned
        self._editable_pairs: dict[str, ModulePair] = {}

    @cached_property
    def pairs(self) -> PairsByPath:
        """The files of which both versions can be parsed. Their trees are shared, and must not be changed."""
        trees = self.trees
        pairs = {path: ModulePair(*modules) for path in trees.product_paths if (modules := trees.modules(path))}
        if self.aligned:
            with contextlib.suppress(RecursionError):  # an expression too deep to rewrite
                return in_the_heads_places(in_the_heads_names(with_moved_files(trees, pairs)))
        return pairs

    def editable_pair(self, path: str) -> ModulePair:
        """A file's two versions, with nodes that can be put into a tree for `render`."""
        if path not in self._editable_pairs:
            old, new = self.pairs[path]
            self._editable_pairs[path] = ModulePair(editable(old), editable(new))
        return self._editable_pairs[path]

    @cached_property
    def origins(self) -> dict[SymbolId, SymbolId]:
        """For each function that is new under its name, the base's function that it continues, if any."""
        return find_origins(self.pairs)

    @cached_property
    def edited_functions(self) -> list[EditedFunction]:
        edited = []
        for change in self.difference.changes:
            if change.kind == "function":
                old, new = self.pairs[change.path]
                if change.name in old.functions:
                    edited.append(
                        EditedFunction(change, old.functions[change.name][-1], new.functions[change.name][-1])
                    )
        return edited

    @cached_property
    def names_in_rewritten_code(self) -> frozenset[str]:
        """The names that the head's versions of old code use.

        A new constant among them was only taken out of the old code, as when `n < 60` becomes `n < LONGEST`.
        """
        code: list[ast.AST] = [function.new for function in self.edited_functions]
        for key in self.origins:
            code += self.pairs[key.path].new.functions[key.name]
        for pair in self.pairs.values():
            code += _reassignments(pair)
        return frozenset(identifiers(code))

    @cached_property
    def shifted_parameters(self) -> ShiftedParameters:
        """The functions whose positional parameters changed places."""
        shifted: dict[str, list[str] | None] = {}
        for function in self.edited_functions:
            if shifts_arguments(function.old, function.new):
                keywords = _keywords_for_old_positions(function)
                namesakes_agree = shifted.get(function.called_as, keywords) == keywords
                shifted[function.called_as] = keywords if namesakes_agree else None
        return shifted

    @cached_property
    def renamed_keywords(self) -> dict[str, dict[str, str]]:
        """By the name that a function is called as, the new name of each of its renamed parameters."""
        return {
            function.called_as: renames
            for function in self.edited_functions
            if (renames := renamed_parameters(function.old, function.new))
        }

    @cached_property
    def toggled_properties(self) -> set[str]:
        """The names of the methods that became properties, and of the properties that became methods."""
        return {new.name for _, old, new in self.edited_functions if _is_property(old) != _is_property(new)}

    @cached_property
    def decorators(self) -> DecoratorNames:
        """The decorators in the head's changed files, tests included."""
        names = DecoratorNames(used=set(), used_bare=set())
        for path in self.trees.changed_paths:
            for decorator in self._decorators_in(path):
                names.used.add(last_name(decorator))
                if not isinstance(decorator, ast.Call):
                    names.used_bare.add(last_name(decorator))
        return names

    def _decorators_in(self, path: str) -> Iterator[ast.expr]:
        if modules := self.trees.modules(path):
            _, new = modules
            if "@" in new.text:
                for node in ast.walk(new.tree):
                    if isinstance(node, DefinitionNode):
                        yield from node.decorator_list


def _reassignments(pair: ModulePair) -> Iterator[ast.stmt]:
    """The head's new or edited statements that bind a name which their scope had in the base too."""
    old, new = pair
    for scope in old.scopes.keys() & new.scopes.keys():
        old_names = bound_names(old.scopes[scope])
        edits = statement_edits(old.own_statements(scope), new.own_statements(scope), typed=False)
        yield from (statement for statement in edits.added if bound_names([statement]) & old_names)


def _keywords_for_old_positions(function: EditedFunction) -> list[str] | None:
    """The head's keyword for each positional argument of an old call; None unless each has one."""
    change, old, new = function
    old_names = positional_names(old.args)
    if "." in change.name and "staticmethod" not in decorator_names(old):
        old_names = old_names[1:]  # a call does not spell `self` or `cls`
    renames = renamed_parameters(old, new)
    keywords = [renames.get(name, name) for name in old_names]
    accepted = {parameter.arg for parameter in (*new.args.args, *new.args.kwonlyargs)}
    return keywords if accepted.issuperset(keywords) else None


def _is_property(function: Function) -> bool:
    return any(name.endswith(("property", "setter", "deleter")) for name in decorator_names(function))
