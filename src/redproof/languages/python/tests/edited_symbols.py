"""What an edit to one test-side Python file touches, before anything is followed to its users.

    -LIMIT = 10
    +LIMIT = 20                             the symbol `LIMIT`

    +for name in CASES:
    +    globals()[name] = make_test(name)  the whole file, as no one can tell which tests this affects

Edits to comments, formatting and annotations touch nothing.
"""

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from redproof.languages.python.changes.module_difference import same_function
from redproof.languages.python.changes.rebound_imports import ImportComparison
from redproof.languages.python.reach.resolver import SymbolId
from redproof.languages.python.syntax.fingerprint import class_header, fingerprint
from redproof.languages.python.syntax.module import Import, Module, bound_names, qualify
from redproof.languages.python.syntax.parser import unparse
from redproof.languages.python.syntax.statements import affected_names, import_sources, is_routine, statement_edits
from redproof.languages.python.tests.discovery import Suite
from redproof.languages.python.trees import PythonTrees
from redproof.model.test_ids import TestId


class Touched(NamedTuple):
    """What the edit of one file touches directly."""

    symbols: list[SymbolId]  # the tests that depend on these have changed
    tests: list[TestId]  # these have changed in any case


class EditedSymbols:
    """Compares the two versions of test-side files.

    `new` is always the version in the suite's tree. So with `reverse`, where that is the base, `old` is the head's.
    """

    def __init__(self, trees: PythonTrees, suite: Suite, reverse: bool) -> None:
        self.trees, self.reverse = trees, reverse
        self.layout, self.resolver = suite.layout, suite.resolver
        self.bindings = ImportComparison(trees)

    def versions_of(self, path: str) -> tuple[Module, Module] | None:
        """The old and the new version of a file, if both can be parsed."""
        modules = self.trees.modules(path)
        if modules and self.reverse:
            return modules[1], modules[0]
        return modules

    def touched_in(self, path: str) -> Touched:
        versions, is_test_module = self.versions_of(path), self.layout.is_test_module(path)
        if versions is None:
            return Touched([], [TestId(path)] if is_test_module else [])
        old, new = versions
        statements = _edited_statements(old, new)
        names = [*_edited_functions(old, new), *_edited_class_headers(old, new), *_names_set_by(statements)]
        tests: list[TestId] = []
        if is_test_module:
            tests += self._newly_imported_tests(path, old, new)
            if _is_new_file(old) or any(_has_unnamed_effect(statement, new) for statement in statements.get("", ())):
                tests.append(TestId(path))
        return Touched(
            [*(SymbolId(path, name) for name in names), *self._users_of_edited_imports(path, old, new)], tests
        )

    def _newly_imported_tests(self, path: str, old: Module, new: Module) -> Iterator[TestId]:
        """The tests that the file gains by `from .shared import test_total`."""
        config, old_imports = self.layout.config_for(path), import_sources(old)
        for name in import_sources(new):
            if name not in old_imports and (config.names_a_test(name) or config.names_a_test_class(name)):
                if any(self.layout.is_test_side(key.path) for key in self._definitions_of(path, name)):
                    yield TestId(path, name)

    def _users_of_edited_imports(self, path: str, old: Module, new: Module) -> Iterator[SymbolId]:
        """The users of each name that is newly imported, or now stands for other code. Code that moved is the same."""
        old_imports, new_imports = import_sources(old), import_sources(new)
        if old_imports == new_imports or (_is_new_file(old) and self.layout.is_test_module(path)):
            return
        base_imports, head_imports = (new_imports, old_imports) if self.reverse else (old_imports, new_imports)
        old_names = bound_names(old.tree.body)
        names = {name for name in old_imports | new_imports if old_imports.get(name) != new_imports.get(name)}
        if "*" in names:  # a star import can bring any name that the file uses
            names |= set(self.resolver.outline(path).words)
        for name in sorted(names - {"*"}):
            is_new = name not in old_names and "*" not in old_names
            base_sources, head_sources = base_imports.get(name, set()), head_imports.get(name, set())
            if is_new or self.bindings.is_switched(path, name, base_sources, head_sources):
                yield from self._users_of_import(path, name)

    def _users_of_import(self, path: str, name: str) -> Iterator[SymbolId]:
        outline = self.resolver.outline(path)
        for user in outline.words.get(name, ()):
            if any(re.match(rf"{re.escape(name)}\b", chain) for chain in outline.symbols[user].refs):
                yield SymbolId(path, user)
        if self.reverse:  # a fixture is imported to be offered, and its users do not refer to the import
            for key in self._definitions_of(path, name):
                if (symbol := self.resolver.symbol(key)) and symbol.fixture:
                    yield key

    def _definitions_of(self, path: str, name: str) -> list[SymbolId]:
        return [meaning.key for meaning in self.resolver.global_name(path, name) if meaning.kind == "symbol"]


def _is_new_file(old: Module) -> bool:
    return not old.text.strip()


def _edited_functions(old: Module, new: Module) -> list[str]:
    return [name for name in new.functions | old.functions if not _same_behaviour(old, new, name)]


def _same_behaviour(old: Module, new: Module, name: str) -> bool:
    if name not in old.functions or name not in new.functions:
        return False
    if same_function(old, new, name):
        return True
    return fingerprint(old.functions[name], typed=False) == fingerprint(new.functions[name], typed=False)


def _edited_class_headers(old: Module, new: Module) -> list[str]:
    """The classes that are new, or whose bases or decorators differ."""

    def headers(module: Module, name: str) -> list[object]:
        return [class_header(node, False) for node in module.classes.get(name, ())]

    return [name for name in new.classes if headers(new, name) != headers(old, name)]


def _edited_statements(old: Module, new: Module) -> dict[str, list[ast.stmt]]:
    """The removed and added statements outside functions, by class. "" is the module."""

    def statements(module: Module, scope: str) -> list[ast.stmt]:
        return [statement for statement in module.own_statements(scope) if not is_routine(statement, not scope)]

    edited = {}
    for scope in list(new.scopes):
        before, after = statements(old, scope), statements(new, scope)
        if old.source(before) != new.source(after):
            removed, added = statement_edits(before, after, typed=False)
            if removed or added:
                edited[scope] = removed + added
    return edited


def _names_set_by(statements_by_scope: dict[str, list[ast.stmt]]) -> Iterator[str]:
    """The variables that the statements set or alter, and the classes that hold the statements."""
    for scope, statements in statements_by_scope.items():
        yield from (qualify(scope, name) for name in affected_names(statements))
        if scope:
            yield scope


def _has_unnamed_effect(statement: ast.stmt, module: Module) -> bool:
    """Whether it does more than set the module's own variables. A loop or a call can generate tests, or affect all."""
    if isinstance(statement, ast.If) and "__main__" in unparse(statement.test):
        return False
    names = affected_names([statement])
    defined_here = bound_names(part for part in (*module.tree.body, statement) if not isinstance(part, Import))
    return isinstance(statement, ast.For | ast.While) or not names or not names <= defined_here
