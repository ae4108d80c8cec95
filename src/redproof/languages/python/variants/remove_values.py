"""New constants, fields and classes really taken out.

Stubs keep every new name. So that they survive does not show that the tests would pass with the change undone.
"""

import ast
from collections.abc import Iterator

from redproof.languages.python.syntax.module import Module, bound_names
from redproof.languages.python.syntax.source_file import PythonFile
from redproof.languages.python.trees import PythonTrees
from redproof.model.change import MODULE, Change
from redproof.model.variant import Variant


def without_added_values(trees: PythonTrees, change: Change) -> Iterator[Variant]:
    """The head without the names that a change of `values` adds. A new file of values, such as a migration, goes."""
    modules = trees.modules(change.path)
    if not modules:
        return
    old, new = modules
    if change.path not in trees.base and not new.functions:
        yield Variant(from_base=(change.path,))
        return
    statements = _added_statements(old, new, "" if change.name == MODULE else change.name, set(change.names))
    if statements:
        file = PythonFile(change.path, trees.head.read(change.path) or b"", new)
        are_fields = change.name in old.classes and all(isinstance(node, ast.AnnAssign) for node in statements)
        yield Variant(replacements=tuple(file.replace(node, "pass") for node in statements), removes_a_field=are_fields)


def _added_statements(old: Module, new: Module, scope: str, names: set[str]) -> list[ast.stmt]:
    added = names - bound_names(old.scopes.get(scope, []))
    statements = [statement for statement in new.own_statements(scope) if bound_names([statement]) & added]
    return statements or ([*new.classes[scope]] if scope and scope not in old.classes else [])
