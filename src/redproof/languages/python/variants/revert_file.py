"""One Python file of the head, with some of its changes undone.

    base            head              with `<module>` and `fee` undone
    RATE = 2        RATE = 3          RATE = 2            an edited value gets the old one
                    LIMIT = 9         LIMIT = 9           a new value stays, or with `StubStyle.values` becomes 10
    def fee(n):     def fee(n):       def fee(n):
        return n        return -n         return n        see `revert_function`

The head's tree is shared between calls, so a node is copied before it is changed.
"""

import ast
import copy
from collections.abc import Collection
from typing import TypeVar

from redproof.languages.python.reach.resolver import SymbolId
from redproof.languages.python.syntax.fingerprint import class_header
from redproof.languages.python.syntax.module import (
    DefinitionNode,
    Function,
    Import,
    bound_names,
    flatten,
    last_name,
    qualify,
)
from redproof.languages.python.syntax.statements import StatementEdits, is_routine, only_imports, statement_edits
from redproof.languages.python.syntax.unparse import expression, render
from redproof.languages.python.variants.aligned_base import AlignedBase
from redproof.languages.python.variants.empty_function import HELPERS
from redproof.languages.python.variants.put_back import StatementSlot, put_back
from redproof.languages.python.variants.revert_function import FunctionReverter, StubStyle, is_first_constructor
from redproof.model.change import MODULE

_Compound = TypeVar("_Compound", bound=ast.AST)
_UNUSED_ENUM_VALUE = 1 << 40  # adding one would make a member equal to the next


class FileReverter:
    """Rewrites one file, with the changes named in `undone` undone, and the removed names in `needed` put back."""

    def __init__(
        self, base: AlignedBase, path: str, undone: set[str], style: StubStyle, needed: Collection[str]
    ) -> None:
        self.base, self.path, self.undone, self.style, self.needed = base, path, undone, style, needed
        self.old, self.new = base.editable_pair(path)
        self.functions = FunctionReverter(base, path, style)

    def content(self) -> bytes:
        """The rewritten file."""
        return render(ast.Module(self._revert_scope("", self.new.tree.body), []))

    def _revert_scope(self, scope: str, body: list[ast.stmt]) -> list[ast.stmt]:
        """The rewritten body of the module or of a class."""
        old_body = self.old.scopes.get(scope, [])
        old_names = bound_names(old_body)
        unplaced, edited = self._edits_to_undo(scope, old_body, body)
        slots = []
        for statement in body:
            if statement not in edited:
                contents = [self._revert_statement(scope, statement)]
            elif bound_names([statement]) - old_names:  # new names are kept, so that tests can import them
                contents = [self._with_other_value(scope, self._revert_statement(scope, statement))]
            else:
                contents = _predecessors(statement, unplaced, old_body)
                unplaced = [old_statement for old_statement in unplaced if old_statement not in contents]
            slots.append(StatementSlot(statement, contents))
        names_to_put_back = (old_names - bound_names(body)).intersection(self.needed)
        if not scope and MODULE in self.undone:
            names_to_put_back |= self._rebound_imports()
        put_back(slots, old_body, unplaced, names_to_put_back)
        return [statement for slot in slots for statement in slot.contents] or [ast.Pass()]

    def _edits_to_undo(self, scope: str, old_body: list[ast.stmt], new_body: list[ast.stmt]) -> StatementEdits:
        """The edits of the scope's own statements; none unless they are to be undone."""
        if (scope or MODULE) not in self.undone:
            return StatementEdits([], [])

        def is_compared(statement: ast.stmt) -> bool:
            return not isinstance(statement, DefinitionNode) and not is_routine(statement, in_module=not scope)

        return statement_edits(list(filter(is_compared, old_body)), list(filter(is_compared, new_body)), typed=True)

    def _rebound_imports(self) -> set[str]:
        """The names in the change of the module's own statements that the head imports."""
        changes = (change for change in self.base.difference.changes if change.path == self.path)
        changed_names = {name for change in changes if change.name == MODULE for name in change.names}
        return changed_names & bound_names(filter(only_imports, self.new.tree.body))

    def _with_other_value(self, scope: str, statement: ast.stmt) -> ast.stmt:
        """A new constant's assignment with another value, if the style asks for that."""
        if not (self.style.values and isinstance(statement, ast.Assign | ast.AnnAssign) and statement.value):
            return statement
        names = bound_names([statement])
        if len(names) != 1:
            return statement
        [name] = names
        if name.startswith("__") or name in self.style.spared:
            return statement
        result = copy.copy(statement)
        result.value = _other_value(statement.value, is_enum_member=self._is_enum(scope))
        return result

    def _is_enum(self, scope: str) -> bool:
        bases = (base for node in self.new.classes.get(scope, ()) for base in node.bases)
        return any(last_name(base).endswith(("Enum", "Flag", "Choices")) for base in bases)

    def _revert_statement(self, scope: str, statement: ast.stmt) -> ast.stmt:
        """The statement, with the functions and classes in it rewritten."""
        if isinstance(statement, Function):
            is_undone = qualify(scope, statement.name) in self.undone
            return self.functions.revert(scope, statement) if is_undone else statement
        if isinstance(statement, ast.ClassDef):
            return self._revert_class(qualify(scope, statement.name), statement)
        if any(isinstance(inner, DefinitionNode) for inner in flatten([statement])):
            return self._revert_blocks(scope, statement)
        return statement

    def _revert_blocks(self, scope: str, node: _Compound) -> _Compound:
        """A statement such as `if`, or a clause such as `except`, with the definitions under it rewritten."""
        result = copy.copy(node)
        for field, value in ast.iter_fields(node):
            if field in ("handlers", "cases"):
                setattr(result, field, [self._revert_blocks(scope, clause) for clause in value])
            elif field in ("body", "orelse", "finalbody"):
                setattr(result, field, [self._revert_statement(scope, statement) for statement in value])
        return result

    def _revert_class(self, name: str, node: ast.ClassDef) -> ast.ClassDef:
        result = copy.copy(node)
        result.body = self._revert_scope(name, node.body)
        if name not in self.old.classes:
            return result
        old = self.old.classes[name][-1]
        if name in self.undone and class_header(old, typed=False) != class_header(node, typed=False):
            result.bases = _old_bases_with_new_generic(old, node)
            result.keywords, result.decorator_list = old.keywords, old.decorator_list
        if members := self._undone_new_members(name, node):
            # Any of them may be an override. `inherit` finds that out at run time, and deletes those that are.
            result.decorator_list = [*result.decorator_list, expression(f"{HELPERS}.inherit(*{members!r})")]
        return result

    def _undone_new_members(self, class_name: str, node: ast.ClassDef) -> list[str]:
        """The members that an old class gained, that are to be undone and have no old body to go back to."""
        new_members = bound_names(node.body) - bound_names(self.old.scopes[class_name])
        return [
            member
            for member in sorted(new_members)
            if (qualify(class_name, member) in self.undone or class_name in self.undone)
            and SymbolId(self.path, qualify(class_name, member)) not in self.base.origins
            and not is_first_constructor(self.old, class_name, member)
        ]


def _predecessors(statement: ast.stmt, unplaced: list[ast.stmt], old_body: list[ast.stmt]) -> list[ast.stmt]:
    """The base's statements that take the place of an edited one: those that bound the same names.

    They are among the `unplaced` edits, unless the name was a function, a class or an import in the base.
    """
    names = bound_names([statement])
    if not names:
        return []
    if assignments := [old for old in unplaced if bound_names([old]) & names]:
        return assignments
    for old in reversed(old_body):
        if isinstance(old, DefinitionNode | Import) and bound_names([old]) & names:
            return [old]
    return []


def _old_bases_with_new_generic(old: ast.ClassDef, new: ast.ClassDef) -> list[ast.expr]:
    """The base classes that the class had. The head's `Generic[T]` stays, since a test may write `Box[int]`."""
    new_generic = [base for base in new.bases if last_name(base) == "Generic"]
    if not new_generic:
        return old.bases
    return [base for base in old.bases if last_name(base) != "Generic"] + new_generic


def _other_value(value: ast.expr, is_enum_member: bool) -> ast.expr:
    """Another number for a number, another string for a string, and None for the rest.

    Keeping the type means that a test which merely uses the constant does not fail.
    """
    constant = value.value if isinstance(value, ast.Constant) else None
    if isinstance(constant, int | float) and not isinstance(constant, bool):
        return ast.Constant(_UNUSED_ENUM_VALUE if is_enum_member else constant + 1)
    return ast.Constant("<stub>" if isinstance(constant, str) else None)
