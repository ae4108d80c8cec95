"""Comparing a module's or a class's own statements: everything but its functions and classes."""

import ast
import re
from collections import Counter
from collections.abc import Hashable, Iterable

from redproof.languages.python.syntax.fingerprint import fingerprint, is_typing_only
from redproof.languages.python.syntax.module import (
    Definition,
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


def is_version(statement: ast.stmt) -> bool:
    names = bound_names([statement]) if targets(statement) else set()
    value = getattr(statement, "value", None)
    spelled_out = isinstance(value, ast.Tuple) or (isinstance(value, ast.Constant) and _names_a_release(value.value))
    return bool(names) and all(_METADATA.fullmatch(name) or (name in _VERSION_NAMES and spelled_out) for name in names)


def is_version_name(name: str) -> bool:
    return name in _VERSION_NAMES or bool(_METADATA.fullmatch(name))


def _names_a_release(value: object) -> bool:
    """`v2` is the version of an API or a format."""
    return isinstance(value, str) and not re.fullmatch(r"[vV]\d+", value)


def version_statements(module: Module) -> list[ast.stmt]:
    """Those that state the release, also in parts, as `MINOR = 3` does for `VERSION = f"{MAJOR}.{MINOR}"`."""
    assignments = [part for part in module.tree.body if targets(part)]
    constants = [part for part in assignments if isinstance(getattr(part, "value", None), ast.Constant)]
    parts: list[ast.stmt] = []
    for whole in assignments:
        if any(name.strip("_") in _VERSION_NAMES for name in bound_names([whole])):
            used = identifiers([whole]) - bound_names([whole])
            own = [part for part in constants if bound_names([part]) & used]
            parts += own if len(own) > 1 else []
    return [part for part in assignments if is_version(part) or part in parts]


def is_export_list(statement: ast.stmt) -> bool:
    changed = targets(statement)
    if isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Call):
        changed = [getattr(statement.value.func, "value", statement.value)]
    return any(last_name(target) == "__all__" for target in changed)


def only_imports(statement: ast.stmt) -> bool:
    """An import, or a block such as `try` that holds nothing but imports and definitions."""
    harmless = Import | Definition | ast.If | ast.Try | ast.Pass
    inner = list(flatten([statement]))
    return all(isinstance(part, harmless) for part in inner) and any(isinstance(part, Import) for part in inner)


def is_routine(statement: ast.stmt, in_module: bool) -> bool:
    """Whether it is compared in another way, or not at all."""
    if is_docstring(statement) or isinstance(statement, ast.Pass):
        return True
    return in_module and (only_imports(statement) or is_version(statement) or is_export_list(statement))


def differing(old: list[ast.stmt], new: list[ast.stmt], typed: bool) -> tuple[list[ast.stmt], list[ast.stmt]]:
    """The statements that only the old list has, and those that only the new one has."""

    def keyed(body: list[ast.stmt]) -> list[tuple[Hashable, ast.stmt]]:
        return [(fingerprint(part, typed, outline=True), part) for part in body if typed or not is_typing_only(part)]

    def surplus(own: list[tuple[Hashable, ast.stmt]], other: list[tuple[Hashable, ast.stmt]]) -> list[ast.stmt]:
        spare = Counter(key for key, _ in other)
        extra = []
        for key, statement in own:
            spare[key] -= 1
            if spare[key] < 0:
                extra.append(statement)
        return extra

    before, after = keyed(old), keyed(new)
    gone, come = surplus(before, after), surplus(after, before)
    if not gone and not come:  # order matters to fields, members and registrations
        moved = [(first, second) for first, second in zip(before, after, strict=True) if first[0] != second[0]]
        return [first[1] for first, _ in moved], [second[1] for _, second in moved]
    return gone, come


def affected_names(statements: Iterable[ast.stmt]) -> set[str]:
    """What the statements define or alter: `TABLE` for `TABLE = {}`, `TABLE[1] = 2` and `TABLE.update(x)`."""
    statements = list(statements)
    names = bound_names(statements)
    for statement in flatten(statements):
        call = statement.value if isinstance(statement, ast.Expr) else None
        method = [call.func] if isinstance(call, ast.Call) and isinstance(call.func, ast.Attribute) else []
        for node in (*targets(statement), *method):
            while isinstance(node, ast.Attribute | ast.Subscript):
                node = node.value
            if isinstance(node, ast.Name):
                names.add(node.id)
    return names


def import_sources(module: Module) -> dict[str, set[str]]:
    """Each name that the module imports at run time, and from where."""
    sources: dict[str, set[str]] = {}
    for statement in flatten(part for part in module.tree.body if not is_typing_only(part)):
        if isinstance(statement, Import):
            origin = "." * statement.level + (statement.module or "") if isinstance(statement, ast.ImportFrom) else ""
            for alias in statement.names:
                sources.setdefault(imported_name(alias), set()).add(f"{origin}:{alias.name}")
    return sources
