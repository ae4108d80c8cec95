"""Comparing a module's or a class's own statements: everything but its functions and classes.

    before          after           `statement_edits`
    RATE = 2        RATE = 3        removed: `RATE = 2`; added: `RATE = 3`
    LIMIT = 9       LIMIT = 9

`is_routine` names the statements to leave out first: docstrings, imports, `__all__` and the release's version.
"""

import ast
import re
from collections import Counter
from collections.abc import Hashable, Iterable
from typing import NamedTuple

from redproof.languages.python.syntax.fingerprint import fingerprint, is_typing_only
from redproof.languages.python.syntax.module import (
    DefinitionNode,
    Import,
    Module,
    bound_names,
    flatten,
    identifiers,
    imported_name,
    is_docstring,
    last_name,
    targets,
)

_METADATA = re.compile(
    r"__(version\w*|author|email|copyright|licen[cs]e|credits|maintainer|title|description|ur[il]|date|build|commit_id"
    r"|status|summary|release\w*)__"
)
_VERSION_NAMES = frozenset({"VERSION", "VERSION_INFO", "version", "version_info", "version_tuple", "release"})

_FingerprintedStatements = list[tuple[Hashable, ast.stmt]]


class StatementEdits(NamedTuple):
    """How two lists of statements differ. An edited statement is in both lists, once in each version."""

    removed: list[ast.stmt]
    added: list[ast.stmt]

    @property
    def is_empty(self) -> bool:
        return not self.removed and not self.added


def statement_edits(old: list[ast.stmt], new: list[ast.stmt], typed: bool) -> StatementEdits:
    """The statements that only the old list has, and those that only the new one has.

    If the lists differ in order alone, the statements that changed places count as edited: order matters to a
    dataclass's fields, an enum's members and registrations.
    """
    before, after = _fingerprinted(old, typed), _fingerprinted(new, typed)
    edits = StatementEdits(_surplus(before, after), _surplus(after, before))
    if edits.is_empty:
        for (old_print, old_statement), (new_print, new_statement) in zip(before, after, strict=True):
            if old_print != new_print:
                edits.removed.append(old_statement)
                edits.added.append(new_statement)
    return edits


def _fingerprinted(body: list[ast.stmt], typed: bool) -> _FingerprintedStatements:
    counted = (statement for statement in body if typed or not is_typing_only(statement))
    return [(fingerprint(statement, typed, outline=True), statement) for statement in counted]


def _surplus(body: _FingerprintedStatements, other: _FingerprintedStatements) -> list[ast.stmt]:
    """The statements of `body` that are left when each statement of `other` has cancelled one equal to it."""
    unmatched = Counter(key for key, _ in other)
    surplus = []
    for key, statement in body:
        unmatched[key] -= 1
        if unmatched[key] < 0:
            surplus.append(statement)
    return surplus


def is_routine(statement: ast.stmt, in_module: bool) -> bool:
    """Whether the statement is left out when a scope's own statements are compared."""
    if is_docstring(statement) or isinstance(statement, ast.Pass):
        return True
    return in_module and (only_imports(statement) or is_version(statement) or is_export_list(statement))


def only_imports(statement: ast.stmt) -> bool:
    """Whether it is an import, or an `if` or `try` that holds imports and otherwise only definitions."""
    harmless = Import | DefinitionNode | ast.If | ast.Try | ast.Pass
    inner = list(flatten([statement]))
    return all(isinstance(part, harmless) for part in inner) and any(isinstance(part, Import) for part in inner)


def is_export_list(statement: ast.stmt) -> bool:
    """Whether it assigns `__all__` or alters it, as `__all__.append("x")` does."""
    changed = targets(statement)
    if isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Call):
        changed = [getattr(statement.value.func, "value", statement.value)]
    return any(last_name(target) == "__all__" for target in changed)


def is_version(statement: ast.stmt) -> bool:
    """Whether it assigns metadata such as `__version__` or `__author__`, or spells out a release: `VERSION = "1.2"`."""
    names = bound_names([statement]) if targets(statement) else set()
    is_spelled_out = _spells_a_release(getattr(statement, "value", None))
    return bool(names) and all(
        _METADATA.fullmatch(name) or (name in _VERSION_NAMES and is_spelled_out) for name in names
    )


def is_version_name(name: str) -> bool:
    return name in _VERSION_NAMES or bool(_METADATA.fullmatch(name))


def _spells_a_release(value: ast.expr | None) -> bool:
    """Whether the value is a tuple or a string. A string such as "v2" is the version of an API or a format instead."""
    if isinstance(value, ast.Constant) and isinstance(value.value, str):
        return not re.fullmatch(r"[vV]\d+", value.value)
    return isinstance(value, ast.Tuple)


def version_statements(module: Module) -> list[ast.stmt]:
    """The statements that state the release, whole or in parts."""
    assignments = [statement for statement in module.tree.body if targets(statement)]
    parts = _parts_of_a_version(assignments)
    return [statement for statement in assignments if is_version(statement) or statement in parts]


def _parts_of_a_version(assignments: list[ast.stmt]) -> list[ast.stmt]:
    """The constants, two or more, that a version is made of, as in `VERSION = f"{MAJOR}.{MINOR}"`."""
    constants = [statement for statement in assignments if isinstance(getattr(statement, "value", None), ast.Constant)]
    parts: list[ast.stmt] = []
    for assignment in assignments:
        assigned = bound_names([assignment])
        if any(name.strip("_") in _VERSION_NAMES for name in assigned):
            used = identifiers([assignment]) - assigned
            used_constants = [constant for constant in constants if bound_names([constant]) & used]
            if len(used_constants) > 1:
                parts += used_constants
    return parts


def affected_names(statements: Iterable[ast.stmt]) -> set[str]:
    """What the statements define or alter: `TABLE` for `TABLE = {}`, `TABLE[1] = 2` and `TABLE.update(x)`."""
    statements = list(statements)
    names = bound_names(statements)
    for statement in flatten(statements):
        for node in _altered_expressions(statement):
            while isinstance(node, ast.Attribute | ast.Subscript):
                node = node.value
            if isinstance(node, ast.Name):
                names.add(node.id)
    return names


def _altered_expressions(statement: ast.stmt) -> list[ast.expr]:
    """What a statement assigns to, or the object whose method it calls."""
    match statement:
        case ast.Expr(value=ast.Call(func=ast.Attribute(value=receiver))):
            return [receiver]
    return targets(statement)


def import_sources(module: Module) -> dict[str, set[str]]:
    """Each name that the module imports at run time, with its sources as `module:name`.

    `from .a import b as c` gives `c` the source ".a:b", and `import a.b` gives `a` the source ":a.b".
    """
    sources: dict[str, set[str]] = {}
    for statement in flatten(top for top in module.tree.body if not is_typing_only(top)):
        if isinstance(statement, Import):
            for alias in statement.names:
                sources.setdefault(imported_name(alias), set()).add(f"{_imported_from(statement)}:{alias.name}")
    return sources


def _imported_from(statement: Import) -> str:
    if isinstance(statement, ast.Import):
        return ""
    return "." * statement.level + (statement.module or "")
