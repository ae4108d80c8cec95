"""One Python file of the head, with some of its changes undone."""

import ast
import copy
from collections.abc import Collection, Iterator

from redproof.languages.python.reach.resolver import Key
from redproof.languages.python.syntax.fingerprint import class_header, fingerprint
from redproof.languages.python.syntax.module import (
    Definition,
    Function,
    Import,
    attributes_set,
    bound_names,
    flatten,
    free_names,
    identifiers,
    imported_name,
    is_docstring,
    last_name,
    parameters,
    qualify,
)
from redproof.languages.python.syntax.statements import differing, is_routine, only_imports
from redproof.languages.python.syntax.unparse import expression, render
from redproof.languages.python.variants.adapt_calls import with_named_arguments, with_renamed_keywords
from redproof.languages.python.variants.aligned_base import AlignedBase
from redproof.languages.python.variants.revert_function import HELPERS, StubStyle, emptied, other_value, restored
from redproof.model.change import MODULE


class FileReverter:
    """One file, with the changes named in `undone` undone, and the removed names in `needed` put back."""

    def __init__(
        self, versions: AlignedBase, path: str, undone: set[str], filling: StubStyle, needed: Collection[str]
    ) -> None:
        self.versions, self.path, self.undone, self.filling, self.needed = versions, path, undone, filling, needed
        self.old, self.new = versions.modules(path)

    def result(self) -> bytes:
        return render(ast.Module(self._scope("", self.new.tree.body), []))

    def _scope(self, scope: str, body: list[ast.stmt]) -> list[ast.stmt]:
        before = self.old.scopes.get(scope, [])
        gone: list[ast.stmt] = []
        come: list[ast.stmt] = []
        if (scope or MODULE) in self.undone:
            old, new = (
                [part for part in own if not isinstance(part, Definition) and not is_routine(part, not scope)]
                for own in (before, body)
            )
            gone, come = differing(old, new, typed=True)
        old_names, new_names = bound_names(before), bound_names(body)
        result: list[tuple[ast.stmt, list[ast.stmt]]] = []
        for statement in body:
            names = bound_names([statement])
            if statement not in come:
                result.append((statement, [self._statement(scope, statement)]))
            elif names - old_names:
                result.append((statement, [self._new_value(scope, self._statement(scope, statement))]))
            else:  # the base's statements for the same names take its place
                replacements = [part for part in gone if bound_names([part]) & names]
                gone = [part for part in gone if part not in replacements]
                replacements = replacements or [part for part in before if names and _provides(part, names)][-1:]
                result.append((statement, replacements))
        wanted = (old_names - new_names).intersection(self.needed)
        if not scope and MODULE in self.undone:
            wanted |= self._rebound_imports()
        self._put_back(before, result, gone, wanted)
        return [statement for _, group in result for statement in group] or [ast.Pass()]

    def _rebound_imports(self) -> set[str]:
        own = (change for change in self.versions.difference.changes if change.id == f"{self.path}::{MODULE}")
        imports = bound_names(part for part in self.new.tree.body if only_imports(part))
        return {name for change in own for name in change.names} & imports

    def _put_back(
        self,
        before: list[ast.stmt],
        result: list[tuple[ast.stmt, list[ast.stmt]]],
        gone: list[ast.stmt],
        wanted: set[str],
    ) -> None:
        """Each statement of the base goes after the last one before it that the head still has."""
        if not gone and not wanted:
            return
        place = max(
            (index for index, (statement, _) in enumerate(result) if _must_come_first(statement, index)), default=0
        )
        if not result or not _must_come_first(result[place][0], place):
            result.insert(0, (ast.Pass(), []))

        places = {_identity(statement): index for index, (statement, _) in enumerate(result)}
        bound_at = {name: index for index, (statement, _) in enumerate(result) for name in bound_names([statement])}
        for statement in before:
            names = bound_names([statement])
            if statement in gone:
                result[place][1].append(statement)
            elif names & wanted:
                after = max([place, *(bound_at[name] for name in names & wanted if name in bound_at)])
                aliased = last_name(statement.value) if isinstance(statement, ast.Assign) else ""
                result[max(after, bound_at.get(aliased, 0))][1].extend(_revived(statement, wanted))
            place = max(place, places.get(_identity(statement), 0))

    def _new_value(self, scope: str, statement: ast.stmt) -> ast.stmt:
        names = bound_names([statement])
        if not (self.filling.values and isinstance(statement, ast.Assign | ast.AnnAssign) and statement.value):
            return statement
        if len(names) != 1 or min(names).startswith("__") or min(names) in self.filling.spared:
            return statement
        bases = [last_name(base) for node in self.new.classes.get(scope, ()) for base in node.bases]
        is_member = any(base.endswith(("Enum", "Flag", "Choices")) for base in bases)
        statement = copy.copy(statement)
        statement.value = other_value(statement.value, is_member)
        return statement

    def _statement(self, scope: str, node: ast.stmt) -> ast.stmt:
        if isinstance(node, Function):
            return self._function(scope, node) if qualify(scope, node.name) in self.undone else node
        if isinstance(node, ast.ClassDef):
            return self._class(qualify(scope, node.name), node)
        if not any(isinstance(part, Definition) for part in flatten([node])):
            return node
        return self._nested(scope, node)  # type: ignore[return-value]

    def _nested(self, scope: str, node: ast.AST) -> ast.AST:
        """A block such as `if`, with the definitions in it rewritten."""
        result = copy.copy(node)
        for field, value in ast.iter_fields(node):
            if field in ("handlers", "cases"):
                setattr(result, field, [self._nested(scope, clause) for clause in value])
            elif field in ("body", "orelse", "finalbody"):
                setattr(result, field, [self._statement(scope, part) for part in value])
        return result

    def _class(self, name: str, node: ast.ClassDef) -> ast.ClassDef:
        result = copy.copy(node)
        result.body = self._scope(name, node.body)
        if name not in self.old.classes:
            return result
        old = self.old.classes[name][-1]
        if name in self.undone and class_header(old, typed=False) != class_header(node, typed=False):
            generic = [base for base in node.bases if last_name(base) == "Generic"]  # taking parameters is API
            result.bases = [base for base in old.bases if last_name(base) != "Generic" or not generic] + generic
            result.keywords, result.decorator_list = old.keywords, old.decorator_list
        added = [
            own
            for own in sorted(bound_names(node.body) - bound_names(self.old.scopes[name]))
            if (f"{name}.{own}" in self.undone or name in self.undone)
            and Key(self.path, f"{name}.{own}") not in self.versions.origins
            and not self._is_first_constructor(f"{name}.{own}")
        ]
        if added:
            result.decorator_list = [*result.decorator_list, expression(f"{HELPERS}.inherit(*{added!r})")]
        return result

    def _function(self, scope: str, node: Function) -> ast.stmt:
        key = Key(self.path, qualify(scope, node.name))
        origin = key if key.name in self.old.functions else self.versions.origins.get(key)
        olds = self.versions.modules(origin.path)[0].functions[origin.name] if origin else []
        if origin and (old := _counterpart(olds, node, self.new.functions[key.name])):
            old = with_named_arguments(with_renamed_keywords(old, self.versions.keywords), self.versions.moved)
            old = old if origin.path == self.path else self._fitted(old, node, scope)
            return restored(old, node, list(self._own_imports(old, origin.path)))
        if earlier := [part for part in self.old.own_statements(scope) if node.name in bound_names([part])]:
            return next(_revived(earlier[-1], {node.name}))  # it was an import, a lambda or another value
        if scope in self.old.classes and self._class_did_without(scope, node.name):
            return ast.Pass()
        is_method = bool(scope) and not any(last_name(part) == "staticmethod" for part in node.decorator_list)
        return emptied(node, self.filling, is_method, self.versions.decorators.get(node.name, set()))

    def _fitted(self, old: Function, node: Function, scope: str) -> Function:
        """From another file, it loses the decorators and defaults that would break the import of this one."""
        on_import = [*old.decorator_list, *old.args.defaults, *filter(None, old.args.kw_defaults)]
        if free_names(on_import) <= bound_names([*self.new.tree.body, *self.new.scopes[scope]]):
            return old
        old, old.args = copy.copy(old), copy.copy(old.args)
        old.decorator_list, old.args.defaults = node.decorator_list, []
        old.args.kw_defaults = [None] * len(old.args.kwonlyargs)
        return old

    def _class_did_without(self, scope: str, name: str) -> bool:
        """Python has its own behaviour where a special method is absent, and a property may have been an attribute."""
        if name.startswith("__") and name.endswith("__"):
            return not self._is_first_constructor(qualify(scope, name))
        return name in attributes_set(self.old.source(self.old.classes[scope]))

    def _is_first_constructor(self, name: str) -> bool:
        """With none to inherit, it is emptied, so that the class still takes the head's arguments."""
        owner, _, method = name.rpartition(".")
        return method == "__init__" and not any(node.bases or node.decorator_list for node in self.old.classes[owner])

    def _own_imports(self, function: Function, home: str) -> Iterator[ast.stmt]:
        """The base's imports of what its body uses and this file binds in another style or, after a move, lacks."""
        styles = {name: type(part) for part in flatten(self.new.tree.body) for name in bound_names([part])}
        used = identifiers(function.body) - {part.arg for part in parameters(function.args)}
        for part in self.versions.modules(home)[0].tree.body:
            if isinstance(part, Import) and not getattr(part, "level", 0):
                other = ast.Import if isinstance(part, ast.ImportFrom) else ast.ImportFrom
                lacking = (other, None) if home != self.path else (other,)
                if wanted := {name for name in bound_names([part]) & used if styles.get(name) in lacking}:
                    yield from _revived(part, wanted)


def _role(node: Function) -> set[object]:
    if node.name == "_":  # as singledispatch's are all called
        return {fingerprint([*node.decorator_list, *(part.annotation for part in parameters(node.args)[:2])])}
    return {last_name(part) for part in node.decorator_list if last_name(part) in ("overload", "setter", "deleter")}


def _counterpart(olds: list[Function], node: Function, siblings: list[Function]) -> Function | None:
    """Of several definitions of one name, the one in the same role and place."""
    peers, alike = ([other for other in group if _role(other) == _role(node)] for group in (siblings, olds))
    if "overload" in _role(node):
        return node
    return alike[min(peers.index(node), len(alike) - 1)] if alike else None


def _provides(statement: ast.stmt, names: set[str]) -> bool:
    return isinstance(statement, Definition | Import) and bool(bound_names([statement]) & names)


def _identity(statement: ast.stmt) -> object:
    names = bound_names([statement])
    return min(names) if names else fingerprint(statement, outline=True)


def _must_come_first(statement: ast.stmt, index: int) -> bool:
    return (index == 0 and is_docstring(statement)) or (
        isinstance(statement, ast.ImportFrom) and statement.module == "__future__"
    )


def _revived(statement: ast.stmt, wanted: set[str]) -> Iterator[ast.stmt]:
    """A removed statement may lean on something else that is gone, and must not break the module for that."""
    if isinstance(statement, Import):
        if isinstance(statement, ast.ImportFrom) and statement.module == "__future__":
            return
        statement = copy.copy(statement)
        statement.names = [name for name in statement.names if imported_name(name) in wanted]
    yield ast.Try([statement], [ast.ExceptHandler(expression("Exception"), None, [ast.Pass()])], [], [])
