"""Both versions of each changed Python file of the product, and how their parts correspond."""

import ast
import contextlib
from functools import cached_property

from redproof.languages.python.reach.resolver import Key
from redproof.languages.python.syntax.module import Definition, Function, Module, bound_names, identifiers, last_name
from redproof.languages.python.syntax.statements import differing
from redproof.languages.python.syntax.unparse import editable
from redproof.languages.python.trees import PythonTrees
from redproof.languages.python.variants.adapt_calls import Parameters, positional, renamed_parameters, shifts_arguments
from redproof.languages.python.variants.match_functions import find_origins
from redproof.languages.python.variants.moved_definitions import in_the_heads_places
from redproof.languages.python.variants.moved_files import with_moved_files
from redproof.languages.python.variants.renames import Pairs, in_the_heads_names
from redproof.model.change import Change, Difference


def called_as(change: Change) -> str:
    return change.name.removesuffix(".__init__").rpartition(".")[2]


def _is_property(node: Function) -> bool:
    return any(last_name(part).endswith(("property", "setter", "deleter")) for part in node.decorator_list)


class AlignedBase:
    """With `aligned`, the base's version has the head's names and places for what was only renamed or moved."""

    def __init__(self, trees: PythonTrees, difference: Difference, aligned: bool = True) -> None:
        self.trees, self.difference, self.aligned = trees, difference, aligned
        self._editable: dict[str, tuple[Module, Module]] = {}

    @cached_property
    def parsed(self) -> Pairs:
        pairs = {path: modules for path in self.trees.product_paths if (modules := self.trees.modules(path))}
        with contextlib.suppress(RecursionError):  # an expression too deep to rewrite
            if self.aligned:
                return in_the_heads_places(in_the_heads_names(with_moved_files(self.trees, pairs)))
        return pairs

    def modules(self, path: str) -> tuple[Module, Module]:
        if path not in self._editable:
            old, new = self.parsed[path]
            self._editable[path] = editable(old), editable(new)
        return self._editable[path]

    @cached_property
    def origins(self) -> dict[Key, Key]:
        return find_origins(self.parsed)

    @cached_property
    def modified(self) -> list[tuple[Change, Function, Function]]:
        functions = (c for c in self.difference.changes if c.kind == "function")
        pairs = ((change, self.parsed[change.path]) for change in functions)
        return [
            (change, old.functions[change.name][-1], new.functions[change.name][-1])
            for change, (old, new) in pairs
            if change.name in old.functions
        ]

    @cached_property
    def extracted(self) -> frozenset[str]:
        """The names that rewritten code uses. A new value among them was taken out of the old code."""
        nodes: list[ast.AST] = [new for _, _, new in self.modified]
        nodes += [node for key in self.origins for node in self.parsed[key.path][1].functions[key.name]]
        for old, new in self.parsed.values():
            for scope in old.scopes.keys() & new.scopes.keys():
                known = bound_names(old.scopes[scope])
                _, come = differing(old.own_statements(scope), new.own_statements(scope), typed=False)
                nodes += [part for part in come if bound_names([part]) & known]
        return frozenset(identifiers(nodes))

    @cached_property
    def moved(self) -> Parameters:
        found: dict[str, list[str] | None] = {}
        for change, old, new in self.modified:
            if shifts_arguments(old, new):
                is_bound = "." in change.name and not any(
                    last_name(part) == "staticmethod" for part in old.decorator_list
                )
                renamed = renamed_parameters(old, new)
                names = [renamed.get(name, name) for name in positional(old.args)[is_bound:]]
                by_name = set(names) <= {part.arg for part in (*new.args.args, *new.args.kwonlyargs)}
                found[called_as(change)] = names if by_name and found.get(called_as(change), names) == names else None
        return found

    @cached_property
    def keywords(self) -> dict[str, dict[str, str]]:
        renamed = ((called_as(change), renamed_parameters(old, new)) for change, old, new in self.modified)
        return {name: own for name, own in renamed if own}

    @cached_property
    def reshaped(self) -> set[str]:
        """The methods that became properties, and the reverse."""
        return {new.name for _, old, new in self.modified if _is_property(old) != _is_property(new)}

    @cached_property
    def decorators(self) -> dict[str, set[bool]]:
        """The names used as decorators, and whether with arguments."""
        modules = (pair[1] for path in self.trees.changed_paths if (pair := self.trees.modules(path)))
        nodes = (node for module in modules if "@" in module.text for node in ast.walk(module.tree))
        found: dict[str, set[bool]] = {}
        for part in (part for node in nodes if isinstance(node, Definition) for part in node.decorator_list):
            found.setdefault(last_name(part), set()).add(isinstance(part, ast.Call))
        return found
