"""The head with changes undone and its names kept: all of them for the stubbed side, or one to see what holds it.

A test of new code fails on the base merely because a name is missing, which proves nothing. On the stubbed side every
name exists, so the test can fail only because of what the code does:

    base                 head                     stubbed (simplified)
    def fee(n):          def fee(n, rush=False):  def fee(n, rush=False):
        return n             return n + rush          return n
                         def tax(n):              def tax(n):
                             return n / 5             return None
"""

import ast
import contextlib
import re
from collections.abc import Collection
from functools import cached_property
from typing import NamedTuple

from redproof.languages.python.reach.resolver import SymbolId
from redproof.languages.python.syntax.module import Import, bound_names, identifiers
from redproof.languages.python.syntax.parser import unparse
from redproof.languages.python.trees import PythonTrees
from redproof.languages.python.variants.adapt_calls import unadapted_callees
from redproof.languages.python.variants.aligned_base import AlignedBase
from redproof.languages.python.variants.revert_file import FileReverter
from redproof.languages.python.variants.revert_function import StubStyle
from redproof.model.change import MODULE, Change, Difference

Overlay = dict[str, bytes | None]
"""Rewritten files, by path. None stands for the base's version of a file, or its absence."""


class _RemovedDefinition(NamedTuple):
    path: str
    statement: ast.stmt


class Stubs:
    """Makes the overlays that undo changes. For `aligned`, see `AlignedBase`."""

    def __init__(self, trees: PythonTrees, difference: Difference, aligned: bool = True) -> None:
        self.trees, self.difference = trees, difference
        self.base = AlignedBase(trees, difference, aligned)

    def everything(self, style: StubStyle) -> Overlay:
        """The overlay that undoes every change, and puts back all that was removed. Added data files stay.

        If some code is nested too deeply to rewrite, it is the base's product, where a test of new names has no answer.
        """
        with contextlib.suppress(RecursionError):
            if style.values:
                style = style._replace(spared=self.base.names_in_rewritten_code)
            if self._hazards is not None:
                return self._undo_and_put_all_back(self.difference.changes, style)
        return dict.fromkeys(self.trees.product_paths)

    def one(self, change: Change, style: StubStyle) -> Overlay:
        """The overlay that undoes one change, and puts back what its old code needs.

        Empty if that alters nothing, or if the code is nested too deeply to rewrite.
        """
        with contextlib.suppress(RecursionError):
            if self._hazards is not None and self._undoing_alters(change, style):
                forwarding_files = {path: content for path, content in self._removed_files.items() if content}
                needed = self._removed_names_needed_by(change)
                return forwarding_files | self._undo([change], style, needed, remove_added_files=True)
        return {}

    def removed_names(self) -> Overlay:
        """The overlay that undoes nothing but puts back what was removed, so that the base's tests can import it."""
        with contextlib.suppress(RecursionError):
            return Stubs(self.trees, self.difference, aligned=False)._undo_and_put_all_back([], StubStyle())
        return {}

    @property
    def hazards(self) -> list[tuple[str, str]]:
        """The ids of each callee and caller that no longer fit together on the stubbed side.

        The callee keeps the head's way of being called, and the caller's old body uses the base's in a way that could
        not be adapted. A test that runs both may fail for that reason alone.
        """
        return self._hazards or []

    @cached_property
    def _hazards(self) -> list[tuple[str, str]] | None:
        """None if the code is nested too deeply to tell. Then no stubs are made, as none could be trusted."""
        with contextlib.suppress(RecursionError):
            return self._find_hazards()
        return None

    def _find_hazards(self) -> list[tuple[str, str]]:
        shifted, toggled = self.base.shifted_parameters, self.base.toggled_properties
        if not shifted and not toggled:
            return []
        return [
            (callee.change.id, caller.change.id)
            for caller in self.base.edited_functions
            for name in unadapted_callees(caller.old, shifted) | (toggled & identifiers([caller.old]))
            for callee in self.base.edited_functions
            if callee.called_as == name and callee.change != caller.change
        ]

    def _undo_and_put_all_back(self, changes: list[Change], style: StubStyle) -> Overlay:
        needed = self._removed_definitions.keys()
        return self._removed_files | self._undo(changes, style, needed, remove_added_files=False)

    def _undo(
        self, changes: list[Change], style: StubStyle, needed: Collection[str], remove_added_files: bool
    ) -> Overlay:
        """The files with these changes undone, and with the removed names in `needed` put back."""
        overlay: Overlay = {}
        undone_by_path: dict[str, set[str]] = {
            definition.path: set() for name in needed for definition in self._removed_definitions[name]
        }
        for change in changes:
            if change.kind != "file":
                undone_by_path.setdefault(change.path, set()).add(change.name)
            elif change.edit == "modified" or remove_added_files:
                overlay[change.path] = None
        for path, undone in undone_by_path.items():
            if path in self.trees.head:
                overlay[path] = FileReverter(self.base, path, undone, style, needed).content()
            else:
                overlay[path] = self._removed_files[path]
        return overlay

    def _undoing_alters(self, change: Change, style: StubStyle) -> bool:
        """Whether the file is any different with the change undone. A new constant, for one, is mostly kept."""
        if change.kind != "values":
            return True
        undone = FileReverter(self.base, change.path, {change.name}, style, needed=self._removed_by(change))
        untouched = FileReverter(self.base, change.path, set(), style, needed=())
        return undone.content() != untouched.content()

    @cached_property
    def _removed_files(self) -> Overlay:
        """The overlay that brings back the removed files: as they were, or as aligning them with the head left them."""
        overlay: Overlay = {path: None for path in self.trees.product_paths if path not in self.trees.head}
        for path, (old, _) in self.base.pairs.items():
            if path in overlay and old is not self.trees.module(self.trees.base, path):
                overlay[path] = old.text.encode()
        return overlay

    @cached_property
    def _removed_definitions(self) -> dict[str, list[_RemovedDefinition]]:
        """Each name that a scope has only in the base, with the statements that defined it."""
        definitions: dict[str, list[_RemovedDefinition]] = {}
        for path, (old, new) in self.base.pairs.items():
            for scope in old.scopes.keys() & new.scopes.keys():
                removed = bound_names(old.scopes[scope]) - bound_names(new.scopes[scope])
                if not removed:
                    continue
                for statement in old.scopes[scope]:
                    for name in bound_names([statement]) & removed:
                        definitions.setdefault(name, []).append(_RemovedDefinition(path, statement))
        return definitions

    def _removed_names_needed_by(self, change: Change) -> set[str]:
        """The removed names that the base's version of a change uses, directly or through each other."""
        if change.kind == "file" or not self._removed_definitions:
            return set()
        code = self._old_code_of(change)
        code += [
            definition.statement for name in self._removed_by(change) for definition in self._removed_definitions[name]
        ]
        needed = self._removed_by(change)
        while names := (_words_in(code) & self._removed_definitions.keys()) - needed:
            needed |= names
            statements = (definition.statement for name in names for definition in self._removed_definitions[name])
            code = [statement for statement in statements if not isinstance(statement, Import)]
        return needed

    def _removed_by(self, change: Change) -> set[str]:
        """The names whose removal is part of the change itself, as when a class loses `__iter__`."""
        return self._removed_definitions.keys() & change.names

    def _old_code_of(self, change: Change) -> list[ast.AST]:
        """The code of the base that undoing the change brings back."""
        key = SymbolId(change.path, change.name)
        origin = self.base.origins.get(key, key)
        old, name = self.base.pairs[origin.path].old, origin.name.removeprefix(MODULE)
        code: list[ast.AST] = [*old.functions.get(name, ())]
        # In the base it may have been an assignment or an import.
        outer_scope, _, bare_name = name.rpartition(".")
        code += [statement for statement in old.own_statements(outer_scope) if bare_name in bound_names([statement])]
        if change.kind == "values":
            code += [statement for statement in old.own_statements(name) if not isinstance(statement, Import)]
            for node in old.classes.get(name, ()):
                code += [*node.bases, *node.decorator_list]
        return code


def _words_in(code: Collection[ast.AST]) -> set[str]:
    """Every word in the code, including those in strings: `getattr(self, "size")` needs `size`."""
    return {word for node in code for word in re.findall(r"\w+", unparse(node))}
