"""The changed definitions of one Python file.

    before                after
    RATE = 2              RATE = 3                 a change of `<module>`, of kind "values"
    def fee(n):           def fee(n):              a change of `fee`, of kind "function"
        return n              return n * RATE
    def tax(n): ...       def tax(n: int): ...     not judged: typing
    def old(): ...                                 not judged: removed

A change needs a test. An edit that is not judged is only listed, with the reason. If it may still break an importer,
as a removed name may, it is also recorded as *rewired*.
"""

import ast
from collections.abc import Callable, Collection, Hashable
from difflib import SequenceMatcher

from redproof.languages.python.changes.rebound_imports import ImportComparison, rebound_names
from redproof.languages.python.syntax.fingerprint import class_header, fingerprint, is_typing_only
from redproof.languages.python.syntax.module import (
    DefinitionNode,
    Function,
    Module,
    bound_names,
    evaluated_on_import,
    first_line,
    flatten,
    identifiers,
    targets,
)
from redproof.languages.python.syntax.statements import (
    StatementEdits,
    affected_names,
    import_sources,
    is_routine,
    statement_edits,
    version_statements,
)
from redproof.languages.python.syntax.steps import BodyStep, steps
from redproof.model.change import MODULE, Change, Difference
from redproof.model.trace import NotJudged, WhyNotJudged

ReadsAnnotations = Callable[[Module, DefinitionNode], bool]
"""Says whether something reads a definition's annotations at run time."""


def same_function(old: Module, new: Module, name: str) -> bool:
    """Whether both modules have the function with the same code and typing, or both lack it."""
    before, after = old.functions.get(name, []), new.functions.get(name, [])
    if not before or not after:
        return before == after
    return old.source(before) == new.source(after) or fingerprint(before) == fingerprint(after)


class ModuleComparison:
    """Compares the two versions of one file, and adds what differs to `found`.

    `moved` holds the names that the change defines in a new place.
    """

    def __init__(
        self,
        path: str,
        old: Module,
        new: Module,
        reads: ReadsAnnotations,
        bindings: ImportComparison,
        moved: Collection[str],
        found: Difference,
    ) -> None:
        self.path, self.old, self.new = path, old, new
        self._reads, self._bindings, self._moved, self._difference = reads, bindings, moved, found
        self._version_statements = {*version_statements(old), *version_statements(new)}
        self._typing_only_classes = {
            name for module in (old, new) for name, nodes in module.classes.items() if all(map(is_typing_only, nodes))
        }

    def run(self) -> None:
        """Compare the module's own statements, its classes and its functions."""
        listed_before = self._count_listed()
        self._compare_module()
        for name in self.new.classes | self.old.classes:
            self._compare_class(name)
        for name in self.new.functions | self.old.functions:
            if not same_function(self.old, self.new, name):
                self._compare_function(name)
        if self._count_listed() == listed_before:
            self._difference.not_judged.append(NotJudged(self.path, WhyNotJudged.COMMENTS))

    # The module's own statements

    def _compare_module(self) -> None:
        if self.old.source(self.old.own_statements("")) == self.new.source(self.new.own_statements("")):
            return
        untyped_edits, typed_edits = self._edits_in("", typed=False), self._edits_in("", typed=True)
        edits = self._without_removed_values("", untyped_edits)
        edits = edits._replace(added=edits.added + self._type_aliases_in_use(typed_edits.added))
        rebound = rebound_names(self.path, self.old, self.new, self._bindings, self._moved)
        if rebound or not edits.is_empty:
            self._add_values(MODULE, edits, line=1, is_new=not edits.removed and not rebound, rebound=rebound)
            return
        routine_edits = self._edited_run_time_statements()
        if routine_edits and self._version_statements.issuperset(routine_edits):
            self._add_not_judged(MODULE, WhyNotJudged.VERSION)
        elif routine_edits or not typed_edits.is_empty:
            self._add_rewired(MODULE, lost_names=bound_names(self.old.tree.body) - bound_names(self.new.tree.body))
            self._add_not_judged(MODULE, self._why_module_is_not_judged(untyped_edits))

    def _edited_run_time_statements(self) -> list[ast.stmt]:
        """The module's edited statements, routine ones included, except typing and docstrings."""
        edits = statement_edits(self.old.own_statements(""), self.new.own_statements(""), typed=True)
        return [
            statement
            for statement in edits.removed + edits.added
            if not is_typing_only(statement) and fingerprint([statement])
        ]

    def _why_module_is_not_judged(self, untyped_edits: StatementEdits) -> WhyNotJudged:
        if untyped_edits.removed:
            return WhyNotJudged.REMOVED
        if import_sources(self.old) != import_sources(self.new):
            return WhyNotJudged.IMPORTS
        return WhyNotJudged.TYPING_OR_EXPORTS

    def _type_aliases_in_use(self, statements: list[ast.stmt]) -> list[ast.stmt]:
        """Those that edit an old type alias which is read at run time, as `Kind` is by a model's `kind: Kind`."""
        old_names = bound_names(self.old.tree.body)
        return [
            statement
            for statement in statements
            if targets(statement)
            and is_typing_only(statement)
            and bound_names([statement]) & old_names
            and self._is_read_by_a_class(bound_names([statement]))
        ]

    def _is_read_by_a_class(self, type_names: set[str]) -> bool:
        for definitions in self.new.classes.values():
            for node in definitions:
                annotations = (field.annotation for field in node.body if isinstance(field, ast.AnnAssign))
                if type_names & identifiers(annotations) and self._reads(self.new, node):
                    return True
        return False

    # Classes: their headers and their own statements. Methods are compared as functions.

    def _compare_class(self, name: str) -> None:
        if name not in self.new.classes:
            self._add_not_judged(name, WhyNotJudged.REMOVED)
            self._add_rewired(name, lost_names=())
        elif name not in self.old.classes:
            self._compare_added_class(name)
        elif self._headers_differ(name, typed=True) or not self._edits_in(name, typed=True).is_empty:
            self._compare_edited_class(name)

    def _compare_added_class(self, name: str) -> None:
        """A new class is a change of its own unless all that it does is in its methods."""
        definitions = self.new.classes[name]
        node = definitions[-1]
        if name in self._typing_only_classes or "TypedDict" in identifiers(node.bases):
            self._add_not_judged(name, WhyNotJudged.TYPING)
            return
        statements = self._judged_statements(self.new, name)
        has_methods = any(isinstance(statement, Function) for statement in flatten(node.body))
        if not has_methods or self._take_effect(statements, node):
            self._add_values(name, StatementEdits([], statements), first_line(definitions[0]), is_new=True)

    def _take_effect(self, statements: list[ast.stmt], owner: ast.ClassDef) -> bool:
        """Whether any of a class's statements matters at run time. A bare `size: int` does in a dataclass."""
        return any(not is_typing_only(statement) or self._reads(self.new, owner) for statement in statements)

    def _compare_edited_class(self, name: str) -> None:
        definitions = self.new.classes[name]
        header_changed = self._headers_differ(name, typed=False)
        untyped_edits = self._edits_in(name, typed=False)
        edits = self._without_removed_values(name, untyped_edits)
        if edits.is_empty and not header_changed and self._reads(self.new, definitions[-1]):
            edits = self._without_removed_values(name, self._edits_in(name, typed=True))
        if header_changed or (not edits.is_empty and name not in self._typing_only_classes):
            self._add_values(name, edits, first_line(definitions[0]), is_new=not edits.removed and not header_changed)
            return
        self._add_not_judged(name, WhyNotJudged.REMOVED if untyped_edits.removed else WhyNotJudged.TYPING)
        old_names, new_names = (bound_names(self._judged_statements(module, name)) for module in (self.old, self.new))
        self._add_rewired(name, lost_names=old_names - new_names)

    def _headers_differ(self, name: str, typed: bool) -> bool:
        before = [class_header(node, typed) for node in self.old.classes[name]]
        return before != [class_header(node, typed) for node in self.new.classes[name]]

    # Functions and methods

    def _compare_function(self, name: str) -> None:
        before, after = self.old.functions.get(name, []), self.new.functions.get(name, [])
        owner = name.rpartition(".")[0]
        if not after:
            self._difference.removed.append(Change(path=self.path, name=name, kind="function", edit="modified"))
            if not owner or owner in self.new.classes:  # a removed class is listed once, without its methods
                self._add_not_judged(name, WhyNotJudged.REMOVED)
        elif owner in self._typing_only_classes or self._differ_in_typing_alone(before, after):
            self._add_not_judged(name, WhyNotJudged.TYPING)
        else:
            self._difference.changes.append(
                Change(
                    path=self.path,
                    name=name,
                    kind="function",
                    edit="modified" if before else "added",
                    line=after[-1].lineno,
                    statements=_changed_line_ranges(before, after),
                    at_import=_import_time_fingerprint(before) != _import_time_fingerprint(after),
                )
            )

    def _differ_in_typing_alone(self, before: list[Function], after: list[Function]) -> bool:
        alike = fingerprint(before, typed=False) == fingerprint(after, typed=False)
        return alike and not any(self._reads(self.new, function) for function in after)

    # A scope's own statements

    def _judged_statements(self, module: Module, scope: str) -> list[ast.stmt]:
        return [
            statement
            for statement in module.own_statements(scope)
            if not is_routine(statement, in_module=not scope) and statement not in self._version_statements
        ]

    def _edits_in(self, scope: str, typed: bool) -> StatementEdits:
        return statement_edits(
            self._judged_statements(self.old, scope), self._judged_statements(self.new, scope), typed
        )

    def _without_removed_values(self, scope: str, edits: StatementEdits) -> StatementEdits:
        """The edits, except those that take a name away altogether. Like a removed function, that needs no test."""
        remaining_names = bound_names(self.new.scopes[scope])

        def removes_a_value(statement: ast.stmt) -> bool:
            names = bound_names([statement])
            return bool(names) and names.isdisjoint(remaining_names)

        return edits._replace(removed=[statement for statement in edits.removed if not removes_a_value(statement)])

    # Recording

    def _count_listed(self) -> int:
        return len(self._difference.changes) + len(self._difference.not_judged)

    def _add_not_judged(self, name: str, why: WhyNotJudged) -> None:
        self._difference.not_judged.append(NotJudged(f"{self.path}::{name}", why))

    def _add_rewired(self, name: str, lost_names: Collection[str]) -> None:
        self._difference.rewired.append(
            Change(path=self.path, name=name, kind="values", edit="modified", names=tuple(sorted(lost_names)))
        )

    def _add_values(
        self, name: str, edits: StatementEdits, line: int, is_new: bool, rebound: Collection[str] = ()
    ) -> None:
        """Record a change of a scope's own statements, at the first added statement or else at `line`."""
        self._difference.changes.append(
            Change(
                path=self.path,
                name=name,
                kind="values",
                edit="added" if is_new else "modified",
                line=edits.added[0].lineno if edits.added else line,
                names=tuple(sorted(affected_names(edits.removed + edits.added) | set(rebound))),
                at_import=True,
            )
        )


def _import_time_fingerprint(definitions: list[Function]) -> Hashable:
    return fingerprint([node for function in definitions for node in evaluated_on_import(function)], typed=False)


def _changed_line_ranges(before: list[Function], after: list[Function]) -> tuple[tuple[int, int], ...]:
    """The first and last line, in the head, of each step that is new or edited."""
    old_steps, new_steps = _steps_of(before), _steps_of(after)
    old_prints, new_prints = [step.fingerprint for step in old_steps], [step.fingerprint for step in new_steps]
    opcodes = SequenceMatcher(None, old_prints, new_prints, autojunk=False).get_opcodes()
    changed = (step for tag, _, _, start, end in opcodes if tag != "equal" for step in new_steps[start:end])
    return tuple((step.first_line, step.last_line) for step in changed)


def _steps_of(definitions: list[Function]) -> list[BodyStep]:
    return [step for function in definitions for step in steps(function.body)]
