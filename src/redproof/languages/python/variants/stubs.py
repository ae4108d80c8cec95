"""The head with changes undone and its names kept: all of them for the stubbed side, or one to see what holds it."""

import ast
import re
from collections.abc import Collection
from functools import cached_property

from redproof.languages.python.reach.resolver import Key
from redproof.languages.python.syntax.module import (
    Import,
    bound_names,
    identifiers,
)
from redproof.languages.python.trees import PythonTrees
from redproof.languages.python.variants.adapt_calls import unmended_callees
from redproof.languages.python.variants.aligned_base import AlignedBase, called_as
from redproof.languages.python.variants.revert_file import FileReverter
from redproof.languages.python.variants.revert_function import StubStyle
from redproof.model.change import MODULE, Change, Difference

Overlay = dict[str, bytes | None]
"""Files to lay over the head. None stands for the base's version of that path, or its absence."""


def _words(nodes: Collection[ast.AST]) -> set[str]:
    return {word for node in nodes for word in re.findall(r"\w+", ast.unparse(node))}


class Stubs:
    def __init__(self, trees: PythonTrees, difference: Difference, aligned: bool = True) -> None:
        self.trees, self.difference, self.versions = trees, difference, AlignedBase(trees, difference, aligned)

    @cached_property
    def _lost(self) -> dict[str, list[tuple[str, ast.stmt]]]:
        """Each name that only the base has, with the files and statements that defined it."""
        lost: dict[str, list[tuple[str, ast.stmt]]] = {}
        for path, (old, new) in self.versions.parsed.items():
            for scope in old.scopes.keys() & new.scopes.keys():
                names = bound_names(old.scopes[scope]) - bound_names(new.scopes[scope])
                for statement in old.scopes[scope] if names else ():
                    for name in bound_names([statement]) & names:
                        lost.setdefault(name, []).append((path, statement))
        return lost

    def everything(self, filling: StubStyle) -> Overlay:
        filling = filling._replace(spared=self.versions.extracted) if filling.values else filling
        return self._with_removed(self.difference.changes, filling)

    def one(self, change: Change, filling: StubStyle) -> Overlay:
        """Empty where undoing the change alters nothing."""
        if not self._alters(change, filling):
            return {}
        forwarding = {path: content for path, content in self._removed_files.items() if content}
        return forwarding | self._undo([change], filling, self._needs(change), added_files=True)

    def removed_names(self) -> Overlay:
        """Nothing undone, but what the change took away is back, so that the base's tests can import it."""
        return Stubs(self.trees, self.difference, aligned=False)._with_removed([], StubStyle())

    def _with_removed(self, changes: list[Change], filling: StubStyle) -> Overlay:
        return self._removed_files | self._undo(changes, filling, self._lost.keys(), added_files=False)

    @cached_property
    def _removed_files(self) -> Overlay:
        """As they were, but for what now points to its new place."""
        overlay: Overlay = {path: None for path in self.trees.product_paths if path not in self.trees.head}
        for path, (old, _) in self.versions.parsed.items():
            if path in overlay and old is not self.trees.module(self.trees.base, path):
                overlay[path] = old.text.encode()
        return overlay

    def _alters(self, change: Change, filling: StubStyle) -> bool:
        if change.kind != "values":
            return True
        bare = [
            FileReverter(self.versions, change.path, undone, filling, ()).result() for undone in ({change.name}, set())
        ]
        return bare[0] != bare[1]

    def _needs(self, change: Change) -> set[str]:
        """The removed names that the base's version of a change uses, and those that they use."""
        if change.kind == "file" or not self._lost:
            return set()
        origin = self.versions.origins.get(Key(change.path, change.name), Key(change.path, change.name))
        old, scope = self.versions.parsed[origin.path][0], origin.name.removeprefix(MODULE)
        nodes: list[ast.AST] = [*old.functions.get(scope, ())]
        outer, _, name = scope.rpartition(".")
        nodes += [part for part in old.own_statements(outer) if name in bound_names([part])]  # it was no function
        if change.kind == "values":
            nodes += [part for part in old.own_statements(scope) if not isinstance(part, Import)]
            nodes += [part for node in old.classes.get(scope, ()) for part in (*node.bases, *node.decorator_list)]
        needed: set[str] = set()
        while names := (_words(nodes) & self._lost.keys()) - needed:
            needed |= names
            nodes = [part for name in names for _, part in self._lost[name] if not isinstance(part, Import)]
        return needed

    def _undo(self, changes: list[Change], filling: StubStyle, needed: Collection[str], added_files: bool) -> Overlay:
        overlay: Overlay = {}
        undone: dict[str, set[str]] = {path: set() for name in needed for path, _ in self._lost[name]}
        for change in changes:
            if change.kind != "file":
                undone.setdefault(change.path, set()).add(change.name)
            elif change.edit == "modified" or added_files:
                overlay[change.path] = None
        for path, names in undone.items():
            overlay[path] = (
                FileReverter(self.versions, path, names, filling, needed).result()
                if path in self.trees.head
                else self._removed_files[path]
            )
        return overlay

    @cached_property
    def hazards(self) -> list[tuple[str, str]]:
        """Pairs of a function that is now called in another way, and a changed one whose base body uses the old."""
        versions = self.versions
        return [
            (callee.id, caller.id)
            for caller, old, _ in (versions.modified if versions.moved or versions.reshaped else ())
            for name in unmended_callees(old, versions.moved) | (versions.reshaped & identifiers([old]))
            for callee, _, _ in versions.modified
            if called_as(callee) == name and callee != caller
        ]
